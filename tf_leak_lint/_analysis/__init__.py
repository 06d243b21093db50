"""The abstract evaluator, and the questions that can be put to its record."""
