"""Parts of `compile` and `fit` that do not suit each other."""
