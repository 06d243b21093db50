"""What a run takes from outside. A graph keeps what each of these held when it was traced."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tf_leak_lint._analysis.domain.collections import Collection
from tf_leak_lint._analysis.domain.heap import CONTENTS, Cell
from tf_leak_lint._analysis.domain.join import options
from tf_leak_lint._analysis.domain.objects import class_of
from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._analysis.domain.values import Data, Member, Value
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._libraries.keras.training import COMPILED_WITH
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._source import ir


class Capture(NamedTuple):
    what: Cell | Value  # a variable or an attribute; or a list, a dict or an array
    site: Site


def captures(run: Run) -> Iterator[Capture]:
    for read in run.reads:
        if read.cell.name != CONTENTS:
            yield Capture(read.cell, read.site)
    for result in run.evaluated:
        node, site = result.node, run.places[result.node].site
        found: list[Cell | Value | None] = []
        named = node.function if isinstance(node, ir.Call) else node  # a method may be replaced
        if isinstance(named, ir.Attribute) and (holder := run.results.value(result, named.value)):
            older = [one.base for one in options(holder) if one.base.born < run.start]
            found += [run.timeline.heap.find(base, named.name) for base in older]
            if isinstance(result.value.base, Member):  # it may be an item, under another spelling
                found += [base for base in older if class_of(base)]
            if named.name == "optimizer":
                found += [run.timeline.heap.find(base, COMPILED_WITH) for base in older]
        if isinstance(node, (ir.Name, ir.Attribute, ir.Subscript)):
            found += [one.base for one in options(result.value) if _is_mutable(run, one.base)]
        yield from (Capture(what, site) for what in found if what is not None)


def _is_mutable(run: Run, base: Value) -> bool:
    is_container = isinstance(base, (Collection, Data)) and not isinstance(base, Tensor)
    return is_container and base.born < run.start
