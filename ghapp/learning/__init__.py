"""Turns changes into evidence, and evidence into memories. No I/O."""
