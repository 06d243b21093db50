"""The statements of a training step, and the variables that flow into and out of them."""

from __future__ import annotations

from itertools import pairwise

import libcst as cst
from libcst.metadata import ClassScope

from tf_leak_lint._fixes.editing.file import File
from tf_leak_lint._fixes.editing.tree import Declined
from tf_leak_lint._fixes.editing.variables import Use
from tf_leak_lint._fixes.plans import ExtractStep

# These mean something else in another function.
_BOUND_TO_THEIR_FUNCTION = (cst.Return, cst.Yield, cst.Await, cst.Global, cst.Nonlocal)
_INSPECT_THE_FRAME = {"locals", "globals", "vars", "eval", "exec", "super"}


class StepStatements:
    def __init__(self, change: ExtractStep, file: File) -> None:
        self._file, self._tree = file, file.tree
        self.first, self.last = map(file.tree.statement, (change.first, change.last))
        if file.tree.parent(self.last) is not file.tree.parent(self.first):
            raise Declined("the step does not lie in one block")
        start, end = map(file.tree.position, (self.first, self.last))
        self.run = file.tree.siblings(self.first)[start : end + 1]
        self.scope = file.variables.scope(self.first)
        self.uses = [
            use
            for statement in self.run
            for use in file.variables.within(statement)
            if self._is_free(use)
        ]
        self._check_it_can_move()

    def reads(self) -> list[Use]:
        """The first read of each variable whose value comes from outside."""
        first_reads: dict[str, Use] = {}
        for use in self.uses:
            if not use.is_write:
                first_reads.setdefault(use.name, use)
        return [
            use for use in first_reads.values() if self._file.liveness(use).on_entering(self.run)
        ]

    def results(self) -> list[str]:
        """The variables that it writes and that something reads afterwards."""
        names = []
        for name, use in {use.name: use for use in self.uses if use.is_write}.items():
            is_live = self._file.liveness(use).after(self.last)
            if is_live or name in self._file.unparsed_words:
                if self._file.liveness(use).survives(self.run):
                    raise Declined(f"`{name}` is not always assigned")
                names.append(name)
        return names

    def is_surely_bound(self, read: Use) -> bool:
        """Passing it raises no `NameError` that reading it in place would not have raised."""
        uses = [use for use in self.uses if use.name == read.name and not use.is_write]
        if not all(map(self._is_conditional, uses)):
            return True
        liveness = self._file.liveness(read)
        for inner, outer in pairwise([self.first, *self._tree.ancestors(self.first)]):
            if isinstance(outer, cst.FunctionDef):
                return read.owner is not self.scope or not liveness.survives([outer.params])
            if isinstance(outer, cst.For) and not liveness.survives([outer.target]):
                return True
            is_block = isinstance(outer, (cst.IndentedBlock, cst.Module))
            if is_block and not liveness.survives(self._tree.before(inner)):
                return True
        return False

    def _is_conditional(self, use: Use) -> bool:
        for outer in self._tree.ancestors(use.node):
            if isinstance(outer, (cst.If, cst.IfExp, cst.BooleanOperation, cst.For, cst.While)):
                return True
            if outer in self.run:
                break
        return False

    def _is_free(self, use: Use) -> bool:
        """Not a variable of a comprehension or a lambda in the step."""
        return use.owner is self._file.variables.owner(use.name, self.scope)

    def _check_it_can_move(self) -> None:
        if isinstance(self.scope, ClassScope):
            raise Declined("the step is in the body of a class")
        if any(use.owner is None and use.name in _INSPECT_THE_FRAME for use in self.uses):
            raise Declined("the step looks at its own frame")
        for statement in self.run:
            for node in self._tree.walk(statement):
                if isinstance(node, _BOUND_TO_THEIR_FUNCTION) or self._leaves_the_run(node):
                    raise Declined("the step jumps, or declares a variable")
                if isinstance(node, cst.Del) and not self._ends_it(node):
                    raise Declined("the step deletes a variable")

    def _ends_it(self, deletion: cst.Del) -> bool:
        """It is the last statement, and deletes a variable of the step's own."""
        name = deletion.target.value if isinstance(deletion.target, cst.Name) else None
        is_own = any(use.is_write and use.name == name for use in self.uses)
        return is_own and self._tree.parent(deletion) is self.last

    def _leaves_the_run(self, node: cst.CSTNode) -> bool:
        if not isinstance(node, (cst.Break, cst.Continue)):
            return False
        loop = next(a for a in self._tree.ancestors(node) if isinstance(a, (cst.For, cst.While)))
        return self._tree.extent(loop).start < self._tree.extent(self.first).start
