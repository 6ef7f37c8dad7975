"""Where memories are kept: one small protocol, on SQLite or Redis."""
