"""The processes behind `lockstep serve`, and what keeps them running."""
