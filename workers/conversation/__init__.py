"""Slash commands, and what becomes of findings."""
