"""Held-out data that does not give an honest score."""
