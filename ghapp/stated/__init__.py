"""Checks, merges and corrects what people and agents state. No I/O."""
