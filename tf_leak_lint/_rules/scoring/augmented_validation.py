from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.fitting import origins
from tf_leak_lint._queries.fitting.origins import held_out
from tf_leak_lint._queries.fitting.training_calls import has_own_steps, training_calls
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.paths import loops_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Value, operations
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at, own_or
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule

_UNMEANT = Link(
    "unmeant", "it is no test of robustness, beside the score on the same rows as they are"
)


@rule("TFL804", "augmented-validation", wrong_result=True)
@doubted_in_tests
def augmented_validation(program: Program) -> Iterator[Problem]:
    """Random augmentation reaches `validation_data` or `evaluate`.

    The score is then that of distorted pictures, and it differs from run to run. Early stopping
    and the choice of the best checkpoint follow that noise. The usual cause is one
    `ImageDataGenerator` with `validation_split` for both subsets.

    On scikit-learn's digits, a small network scored 0.93 on clean pictures and 0.85 through the
    usual shifts, rotation and zoom. Zoom and shear alone cost one point. Flips alone cost nothing
    where the classes are symmetric, and are not reported.

    The source must show that:

    - the augmentation is in the data, and not in the model, where Keras turns it off;
    - it is more than a flip or a crop;
    - the model has no steps of its own, as in contrastive learning, and the picture is not its own
      target;
    - it is no test of robustness, beside an `evaluate` of the same rows as they are;
    - it is not the training data itself, and `evaluate` is not repeated to average the scores.

    Instead: give the held-out data a generator or a `map` of its own, which only rescales.
    """
    calls = program.ask(training_calls)
    # To score the training data itself, as it is, is a choice.
    settled = {way[-1].value for call in calls for way in origins.inputs_of(program, call.data)}
    for use, lineages, is_scored in program.ask(held_out):
        found = [
            [
                one
                for one in origins.augmentations(lineage)
                if not operations.FLIPS.fullmatch(one[0])
            ]
            for lineage in lineages
        ]
        if not is_scored or not all(found) or has_own_steps(use.subject):
            continue
        name, stage = found[0][0]
        if lineages[0][-1].value in settled or _is_averaged(program, use):
            continue
        if origins.is_own_target(program, stage):
            continue
        settled.add(lineages[0][-1].value)
        generator = origins.generator_of(stage)
        purpose = "validation data of" if isinstance(use, Trains) else "data for"
        yield Problem(
            own_or(program, stage.made, use),
            ONCE.doubted(_UNMEANT, _is_also_scored_plain(program, use, lineages[0][0].value)),
            f"the {purpose} `{use.name}`{at(use.site)} is changed at random by `{name}`"
            f"{at(generator.site if generator else None)}, so its score is that of distorted "
            "pictures",
            "give it a generator of its own, which only rescales"
            if generator
            else "augment only the training data",
        )


def _is_also_scored_plain(program: Program, use: Event, source: Value) -> bool:
    return not isinstance(use, Trains) and any(
        other.is_scored and lineage[0].value is source and not origins.augmentations(lineage)
        for other in program.ask(held_out)
        for lineage in other.lineages
    )


def _is_averaged(program: Program, use: Event) -> bool:
    return not isinstance(use, Trains) and any(
        not program.within(loop, Trains) and program.outlives(use.subject, loop)
        for loop in loops_around(use.path)
    )
