from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from tf_leak_lint._evidence import assess
from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import (
    CallsModel,
    ClearsSession,
    LoadsModel,
    MakesLayer,
    MakesModel,
    RunsModel,
    UsesModel,
)
from tf_leak_lint._libraries.tensorflow.events import (
    LoadsGraph,
    ResetsGraph,
    RunsSession,
    entered_graph,
)
from tf_leak_lint._libraries.tensorflow.values import Session
from tf_leak_lint._queries import lifetimes, links
from tf_leak_lint._queries.events import CallsUnknown, Event, Mode, NotFollowed
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.model_uses import ModelUses
from tf_leak_lint._queries.paths import (
    Fixed,
    Loop,
    LoopKind,
    conditions_on,
    loops_around,
)
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import Repetition
from tf_leak_lint._queries.thresholds import HOT, MANY
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule

_NAME = "model-in-loop"
_OWN_WEIGHTS = Link("own-weights", "the model has layers or traces of its own")


@rule("TFL202", _NAME, run_kinds=("models", "nodes", "optimizers"))
def model_in_loop(program: Program) -> Iterator[Problem]:
    """Models are built or loaded many times and dropped, with no `clear_session()`.

    Keras and TensorFlow keep global state for every model, such as layer names, kernels and traced
    steps. Dropping the model does not free it.

    Models that are kept, as in an ensemble, and parts of a larger model are not reported. One that
    serves a hot inner loop, or has no layers of its own, has low confidence. In spite of
    `clear_session()` it is reported where the same model is loaded for every item or request, and
    for trained models on a version where the call was measured not to free them. If the version is
    not known, that has low confidence.

    The source must show that:

    - a whole model is made ten times or more;
    - each is dropped before it has served many calls;
    - nothing frees it, or it is the same model each time.

    Instead: build or load the model once and reuse it, with `set_weights` for a fresh start. If
    each pass needs another model, give each a process of its own or, where that frees them, call
    `keras.backend.clear_session()` and `gc.collect()` on each pass.
    """
    yield from _loaded_for_each_item(program)
    uses = program.ask(ModelUses)
    stays_if_trained = assess(_NAME, program.runtime, "cleared").leaks
    for made in program.events(MakesModel):
        if made.context.mode is Mode.TRACED or not uses.is_whole_model(made):
            continue
        own = uses.of(made)
        is_trained = any(isinstance(use, Trains) for use in own)
        is_same = isinstance(made, LoadsModel) and not is_trained and _is_invariant(program, made)
        per_request = is_same and any(
            loop.over is LoopKind.FRAMEWORK for loop in loops_around(made.path)
        )
        is_curable = not (is_trained and stays_if_trained) and not per_request
        is_cleared = any(_is_cleared(program, made, loop) for loop in loops_around(made.path))
        repeats = _pile(program, made, is_curable, is_cleared)
        if repeats is None and is_trained and is_cleared and stays_if_trained is None:
            is_curable = False  # on some versions
            repeats = _pile(program, made, is_curable, is_cleared)
            repeats = repeats and repeats.doubted(links.VERSION)
        if repeats is None:
            continue
        verb = "loaded" if isinstance(made, LoadsModel) else "built"
        advice = f"have it {verb} once and reuse it"
        if not is_same and is_curable:
            advice += ", or call `keras.backend.clear_session()` and `gc.collect()` on each pass"
        elif not is_same:
            advice += ", or give each pass a process of its own"
        is_needed = not is_same and (
            lifetimes.serves_hot_loop(program, made.time, own) or uses.may_be_used_unseen(made)
        )
        yield Problem(
            made,
            repeats.doubted(links.DROPPED_EARLY, is_needed).doubted(
                _OWN_WEIGHTS, _has_no_layers(program, made, own)
            ),
            f"a model is {verb} and dropped on every pass",
            advice,
            culprit=made.result if is_same else None,
            case=("cleared" if is_cleared else None) if is_trained else "candidates",
            scale=math.inf
            if is_same and repeats.passes >= HOT
            else 1,  # a real model takes seconds to load
        )


def _loaded_for_each_item(program: Program) -> Iterator[Problem]:
    """The same model is loaded, run once and cleared away. Nothing piles up, but time is lost."""
    for made in program.events(LoadsModel, LoadsGraph):
        repeats = program.repeats(made, at_least=HOT, for_time=True)
        if repeats is None or not _is_invariant(program, made):
            continue
        loop, graph = repeats.loops[0], entered_graph(made.context)
        is_fresh = graph is not None and not program.outlives(graph, loop)
        if not (is_fresh or _is_cleared(program, made, loop)) or program.within(loop, Trains):
            continue
        later = program.between(made.time, loop.end, UsesModel, CallsUnknown)
        weights = [
            call for call in later if call.name in ("restore", "load_weights", "set_weights")
        ]
        if not all(_is_invariant(program, call, but=Session) for call in weights):
            continue
        runs = program.between(made.time, loop.end, RunsModel, CallsModel, RunsSession)
        if runs and not lifetimes.serves_hot_loop(program, made.time, runs):
            message = "the same model is loaded again on every pass"
            yield Problem(
                made,
                repeats,
                message,
                "load it once and reuse it",
                case="candidates",
                scale=math.inf,
            )


def _pile(program: Program, made: Event, is_curable: bool, is_cleared: bool) -> Repetition | None:
    piles_up = partial(_piles_up, program, made, is_curable)
    repeats = program.repeats(made, at_least=MANY, where=piles_up)
    # A few models between two `clear_session()` calls are no pile.
    return None if repeats and is_curable and is_cleared and not repeats.known else repeats


def _has_no_layers(program: Program, made: Event, uses: list[Event]) -> bool:
    """A view of older layers, or a class that makes none, keeps nothing unless it is traced."""
    is_traced = any(isinstance(use, RunsModel) or use.context.mode is Mode.TRACED for use in uses)
    if made.name != "keras.Model" or is_traced:
        return False
    return not program.within(loops_around(made.path)[0], MakesLayer, NotFollowed, Trains)


def _is_invariant(program: Program, made: Event, but: type | tuple[()] = ()) -> bool:
    given = [value for value in made.arguments.values() if not isinstance(value.base, but)]
    return not any(program.varies(v, loop) for loop in loops_around(made.path) for v in given)


def _piles_up(program: Program, made: Event, is_curable: bool, loop: Loop) -> bool:
    graph = entered_graph(made.context)
    if graph is not None and not program.outlives(graph, loop):
        return False
    if is_curable and _is_cleared(program, made, loop):
        return False
    return not lifetimes.is_kept(program, made.result, loop)


def _is_cleared(program: Program, made: Event, loop: Loop) -> bool:
    """A `clear_session()` after a failure frees nothing on the passes that go well."""

    def is_on_error(event: Event) -> bool:
        return Fixed.ON_ERROR in conditions_on(event.path, loop.start)

    clears = program.within(loop, ClearsSession, ResetsGraph)
    if any(not is_on_error(clear) or is_on_error(made) for clear in clears):
        return True
    return program.may_hide(loop, "clear_session", "reset_default_graph")
