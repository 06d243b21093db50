"""The abstract interpreter of Python, and the values that it computes with."""
