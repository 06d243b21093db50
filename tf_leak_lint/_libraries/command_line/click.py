"""Click."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from tf_leak_lint._analysis.domain.aliases import Likely
from tf_leak_lint._analysis.domain.objects import Function
from tf_leak_lint._analysis.domain.values import Number, Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library

library = Library("click")


@dataclass(eq=False, repr=False)
class Option(Value):
    """Its default, under each name that its parameter may have."""

    defaults: Mapping[str, Value]

    types = ("click.Option",)


@library.function("click.{option,argument}")
def _option(call: Call) -> Value | None:
    default = call.argument(None, "default")
    if default is None or not isinstance(default.base, Number):
        return None
    spellings = [str(value.constant) for value in call.arguments.positional]
    names = [spelling.lstrip("-").replace("-", "_").lower() for spelling in spellings]
    return Option(call.now, (), dict.fromkeys(names, Likely(call.now, default)))


@library.method("click.Option.__call__")
def _apply(call: Call) -> Value | None:
    option, command = call.subject.base, call.argument(0)
    if isinstance(option, Option) and isinstance(command, Function):
        return replace(command, defaults={**command.defaults, **option.defaults})
    return command
