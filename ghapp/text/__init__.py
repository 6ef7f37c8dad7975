"""What a file and a line are. No I/O."""
