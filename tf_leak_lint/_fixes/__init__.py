"""All of a fix: whether it is harmless, the plan, the edits and the advice."""
