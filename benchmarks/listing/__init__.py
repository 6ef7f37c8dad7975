"""Fits the models that decide which memories are listed."""
