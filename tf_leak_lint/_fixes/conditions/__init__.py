"""Can this code be traced, and still do what it did? Fixes and advice share the answer.

Rules report only what is established. Here it is the other way round: whatever is not known to
work in a graph is an obstacle.
"""
