"""Command-line options. An option's default is the best guess at its value."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from tf_leak_lint._analysis.domain.aliases import Likely
from tf_leak_lint._analysis.domain.collections import listed
from tf_leak_lint._analysis.domain.values import Unknown, Value, Why
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._analysis.interpreter.registry import Library

library = Library("argparse")
_DEFAULTS = "argparse.<defaults>"  # one holder for the whole process, as flags have
_OPTIONS = "argparse.<options>"


def note_option(m: Machine, spellings: Iterable[Value], default: Value | None) -> None:
    for spelling in spellings:
        if isinstance(spelling.constant, str) and default and default.estimate is not None:
            name = spelling.constant.lstrip("-").replace("-", "_")
            m.heap.set(m.heap.cell(m.external(_DEFAULTS), name), default)


@dataclass(eq=False, repr=False)
class _Options(Unknown):
    """Its attributes are the options."""


def parsed_options(m: Machine) -> Value:
    return _Options(m.now, (), why=Why.LIBRARY, name=_OPTIONS)


@library.attribute(f"{_OPTIONS}.*")
def option(call: Call) -> Value | None:
    m = call.machine
    default = m.heap.value(m.external(_DEFAULTS), call.name)
    return default and Likely(default.born, default)


@library.guess("{add_argument,add_option}")
def _add_argument(call: Call) -> Value:
    spellings = [*call.arguments.positional, *filter(None, [call.argument(None, "dest")])]
    note_option(call.machine, spellings, call.argument(None, "default"))
    return call.unknown()


@library.guess("parse_args")
def _parse(call: Call) -> Value:
    return parsed_options(call.machine)


@library.guess("parse_known_args")
def _parse_known(call: Call) -> Value:
    return listed(call.now, [parsed_options(call.machine), call.unknown()])
