"""Find the statements that add to a variable, by its name and by the names that it is given."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from tf_leak_lint._runtime.profiling.report import Place

Steps = tuple[str, ...]  # `history`, `.kept`, `['loss']`, or `[*]` for any item

_VERBS = {
    **dict.fromkeys(("append", "appendleft"), "appended"),
    **dict.fromkeys(("extend", "extendleft", "update"), "extended"),
    **dict.fromkeys(("add", "insert", "put", "put_nowait", "push"), "added to"),
    **dict.fromkeys(("setdefault", "__setitem__"), "stored to"),
    **dict.fromkeys(("write", "writelines", "frombytes"), "written to"),
}
_ADDING_FUNCTIONS = ("heappush", "insort", "insort_left", "insort_right")
_REMOVING_METHODS = ("pop", "popleft", "popitem", "clear", "remove", "discard")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_MOST_HOPS = 3


class Scope(NamedTuple):
    path: str
    owner: str  # the class
    function: str  # "" at the top level
    local_names: frozenset[str]


class Write(NamedTuple):
    place: Place
    scope: Scope
    target: Steps
    text: str  # the target as written
    verb: str
    strength: int  # 2 if it surely adds, 1 if it may, 0 if it only uses the object


class Binding(NamedTuple):
    """In `scope`, `name` may stand for what `value` is in `origin`."""

    scope: Scope
    name: Steps
    origin: Scope
    value: Steps


class Limit(NamedTuple):
    """`len(target)` is compared with `bound`."""

    scope: Scope
    target: Steps
    bound: ast.expr


def steps_of(node: ast.expr) -> Steps | None:
    if isinstance(node, ast.Name):
        return (node.id,)
    if isinstance(node, ast.Attribute):
        base, step = node.value, f".{node.attr}"
    elif isinstance(node, ast.Subscript):
        base, step = node.value, "" if isinstance(node.slice, ast.Slice) else _item(node.slice)
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        if node.func.attr not in ("setdefault", "get") or not node.args:
            return None
        base, step = node.func.value, _item(node.args[0])
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return (f"{node.func.id}()",)
    else:
        return None
    before = steps_of(base)
    return before and (*before, *filter(None, [step]))


def _item(key: ast.expr) -> str:
    is_text = isinstance(key, ast.Constant) and isinstance(key.value, str)
    return f"[{ast.unparse(key)}]" if is_text else "[*]"


class Writes:
    """Of some files together, since one file may add to what another defines."""

    def __init__(self, trees: dict[str, ast.Module]) -> None:
        self.writes: list[Write] = []
        self.limits: list[Limit] = []
        self.removals: list[tuple[Scope, Steps]] = []
        self._bindings: list[Binding] = []
        self._calls: list[tuple[Scope, ast.Call]] = []
        self._functions: dict[str, list[tuple[Scope, list[str]]]] = {}
        for path, tree in trees.items():
            self._read(tree, Scope(path, "", "", frozenset()))
        for scope, call in self._calls:
            self._bind_arguments(scope, call)
        self._by_name: dict[str, list[Binding]] = {}
        for binding in self._bindings:
            self._by_name.setdefault(binding.name[0], []).append(binding)

    def _read(self, root: ast.AST, outermost: Scope) -> None:
        waiting = [(root, outermost)]
        while waiting:
            node, scope = waiting.pop()
            if isinstance(node, ast.ClassDef):
                scope = scope._replace(owner=node.name)
            elif isinstance(node, _FUNCTIONS):
                scope = self._enter(node, scope)
            elif isinstance(node, ast.Call):
                self._read_call(node, scope)
            elif isinstance(node, ast.Compare):
                self._read_comparison(node, scope)
            elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
                self._read_assignment(node, scope)
            elif isinstance(node, ast.For | ast.comprehension):
                self._read_loop(node.target, node.iter, scope)
            elif isinstance(node, ast.Delete):
                self.removals += [(scope, steps_of(each) or ()) for each in node.targets]
            waiting += [(child, scope) for child in ast.iter_child_nodes(node)]

    def _enter(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, outer: Scope
    ) -> Scope:
        name = getattr(node, "name", "<lambda>")
        parameters = [each.arg for each in (*node.args.posonlyargs, *node.args.args)]
        names = {*parameters, *(each.arg for each in node.args.kwonlyargs)}
        inner = list(ast.walk(node))
        names |= {n.id for n in inner if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
        names -= {each for n in inner if isinstance(n, ast.Global) for each in n.names}
        scope = Scope(outer.path, outer.owner, name, frozenset(names) | outer.local_names)
        is_method = parameters[:1] in (["self"], ["cls"])
        called_as = outer.owner if name == "__init__" else name
        self._functions.setdefault(called_as, []).append((scope, parameters[is_method:]))
        for decorator in getattr(node, "decorator_list", []):
            if "cache" in ast.unparse(decorator) or "memo" in ast.unparse(decorator):
                target = ("self", f".{name}") if is_method else (name,)
                place = Place(outer.path, decorator.lineno)
                self.writes.append(Write(place, outer, target, name, "cached", 2))
        return scope

    def _add(self, node: ast.expr, scope: Scope, line: int, verb: str, strength: int) -> None:
        if target := steps_of(node):
            place = Place(scope.path, line)
            self.writes.append(Write(place, scope, target, ast.unparse(node), verb, strength))

    def _read_call(self, call: ast.Call, scope: Scope) -> None:
        self._calls.append((scope, call))
        name = called_name(call)
        if name in _ADDING_FUNCTIONS and call.args:
            self._add(call.args[0], scope, call.lineno, "added to", 2)
        elif isinstance(call.func, ast.Attribute):
            if name in _REMOVING_METHODS:
                self.removals.append((scope, steps_of(call.func.value) or ()))
            else:
                verb, strength = (_VERBS[name], 2) if name in _VERBS else ("used", 0)
                adds_little = strength and any(map(_is_empty, call.args[-1:]))
                self._add(call.func.value, scope, call.lineno, verb, strength - adds_little)
        for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
            if isinstance(argument, ast.Attribute) and argument.attr in _VERBS:  # as a callback
                self._add(argument.value, scope, argument.lineno, _VERBS[argument.attr], 2)

    def _read_assignment(
        self, node: ast.Assign | ast.AnnAssign | ast.AugAssign, scope: Scope
    ) -> None:
        if node.value is None:
            return
        read = {steps_of(part) for part in ast.walk(node.value) if isinstance(part, ast.expr)}
        for whole in node.targets if isinstance(node, ast.Assign) else [node.target]:
            for target in whole.elts if isinstance(whole, ast.Tuple) else [whole]:
                name, value = steps_of(target), steps_of(node.value)
                if isinstance(node, ast.AugAssign):
                    self._add(target, scope, node.lineno, "extended", 2)
                elif name == value:
                    self.removals.append((scope, name or ()))  # `kept = kept[-100:]`
                elif name in read:
                    self._add(target, scope, node.lineno, "extended", 2)
                else:
                    self._add(target, scope, node.lineno, "assigned", 1)
                    if name and value and target is whole:
                        self._bindings.append(Binding(scope, name, scope, value))
                if isinstance(target, ast.Subscript):
                    adds_little = isinstance(target.slice, ast.Constant) or _is_empty(node.value)
                    self._add(target.value, scope, node.lineno, "stored to", 2 - adds_little)

    def _read_loop(self, target: ast.expr, items: ast.expr, scope: Scope) -> None:
        if isinstance(items, ast.Call) and called_name(items) == "zip":
            for pair in zip(getattr(target, "elts", []), items.args, strict=False):
                self._read_loop(*pair, scope)
            return
        if isinstance(items, ast.Call) and isinstance(items.func, ast.Attribute):
            items = items.func.value  # `.items()` and `.values()`
        elif isinstance(items, ast.Call) and items.args:
            items = items.args[0]  # `enumerate` and its kin
        last = target.elts[-1] if isinstance(target, ast.Tuple) and target.elts else target
        if (name := steps_of(last)) and (value := steps_of(items)):
            self._bindings.append(Binding(scope, name, scope, (*value, "[*]")))

    def _read_comparison(self, node: ast.Compare, scope: Scope) -> None:
        sides = [node.left, node.comparators[0]]
        for side, other in (sides, sides[::-1]):
            if isinstance(side, ast.Call) and called_name(side) == "len" and side.args:
                self.limits.append(Limit(scope, steps_of(side.args[0]) or (), other))

    def _bind_arguments(self, scope: Scope, call: ast.Call) -> None:
        name, arguments = called_name(call), call.args
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        if "target" in keywords:  # a thread
            name = (steps_of(keywords["target"]) or ("",))[-1].lstrip(".")
            arguments = getattr(keywords.get("args"), "elts", [])
        for callee, parameters in self._functions.get(name, []):
            for parameter, node in [*zip(parameters, arguments, strict=False), *keywords.items()]:
                if parameter in callee.local_names and (value := steps_of(node)):
                    self._bindings.append(Binding(callee, (parameter,), scope, value))

    def meanings(self, scope: Scope, target: Steps, hops: int = 0) -> Iterator[tuple[Scope, Steps]]:
        """The target as it is written, and as it is known where it comes from."""
        yield scope, target
        for binding in self._by_name.get(target[0], []) if target and hops < _MOST_HOPS else ():
            is_attribute = len(binding.name) > 1 and binding.scope.owner == scope.owner
            if target[: len(binding.name)] == binding.name and (
                binding.scope == scope or is_attribute
            ):
                renamed = (*binding.value, *target[len(binding.name) :])
                yield from self.meanings(binding.origin, renamed, hops + 1)


def _is_empty(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return called_name(node) in ("list", "dict", "set", "deque") and not node.args
    if isinstance(node, ast.Dict):
        return not node.keys
    return isinstance(node, ast.List) and not node.elts


def called_name(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
