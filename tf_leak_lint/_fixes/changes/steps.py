"""Extracts a training step into a compiled function or method."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import libcst as cst

from tf_leak_lint._fixes.changes.lifted_expressions import LiftedExpressions
from tf_leak_lint._fixes.changes.methods import receiver_of
from tf_leak_lint._fixes.changes.spelling import TF_FUNCTION, converter, decorator
from tf_leak_lint._fixes.changes.step_statements import StepStatements
from tf_leak_lint._fixes.editing.file import File
from tf_leak_lint._fixes.editing.lines import call_lines
from tf_leak_lint._fixes.editing.tree import Declined, Replacement, last_name
from tf_leak_lint._fixes.editing.variables import Use, between
from tf_leak_lint._fixes.plans import Extent, ExtractStep, Input

_WEIGHTS = ("trainable_variables", "trainable_weights")


def extract_step(change: ExtractStep, file: File) -> list[Replacement]:
    return _Extraction(change, file).edits()


class _Extraction:
    def __init__(self, change: ExtractStep, file: File) -> None:
        self._change, self._file = change, file
        self._tree, self._layout = file.tree, file.layout
        self._step = StepStatements(change, file)
        self._imports = file.imports()
        self._place = self._find_place()
        self._receiver = self._find_receiver()
        self._indent_step = file.layout.indent_step(self._step.first)
        self._renamings: list[Replacement] = []
        self._parameters = self._find_parameters()
        self._results = self._step.results()
        if others := [name for name in self._results if name not in change.tensors]:
            raise Declined(f"`{others[0]}` is used later, and is no tensor")

    def edits(self) -> list[Replacement]:
        scope = self._file.variables.scope(self._place)
        name = self._file.new_name(self._wanted_name(), scope, self._change.first)
        first, last = map(self._layout.lines, (self._step.first, self._step.last))
        lines = Extent(first.start, last.end)
        definition = self._layout.definition_above(self._place, self._definition(name, lines))
        call = Replacement(*lines, self._call(name))
        return [*self._imports.added, definition, call]

    def _find_place(self) -> cst.CSTNode:
        if self._change.loop is not None:
            return self._tree.statement(self._change.loop)
        function = self._tree.enclosing(self._step.first, cst.FunctionDef)
        if function is None:
            raise Declined("the step is in no function")
        return function

    def _find_receiver(self) -> str | None:
        """The name of `self`, if the step becomes a method."""
        place = self._place
        if not isinstance(place, cst.FunctionDef):
            return None
        if not isinstance(getattr(self._file.variables.scope(place), "node", None), cst.ClassDef):
            return None
        return receiver_of(place, self._file)

    def _find_parameters(self) -> dict[str, Input]:
        inputs = {each.expression: each for each in self._change.inputs}
        lifted = LiftedExpressions(self._file, self._step, inputs)
        self._renamings = lifted.renamings
        steady, changing = {}, {}
        for use in sorted(self._step.reads(), key=self._order_of_binding):
            if use.name in inputs:
                changing[use.name] = inputs[use.name]
            elif use.name in lifted.parameters:
                changing[use.name] = lifted.parameters[use.name]
                continue
            elif use.name == self._receiver or self._can_capture(use) or self._is_replaced(use):
                continue
            elif use.name in self._change.passable:
                steady[use.name] = Input(use.name)
            else:
                raise Declined(f"`{use.name}` can be neither captured nor passed")
            if not self._step.is_surely_bound(use):
                raise Declined(f"`{use.name}` may be unbound")
        return steady | changing | lifted.parameters

    def _order_of_binding(self, read: Use) -> int:
        """So that `for x, y in data` gives `(x, y)`, whichever is read first."""
        writes = self._file.variables.writes(read.name, read.owner)
        start = self._tree.extent(self._place).start
        return [*between(writes, start, read.offset)[:1], read][0].offset

    def _is_replaced(self, read: Use) -> bool:
        """It is only read in expressions that have become parameters."""
        return all(
            any(edit.start <= use.offset < edit.end for edit in self._renamings)
            for use in self._step.uses
            if use.name == read.name
        )

    def _can_capture(self, read: Use) -> bool:
        """The new function sees the variable, and no pass rebinds it."""
        if isinstance(self._place, cst.FunctionDef) and read.owner is self._step.scope:
            return False
        writes = self._file.variables.writes(read.name, read.owner)
        return not between(writes, *self._tree.extent(self._place))

    def _wanted_name(self) -> str:
        """`train_step`; or where several models are trained side by side, `critic_step`."""
        own = set(self._trained_in(self._step.run))
        around = self._trained_in([self._tree.parent(self._place)])
        is_one_of_several = len(own) == 1 and not own.issuperset(around)
        name = f"{own.pop().strip('_')}_step" if is_one_of_several else self._change.name
        return f"_{self._change.prefix}{name}" if self._receiver else name

    def _trained_in(self, statements: Sequence[cst.CSTNode]) -> Iterator[str]:
        return (
            last_name(node.value) or "model"
            for statement in statements
            for node in self._tree.within(statement, cst.Attribute)
            if node.attr.value in _WEIGHTS
        )

    def _definition(self, name: str, lines: Extent) -> str:
        indent = self._layout.indent(self._place)
        inner = indent + self._indent_step
        parameters = [*filter(None, [self._receiver]), *self._parameters]
        option = self._change.option if self._parameters else None
        parts = [
            indent + decorator(self._imports, TF_FUNCTION, option, self._place),
            call_lines(indent, self._indent_step, f"def {name}", parameters, ":"),
            self._layout.moved(self._step.first, lines, inner, self._renamings),
        ]
        if self._results:
            parts.append(f"{inner}return {', '.join(self._results)}")
        return "\n".join(parts)

    def _call(self, name: str) -> str:
        indent = self._layout.indent(self._step.first)
        head = f"{self._receiver}.{name}" if self._receiver else name
        if self._results:
            head = f"{', '.join(self._results)} = {head}"
        arguments = [self._argument(each) for each in self._parameters.values()]
        return call_lines(indent, self._indent_step, head, arguments)

    def _argument(self, value: Input) -> str:
        if value.conversion is None:
            return value.expression
        opening, closing = converter(self._imports, value.conversion, self._step.first)
        return opening + value.expression + closing
