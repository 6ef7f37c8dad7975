"""Turns memories and a change into findings. No I/O."""
