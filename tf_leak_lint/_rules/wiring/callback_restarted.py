from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._queries.fitting.training_calls import training_calls
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule

_TO_STOP = Link(
    "to-stop", "it is there to stop the training, and not only to restore the best epoch"
)


@rule("TFL705", "callback-restarted", wrong_result=True)
@doubted_in_tests
def callback_restarted(program: Program) -> Iterator[Problem]:
    """A callback with patience is given to `fit` calls, in a loop, that are shorter than that.

    `EarlyStopping` and `ReduceLROnPlateau` forget what they have seen at the start of each `fit`.
    If no call runs more epochs than their patience, they never act.

    The source must show that:

    - the loop trains one model, and does not make a new one on each pass;
    - the patience and the epochs of one call are fixed numbers;
    - it is not there only to restore the best of several epochs.

    Instead: make one call of `fit` for all the epochs, and do the loop's other work in a callback.
    """
    for call in program.ask(training_calls):
        fit, epochs = call.event, call.epochs
        for made, monitor in call.monitors:
            if epochs is None or not monitor.patience or epochs > monitor.patience:
                continue
            restores = made.arguments.get(None, "restore_best_weights")
            repeats = program.repeats_at_all(fit, fit.subject)
            if repeats is not None and repeats.passes * epochs > monitor.patience:
                yield Problem(
                    fit,
                    repeats.doubted(_TO_STOP, epochs > 1 and restores is not None),
                    f"each {called(fit)} runs {epochs:g} epoch{'s' * (epochs != 1)} and resets "
                    f"{called(made)}{at(made.site)}, whose patience is {monitor.patience:g}, so "
                    f"{monitor.failure}",
                    "make one call of `fit` for all the epochs",
                )
