"""Makes seeded programs of plain Python: loops, exits, `try`, generators, containers, closures.

They take their input from the module `world`, of which the analysis knows nothing, and show their
values to `seen`. Each loop and function starts with such a call, which stops too long a run.
"""

import random
from textwrap import indent
from typing import NamedTuple

HEADER = """\
from contextlib import suppress
from world import Failure, flip, items, may_fail, seen, settings
class Box:
    v = 7
    def __init__(self, w):
        self.w = w
    def put(self, w):
        self.w = w
class Guarded:
    def __init__(self, swallows):
        self.swallows = swallows
    def __enter__(self):
        o.v = 8
    def __exit__(self, *error):
        o.v = 9
        return self.swallows and error[0] is Failure
a, b, c = {scalars}
xs, ys, t = [{0}, {1}], [{2}], ({3}, {4})
d, e = {{"k": {5}, "l": {6}}}, {{"k": {7}}}
o, p = Box({8}), Box({9})
"""
CONSTANTS = ["0", "0", "1", "1", "2", "3", "True", "False", "None", "'s'"]
KEYS = ["'k'", "'k'", "'l'", "'m'"]


class Scope(NamedTuple):
    readable: tuple[str, ...] = ("a", "b", "c")
    writable: tuple[str, ...] = ("a", "b", "c")
    locals: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    generators: tuple[str, ...] = ()
    started: tuple[str, ...] = ()  # names of generator objects
    in_loop: bool = False
    in_function: bool = False
    yields: bool = False


