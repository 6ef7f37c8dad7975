"""The checks behind `lockstep doctor`. They only look; none changes anything."""
