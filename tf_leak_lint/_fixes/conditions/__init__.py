"""When a change leaves a program computing what it did. Fixes and advice share the answer.

Rules report only what is established. Here it is the other way round: whatever is not known to
be harmless is an obstacle.
"""
