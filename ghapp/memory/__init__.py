"""The model, citations and their verification. No I/O."""
