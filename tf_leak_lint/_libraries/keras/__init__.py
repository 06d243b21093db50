"""Keras: models, layers, optimizers, metrics and callbacks."""
