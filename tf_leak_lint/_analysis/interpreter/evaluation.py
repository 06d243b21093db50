"""One run of the interpreter: of a checked file, or of an imported module's top level."""

from __future__ import annotations

from pathlib import Path
from typing import Protocol

from tf_leak_lint._analysis.domain.arguments import Arguments
from tf_leak_lint._analysis.domain.conditions import Exits
from tf_leak_lint._analysis.domain.heap import Heap
from tf_leak_lint._analysis.domain.objects import External, Frame, Module
from tf_leak_lint._analysis.domain.paths import Guard
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter import calls, exits, statements
from tf_leak_lint._analysis.interpreter.expressions import EVALUATORS
from tf_leak_lint._analysis.interpreter.machine import Ending, Machine
from tf_leak_lint._analysis.interpreter.project import Project
from tf_leak_lint._analysis.interpreter.registry import Registry
from tf_leak_lint._source import ir
from tf_leak_lint._source.unit import Unit


class Importer(Protocol):
    project: Project
    registry: Registry

    def external(self, spelling: str) -> External: ...
    def top_level(self, path: Path) -> Evaluation | None: ...


class Evaluation(Machine):
    def __init__(self, unit: Unit, era: int, heap: Heap, importer: Importer) -> None:
        super().__init__(unit, era, heap, importer.project, importer.registry)
        self._importer = importer
        self.imports: dict[Path, Evaluation | None] = {}  # all that were needed, directly or not
        self.conditional_imports: set[Path] = set()

    def evaluate(self, node: ir.Node) -> Value:
        value = EVALUATORS[type(node)](self, node)
        self.results.append((self.now, node, value))
        return value

    def execute(self, body: list[ir.Statement], *, may_exit: bool = False) -> Ending:
        path, loop, frame = self.path, self.loop, self.frame
        ending = None
        exits_at = exits.last_stretch(body) if may_exit and frame.loops else None
        if self.depth:
            self.budget.charge(len(body), self.work, elsewhere=frame.unit is not self.unit)
        for statement in body:
            if statement is exits_at:
                ended = frame.loops[-1:] if exits.final_jump(body) == "break" else frame.loops
                self.enter(Guard((Exits(ended),), decided=True))
            self.statement = statement
            if ending := statements.RUNNERS[type(statement)](self, statement):
                break
        if self.path is not path:
            self.leave_to(path, loop)
        return ending

    def assign(self, target: ir.Node, value: Value) -> None:
        statements.assign(self, target, value)

    def call(self, callee: Value, arguments: Arguments, node: ir.Node) -> Value:
        return calls.call(self, callee, arguments, node)

    def call_method(self, receiver: Value, name: str, arguments: Arguments, node: ir.Node) -> Value:
        return calls.call_method(self, receiver, name, arguments, node)

    def external(self, spelling: str) -> External:
        return self._importer.external(spelling)

    def module_frame(self, module: Module) -> Frame | None:
        path = module.location.file
        if path is None or path == self.unit.path:
            return self.module if path else None
        if path not in self.imports:
            self._adopt(path, self._importer.top_level(path), module.is_conditional)
        imported = self.imports[path]
        return imported.module if imported else None

    def top_level(self, path: Path) -> Evaluation | None:
        """Another module's, with nothing of it taken over."""
        return None if path == self.unit.path else self._importer.top_level(path)

    def _adopt(self, path: Path, imported: Evaluation | None, is_conditional: bool) -> None:
        """Take over what a module, and each that it needed, did beyond its own globals."""
        needed = {**imported.imports, path: imported} if imported else {path: None}
        for file, other in needed.items():
            if file in self.imports:
                continue
            self.imports[file] = other
            if is_conditional or (imported and file in imported.conditional_imports):
                self.conditional_imports.add(file)
            if other is not None and other is not self:
                self.heap.adopt(other.heap, self.now)
