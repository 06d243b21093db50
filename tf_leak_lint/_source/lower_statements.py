"""Lowers libcst's statements, and works out each scope's names on the way."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Sequence
from typing import Any

from tf_leak_lint._source import ir
from tf_leak_lint._source.lower_expressions import ExpressionLowering
from tf_leak_lint._source.plain_nodes import PlainNode

_BRACKETS = {
    "LeftParen": "(",
    "RightParen": ")",
    "LeftSquareBracket": "[",
    "RightSquareBracket": "]",
    "LeftCurlyBrace": "{",
    "RightCurlyBrace": "}",
}


def repeated(names: list[str]) -> set[str]:
    if len(set(names)) == len(names):
        return set()
    return {name for name, count in Counter(names).items() if count > 1}


class StatementLowering(ExpressionLowering):
    def __init__(self, code: str, position: int, module: ir.Module) -> None:
        super().__init__(code, position, module)
        self._scope = ""
        self._block = 0
        self._nonlocals: set[str] = set()
        self._captured: list[ir.Node] = []  # by the pattern of the current `case`

    def lines(self, lines: Sequence[Any]) -> list[ir.Statement]:
        lowered = []
        for line in lines:
            nodes = line.body if type(line).__name__ == "SimpleStatementLine" else (line,)
            for node in nodes:
                statement = self.lowerer(node)(node)
                if statement is not None:
                    statement.block, statement.scope = self._block, self._scope
                    lowered.append(statement)
        return lowered

    def _suite(self, node: Any) -> list[ir.Statement]:
        outer, self._block = self._block, self.position
        body = self.lines(node.body)
        self._block = outer
        return body

    def _clause(self, node: Any, keyword: str) -> list[ir.Statement]:
        if node is None:
            return []
        self.take(keyword)
        return self._suite(node.body)

    def _begin(self, node: Any, keyword: str) -> int:
        if not node.asynchronous:
            return self.take(keyword)
        start = self.take("async")
        self.take(keyword)
        return start

    def _header_end(self) -> int:
        return self.take(":") + 1

    def _optional_bracket(self, node: Any) -> None:
        if bracket := _BRACKETS.get(type(node).__name__):
            self.take(bracket)

    def _skip(self, node: Any) -> None:
        """Move past the names and literals of syntax that the analysis has no use for."""
        name = type(node).__name__
        if name in ("Name", "Integer", "Float", "Imaginary", "SimpleString"):
            self.take(node.value)
        elif name in ("MatchAs", "MatchStar"):
            if name == "MatchAs" and node.pattern is not None:
                self._skip(node.pattern)
                self.take("as")
            if node.name is not None:
                self._captured.append(self.target(node.name))
        elif isinstance(node, (list, tuple)):
            for item in node:
                self._skip(item)
        elif isinstance(node, PlainNode):
            self._skip(list(vars(node).values()))
        elif dataclasses.is_dataclass(node):
            for field in dataclasses.fields(node):
                self._skip(getattr(node, field.name))

    def _binding(self, names: list[ir.Node]) -> list[ir.Statement]:
        """Assigns an unknown value to the names that an `except` or a `case` binds."""
        if not names:
            return []
        start, end = names[0].start, names[-1].end
        unknown = ir.Constant(start, end, ...)
        return [ir.Assign(start, end, names, unknown, None, block=start, scope=self._scope)]

    def lower_Expr(self, node: Any) -> ir.Statement:
        value = self.expression(node.value)
        return ir.Evaluate(self._outer_start, self.position, [value])

    def lower_Assign(self, node: Any) -> ir.Statement:
        targets = [self.target(node.targets[0].target)]
        start = self._outer_start
        targets += [self.target(target.target) for target in node.targets[1:]]
        value = self.expression(node.value)
        return ir.Assign(start, self.position, targets, value, None)

    def lower_AnnAssign(self, node: Any) -> ir.Statement:
        target = self.target(node.target)
        annotation = self.expression(node.annotation.annotation)
        if node.value is None:
            return ir.Assign(target.start, self.position, [target], annotation, annotation)
        value = self.expression(node.value)
        return ir.Assign(target.start, self.position, [target], value, annotation)

    def lower_AugAssign(self, node: Any) -> ir.Statement:
        target = self.target(node.target)
        operator = type(node.operator).__name__.removesuffix("Assign")
        value = self.expression(node.value)
        return ir.Update(target.start, self.position, target, operator, value)

    def lower_Del(self, node: Any) -> ir.Statement:
        start = self.take("del")
        target = self.target(node.target, is_deleted=True)
        return ir.Delete(start, self.position, target)

    def lower_Assert(self, node: Any) -> ir.Statement:
        start = self.take("assert")
        test = self.expression(node.test)
        self.optional(node.msg)
        return ir.Evaluate(start, self.position, [test])

    def lower_Pass(self, node: Any) -> None:
        self.take("pass")

    def lower_Break(self, node: Any) -> ir.Statement:
        return ir.Jump(self.take("break"), self.position, "break", None)

    def lower_Continue(self, node: Any) -> ir.Statement:
        return ir.Jump(self.take("continue"), self.position, "continue", None)

    def lower_Return(self, node: Any) -> ir.Statement:
        start = self.take("return")
        value = self.optional(node.value)
        return ir.Jump(start, self.position, "return", value)

    def lower_Raise(self, node: Any) -> ir.Statement:
        start = self.take("raise")
        self.optional(node.exc)
        if node.cause:
            self.take("from")
            self.expression(node.cause.item)
        return ir.Jump(start, self.position, "raise", None)

    def _declare(self, node: Any, keyword: str, names: set[str]) -> None:
        self.take(keyword)
        for item in node.names:
            self.take(item.name.value)
            names.add(item.name.value)
        self.module.shared_names |= names

    def lower_Global(self, node: Any) -> None:
        self._declare(node, "global", self.function.globals)

    def lower_Nonlocal(self, node: Any) -> None:
        self._declare(node, "nonlocal", self._nonlocals)

    def lower_TypeAlias(self, node: Any) -> None:
        self.take("type")
        self._skip((node.name, node.type_parameters))
        self.expression(node.value)

    def _dotted(self, node: Any) -> str:
        if type(node).__name__ == "Attribute":
            return f"{self._dotted(node.value)}.{self._dotted(node.attr)}"
        self.take(node.value)
        return str(node.value)

    def _aliases(self, nodes: Sequence[Any]) -> list[tuple[str, str | None]]:
        names = []
        for node in nodes:
            name, alias = self._dotted(node.name), None
            if node.asname:
                self.take("as")
                alias = self._dotted(node.asname.name)
            self.assigned.append(alias or name.partition(".")[0])
            names.append((name, alias))
        return names

    def lower_Import(self, node: Any) -> ir.Statement:
        start = self.take("import")
        names = self._aliases(node.names)
        return ir.Import(start, self.position, None, names)

    def lower_ImportFrom(self, node: Any) -> ir.Statement:
        start = self.take("from")
        source = "." * len(node.relative) + (self._dotted(node.module) if node.module else "")
        self.take("import")
        self._optional_bracket(node.lpar)
        is_star = type(node.names).__name__ == "ImportStar"
        names: list[tuple[str, str | None]] = [("*", None)]
        if is_star:
            self.take("*")
        else:
            names = self._aliases(node.names)
        self._optional_bracket(node.rpar)
        return ir.Import(start, self.position, source, names)

    lower_LazyImport = lower_Import
    lower_LazyImportFrom = lower_ImportFrom

    def lower_If(self, node: Any) -> ir.Statement:
        chain: list[ir.If] = []
        while type(node).__name__ == "If":
            start = self.take("elif" if chain else "if")
            test = self.expression(node.test)
            end = self._header_end()
            link = ir.If(start, end, test, self._suite(node.body), [], scope=self._scope)
            if chain:
                link.block = start
                chain[-1].otherwise = [link]
            chain.append(link)
            node = node.orelse
        chain[-1].otherwise = self._clause(node, "else")
        return chain[0]

    def lower_For(self, node: Any) -> ir.Statement:
        start = self._begin(node, "for")
        mark = len(self.assigned)
        target = self.target(node.target)
        self.take("in")
        return self._loop(node, start, mark, target, self.expression(node.iter))

    def lower_While(self, node: Any) -> ir.Statement:
        start = self.take("while")
        return self._loop(node, start, len(self.assigned), None, self.expression(node.test))

    def _loop(
        self, node: Any, start: int, mark: int, target: ir.Node | None, subject: ir.Node
    ) -> ir.Statement:
        end = self._header_end()
        self.function.has_loop = True
        body = self._suite(node.body)
        assigned = set(self.assigned[mark:])
        self.assigned += assigned  # the next pass binds them again
        otherwise = self._clause(node.orelse, "else")
        return ir.Loop(start, end, target, subject, body, otherwise, assigned)

    def lower_With(self, node: Any) -> ir.Statement:
        start = self._begin(node, "with")
        self._optional_bracket(node.lpar)
        items = []
        for item in node.items:
            manager, target = self.expression(item.item), None
            if item.asname:
                self.take("as")
                target = self.target(item.asname.name)
            items.append((manager, target))
        self._optional_bracket(node.rpar)
        return ir.With(start, self._header_end(), items, self.lines(node.body.body))

    def lower_Try(self, node: Any) -> ir.Statement:
        start = self.take("try")
        end = self._header_end()
        body = self.lines(node.body.body)
        handlers = []
        for handler in node.handlers:
            self.take("except")
            self.optional(handler.type)
            caught = []
            if handler.name:
                self.take("as")
                caught.append(self.target(handler.name.name))
            handlers.append(self._binding(caught) + self._suite(handler.body))
        body += self._clause(node.orelse, "else")
        return ir.Try(start, end, body, handlers, self._clause(node.finalbody, "finally"))

    lower_TryStar = lower_Try

    def lower_Match(self, node: Any) -> ir.Statement:
        """A chain of branches, each on a comparison that cannot be decided."""
        start = self.take("match")
        subject = self.expression(node.subject)
        end = self._header_end()
        bodies = []
        for case in node.cases:
            self.take("case")
            self._captured = []
            self._skip(case.pattern)
            binding = self._binding(self._captured)
            if case.guard:
                self.take("if")
                self.expression(case.guard)
            bodies.append(binding + self._suite(case.body))
        chain: list[ir.Statement] = []
        for body in reversed(bodies):
            test = ir.Test(start, end, "Chain", [subject] if body is bodies[0] else [])
            chain = [ir.If(start, end, test, body, chain, scope=self._scope)]
        return chain[0]

    def _decorators(self, node: Any) -> tuple[int | None, list[ir.Node]]:
        starts, decorators = [], []
        for decorator in node.decorators:
            starts.append(self.take("@"))
            decorators.append(self.expression(decorator.decorator))
        return min(starts, default=None), decorators

    def _named(self, node: Any) -> tuple[str, str]:
        name = self._dotted(node.name)
        self.assigned.append(name)
        self._skip(node.type_parameters)
        return name, f"{self._scope}.{name}" if self._scope else name

    def lower_FunctionDef(self, node: Any) -> ir.Statement:
        first, decorators = self._decorators(node)
        start = self._begin(node, "def")
        function = ir.Function(start, 0, *self._named(node))
        self.take("(")
        self.parameters(node.params, function)
        self.take(")")
        function.returns = self.optional(node.returns and node.returns.annotation)
        function.end = self._header_end()
        outer = self.function, self.assigned, self._nonlocals, self._scope
        self.function, self.assigned, self._nonlocals = function, [], set()
        self._scope = function.qualified_name
        function.statements = self._suite(node.body)
        function.reassigned = repeated([*function.locals, *self.assigned])
        function.locals |= set(self.assigned) - function.globals - self._nonlocals
        self.function, self.assigned, self._nonlocals, self._scope = outer
        self.function.called_names |= function.called_names
        start = start if first is None else first
        return ir.Define(start, function.end, function, decorators, self.position)

    def lower_ClassDef(self, node: Any) -> ir.Statement:
        first, decorators = self._decorators(node)
        start = self.take("class")
        name, scope = self._named(node)
        self._optional_bracket(node.lpar)
        bases, _ = self.arguments([*node.bases, *node.keywords])
        self._optional_bracket(node.rpar)
        end = self._header_end()
        outer = self.assigned, self._scope
        self.assigned, self._scope = [], scope
        body = self._suite(node.body)
        self.assigned, self._scope = outer
        return ir.Class(start if first is None else first, end, name, bases, decorators, body)
