from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._evidence.runtime import series_of
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.fitting.training_calls import TrainingCall, training_calls
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import monitors
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._source import ir


@rule("TFL703", "broken-monitor", wrong_result=True)
@doubted_in_tests
def broken_monitor(program: Program) -> Iterator[Problem]:
    """A callback monitors a key that `fit` never logs, or wants it to move the wrong way.

    `EarlyStopping`, `ReduceLROnPlateau` and `ModelCheckpoint(save_best_only=True)` watch `val_loss`
    unless they are told otherwise. If the key is missing they print a warning and do nothing: the
    training never stops, and on Keras 2 no checkpoint is written. With the wrong `mode`, the worst
    epoch counts as the best.

    The source must show that:

    - the callback reaches this `fit`;
    - all of its metrics are known, or else it has no validation data;
    - no callback or `train_step` of the program's own may add the key;
    - for `acc` and `val_acc`, it runs on Keras 2.3 or later, which logs `accuracy`.

    Instead: monitor a key of `history.history`, and give `fit` validation data for one that starts
    with `val_`.
    """
    for call in program.ask(training_calls):
        for made, monitor in call.monitors:
            if monitor.key is None:
                continue
            if not call.may_log(monitor.key):
                yield from _never_logged(program, call, made, monitor)
            elif {monitor.mode, monitor.better_mode} == {"min", "max"}:
                yield Problem(
                    made,
                    ONCE,
                    f'{called(made)} watches `{monitor.key}` with `mode="{monitor.mode}"`, so it '
                    "takes the worst epoch for the best",
                    f'pass `mode="{monitor.better_mode}"`',
                    "mode",
                    culprit=made.result,
                )


def _never_logged(
    program: Program, call: TrainingCall, made: Event, monitor: monitors.Monitor
) -> Iterator[Problem]:
    key, fit = str(monitor.key), f"`{call.event.name}`{at(call.event.site)}"
    watches = f"{called(made)} watches `{key}`, but {fit}"
    prefix = monitors.VALIDATION if key.startswith(monitors.VALIDATION) else ""
    if prefix and not call.may_validate:
        message = f"{watches} has no validation data, so {monitor.failure}"
        yield Problem(made, ONCE, message, "pass `validation_data` or `validation_split` to it")
        return
    logged = [prefix + name for name in ("loss", *(call.metric_keys or ()))]
    names = ", ".join(f"`{name}`" for name in logged)
    if len(call.model.outputs or ()) > 1:
        names = "`" + prefix + "loss`, and each metric under the name of its output"
    is_bare = key == prefix + "acc"
    is_of_an_output = key.endswith("_acc") and len(call.model.outputs or ()) != 1
    is_old_name = (is_bare or is_of_an_output) and prefix + "accuracy" in logged
    is_renamed = _logs_accuracy(program) if is_old_name else True
    if is_renamed is not False:
        yield Problem(
            made,
            ONCE,
            f"{watches} logs only {names}, so {monitor.failure}",
            "monitor one of those keys",
            "old_name" if is_old_name else None,
            culprit=made.result if is_old_name and is_bare else None,
            by_version=is_renamed is None,
        )


def _logs_accuracy(program: Program) -> bool | None:
    """And not `acc`, as Keras before 2.3 and TensorFlow 1 do."""
    runtime = program.runtime
    (first, last), keras = runtime.bounds, series_of(runtime.keras)
    if len(keras) == 2 or keras == (3,):
        return keras >= (2, 3)
    if first >= (2, 0) or any(_reads_new_name(node) for _, node, _ in program.record.results):
        return True
    return False if last < (2, 0) else None


def _reads_new_name(node: ir.Node) -> bool:
    match node:
        case ir.Subscript(value=ir.Attribute(name="history"), indices=[ir.Constant(value=key)]):
            return key in ("accuracy", "val_accuracy")
    return False
