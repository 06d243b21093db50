from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from tf_leak_lint._libraries.events import FitsTransformer
from tf_leak_lint._queries.fitting import scales, splits
from tf_leak_lint._queries.fitting.origins import HeldOut, held_out, inputs_of
from tf_leak_lint._queries.fitting.references import original_of
from tf_leak_lint._queries.fitting.scales import Scaling
from tf_leak_lint._queries.fitting.stages import Lineage, making_of
from tf_leak_lint._queries.fitting.training_calls import training_calls
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.paths import can_both_run, loops_around
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at, own_or
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import rule

_ONE_SERIES = Link("one-series", "both parts are of one series, which should share a scaler")


@rule("TFL803", "preprocessing-differs", wrong_result=True)
@doubted_in_tests
def preprocessing_differs(program: Program) -> Iterator[Problem]:
    """A model's training data and its held-out data are scaled differently.

    A scaler that is fitted again gives the same number another meaning, and so does another
    `rescale`, or none. The model is then scored on inputs unlike any that it has learnt from.

    On scikit-learn's breast cancer and wine data, fitting the scaler again on a random fifth
    changed 2% to 10% of a small network's predictions, over five splits. `MinMaxScaler` cost 3 and
    8 points of accuracy, and `StandardScaler` 4 and none.

    The source must show that:

    - one model is trained on the first and is scored on the second, or predicts it;
    - both are pixels or come from one array, and all that is done to them is in sight; or each goes
      through a scaler that was fitted on its own rows;
    - both are of one series, if one function fits a scaler for each.

    Instead: fit the scaler on the training data and only `transform` the rest, and scale all
    pictures in one function, or in a `Rescaling` layer of the model.
    """
    told: set[object] = set()
    for held in program.ask(held_out):
        model = original_of(program, held.use.subject)
        trained = [
            lineage
            for call in program.ask(training_calls)
            if call.event.subject.base is model and call.event.time <= held.use.time
            if can_both_run(call.event.path, held.use.path)
            for lineage in inputs_of(program, call.data)
        ]
        found = [_difference(program, held, *pair) for pair in product(trained, held.lineages)]
        if found and None not in found and found[0]:
            source = held.lineages[0][0]
            fault = (model, source.value, source.keys, found[0].message)
            if fault not in told:
                told.add(fault)
                yield found[0]


def _difference(
    program: Program, held: HeldOut, trained: Lineage, scored: Lineage
) -> Problem | None:
    first, second = scales.scaler_of(trained), scales.scaler_of(scored)
    if first is not None and second is not None:
        return _fitted_again(program, held, first, second)
    one, other = scales.scale_of(trained), scales.scale_of(scored)
    cause = own_or(program, scales.preparer_of(scored), held.use)
    if scaling := first or second:
        if (other if first else one).anchor is not scaling.before.anchor:
            return None
        scaled, plain = ("training", "held-out") if first else ("held-out", "training")
        site = scaling.stage.made.site if scaling.stage.made else None
        message = (
            f"the {scaled} data goes through a scaler{at(site)}, and the {plain} data does not"
        )
        return Problem(cause, ONCE, message, "`transform` both with one scaler")
    if not one.differs_from(other) or not other.is_customary:
        return None
    made = scales.preparer_of(trained)
    where = at(made.site if made else None)
    message = f"this data is scaled by {other.factor:.3g}, and the training data{where} by "
    message += f"{one.factor:.3g}"
    if one.is_of_pixels or other.is_of_pixels:
        message = (
            f"these pixels go from {other.range}, but the model is trained on {one.range}{where}"
        )
    return Problem(cause, ONCE, message, "scale both in the same way")


def _fitted_again(
    program: Program, held: HeldOut, first: Scaling, second: Scaling
) -> Problem | None:
    if first.fit is None or second.fit is None or first.fit is second.fit:
        return None
    one, other = (splits.fitted_rows(program, fit) for fit in (first.fit, second.fit))
    if not one or not other or not one.isdisjoint(other):
        return None
    is_one_source = not {rows[0] for rows in one}.isdisjoint(rows[0] for rows in other)
    is_routine = first.fit.site.node is second.fit.site.node
    if is_routine and any(not loop.holds(held.use.time) for loop in loops_around(first.fit.path)):
        return None
    refits = program.between(second.fit.time, second.fit.time, FitsTransformer)
    is_overwritten = second.fit.name == "fit_transform" and making_of(second.fit.state) is first.fit
    other_end = f"the one on the training data{at(None if is_routine else first.fit.site)}"
    return Problem(
        refits[0] if refits else held.use,
        ONCE.doubted(_ONE_SERIES, is_routine and not is_one_source),
        f"the data for `{held.use.name}`{at(held.use.site)} is scaled by this fit, and not by "
        f"{other_end}, so the same number means something else to the model",
        "fit the scaler on the training data, and only call `transform` on the rest",
        culprit=second.stage.owner if is_overwritten and refits else None,
    )
