from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from tf_leak_lint._libraries.keras.values import Layer, Model, Optimizer
from tf_leak_lint._queries import lifetimes, links, traces
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import MANY
from tf_leak_lint._queries.values import BoundMethod, Function, Partial, Value, class_of
from tf_leak_lint._rules.problem import Problem, argument_name, called
from tf_leak_lint._rules.registry import rule

_BY_IDENTITY = (Function, BoundMethod, Partial, Layer, Optimizer)


@rule("TFL104", "object-arg-retrace", run_kinds=("retraces", "traces"))
def object_arg_retrace(program: Program) -> Iterator[Problem]:
    """A fresh object, lambda or bound method is passed to a `tf.function`.

    Such an argument is matched by identity, so each new one is traced again and its graph is kept.
    Writing `net.step` makes a new bound method every time. A new dataclass is traced again too,
    even if it is frozen and equal to the last.

    One trace for each new model, or for an object that then serves many calls, is needed, and has
    low confidence.

    The source must show that:

    - one `tf.function` with no `input_signature` is called in a hot loop;
    - an argument is matched by identity, and is new on each pass;
    - that object is dropped before it has served many calls.

    Instead: make the object once, before the loop. Pass what changes in it as tensors.
    """
    for call, compiled, _ in program.ask(traces.repeated_calls):
        for value, node in traces.written_arguments(call) if not compiled.has_signature else ():
            if not _is_matched_by_identity(value):
                continue
            remade = partial(program.recurs, value.base.born)
            repeats = program.repeats(call, *call.owners, at_least=MANY, where=remade)
            if repeats is not None:
                owner = class_of(value)
                is_needed = isinstance(value.base, Model) or lifetimes.serves_hot_loop(
                    program, value.base.born, [call]
                )
                yield Problem(
                    call,
                    repeats.doubted(links.DROPPED_EARLY, is_needed),
                    f"{called(call)} is traced again on every pass, because "
                    f"{argument_name(call, node)} is a new object each time",
                    "make that object once, before the loop, and pass what changes as tensors",
                    case="dataclass" if owner and owner.decorators else None,
                )


def _is_matched_by_identity(value: Value) -> bool:
    owner = class_of(value)
    if owner is None or isinstance(value.base, _BY_IDENTITY):
        return isinstance(value.base, _BY_IDENTITY)
    # A named tuple, an attrs class or a class with its own equality is matched by its content.
    is_plain = set(owner.decorators) <= {"dataclasses.dataclass"}
    is_plain = is_plain and not (owner.library_bases or owner.has_unknown_base)
    return is_plain and not any(
        map(owner.defines, ("__eq__", "__tf_tracing_type__", "__tf_flatten__"))
    )
