"""The parts of benchmarks/faults.py: what people do, what goes wrong, and what must hold afterwards."""
