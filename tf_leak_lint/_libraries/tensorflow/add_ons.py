"""Libraries on top of TensorFlow: Hub, Datasets, TF-Agents and Addons."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.collections import listed, table
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter import callbacks, containers
from tf_leak_lint._analysis.interpreter.hooks import UNSEEN, Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.keras.layers import make_layer
from tf_leak_lint._libraries.keras.optimizers import make_optimizer
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow import data, events
from tf_leak_lint._libraries.tensorflow.function import compile_function
from tf_leak_lint._libraries.tensorflow.graphs import load_saved_model, note_graph_mode

library = Library("tensorflow.add_ons")
library.respell("tensorflow_hub", "hub")
library.function("tf_agents.utils.common.function{,_in_tf1}")(compile_function)
library.function("tensorflow_addons.optimizers.[A-Z]*")(make_optimizer)
library.function("hub.load")(load_saved_model)
library.function("hub.KerasLayer tensorflow_addons.layers.[A-Z]*")(make_layer)


@library.fallback("hub tf_agents tensorflow_*")
def _unlisted(call: Call) -> Value:
    """They build no Keras model, and may trace what they are given."""
    callbacks.hand_over(call.machine, call.inputs, UNSEEN)
    return call.unknown()


@library.function("hub.Module")
def _module(call: Call) -> Value:
    note_graph_mode(call)
    event = call.record(events.AddsOp)
    event.result = Layer(call.now, call.inputs, None, call.name)
    return event.result


@library.function("tensorflow_datasets.load")
def _load(call: Call) -> Value:
    """One data set, or one for each split, and perhaps their description."""
    m, split = call.machine, call.argument(None, "split")
    splits = containers.known_items(m, split) if split else None
    loaded: Value = data.source(call)
    if split is None:
        loaded = table(m.now, {}, loaded)
    elif splits is not None:
        loaded = listed(m.now, [loaded, *[data.source(call) for _ in splits[1:]]])
    if data.is_on(call.argument(None, "with_info"), default=False):
        return listed(m.now, [loaded, call.unknown()])
    return loaded


library.function("tensorflow_datasets.as_numpy")(lambda call: call.argument(0))
