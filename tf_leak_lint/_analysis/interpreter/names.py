"""Reads and binds variables, and follows imports."""

from __future__ import annotations

import builtins
from itertools import chain
from operator import itemgetter

from tf_leak_lint._analysis.domain.aliases import Carried, Likely, Loaded
from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS
from tf_leak_lint._analysis.domain.conditions import Fixed
from tf_leak_lint._analysis.domain.heap import NEVER, Cell, Change
from tf_leak_lint._analysis.domain.join import join, options
from tf_leak_lint._analysis.domain.objects import External, Frame, Imported, Module, Stars, Static
from tf_leak_lint._analysis.domain.paths import branches_around
from tf_leak_lint._analysis.domain.values import (
    SCALARS,
    NoneValue,
    String,
    Union,
    Unknown,
    Value,
    Why,
    unknown,
)
from tf_leak_lint._analysis.interpreter import accumulators
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._source import ir
from tf_leak_lint._source.location import Location

_BUILTINS = frozenset(dir(builtins))
_MAY_BE_PENDING = (Imported, Union)
MODULE_NAME = "__name__"  # also the operator of the string that it gives


def load(m: Machine, node: ir.Name) -> Value:
    name, find = node.id, m.heap.find
    frame: Frame | None = m.frame
    while frame is not None:
        function = frame.function
        if function is None or name in function.locals:
            cell = find(frame, name)
            if cell is not None and cell.value is not None:
                may_change = name in frame.rebound or name in frame.unit.module.shared_names
                if m.resumed_at != NEVER and frame is not m.frame and not may_change:
                    reassigned = (function or frame.unit.module).reassigned
                    may_change = name in reassigned and m.may_be_changed_by_consumer(frame.born)
                return read(m, cell, node, may_change=may_change)
            if function is not None:
                return unknown(m.now, Why.UNBOUND, fresh=True)
        frame = frame.module if function and name in function.globals else frame.parent
    return _load_unbound(m, node)


def _load_unbound(m: Machine, node: ir.Name) -> Value:
    name, module = node.id, m.frame.module
    if name == MODULE_NAME:
        is_main = m.is_checked and module is m.module
        return String(m.now, (), "__main__" if is_main else module.unit.path.stem, MODULE_NAME)
    if module.stars and (found := _from_stars(m, module, name, set())) is not None:
        return found
    if name in _BUILTINS or name in m.registry.unbound_names:
        return m.external(m.registry.unbound_names.get(name, name))
    cell = m.heap.cell(module, name)
    cell.value = unknown(cell.born, Why.UNBOUND)  # the same each time, so its uses add up
    return read(m, cell, node, may_change=True)


def read(m: Machine, cell: Cell, node: ir.Node, *, may_change: bool) -> Value:
    value = cell.value
    assert value is not None
    if type(value.base) in _MAY_BE_PENDING and _is_pending(value.base):
        cell.value = None  # a package often imports its own submodule under this name
        resolved = _resolved(m, value.base)
        value = cell.value = resolved if value.exact else Likely(value.born, resolved)
    loop = m.loop
    is_set_in_this_pass = cell.assigned_at >= (loop.start if loop else NEVER + 1)
    if isinstance(value, Static) and not cell.is_volatile:
        if not is_set_in_this_pass:
            cell.relied_on_at = m.now
        return value
    if m.is_repeated:
        m.log_read(cell, value, node)
    if cell.is_volatile:
        if m.resumed_at != NEVER:
            m.changed_through.setdefault(cell, set())
        return Loaded(m.now, Carried(m.now, value), cell)
    if is_set_in_this_pass and not (may_change and _may_be_set_out_of_sight(m, cell)):
        return value
    if not may_change and not value.is_carried:
        cell.relied_on_at = m.now
        return value
    if cell.holder is not m.frame and m.may_be_changed_by_consumer(cell.born):
        value = Carried(m.now, value)
        m.changed_through.setdefault(cell, set())
    return Loaded(m.now, value, cell)


def _may_be_set_out_of_sight(m: Machine, cell: Cell) -> bool:
    """Since its last assignment, by a call that was not followed or by a generator's consumer."""
    is_private = cell.holder is m.frame and cell.name not in m.frame.unit.module.shared_names
    return cell.assigned_at < m.clouded_at and not is_private


def holds_a_scalar(m: Machine, name: str) -> bool:
    frame: Frame | None = m.frame
    while frame is not None and (value := m.heap.value(frame, name)) is None:
        frame = frame.parent
    return frame is not None and value is not None and isinstance(value.base, SCALARS)


def store(m: Machine, name: str, value: Value) -> None:
    cell = cell_for(m, name)
    m.write(cell, accumulators.widened(m, cell, value))
    for part in m.changed_through.get(cell, ()):
        for option in options(value):
            m.heap.cell(option.base, part).is_volatile = True


def delete(m: Machine, cell: Cell) -> None:
    m.heap.set(cell, None)
    m.log_change(cell, NoneValue(m.now, ()), Change.REMOVE)


def cell_for(m: Machine, name: str) -> Cell:
    """Where an assignment to the name goes."""
    frame = m.frame
    while frame.parent and frame.function and name not in frame.function.locals:
        frame = frame.module if name in frame.function.globals else frame.parent
    return m.heap.cell(frame, name)


