"""`trial`: run the start of training before and after a change, and compare."""
