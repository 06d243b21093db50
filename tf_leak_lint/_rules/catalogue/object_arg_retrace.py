from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.program import Program
from tf_leak_lint._analysis.scopes import class_of
from tf_leak_lint._analysis.values import Value
from tf_leak_lint._knowledge.vocabulary import Kind
from tf_leak_lint._rules import traces
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule
from tf_leak_lint._rules.thresholds import KEPT

_BY_IDENTITY = (Kind.FUNCTION, Kind.PARTIAL, Kind.MODEL, Kind.LAYER, Kind.OPTIMIZER)


@rule("TFL104", "object-arg-retrace", run_kinds=("retraces", "traces"))
def object_arg_retrace(program: Program) -> Iterator[Problem]:
    """A fresh object, lambda or bound method is passed to a `tf.function`.

    Such an argument is matched by identity, so each new one is traced again and its graph is kept.
    Writing `net.step` makes a new bound method every time.

    Instead: make the object once, before the loop. Pass what changes in it as tensors.
    """
    for call, repeats in traces.repeated_calls(program):
        for value, node in traces.written_arguments(call):
            if not _is_matched_by_identity(value):
                continue
            remade = [loop for loop in repeats.loops if program.recurs(value.base.born, loop)]
            if program.repeats(call, where=remade.__contains__).passes >= KEPT:
                yield Problem(
                    call,
                    tuple(remade),
                    f"{called(call)} is traced again on every pass, because "
                    f"{traces.argument_name(call, node)} is a new object each time",
                    "make that object once, before the loop, and pass what changes as tensors",
                )
                break


def _is_matched_by_identity(value: Value) -> bool:
    owner = class_of(value)
    if value.kind is not Kind.INSTANCE or owner is None:
        return value.kind in _BY_IDENTITY
    # A dataclass, a named tuple or a class with its own equality is matched by its content.
    is_plain = not (owner.is_decorated or owner.library_bases or owner.has_unknown_base)
    return is_plain and not (owner.find("__eq__") or owner.find("__tf_tracing_type__"))
