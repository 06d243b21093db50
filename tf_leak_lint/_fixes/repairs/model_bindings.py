"""The statements that bind the name or attribute by which a model is called."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.heap import Cell, Write
from tf_leak_lint._analysis.domain.objects import Class, Frame, class_of
from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._analysis.domain.values import NoneValue, Unknown, Value
from tf_leak_lint._fixes.conditions.inputs import is_hashable
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._libraries.keras.values import Model
from tf_leak_lint._queries import syntax
from tf_leak_lint._source import ir

# A `tf.function` in an attribute can be neither copied nor pickled.
_COPIES = re.compile(
    r"deepcopy|copy\.copy|pickle\.dump|dill\.|joblib\.dump|multiprocessing|\bray\."
)


class Bindings(NamedTuple):
    statements: set[ir.Statement]  # whether they ran or not
    writes: list[Write]


class ModelBindings:
    def __init__(self, tracer: Tracer, site: Site, model: ir.Node) -> None:
        self._tracer, self._program = tracer, tracer.program
        self._site, self._model = site, model

    def at(self, call: Event, model: Value) -> Bindings | None:
        """None unless each is a plain assignment in this file, which a line can follow."""
        found = None
        if isinstance(self._model, ir.Name):
            found = self._of_name(self._model.id, model)
        elif isinstance(self._model, ir.Attribute) and syntax.is_dotted(self._model):
            found = self._of_attribute(self._model, call)
        if found is None or any(write.unit is not self._site.unit for write in found.writes):
            return None
        are_models = all(isinstance(w.value.base, (Model, NoneValue)) for w in found.writes)
        are_plain = all(isinstance(s, ir.Assign) and not _sets_none(s) for s in found.statements)
        return found if are_models and are_plain else None

    def _of_name(self, name: str, model: Value) -> Bindings | None:
        for write in reversed(self._program.writes):
            is_it = write.cell.name == name and write.value.base is model.base
            if is_it and self._is_seen_from_call(write):
                return Bindings({each.statement for each in write.cell.writes}, write.cell.writes)
        return None

    def _of_attribute(self, attribute: ir.Attribute, call: Event) -> Bindings | None:
        result = self._tracer.results.since(call.time, self._site.node)
        holder = self._tracer.results.value(result, attribute.value) if result else None
        if holder is None or (owner := class_of(holder)) is None or not self._can_hold(owner):
            return None
        if (cell := self._program.heap.find(holder.base, attribute.name)) is None:
            return None
        if any(_may_be_to(cell, write) for write in self._program.writes):
            return None
        statements = {*_stores(owner, attribute.name), *[each.statement for each in cell.writes]}
        return Bindings({each for each in statements if not _sets_none(each)}, cell.writes)

    def _is_seen_from_call(self, write: Write) -> bool:
        """The variable is one of the function that has the call, or of a scope around that."""
        holder, model = write.cell.holder, self._model
        if not isinstance(holder, Frame) or holder.unit is not self._site.unit:
            return False
        scope = holder.function.qualified_name if holder.function else ""
        if write.statement.scope != scope or not isinstance(model, ir.Name):
            return False
        around = self._functions_around
        owner = next((each for each in around if model.id in each.locals), None)
        return owner is holder.function and not _is_parameter(owner, model.id)

    @property
    def _functions_around(self) -> list[ir.Function]:
        """Innermost first."""
        scope = self._site.statement.scope
        functions = {
            call.function for call in self._program.record.calls if call.unit is self._site.unit
        }
        around = [
            f
            for f in functions
            if f.name != "<lambda>" and f"{scope}.".startswith(f"{f.qualified_name}.")
        ]
        return sorted(around, key=lambda function: (-len(function.qualified_name), function.start))

    def _can_hold(self, owner: Class) -> bool:
        """Keras and `tf.Module` would track the attribute, and try to save it."""
        is_tracked = any(base.startswith(("tf.", "keras.")) for base in owner.library_bases)
        is_here = all(each.site.unit is self._site.unit for each in owner.order)
        is_plain = is_hashable(owner) and not self._tracer.mentions(_COPIES)
        return is_here and is_plain and not is_tracked


def _may_be_to(cell: Cell, write: Write) -> bool:
    """To its name on an unknown object, or to a computed name on its holder."""
    holder, name = write.cell.holder, write.cell.name
    if isinstance(holder, Unknown):
        return name == cell.name
    return holder is cell.holder and name.startswith("<") and write.time > cell.born


def _is_parameter(function: ir.Function | None, name: str) -> bool:
    parameters = [*function.positional, *function.keyword_only] if function else []
    return any(parameter.name == name for parameter in parameters)


def _sets_none(statement: ir.Statement) -> bool:
    value = getattr(statement, "value", None)
    return isinstance(value, ir.Constant) and value.value is None


def _stores(owner: Class, attribute: str) -> Iterator[ir.Statement]:
    """In the methods of the class, whether they were run or not."""
    methods = [method for each in owner.order for method in each.methods.values()]
    for node in (n for m in methods if attribute in m.stored_attributes for n in syntax.walk(m)):
        targets = node.targets if isinstance(node, ir.Assign) else []
        parts = [part for target in targets for part in getattr(target, "items", [target])]
        if isinstance(node, ir.Statement) and any(
            getattr(p, "name", "") == attribute for p in parts
        ):
            yield node
