from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import (
    MakesModel,
    RunsModel,
    UsesModel,
)
from tf_leak_lint._libraries.keras.values import Layer
from tf_leak_lint._libraries.tensorflow.events import (
    Assigns,
    RunsSession,
)
from tf_leak_lint._queries.events import CallsUnknown, Event, NotFollowed
from tf_leak_lint._queries.fitting import folds
from tf_leak_lint._queries.fitting.origins import inputs_of
from tf_leak_lint._queries.fitting.stages import SPLIT
from tf_leak_lint._queries.fitting.training_calls import TrainingCall, training_calls
from tf_leak_lint._queries.paths import Loop, loops_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.values import Value, parts
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule


@rule("TFL801", "model-shared-by-folds", supersedes=("callback-restarted",), wrong_result=True)
@doubted_in_tests
def model_shared_by_folds(program: Program) -> Iterator[Problem]:
    """The same weights are trained in every fold of a cross-validation.

    `fit` goes on from the weights that the model has, and `compile` does not reset them. From the
    second fold on, the model is scored on rows that it has already been trained on.

    The source must show that:

    - the loop goes over folds, and they are not chained forward in time;
    - the model, or a part of it that is not frozen, is made before the loop;
    - the loop scores it on the fold, and does not restore its weights.

    Instead: build and compile a new model in each fold.
    """
    for call in program.ask(training_calls):
        fit = call.event
        for loop in loops_around(fit.path) if call.data else ():
            kept = _kept_weights(program, call, loop)
            if kept is None or not call.data or not folds.is_over_folds(program, loop, call.data):
                continue
            repeats = program.repeats_at_all(fit, where={loop}.__contains__)
            if repeats and _is_scored(program, call, loop) and not _may_restore(program, fit, loop):
                site = kept.site if isinstance(kept, Layer) else None
                what = "the model" if kept is fit.subject.base else "a part of the model"
                yield Problem(
                    fit,
                    repeats,
                    f"{what}{at(site)} is made before the loop over folds, so later folds are "
                    "scored on rows that it has been trained on",
                    "build and compile a new model in each fold",
                )
                break


def _kept_weights(program: Program, call: TrainingCall, loop: Loop) -> Value | None:
    """The model, if it is the same in each fold, or else a part that each new model is given."""
    model = call.event.subject
    built = [made.result for made in program.within(loop, MakesModel)]
    if program.outlives(model, loop):
        others = [fit.subject.base for fit in program.at_node(call.event.site.node, Trains)]
        return model.base if {*others}.isdisjoint(built) else None
    is_copy = any(getattr(one, "class_name", "") == "clone_model" for one in built)
    if model.base not in built or is_copy:
        return None
    frozen = call.model.frozen(call.event.time)
    older = [
        layer
        for layer in call.model.layers
        if layer.born < loop.start and layer not in frozen and not program.loops_at(layer.born)
    ]
    return next((one for one in older if parts.has_weights(one) or parts.is_application(one)), None)


def _is_scored(program: Program, call: TrainingCall, loop: Loop) -> bool:
    """On rows that the fold decides."""
    uses = [use for use in program.within(loop, RunsModel) if not isinstance(use, Trains)]
    scored = [call.validation_data, *(use.arguments.get(0, "x", "generator") for use in uses)]
    return any(
        program.varies(data, loop)
        or any(
            s.name == SPLIT and loop.holds(s.value.born)
            for w in inputs_of(program, data)
            for s in w
        )
        for data in filter(None, scored)
    )


def _may_restore(program: Program, fit: Event, loop: Loop) -> bool:
    is_saved = any(
        use.name == "save_weights" and use.time < loop.start for use in program.events(UsesModel)
    )
    for use in program.within(loop, UsesModel):
        is_loaded = use.name == "load_weights" and (use.time < fit.time or is_saved)
        if is_loaded or use.name == "set_weights":
            return True
    unseen = program.within(loop, CallsUnknown, NotFollowed)
    if any(value.base is fit.subject.base for call in unseen for value in call.arguments.values()):
        return True
    resets = [call for call in unseen if call.name in ("set_weights", "restore", "run")]
    return bool(resets or program.within(loop, Assigns, RunsSession))
