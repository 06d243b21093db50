"""Descriptions of a model, of a training call and of where data comes from."""
