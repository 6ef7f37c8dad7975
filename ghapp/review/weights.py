"""w"""

BIAS = -9.0
WEIGHTS: dict[str, float] = {"followed": 1.0, "share": 1.0, "in_prose": 1.0}
