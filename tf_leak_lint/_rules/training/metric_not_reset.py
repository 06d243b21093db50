from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import (
    Evaluates,
    Fits,
    ReadsMetric,
    ResetsMetric,
    UpdatesMetric,
)
from tf_leak_lint._libraries.keras.values import Metric
from tf_leak_lint._queries import lifetimes, steps, syntax, variance
from tf_leak_lint._queries.events import CallsUnknown, Event
from tf_leak_lint._queries.paths import TRACER, Loop, loops_around
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.values import Value, options
from tf_leak_lint._queries.vocabulary import counts_steps
from tf_leak_lint._rules.problem import Problem, callee_text, receiver_text
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._source import ir


@rule("TFL602", "metric-not-reset", wrong_result=True)
def metric_not_reset(program: Program) -> Iterator[Problem]:
    """A metric is updated and read in each epoch, and never reset.

    It keeps a running total, so what is reported for an epoch is the mean of all epochs so far. It
    lags far behind the model, and misleads early stopping and the choice of a checkpoint. Using
    what a call of the metric returns reads it too.

    A metric that is made for each epoch, one that `fit` owns and one that is read only at the end
    are not reported.

    The source must show that:

    - one metric is updated in an inner loop, and read in each pass of an outer one;
    - those passes are epochs;
    - nothing in them resets it, even in code that was not followed.

    Instead: call `reset_state()` at the start of each epoch.
    """
    updates: dict[Value, list[Event]] = {}
    for update in program.events(UpdatesMetric):
        trace = update.context.trace
        if trace is None or trace.tracer != TRACER:
            updates.setdefault(update.subject.base, []).append(update)
    # The read at the end of an epoch stands for those within it.
    reads: list[Event] = sorted(
        program.events(ReadsMetric), key=lambda r: len(loops_around(r.path))
    )
    for read in [*reads, *filter(_uses_result, program.events(UpdatesMetric))]:
        own, around = updates.get(read.subject.base, []), loops_around(read.path)
        epochs = next((x for x in around if any(_is_epoch_of(program, x, u) for u in own)), None)
        if epochs is None:
            continue
        repeats = program.repeats_at_all(read, read.subject, where=[epochs].__contains__)
        if repeats is not None and not _may_be_reset(program, read.subject.base, epochs):
            del updates[read.subject.base]
            is_epoch = counts_steps(epochs) or steps.is_epoch_loop(program, epochs)
            is_epoch = is_epoch or any(_repeats_its_data(program, epochs, one) for one in own)
            if not is_epoch:
                continue
            is_reset_outside = _may_be_reset(program, read.subject.base, entry_of(read) or epochs)
            fault = "is not reset in this loop" if is_reset_outside else "is never reset"
            metric = callee_text(read) if read.name == "__call__" else receiver_text(read)
            yield Problem(
                read,
                repeats,
                f"`{metric}` {fault}, so this is the mean of all epochs so far",
                f"call `{metric}.reset_state()` at the start of each epoch",
            )


def _repeats_its_data(program: Program, loop: Loop, update: Event) -> bool:
    """Whether each pass goes through the same data again, and not through one more part of it."""
    inner = [one for one in loops_around(update.path) if loop.start < one.start <= loop.end]
    return any(one.iterable and not program.varies(one.iterable, loop) for one in inner[-1:])


def _uses_result(update: Event) -> bool:
    """Calling a metric updates it, and gives its running total."""
    _, statement, node = update.site
    values = statement.values if isinstance(statement, ir.Evaluate) else []
    is_dropped = any(
        node is value or (isinstance(value, ir.Display) and node in syntax.children(value))
        for value in values
    )
    return update.name == "__call__" and not is_dropped and not isinstance(statement, ir.Jump)


def _is_epoch_of(program: Program, loop: Loop, update: Event) -> bool:
    """Whether each pass of the loop has a loop of its own that updates one metric many times."""
    around = loops_around(update.path)
    inner = around[: around.index(loop)] if loop in around else []
    return any(not variance.is_picked(program, update.subject, one) for one in inner)


def _may_be_reset(program: Program, metric: Value, loop: Loop) -> bool:
    resets = [
        option.base
        for event in program.within(loop, ResetsMetric)
        for option in options(event.subject)
    ]
    if any(reset is metric or not isinstance(reset, Metric) for reset in resets):
        return True
    given = [
        value for call in program.within(loop, CallsUnknown) for value in call.arguments.values()
    ]
    is_handed_over = any(lifetimes.holds(program, value, metric) for value in given)
    return (
        is_handed_over
        or bool(program.within(loop, Fits, Evaluates))
        or program.may_hide(loop, "reset_state", "reset_states")
    )
