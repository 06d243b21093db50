from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import (
    Compiles,
    MakesCallback,
    MakesOptimizer,
)
from tf_leak_lint._libraries.keras.values import Configured
from tf_leak_lint._queries.events import Event
from tf_leak_lint._queries.fitting import unread
from tf_leak_lint._queries.fitting.training_calls import training_calls
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.paths import Fixed, can_both_run, conditions_on
from tf_leak_lint._queries.program import Program, entry_of
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import Value, class_of
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at
from tf_leak_lint._rules.problem import Problem, called, quote
from tf_leak_lint._rules.registry import rule

_MEANT = Link("meant", "it was meant to be used, and not left out on purpose")
_STEERING = ("EarlyStopping", "ModelCheckpoint", "ReduceLROnPlateau", "LearningRateScheduler")


@rule("TFL704", "never-passed", wrong_result=True)
@doubted_in_tests
def never_passed(program: Program) -> Iterator[Problem]:
    """A callback or an optimizer is made, and is never passed to `fit` or `compile`.

    Making one has no effect. The model trains without the callback, or with another optimizer at
    its default rate.

    The source must show that:

    - nothing reads it: it is not stored on an object or given to any call, here or by a caller;
    - a `fit` follows that has no callback of its class, or a `compile` whose optimizer has the
      default settings, so it is no spare and no export;
    - it was meant to be used: it is doubted if `fit` is given a callback of the program's own,
      which may have taken its place, or if it only logs and `fit` is given others.

    Instead: pass it, as in `model.fit(x, y, callbacks=[stop])` or `model.compile(optimizer=sgd)`.
    """
    fits = [call.event for call in program.ask(training_calls)]
    for made in program.events(MakesCallback) if fits else ():
        later = [fit for fit in fits if _follows(fit, made)]
        given = [listener.base for fit in later for listener in fit.listeners]
        kind = _kind(made.result)
        if later and kind not in map(_kind, given) and unread.reaches_nothing(program, made):
            yield Problem(
                made,
                ONCE.doubted(_MEANT, any(kind not in _STEERING or class_of(one) for one in given)),
                f"{called(made)} is never passed to `{later[0].name}`{at(later[0].site)}, so it "
                "has no effect",
                "add it to the list that `callbacks=` is given",
            )
    for optimizer in program.events(MakesOptimizer):
        compiles = [one for one in program.model_events(Compiles) if _follows(one, optimizer)]
        if compiles and (instead := _replacement(compiles[0], optimizer)):  # noqa: SIM102
            if unread.reaches_nothing(program, optimizer):
                yield Problem(
                    optimizer,
                    ONCE,
                    f"{called(optimizer)} is never passed to `compile`{at(compiles[0].site)}, "
                    f"which makes its own {quote(instead)} with the default settings",
                    "pass it as `optimizer=`",
                )


def _replacement(compiles: Event, made: Event) -> str | None:
    """The name of the optimizer that `compile` uses, if that has no settings and is another."""
    given = compiles.arguments.get(0, "optimizer")
    name = "rmsprop" if given is None and not compiles.arguments.is_open else None
    if given is not None and isinstance(given.constant, str):
        name = given.constant
    elif given is not None and isinstance(base := given.base, Configured) and base.site:
        is_inline = base.site.statement is compiles.site.statement
        name = base.class_name if is_inline and not base.settings.values() else None
    is_same = str(name).lower() == str(_kind(made.result)).lower()
    return None if is_same and not made.arguments.values() else name


def _follows(use: Event, made: Event) -> bool:
    is_later = use.time > made.time and entry_of(use) is entry_of(made)
    is_later = is_later and bool(use.arguments.values() or use.arguments.is_open)
    is_for_script = [Fixed.MAIN_ONLY in conditions_on(one.path) for one in (made, use)]
    is_export = is_for_script == [False, True] and not made.site.statement.scope
    return is_later and not is_export and can_both_run(use.path, made.path)


def _kind(value: Value) -> object:
    return class_of(value) or (value.class_name if isinstance(value, Configured) else None)
