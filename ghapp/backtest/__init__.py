"""Replays history to measure what Lockstep would have said."""
