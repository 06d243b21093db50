"""Lowers libcst's expressions, dispatching on the name of each node's class."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tf_leak_lint._source import ir
from tf_leak_lint._source.cursor import Cursor

_HUGE = 10**15  # numbers only ever count passes, so larger ones may as well be this
_NAMED_CONSTANTS = {"None": None, "True": True, "False": False}
_KINDS = {"[]": "list", "{}": "set"}
_UNARY_TOKENS = {"Minus": "-", "Plus": "+", "BitInvert": "~", "Not": "not"}
_WORD_OPERATORS = {
    "And": ("and",),
    "Or": ("or",),
    "In": ("in",),
    "Is": ("is",),
    "NotIn": ("not", "in"),
    "IsNot": ("is", "not"),
}


class ExpressionLowering(Cursor):
    def __init__(self, code: str, position: int, module: ir.Module) -> None:
        super().__init__(code, position)
        self.module = module
        self.function = ir.Function(0, 0, "", "")
        self.assigned: list[str] = []  # every name bound so far in the current scope, in order
        self._outer_start = 0  # of the last expression, with its parentheses
        self._lowerers: dict[type, Callable[[Any], Any]] = {}

    def lowerer(self, node: Any) -> Callable[[Any], Any]:
        kind = type(node)
        if kind not in self._lowerers:
            self._lowerers[kind] = getattr(self, f"lower_{kind.__name__}")
        return self._lowerers[kind]

    def expression(self, node: Any) -> ir.Node:
        lower: Callable[[Any], ir.Node] = self._lowerers.get(type(node)) or self.lowerer(node)
        parentheses = node.lpar
        if not parentheses:
            lowered = lower(node)
            self._outer_start = lowered.start
            return lowered
        starts = [self.take("(") for _ in parentheses]
        lowered = lower(node)
        for _ in parentheses:
            self.take(")")
        if type(node).__name__ in ("Tuple", "GeneratorExp"):
            lowered.start, lowered.end = starts[0], self.position
        self._outer_start = starts[0]
        return lowered

    def optional(self, node: Any) -> ir.Node | None:
        return None if node is None else self.expression(node)

    def target(self, node: Any, *, is_deleted: bool = False) -> ir.Node:
        lowered = self.expression(node)
        pending = [lowered]
        while pending:
            part = pending.pop()
            if isinstance(part, ir.Name):
                self.assigned.append(part.id)
            elif isinstance(part, ir.Display):
                pending += part.items
            elif isinstance(part, ir.Starred):
                pending.append(part.value)
            elif isinstance(part, ir.Attribute):
                if not is_deleted:
                    self.function.stored_attributes.add(part.name)
                if self.function.name != "__init__":
                    self.module.rebound_attributes.add(part.name)
        return lowered

    def lower_Name(self, node: Any) -> ir.Node:
        name = node.value
        start = self.take(name)
        if name in _NAMED_CONSTANTS:
            return ir.Constant(start, self.position, _NAMED_CONSTANTS[name])
        self.module.referenced.add(name)
        return ir.Name(start, self.position, name)

    def lower_Ellipsis(self, node: Any) -> ir.Node:
        return ir.Constant(self.take("..."), self.position, ...)

    def lower_Integer(self, node: Any) -> ir.Node:
        text = node.value
        value = min(int(text, 0), _HUGE) if len(text) < 40 else _HUGE
        return ir.Constant(self.take(text), self.position, value)

    def lower_Float(self, node: Any) -> ir.Node:
        return ir.Constant(
            self.take(node.value), self.position, min(float(node.value), float(_HUGE))
        )

    def lower_Imaginary(self, node: Any) -> ir.Node:
        return ir.Constant(self.take(node.value), self.position, ...)

    def lower_SimpleString(self, node: Any) -> ir.Node:
        # Escapes stay as written: strings are only ever compared with each other.
        text = node.value
        content = text[text.index(text[-1]) :].strip(text[-1])
        return ir.Constant(self.take(text), self.position, content)

    def lower_ConcatenatedString(self, node: Any) -> ir.Node:
        parts = []
        while type(node).__name__ == "ConcatenatedString":
            parts.append(self.expression(node.left))
            node = node.right
        parts.append(self.expression(node))
        return ir.Template(parts[0].start, self.position, parts)

    def lower_FormattedString(self, node: Any) -> ir.Node:
        start = self.take(node.start)
        parts = self._template_parts(node.parts)
        self.take(node.end)
        return ir.Template(start, self.position, parts)

    lower_TemplatedString = lower_FormattedString

    def _template_parts(self, parts: Sequence[Any]) -> list[ir.Node]:
        lowered = []
        for part in parts:
            if type(part).__name__.endswith("Text"):
                self.take(part.value)
                continue
            self.take("{")
            lowered.append(self.expression(part.expression))
            if part.conversion:
                self.take(part.conversion)
            lowered += self._template_parts(part.format_spec or ())
            self.take("}")
        return lowered

    def lower_Attribute(self, node: Any) -> ir.Node:
        value = self.expression(node.value)
        name = node.attr.value
        self.take(name)
        self.module.referenced.add(name)
        return ir.Attribute(self._outer_start, self.position, value, name)

    def lower_Subscript(self, node: Any) -> ir.Node:
        value = self.expression(node.value)
        start = self._outer_start
        self.take("[")
        indices = [self._index(element.slice) for element in node.slice]
        self.take("]")
        return ir.Subscript(start, self.position, value, indices)

    def _index(self, node: Any) -> ir.Node:
        if type(node).__name__ == "Index":
            return self.expression(node.value)
        start = self.position
        lower, upper = self.optional(node.lower), self.optional(node.upper)
        step = self.optional(node.step)
        return ir.Slice(start, self.position, lower, upper, step)

    def lower_Call(self, node: Any) -> ir.Node:
        function = self.expression(node.func)
        start = self._outer_start
        if type(function) is ir.Attribute:
            self.function.called_names.add(function.name)
        elif type(function) is ir.Name:
            self.function.called_names.add(function.id)
        self.take("(")
        arguments, keywords = self.arguments(node.args)
        self.take(")")
        return ir.Call(start, self.position, function, arguments, keywords)

    def arguments(
        self, nodes: Sequence[Any]
    ) -> tuple[list[ir.Node], list[tuple[str | None, ir.Node]]]:
        arguments: list[ir.Node] = []
        keywords: list[tuple[str | None, ir.Node]] = []
        for node in nodes:
            if node.keyword:
                self.take(node.keyword.value)
                keywords.append((node.keyword.value, self.expression(node.value)))
            elif node.star == "**":
                keywords.append((None, self.expression(node.value)))
            elif node.star:
                arguments.append(self.lower_StarredElement(node))
            else:
                arguments.append(argument := self.expression(node.value))
                if isinstance(argument, ir.Comprehension):
                    argument.is_argument = True
        return arguments, keywords

    def lower_StarredElement(self, node: Any) -> ir.Node:
        start = self.take("*")
        value = self.expression(node.value)
        return ir.Starred(start, self.position, value)

    def lower_BinaryOperation(self, node: Any) -> ir.Node:
        chain = [node]  # generated sums nest to the left by the thousand
        while type(left := chain[-1].left) is type(node) and not left.lpar:
            chain.append(left)
        lowered = self.expression(left)
        start = self._outer_start
        for link in reversed(chain):
            operands = [lowered, self.expression(link.right)]
            lowered = ir.Operation(start, self.position, type(link.operator).__name__, operands)
        return lowered

    def lower_UnaryOperation(self, node: Any) -> ir.Node:
        operator = type(node.operator).__name__
        start = self.take(_UNARY_TOKENS[operator])
        operands = [self.expression(node.expression)]
        kind = ir.Test if operator == "Not" else ir.Operation
        return kind(start, self.position, operator, operands)

    def _operator(self, node: Any) -> str:
        operator = type(node).__name__
        for word in _WORD_OPERATORS.get(operator, ()):
            self.take(word)
        return operator

    def lower_BooleanOperation(self, node: Any) -> ir.Node:
        left = self.expression(node.left)
        start = self._outer_start
        operator = self._operator(node.operator)
        right = self.expression(node.right)
        return ir.Test(start, self.position, operator, [left, right])

    def lower_Comparison(self, node: Any) -> ir.Node:
        operands = [self.expression(node.left)]
        start = self._outer_start
        for link in node.comparisons:
            operator = self._operator(link.operator)
            operands.append(self.expression(link.comparator))
        return ir.Test(start, self.position, operator if len(operands) == 2 else "Chain", operands)

    def lower_IfExp(self, node: Any) -> ir.Node:
        then = self.expression(node.body)
        start = self._outer_start
        self.take("if")
        test = self.expression(node.test)
        self.take("else")
        otherwise = self.expression(node.orelse)
        return ir.Conditional(start, self.position, test, then, otherwise)

    def _items(self, elements: Sequence[Any]) -> list[ir.Node]:
        return [
            self.expression(element.value if type(element).__name__ == "Element" else element)
            for element in elements
        ]

    def lower_Tuple(self, node: Any) -> ir.Node:
        items = self._items(node.elements[:1])
        start = self._outer_start
        items += self._items(node.elements[1:])
        return ir.Display(start, self.position, items)

    def lower_List(self, node: Any, brackets: str = "[]") -> ir.Node:
        start = self.take(brackets[0])
        items = self._items(node.elements)
        self.take(brackets[1])
        return ir.Display(start, self.position, items, _KINDS[brackets])

    def lower_Set(self, node: Any) -> ir.Node:
        return self.lower_List(node, "{}")

    def lower_Dict(self, node: Any) -> ir.Node:
        start = self.take("{")
        pairs = [
            (self.optional(getattr(element, "key", None)), self.expression(element.value))
            for element in node.elements
        ]
        self.take("}")
        return ir.Mapping(start, self.position, pairs)

    def lower_GeneratorExp(self, node: Any) -> ir.Comprehension:
        element = self.expression(node.elt)
        start = self._outer_start
        clauses = self._clauses(node.for_in)
        return ir.Comprehension(start, self.position, None, element, clauses, "generator")

    def lower_ListComp(self, node: Any, brackets: str = "[]") -> ir.Node:
        start = self.take(brackets[0])
        lowered = self.lower_GeneratorExp(node)
        self.take(brackets[1])
        lowered.start, lowered.end, lowered.kind = start, self.position, _KINDS[brackets]
        return lowered

    def lower_SetComp(self, node: Any) -> ir.Node:
        return self.lower_ListComp(node, "{}")

    def lower_DictComp(self, node: Any) -> ir.Node:
        start = self.take("{")
        key = self.optional(getattr(node, "key", None))
        element = self.expression(node.value)
        clauses = self._clauses(node.for_in)
        self.take("}")
        return ir.Comprehension(start, self.position, key, element, clauses, "dict")

    lower_StarredDictComp = lower_DictComp

    def _clauses(self, node: Any) -> list[ir.Clause]:
        clauses = []
        while node is not None:
            if node.asynchronous:
                self.take("async")
            start = self.take("for")
            target = self.expression(node.target)
            self.take("in")
            iterable = self.expression(node.iter)
            clause = ir.Clause(start, self.position, target, iterable, [])
            for condition in node.ifs:
                self.take("if")
                clause.conditions.append(self.expression(condition.test))
            clauses.append(clause)
            node = node.inner_for_in
        return clauses

    def lower_NamedExpr(self, node: Any) -> ir.Node:
        target = self.target(node.target)
        value = self.expression(node.value)
        return ir.Walrus(target.start, self.position, target, value)

    def lower_Await(self, node: Any) -> ir.Node:
        self.take("await")
        return self.expression(node.expression)

    def lower_Yield(self, node: Any) -> ir.Node:
        self.function.is_generator = True
        start = self.take("yield")
        delegates = type(node.value).__name__ == "From"
        if delegates:
            self.take("from")
        value = self.optional(node.value.item if delegates else node.value)
        return ir.Yield(start, self.position, value, delegates)

    def lower_Lambda(self, node: Any) -> ir.Node:
        function = ir.Function(self.take("lambda"), 0, "<lambda>", self.function.qualified_name)
        self.parameters(node.params, function)
        outer, self.function = self.function, function
        body = self.expression(node.body)
        self.function = outer
        outer.called_names |= function.called_names
        function.end = self.position
        function.statements = [ir.Jump(body.start, body.end, "return", body, block=-1)]
        return function

    def parameters(self, node: Any, function: ir.Function) -> None:
        function.positional = [self._parameter(p) for p in (*node.posonly_params, *node.params)]
        if type(node.star_arg).__name__ == "Param":
            function.star = self._parameter(node.star_arg).name
        function.keyword_only = [self._parameter(p) for p in node.kwonly_params]
        if node.star_kwarg:
            function.double_star = self._parameter(node.star_kwarg).name
        function.locals = {p.name for p in function.positional + function.keyword_only}
        function.locals.update(filter(None, (function.star, function.double_star)))

    def _parameter(self, node: Any) -> ir.Parameter:
        self.take(node.name.value)
        annotation = self.optional(node.annotation and node.annotation.annotation)
        return ir.Parameter(node.name.value, self.optional(node.default), annotation)
