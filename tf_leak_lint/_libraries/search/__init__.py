"""Hyperparameter searches and black-box optimisers."""
