"""What works the same in a `tf.function` as it does eagerly. Names are canonical."""

from __future__ import annotations

import re
from collections.abc import Callable


def one_of(*patterns: str) -> Callable[[str], object]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns)).fullmatch


_OPS = r"(tf|tf\.math|tf\.linalg|tf\.nn|keras\.backend|keras\.ops)\."

# Ops that are in the op table, and yet do something else in a graph, or lose the shapes.
differs_when_traced = one_of(
    r"tf\.(py_func|py_function|numpy_function|timestamp|wrap_function|control_dependencies)",
    r"tf\.(io|train|layers|contrib|ragged|summary|metrics)\.(?!mean_|\w+_accuracy|\w+entropy).*",
    r"tf\.(get_(local_)?variable|placeholder\w*|gradients|hessians)",
    r"keras\.backend\.(variable|zeros|ones|eye|\w+_variable|gradients|function|in_train_phase)",
)
# They add no node, and need no values.
works_when_traced = one_of(
    r"tf\.(GradientTape|name_scope|device|is_tensor|TensorShape|nest\.\w+|custom_gradient)",
    r"keras\.losses\.[A-Z]\w*",
    r"keras\.layers\.(add|subtract|multiply|average|maximum|minimum|concatenate|dot)",
    r"keras\.backend\.(epsilon|floatx|image_data_format|int_shape|ndim)",
    r"keras\.applications\.\w+\.preprocess_input",
    r"tensorflow_probability\.(python\.)?distributions\.\w+",
    "zip|enumerate|len|list|tuple|dict|sum|reversed|isinstance|hasattr|super|abs",
)
# Python works these out once, which is right if they are given no tensor.
is_pure = one_of(
    r"math\.\w+|numpy\.(?!random|load|save|copyto|put|place)\w+",
    "range|min|max|pow|round|int|float|bool|str|type|all|any|sorted|set|slice",
)
iterates = one_of("zip|enumerate|list|tuple|sum|reversed")
reads_static_shape = one_of(r"len|tf\.unstack|keras\.backend\.int_shape")
gives_list = one_of(_OPS + r"(split|unstack|clip_by_global_norm|moments|meshgrid|top_k)")
shapes_by_data = one_of(
    _OPS + r"(boolean_mask|unique\w*|dynamic_partition|range|sequence_mask|repeat|bincount|where)",
    r"tf\.image\.\w*non_max_suppression\w*",
)
writes_summary = one_of(r"tf\.summary\.(scalar|histogram|image|text)")
changes_in_place = one_of(r"numpy\.(copyto|put\w*|place|fill_diagonal|\w+\.at)", r".*\.shuffle")
copies = one_of("copy|astype|array|flatten|(zeros|ones|full|empty)_like|predict\\w*")
is_traced_by = one_of(r"tf\.(function|cond|map_fn|while_loop)|keras\.layers\..*")
is_context = one_of(r"tf\.(name_scope|device)")
is_sparse = one_of(r"(?i:tf\.(sparse|ragged)(\..*|tensor.*))")

# Stages of a pipeline.
gives_any_shape = one_of(
    r".*(from_generator|(padded|ragged)_batch|bucket_by_sequence_length|apply)"
)
has_fixed_order = one_of(
    r".*\.(from_tensor(_slice)?s|range|zip|list_files|(TFRecord|TextLine|FixedLengthRecord|Csv)Dataset)",
    r".*_from_directory|.*make_csv_dataset",
    "map|filter|cache|prefetch|take|skip|(un)?batch|enumerate|concatenate|shard",
)
treats_rows_apart = one_of("map|filter|prefetch|with_options|(padded_)?batch|repeat|shuffle")
keeps_elements = one_of("shuffle|prefetch|with_options")
keeps_shapes = one_of(
    r".*\.(from_tensor(_slice)?s|range)", "shuffle|prefetch|cache|repeat|take|skip|batch"
)

# Eagerly, an array among the operands takes the dtype of the tensor beside it.
matches_dtypes = one_of(
    _OPS + r"(add|subtract|multiply|minimum|maximum|matmul|squared_difference|pow)"
)
# They make a tensor of their first arguments, each with its own dtype.
_REDUCTIONS = r"reduce_(sum|mean|max|min|prod|std|variance|logsumexp)|sum|mean|max|min"
keeps_dtype = one_of(
    _OPS + rf"({_REDUCTIONS}|stop_gradient|identity|squeeze|expand_dims|reshape|transpose|tile)",
    _OPS + r"(square|sqrt|rsqrt|abs|exp|log|log1p|negative|tanh|sigmoid|softplus|sin|cos|norm)",
    _OPS + r"(softmax|log_softmax|relu|l2_loss|l2_normalize|clip_by_value|clip_by_norm|clip)",
    _OPS + r"(gather|gather_nd|zeros_like|ones_like|boolean_mask|split|unstack|cumsum|dropout)",
)
takes_indices_first = one_of(_OPS + r"(one_hot|argmax|argmin|shape|size|convert_to_tensor)")
takes_indices_second = one_of(_OPS + r"(gather|gather_nd|embedding_lookup|boolean_mask)")
casts = one_of(_OPS + "cast")
converts = one_of(r"tf\.(constant|convert_to_tensor)")
# They cast the labels to the dtype of the predictions.
is_loss = one_of(
    r"(keras|tf)\.(losses|metrics)\.\w+", r"tf\.nn\.(sparse_)?softmax_cross_entropy\w+"
)
defaults_to_float32 = one_of(
    r"tf\.(ones|zeros|eye|one_hot)", r"tf\.random\.(normal|uniform|truncated_normal)"
)

TENSOR_ATTRIBUTES = frozenset({"shape", "dtype"})
TENSOR_METHODS = frozenset({"get_shape", "set_shape"})
TAPE_METHODS = frozenset({"watch", "stop_recording", "watched_variables"})
VARIABLE_METHODS = frozenset({"read_value", "value"})
STATEFUL_METHODS = frozenset({"update_state", "assign", "assign_add", "assign_sub", "watch"})
SHAPE_METHODS = frozenset({"as_list"})
GRAPH_LIBRARY = "tensorflow_probability."
