"""What a graph keeps of Keras's objects, and what it would not notice."""

from __future__ import annotations

import re

from tf_leak_lint._analysis.domain.values import NoneValue, Value
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow.in_graphs import one_of

# Attributes of the built-in layers and optimizers that are variables.
VARIABLES = re.compile(
    r"(\w+_)?kernel|bias|gamma|beta|embeddings|moving_\w+|states|_?(learning_rate|lr)"
)
ASSIGNED_IN_PLACE = ("learning_rate", "lr")  # an optimizer keeps these in a variable
SCHEDULES = "keras.optimizers.schedules."
SETTINGS = ("keras.regularizers.", "keras.constraints.", SCHEDULES)  # objects that hold some
# Methods after which a layer computes something else, and not by way of its variables.
RECONFIGURING_METHODS = frozenset(
    {"pop", "adapt", "set_vocabulary", "quantize", "enable_lora", "add_loss"}
)
RECONFIGURING_FUNCTIONS = re.compile(r"keras\..*\.(set_learning_phase|learning_phase_scope)")
GRAPH_METHODS = frozenset({"get_initial_state"})  # they only add ops

# Settings of the process, after which a graph or a single batch may run in another way.
changes_execution = one_of(
    r"tf\.(contrib\.)?(distribute|tpu|experimental\.dtensor)\..*|horovod\..*",
    r"keras\.(distribution|mixed_precision)\..*|keras\.config\.set_dtype_policy",
    r"tf\..*enable_(numpy_behavior|mixed_precision_graph_rewrite)|keras\.utils\.multi_gpu_model",
)
LAYER_OPTIONS = frozenset({"autocast", "dynamic", "dtype"})  # that a subclass hands to its base
is_patch = one_of(
    r"keras(\.(Model|Sequential|(layers|optimizers|losses|activations)(\..*)?))|tf\.(nn|GradientTape)"
)
is_bare_base = one_of(r"keras\.(Model|layers\.Layer|metrics\.Metric|losses\.Loss)|(?!keras\.).*")
READ_BY_LOOPS = ("stop_training",)  # attributes of a model that no graph reads
MASK = "_keras_mask"
merges = one_of(r"keras\.layers\.[a-z]\w*")
sets_floatx = one_of(r"keras\.(backend|config)\.set_floatx")
exports = one_of(r"\.(save|export)|.*\.(save_model|saved_model\.save|ModelCheckpoint)")
may_replace_a_model = one_of(
    r".*(save|export|download|retrieve|sleep|Checkpoint|write_bytes|extractall|symlink).*|rename",
    r"(shutil|subprocess|h5py)\..*|os\.(system|re|chdir).*|.*gfile\.(copy|rename)",
)
RUNNING_MEANS = ("train_on_batch", "test_on_batch")  # which they return, before Keras 3.15

builds_out_of_sight = one_of(
    r".*(load_model|from_\w+|TFSMLayer|JaxLayer|FlaxLayer|TorchModuleWrapper)|(?!keras\.).*"
)
is_functional = one_of(r"keras\.(Model|Functional)")
wraps = one_of(r".*\.(TimeDistributed|Bidirectional|RNN|StackedRNNCells|Lambda|clone_model)")
squashes = one_of(r"(.*\.)?(softmax|sigmoid)")
finds_logits = one_of(r"(keras\.\w+|tf\.(losses|metrics))\.\w*[cC]rossentropy")

# `fit` and `predict` do no more than their `_on_batch` twins with these, and no others.
PLAIN_COMPILE = frozenset({"optimizer", "loss", "metrics", "loss_weights", "weighted_metrics"})
PLAIN_OPTIMIZER = frozenset(
    {
        *("learning_rate", "lr", "decay", "weight_decay", "momentum", "nesterov", "rho", "name"),
        *("beta_1", "beta_2", "epsilon", "amsgrad", "centered"),
        *("clipnorm", "clipvalue", "global_clipnorm"),
    }
)
is_part_of_a_loop = one_of(
    r"\w+_(step|on_batch)|compute_(loss|metrics)|make_\w+_function|\w*metrics|compile"
)


def activation_of(layer: Layer) -> Value | None:
    position = {"Dense": 1, "Activation": 0}.get(layer.class_name)
    given = layer.settings.get(position, "activation")
    return None if given is None or isinstance(given.base, NoneValue) else given


def makes_mask(layer: Layer) -> bool:
    """A mask is an attribute of the tensor that a layer gives, so no `tf.function` passes it on."""
    flag = layer.settings.get(None, "mask_zero")
    is_own = layer.of_class is not None and layer.of_class.defines("compute_mask")
    return (
        is_own or layer.class_name == "Masking" or (flag is not None and flag.constant is not False)
    )


def needs_static_length(layer: Layer) -> bool:
    flag = layer.settings.get(None, "unroll")
    return flag is not None and flag.constant is not False


def may_add_losses(layer: Layer) -> bool:
    """Those of a forward pass, as against those of its weights."""
    is_set = "activity_regularizer" in layer.settings.keywords
    return is_set or layer.class_name == "ActivityRegularization" or layer.of_class is not None