class Writer:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pick = self.chance.choice
        self.count = 0
        # Each program leans on a few places, so that its statements meet.
        self.kinds = [self.pick(["name", "name", "list", "dict", "object"])] * 2 + ["name"]
        self.recent = ["a"]

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def seen(self, value):
        return f"seen({self.fresh('')}, {value})"

    def place(self, names):
        pick, again = self.pick, self.pick(self.recent[-4:])
        if self.chance.random() < 0.65 and (again in names or not again.isidentifier()):
            return again
        place = {
            "name": pick(names),
            "list": f"{pick(['xs', 'xs', 'ys'])}[{pick([0, 0, -1, 1])}]",
            "dict": f"{pick('dde')}[{pick(KEYS)}]",
            "object": f"{pick('oop')}.{pick('vww')}",
        }[pick(self.kinds)]
        self.recent.append(place)
        return place

    def value(self, scope, depth=2):
        pick, roll = self.pick, self.chance.random()
        if roll < 0.35:
            return pick(CONSTANTS)
        if roll < 0.75 or not depth:
            return self.place(scope.readable)

        def inner():
            return self.value(scope, depth - 1)

        forms = [
            lambda: f"({pick(scope.readable)} or 0) + 1",
            lambda: f"({inner()} if {self.test(scope, depth - 1)} else {inner()})",
            lambda: f"({inner()} {pick(['and', 'or'])} {inner()})",
            lambda: f"({self.test(scope, depth - 1)})",
            lambda: f"({pick(scope.writable)} := {inner()})",
            lambda: f"d.get({pick(KEYS)}, {inner()})",
            lambda: f"t[{pick([0, -1])}]",
            lambda: pick(["settings.x", "settings.y", "flip()"]),
        ]
        forms += [lambda: f"{pick(scope.functions)}({inner()})"] * 3 * bool(scope.functions)
        forms += [lambda: f"next({pick(scope.started)}, {inner()})"] * 3 * bool(scope.started)
        return pick(forms)()

    def test(self, scope, depth=1):
        pick, place = self.pick, self.place(scope.readable)
        forms = ["flip()"] * 3 + ["settings.x", "not settings.x", "settings.y == 1"]
        forms += [place, place, f"not {place}", f"{place} is None", f"{place} == {pick(CONSTANTS)}"]
        forms += [f"{place} in {pick(['xs', 't', '(0, 1)'])}", f"{pick(KEYS)} in {pick('de')}"]
        if depth and self.chance.random() < 0.2:
            return f"{pick(forms)} {pick(['and', 'or'])} {self.value(scope, depth - 1)}"
        return pick(forms)

    def iterable(self, scope):
        pick = self.pick
        forms = ["items()"] * 3 + ["range(0)", "range(1)", "range(3)", "xs", "t", "()", "(1, 1)"]
        forms += ["d.values()", "d", "reversed(ys)", f"[{pick(CONSTANTS)}, {pick(scope.readable)}]"]
        forms += [f"{name}({pick(CONSTANTS)})" for name in scope.generators] * 4
        return pick(forms + [*scope.started] * 3)

    def block(self, scope, depth, *, first=""):
        lines = [first] if first else []
        for _ in range(self.pick([1, 2, 2, 3])):
            text, scope = self.statement(scope, depth)
            lines.append(text)
        if self.chance.random() < 0.25:
            lines.append(self.jump(scope))
        return indent("\n".join(lines), "    ")

    def jump(self, scope):
        forms = ["break", "continue"] * 2 * scope.in_loop + ["may_fail()"]
        forms += [f"return {self.value(scope)}"] * 2 * scope.in_function
        return self.pick([*forms, "raise Failure"] if self.chance.random() < 0.3 else forms)

    def show(self, scope):
        return self.seen(self.place(scope.readable))

    def statement(self, scope, depth):
        roll = self.chance.random()
        if roll < 0.22:
            return self.show(scope), scope
        if roll < 0.45:
            return f"{self.place(scope.writable)} = {self.value(scope)}", scope
        if roll < 0.62 or not depth:
            return self.simple(scope), scope
        if roll < 0.72:
            text, scope = self.define(scope, depth - 1)
            return f"{text}\n{self.use(scope, text, depth - 1)}\n{self.show(scope)}", scope
        if roll < 0.76 and (scope.generators or self.chance.random() < 0.3):
            name = self.fresh("g")
            made = f"({self.seen(self.value(scope, 0))} for _ in items())"
            made = self.pick([f"{one}(1)" for one in scope.generators] * 2 + [made])
            return f"{name} = {made}", scope._replace(started=(*scope.started, name))
        compound = self.pick([self.branch] * 3 + [self.loop] * 4 + [self.attempt] * 2)
        return f"{compound(scope, depth - 1)}\n{self.show(scope)}", scope

    def use(self, scope, definition, depth):
        """Of the function or generator that has just been defined."""
        if not scope.generators or not definition.startswith(f"def {scope.generators[-1]}("):
            return self.seen(f"{scope.functions[-1]}({self.value(scope, 0)})")
        name, made = self.fresh("g"), f"{scope.generators[-1]}({self.value(scope, 0)})"
        scope = scope._replace(started=(name,))
        between = self.statement(scope, 0)[0]
        body = self.block(scope._replace(in_loop=True), depth, first=self.seen("_"))
        drawn = self.pick([f"for _ in {name}:\n{body}", f"next({name}, 0)\n{self.show(scope)}"])
        return f"{name} = {made}\n{between}\n{drawn}\n{self.seen(f'next({name}, 1)')}"

    def simple(self, scope):
        pick, value, name = self.pick, self.value(scope), self.pick(scope.writable)
        if scope.yields and self.chance.random() < 0.4:
            return pick([f"yield {value}"] * 4 + [f"yield from {self.iterable(scope)}"])
        element = self.seen(self.value(scope._replace(readable=(*scope.readable, "i")), 1))
        forms = {
            "name": [
                *(f"{name} = {name} + 1", f"{name} += 1", f"{name}, {pick(scope.writable)} = t"),
                *(f"t = ({value}, {name})", f"t += ({value},)", self.seen(value), "may_fail()"),
                f"[{element} for i in {self.iterable(scope)} if {pick(['i', 'flip()', '1', '0'])}]",
                f"if flip():\n    del {name}\n    {name} = {value}",
                *[f"{one}({value})" for one in scope.functions] * 2,
                *[f"next({one}, 0)" for one in scope.started] * 2,
            ],
            "list": [
                *(f"xs.append({value})", f"xs.insert(0, {value})", "xs.reverse()", "del xs[0]"),
                *(f"{name} = xs.pop()", f"xs += [{value}]", f"xs = [{value}, {name}]", "ys = xs"),
                *("xs, ys = ys, xs", "ys = xs.copy()", "ys = list(xs)", "ys = xs + [1]"),
                *(f"{name}, *ys = xs", "ys = xs[:]", "xs.extend(t)"),
            ],
            "dict": [
                *(f"d.pop({pick(KEYS)}, 0)", f"del d[{pick(KEYS)}]", f"d.update(k={value})"),
                *(f"{name} = d.setdefault({pick(KEYS)}, {value})", "e = dict(d)", "e = {**d}"),
                f"for key in e:\n    d[key] = {value}",
                *(f"d['k' if flip() else 'l'] = {value}", "d, e = e, d", "e = d", "e.clear()"),
                f"d = {{'k': {value}, 'l': 1}}",
            ],
            "object": [
                *(f"o.put({value})", f"o = Box({value})", "o, p = p, o", "p = o"),
                *(f"(o if flip() else p).w = {value}", f"setattr(p, 'v', {value})"),
                *(f"o.v = {value}\nif flip():\n    del o.v", f"(o if flip() else p).put({value})"),
            ],
        }
        return pick(forms[pick(self.kinds)])

    def branch(self, scope, depth):
        text = f"if {self.test(scope)}:\n{self.block(scope, depth, first=self.show(scope))}"
        if self.chance.random() < 0.5:
            text += f"\nelse:\n{self.block(scope, depth, first=self.show(scope))}"
        return text

    def loop(self, scope, depth):
        name = self.pick(scope.writable)
        header = self.pick(
            [f"for {self.pick([name, '_'])} in {self.iterable(scope)}"] * 4
            + [f"while {self.test(scope)}"] * 2
            + [f"while {self.pick(['True', 'True', 'False', f'({name} := flip())'])}"]
        )
        body = self.block(scope._replace(in_loop=True), depth, first=self.show(scope))
        if header == "while True":
            body += "\n    if flip():\n        break"
        if self.chance.random() < 0.2:
            body += f"\nelse:\n{self.block(scope, depth)}"
        return f"{header}:\n{body}"

    def attempt(self, scope, depth):
        body = f"{self.block(scope, depth)}\n    may_fail()\n{self.block(scope, 0)}"
        if self.chance.random() < 0.25:
            manager = self.pick(["Guarded(False)", "Guarded(True)", "suppress(Exception)"])
            return f"with {manager}:\n{body}"
        text, roll = f"try:\n{body}", self.chance.random()
        if roll < 0.8:
            text += f"\nexcept Exception:\n{self.block(scope, depth, first=self.show(scope))}"
        if roll < 0.2:
            text += f"\nelse:\n{self.block(scope, 0)}"
        if roll > 0.6:
            text += f"\nfinally:\n{self.block(scope, 0, first=self.show(scope))}"
        return text

    def define(self, scope, depth):
        name, own, yields = self.fresh("f"), self.fresh("v"), self.chance.random() < 0.35
        outer = self.pick(scope.readable)
        declared = f"{'nonlocal' if outer in scope.locals else 'global'} {outer}"
        inner = scope._replace(
            readable=(*scope.readable, own),
            writable=(own, outer),
            locals=(*scope.locals, own),
            started=(),
            in_loop=False,
            in_function=True,
            yields=yields,
        )
        first = f"{declared}\nglobal xs, ys, t, d, e, o, p\n{self.show(inner)}"
        body = self.block(inner, depth + (depth < 1), first=first)
        text = f"def {name}({own}):\n{body}" + f"\n    yield {self.value(inner)}" * yields
        if yields:
            return text, scope._replace(generators=(*scope.generators, name))
        if self.chance.random() < 0.3:  # a closure that outlives the call that made it
            closure, made = self.define(inner._replace(yields=False), 0)
            if made.functions != scope.functions:
                lines = f"{closure}\nreturn {made.functions[-1]}"
                text = f"def make({own}):\n{indent(f'{first}{chr(10)}{lines}', '    ')}"
                text += f"\n{name} = make({self.pick(CONSTANTS)})"
        return text, scope._replace(functions=(*scope.functions, name))


def program(seed):
    writer, scope = Writer(seed), Scope()
    constants = [writer.pick(CONSTANTS) for _ in range(13)]
    lines = [HEADER.format(*constants[3:], scalars=", ".join(constants[:3]))]
    for _ in range(6):
        text, scope = writer.statement(scope, 2)
        lines.append(text)
    lines += [writer.show(scope) for _ in range(4)]
    return "\n".join(lines) + "\n"
