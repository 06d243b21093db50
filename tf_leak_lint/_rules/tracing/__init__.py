"""TFL1xx: what `tf.function` traces too often, or bakes in."""
