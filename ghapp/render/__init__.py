"""Verdicts and memories as Markdown, terminal text and JSON. No I/O."""
