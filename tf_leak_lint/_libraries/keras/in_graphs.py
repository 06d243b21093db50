"""What a graph keeps of Keras's objects, and what it would not notice."""

from __future__ import annotations

import re

# Attributes of the built-in layers and optimizers that are variables.
VARIABLES = re.compile(
    r"(\w+_)?kernel|bias|gamma|beta|embeddings|moving_\w+|states|_?(learning_rate|lr)"
)
ASSIGNED_IN_PLACE = ("learning_rate", "lr")  # an optimizer keeps these in a variable
SCHEDULES = "keras.optimizers.schedules."
SETTINGS = ("keras.regularizers.", "keras.constraints.", SCHEDULES)  # objects that hold some
# Methods after which a layer computes something else, and not by way of its variables.
RECONFIGURING_METHODS = frozenset({"pop", "adapt", "set_vocabulary", "quantize", "enable_lora"})
RECONFIGURING_FUNCTIONS = re.compile(r"keras\..*\.(set_learning_phase|learning_phase_scope)")
GRAPH_METHODS = frozenset({"get_initial_state"})  # they only add ops
# A mask is an attribute of the tensor that a layer gives, so no `tf.function` passes it on.
MAKES_MASKS = re.compile(r"mask_zero\s*=\s*(?!False)|\bMasking\b|def compute_mask")
# `fit` and `predict` give these other tuples and dtypes than the `*_on_batch` methods do.
OWN_STEPS = {"fit": ("train_step", "compute_loss"), "predict": ("predict_step",)}
