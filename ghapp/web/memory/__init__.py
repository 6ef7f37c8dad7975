"""The HTTP memory API."""
