"""TFL2xx: Keras models, and their methods, in loops."""
