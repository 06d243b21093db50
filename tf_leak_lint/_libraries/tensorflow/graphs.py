"""Graphs, sessions and saved models."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.values import NoneValue, Value
from tf_leak_lint._analysis.interpreter import callbacks, containers
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.keras.events import LoadsModel, RunsModel
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow import events
from tf_leak_lint._libraries.tensorflow.names import recording
from tf_leak_lint._libraries.tensorflow.ops import op
from tf_leak_lint._libraries.tensorflow.values import (
    DEFAULT_GRAPH,
    Graph,
    SavedModel,
    Session,
    Tensor,
    Variable,
)

library = Library("tensorflow.graphs")


def _current_graph(call: Call) -> Value:
    return events.entered_graph(call.machine.context) or DEFAULT_GRAPH


def note_graph_mode(call: Call) -> None:
    if _current_graph(call) is DEFAULT_GRAPH:
        call.record(events.NeedsGraphMode)


@library.function("tf.Graph")
def _graph(call: Call) -> Value:
    event = call.record(events.MakesGraph)
    event.result = Graph(call.now, ())
    return event.result


library.function("tf.get_default_graph")(_current_graph)
library.function("tf.reset_default_graph")(recording(events.ResetsGraph))
library.method("tf.Graph.finalize")(recording(events.FinalizesGraph))
library.guess("finalize")(recording(events.FinalizesGraph))
library.method("tf.{Graph,Session}.as_default")(lambda call: call.subject)
library.method("tf.Graph.get_{tensor,operation}_by_name")(
    lambda call: Tensor(call.now, call.inputs)
)


@library.function("tf.{Session,InteractiveSession,get_default_session,train.*Session}")
def _session(call: Call) -> Value:
    graph = call.argument(1, "graph")
    is_given = graph is not None and not isinstance(graph.base, NoneValue)
    return Session(call.now, (), None, graph if graph and is_given else _current_graph(call))


@library.function("keras.backend.get_session")
def _keras_session(call: Call) -> Value:
    note_graph_mode(call)
    return Session(DEFAULT_GRAPH.born, (), None, _current_graph(call))


@library.attribute("tf.Session.graph")
def _graph_of(call: Call) -> Value:
    session = call.subject.base
    return session.graph if isinstance(session, Session) else call.subject


@library.method("tf.{Graph,Session}.__enter__")
def _enter(call: Call) -> Value:
    m = call.machine
    m.open_scope(m.record(events.EntersGraph, call.node, _graph_of(call)))
    return call.subject


@library.method("tf.Session.run tf.Tensor.{eval,run}")
def _run(call: Call) -> Value:
    if _graph_of(call) is DEFAULT_GRAPH:
        note_graph_mode(call)
    event = call.record(events.RunsSession)
    event.result = Array(call.now, call.inputs, fresh=True)
    return event.result


@library.guess("run")
def _run_on_unknown(call: Call) -> Value | None:
    """A session's `run` or a strategy's, told apart by what it is given."""
    m, first = call.machine, call.argument(0, "fn", "fetches")
    if first is not None and callbacks.is_function(m, first):
        return _run_on_replicas(call) if m.project.mentions_framework(m.frame.unit.path) else None
    fetched = callbacks.flattened(m, [first])
    has_tensors = any(isinstance(value.base, (Tensor, Variable)) for value in fetched)
    return _run(call) if has_tensors or "feed_dict" in call.arguments.keywords else None


@library.method("tf.distribute.*.{run,experimental_run_v2}")
@library.guess("{experimental_run_v2,experimental_run}")
def _run_on_replicas(call: Call) -> Value | None:
    m, function, passed = call.machine, call.argument(0, "fn"), call.argument(1, "args")
    given = containers.known_items(m, passed) if passed else None
    return function and m.call(function, Arguments(given or [], is_open=True), call.node)


@library.method("tf.distribute.*.experimental_distribute_dataset")
def _distribute(call: Call) -> Value | None:
    return call.argument(0, "dataset")


@library.function("tf.{,sparse_}placeholder{,_with_default} keras.backend.gradients")
def _graph_only_op(call: Call) -> Value | None:
    note_graph_mode(call)
    return op(single=call.name == "tf.placeholder")(call)


@library.function("tf.{train.{Saver,import_meta_graph},saved_model.loader.load,import_graph_def}")
def _adds_nodes(call: Call) -> Value:
    is_read = call.name.endswith(("import_meta_graph", "loader.load"))
    event = call.record(events.LoadsGraph if is_read else events.AddsOp)
    event.result = call.unknown()
    return event.result


@library.function("tf.saved_model.{load,load_v2}")
def load_saved_model(call: Call) -> Value:
    event = call.record(LoadsModel)
    event.result = SavedModel(call.now, call.inputs)
    return event.result


@library.method("tf.saved_model.Loaded.__call__")
def _call_saved_model(call: Call) -> Value:
    event = call.record(RunsModel)
    event.result = Tensor(call.now, call.inputs, fresh=True)
    return event.result