def run_import(m: Machine, statement: ir.Import) -> None:
    source = statement.source
    for name, alias in statement.names:
        if source is None:
            dotted = name if alias else name.partition(".")[0]
            _import(m, name)
            store(m, alias or dotted, _module(m, dotted))
        elif name == "*":
            stars = m.frame.module.stars = m.frame.module.stars or Stars()
            stars.add(_import(m, source))
        elif isinstance(module := _import(m, source), Module):
            _import(m, source + name if source.endswith(".") else f"{source}.{name}")
            store(m, alias or name, Imported(m.now, (), module, name))
        else:
            store(m, alias or name, library_member(m, module, name, statement))


def _import(m: Machine, dotted: str) -> Module | External:
    """Resolve an import. The module runs when a name is needed, or now if it may switch modes."""
    module = _module(m, dotted)
    if isinstance(module, Module) and not module.is_conditional:
        file = module.location.file
        if file is not None and m.project.may_switch_mode(file):
            m.module_frame(module)
    return module


def _module(m: Machine, dotted: str) -> Module | External:
    location = m.project.locate(m.frame.unit.path, dotted)
    if location is None:
        return m.external(dotted)
    is_conditional = any(Fixed.MAIN_ONLY not in one.conditions for one in branches_around(m.path))
    return Module(m.now, (), location, is_conditional)


def _is_pending(value: Value) -> bool:
    if type(value) is Union:
        return Imported in map(type, value.sources)
    return type(value) is Imported


def _resolved(m: Machine, value: Value) -> Value:
    if isinstance(value, Imported):
        found = member(m, value.module, value.name)
        usual = m.registry.unbound_names.get(value.name)  # `from .backend import tf`
        if usual and (found is None or isinstance(found.base, (Unknown, NoneValue))):
            return m.external(usual)
        return found or unknown(value.born, Why.UNBOUND)
    if isinstance(value, Union):
        return join([_resolved(m, one) for one in value.sources], value.born, value.assumptions)
    return value


def library_member(m: Machine, holder: External, name: str, node: ir.Node) -> Value:
    hook = m.registry.attributes.get(f"{holder.name}.{name}")
    if hook is not None and (value := hook(Call(m, node, name, holder, NO_ARGUMENTS))):
        return value
    found = m.external(f"{holder.spelling}.{name}")
    mention = m.registry.mentions.get(holder.spelling.partition(".")[0])
    if mention is not None and m.heap.find(found, "<mentioned>") is None:
        m.heap.cell(found, "<mentioned>")
        mention(Call(m, node, found.spelling, found, NO_ARGUMENTS))
    return found


def member(
    m: Machine,
    module: Module,
    name: str,
    node: ir.Node | None = None,
    seen: set[Frame] | None = None,
) -> Value | None:
    """A global of one of the project's modules, or a submodule."""
    frame = m.module_frame(module)
    cell = m.heap.find(frame, name) if frame else None
    if frame is not None and cell is not None and cell.value is not None:
        may_change = node is not None and (
            name in frame.unit.module.shared_names or is_rebound_attribute(m, name)
        )
        return read(m, cell, node or m.statement, may_change=may_change)
    if (submodule := _submodule(m, module, name)) is not None:
        return submodule
    return _from_stars(m, frame, name, seen or set()) if frame else None


def _submodule(m: Machine, package: Module, name: str) -> Module | None:
    folder = package.location.folder
    inner = m.project.locate_in(m.unit.path, folder, name) if folder else None
    return inner and Module(m.now, (), inner, package.is_conditional)


def is_rebound_attribute(m: Machine, name: str) -> bool:
    return (
        name in m.frame.unit.module.rebound_attributes or name in m.unit.module.rebound_attributes
    )


def _from_stars(m: Machine, frame: Frame, name: str, seen: set[Frame]) -> Value | None:
    stars = frame.stars
    if stars is None or frame in seen:
        return None
    seen.add(frame)
    libraries: tuple[str, ...] = ()
    if stars.files:
        direct, through_cycle, libraries = m.project.stars_offering(frame.unit.path, name)
        imported = [stars.files[file] for file in direct if file in stars.files]
        modules = [module for _, module in sorted(imported, key=itemgetter(0), reverse=True)]
        farther = (Module(m.now, (), Location(file, None), False) for file in through_cycle)
        for module in chain(modules, farther):
            if found := member(m, module, name, None, seen):
                return found
    for package in reversed(stars.packages):
        if submodule := _submodule(m, package, name):
            return submodule
    if name in _BUILTINS or name in m.registry.unbound_names:
        return None
    spellings = dict.fromkeys([*libraries, *[star.spelling for star in stars.libraries]])
    candidates = [m.external(f"{spelling}.{name}") for spelling in spellings]
    # A pattern for a whole family, such as the layers, matches any name: an exact one goes first.
    functions = m.registry.functions
    exact = [candidate for candidate in candidates if functions.is_exact(candidate.name)]
    families = [candidate for candidate in candidates if functions.get(candidate.name)]
    return (exact or families)[-1] if exact or len(families) == 1 else None
