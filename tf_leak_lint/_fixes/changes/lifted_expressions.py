"""Expressions of a step that its caller works out instead, and the parameters that they become."""

from __future__ import annotations

import keyword
from collections.abc import Iterator, Mapping

import libcst as cst
from libcst.helpers import get_full_name_for_node

from tf_leak_lint._fixes.changes.step_statements import StepStatements
from tf_leak_lint._fixes.editing.file import File
from tf_leak_lint._fixes.editing.tree import Declined, Replacement, last_name
from tf_leak_lint._fixes.plans import Input

_LIFTABLE = (cst.Attribute, cst.Subscript, cst.Call, cst.BinaryOperation, cst.UnaryOperation)
_LIBRARIES = {"np", "numpy", "tf", "tensorflow"}  # as they are usually imported


class LiftedExpressions:
    def __init__(self, file: File, step: StepStatements, inputs: Mapping[str, Input]) -> None:
        self._file, self._step, self._inputs = file, step, inputs
        self._taken = {use.name for each in step.run for use in file.variables.within(each)}
        places: dict[str, list[cst.CSTNode]] = {}
        for statement in step.run:
            for node in self._outermost(statement):
                places.setdefault(file.tree.text(node), []).append(node)
        if any(not text.isidentifier() and text not in places for text in inputs):
            raise Declined("an input is not in the step")
        self.parameters: dict[str, Input] = {}
        self.renamings: list[Replacement] = []
        for text, nodes in places.items():
            name = self._name_for(nodes)
            self._taken.add(name)
            self.parameters[name] = inputs[text]
            self.renamings += [Replacement(*file.tree.extent(node), name) for node in nodes]

    def _outermost(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        if isinstance(node, _LIFTABLE) and self._file.tree.text(node) in self._inputs:
            yield node
        else:
            for child in self._file.tree.children(node):
                yield from self._outermost(child)

    def _name_for(self, nodes: list[cst.CSTNode]) -> str:
        subject = _subject(nodes[0])
        name = _word(subject).lstrip("_")
        if isinstance(subject, cst.Name) and isinstance(nodes[0], cst.Subscript):
            name = f"{name.lower()}_batch"
        elif isinstance(subject, cst.Name) and self._is_only_in(name, nodes):
            return name
        while name in self._taken or keyword.iskeyword(name) or not name.isidentifier():
            name = f"current_{name}"
        return name

    def _is_only_in(self, name: str, nodes: list[cst.CSTNode]) -> bool:
        tree, uses = self._file.tree, [use for use in self._step.uses if use.name == name]
        return bool(uses) and all(any(tree.holds(n, use.offset) for n in nodes) for use in uses)


def _subject(node: cst.CSTNode) -> cst.CSTNode:
    """What says most of the value: `xs` in `np.stack(xs)`, and the key in `batch["image"]`."""
    if isinstance(node, cst.UnaryOperation):
        return _subject(node.expression)
    if isinstance(node, cst.BinaryOperation):
        return _subject(node.right if isinstance(node.left, cst.BaseNumber) else node.left)
    if isinstance(node, cst.Subscript):
        key = getattr(node.slice[0].slice, "value", None)
        is_word = isinstance(key, cst.SimpleString) and key.raw_value.isidentifier()
        return key if key is not None and is_word else _subject(node.value)
    if isinstance(node, cst.Call):
        function = node.func
        first = node.args[0].value if node.args else None
        spelling = (get_full_name_for_node(function) or "").split(".")
        if "random" in spelling:
            return function
        if isinstance(function, cst.Attribute) and spelling[0] not in _LIBRARIES:
            return _subject(function.value)
        return _subject(first if isinstance(first, (cst.Name, *_LIFTABLE)) else function)
    return node


def _word(node: cst.CSTNode) -> str:
    text = node.raw_value if isinstance(node, cst.SimpleString) else last_name(node)
    return text or "value"
