from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tf_leak_lint._analysis.events import Event
from tf_leak_lint._analysis.paths import Loop, is_on_error, loops_around
from tf_leak_lint._analysis.program import Program
from tf_leak_lint._analysis.repetition import TRAINING, Repetition
from tf_leak_lint._knowledge.vocabulary import Effect, Mode
from tf_leak_lint._rules.lifetimes import is_kept
from tf_leak_lint._rules.model_uses import ModelUses
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.thresholds import KEPT

_CLEARS = (Effect.CLEARS_SESSION, Effect.RESETS_GRAPH, Effect.NOT_FOLLOWED)
# There a traced optimizer step is never freed, so `clear_session()` cures nothing.
_NEVER_FREES_TRAINED = "2.21"


@rule("TFL202", "model-in-loop", run_kinds=("models", "nodes", "optimizers"))
def model_in_loop(program: Program) -> Iterator[Problem]:
    """Models are built or loaded many times and dropped, with no `clear_session()`.

    Keras and TensorFlow keep global state for every model, such as layer names, kernels and traced
    steps. Dropping the model does not free it.

    Models that are kept, as in an ensemble, and parts of a larger model are not reported. When the
    version is known to be 2.21, trained models are reported in spite of `clear_session()`, which
    does not free them there.

    Instead: build or load the model once and reuse it, with `set_weights` for a fresh start. If
    each pass needs another model, call `keras.backend.clear_session()` and `gc.collect()` on each.
    """
    uses = ModelUses(program)
    for made in program.events(Effect.BUILDS_MODEL, Effect.LOADS_MODEL):
        if made.context.mode is Mode.TRACED or not uses.is_whole_model(made):
            continue
        own_uses = uses.of(made)
        is_trained = any(use.effect in TRAINING for use in own_uses)
        is_curable = not (is_trained and program.version == _NEVER_FREES_TRAINED)
        repeats = program.repeats(made, where=partial(_piles_up, program, made, is_curable))
        if repeats.passes >= KEPT and not _is_cleared_later(program, made, repeats, is_curable):
            verb = "loaded" if made.effect is Effect.LOADS_MODEL else "built"
            advice = f"have it {verb} once and reuse it"
            if is_curable:
                advice += (
                    ", or call `keras.backend.clear_session()` and `gc.collect()` on each pass"
                )
            yield Problem(
                made,
                repeats.loops,
                f"a model is {verb} and dropped on every pass",
                advice,
                form=None if is_trained else "candidates",
            )


def _piles_up(program: Program, made: Event, is_curable: bool, loop: Loop) -> bool:
    graph = made.context.graph
    if graph is not None and not program.outlives(graph, loop):
        return False
    if is_curable and _is_cleared(program, made, loop):
        return False
    return not is_kept(program, made.result, loop)


def _is_cleared(program: Program, made: Event, loop: Loop) -> bool:
    """A `clear_session()` after a failure frees nothing on the passes that go well."""
    clears = program.within(loop, *_CLEARS)
    return any(not is_on_error(c.path, loop) or is_on_error(made.path, loop) for c in clears)


def _is_cleared_later(program: Program, made: Event, repeats: Repetition, is_curable: bool) -> bool:
    """A few models between two `clear_session()` calls are no pile."""
    is_cleared = any(_is_cleared(program, made, loop) for loop in loops_around(made.path))
    return is_curable and is_cleared and not repeats.known
