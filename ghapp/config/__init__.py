"""What lockstep.yml can say. No I/O."""
