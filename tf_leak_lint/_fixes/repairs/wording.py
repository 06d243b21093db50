"""The words that advice is put in, and the pieces that plans share."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._fixes.plans import Change, Conversion, Extent, Plan
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit

_FIRST_WITH_REDUCE_RETRACING = (2, 9)


def extent(node: ir.Node) -> Extent:
    return Extent(node.start, node.end)


def shape_option(program: Program) -> str:
    """Of `tf.function`, with which one trace serves many shapes."""
    series = program.runtime.series
    is_old = len(series) > 1 and series < _FIRST_WITH_REDUCE_RETRACING
    return "experimental_relax_shapes" if is_old else "reduce_retracing"


def converted(text: str, conversion: Conversion | None) -> str:
    if conversion is None:
        return text
    dtype = f", tf.{conversion.dtype}" if conversion.dtype else ""
    return f"tf.{conversion.function}({text}{dtype})"


def line_of(unit: Unit, offset: int, here: Site) -> str:
    """As seen from the cause."""
    cell, line, _ = unit.place(offset)
    if unit is not here.unit:
        return f"{unit.path.name}:{line}"
    is_near = cell == unit.place(here.node.start)[0]
    return f"line {line}" if is_near else f"line {line} of cell {cell}"


def correction(title: str, event: Event, change: Change) -> Plan:
    return Plan(title, event.site.unit.path, change, changes_results=True)
