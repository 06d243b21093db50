"""The two TensorFlow internals that tell of traces and of graph nodes."""

import sys
from typing import Any, Callable, Dict, Optional

from .patching import Patches, loaded, permanent

Listener = Callable[[Any], None]


def is_scratch(graph: Any) -> bool:
    """Keras infers shapes in graphs of its own, which are not traces of a function."""
    return str(getattr(graph, "name", "")).endswith(("scratch_graph", "keras_graph"))


def listen(
    on_trace: Listener, on_traced_node: Listener, on_node: Listener, patches: Patches = permanent
) -> Dict[str, bool]:
    """Report each trace and each node, with its graph. Says which signals are available."""
    function_graph = loaded("tensorflow.python.framework.func_graph", "FuncGraph")

    def graph_made(graph: Any) -> None:
        # The bodies of `cond` and `while` belong to the trace around them.
        outer = getattr(graph, "outer_graph", None)
        if not is_scratch(graph) and not isinstance(outer, function_graph):
            on_trace(graph)

    def node_made(graph: Any) -> None:
        if not getattr(graph, "building_function", False):
            on_node(graph)
        elif not is_scratch(graph):
            on_traced_node(graph)

    graph = loaded("tensorflow.python.framework.ops", "Graph")
    return {
        "traces": patches.observe(function_graph, "__init__", graph_made),
        "nodes": patches.observe(graph, "_create_op_helper", node_made),
    }


def versions() -> Dict[str, Optional[str]]:
    keras = loaded("tf_keras", "__version__") or loaded("keras", "__version__")
    return {
        "tensorflow": loaded("tensorflow", "__version__"),
        "keras": keras,
        "backend": loaded("keras.src.backend.config", "_BACKEND"),
        "python": ".".join(str(part) for part in sys.version_info[:3]),
    }
