"""What the learners of all kinds share. No I/O."""
