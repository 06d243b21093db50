"""For a fault at one place: the advice that fits there, and a plan where a fix is certain."""
