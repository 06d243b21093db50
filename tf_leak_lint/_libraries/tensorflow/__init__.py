"""TensorFlow: tracing, ops, tapes, graphs and input pipelines."""
