"""Runs a function of the project on abstract arguments."""

from __future__ import annotations

from functools import partial

from tf_leak_lint._analysis.domain.aliases import Likely
from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.collections import Stream, listed, table
from tf_leak_lint._analysis.domain.events import NotFollowed
from tf_leak_lint._analysis.domain.join import join
from tf_leak_lint._analysis.domain.objects import (
    Frame,
    Function,
    Object,
    Static,
    Supplied,
    class_of,
)
from tf_leak_lint._analysis.domain.paths import CallStep, Entry, Loop
from tf_leak_lint._analysis.domain.values import (
    NO_LAYOUT,
    Boolean,
    Constant,
    Data,
    NoneValue,
    Unknown,
    Value,
    Why,
    unknown,
)
from tf_leak_lint._analysis.interpreter import attributes, containers, flow, generators, type_hints
from tf_leak_lint._analysis.interpreter.budget import FOR_VARIANTS, MAX_DEPTH, Request, Work
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._source import ir

_A_FEW_PASSES = 20
_MAX_NESTED_WRAPPERS = 4  # one decorator's `wrapper(*args)` is rightly on the stack several times


def run(m: Machine, callee: Function, arguments: Arguments, node: ir.Node) -> Value:
    function = callee.definition
    if m.running[function] > (_MAX_NESTED_WRAPPERS if function.star else 0):
        if m.running[function] > 1 or not any(map(_is_fixed_number, arguments.values())):
            return _not_followed(m, arguments)
        arguments = _at_any_depth(m, arguments)
    unit, work = callee.frame.unit, m.work
    is_elsewhere = unit is not m.unit and not _is_inherited_here(m, arguments)
    signature = (function, work, _is_hot(m.loop), *map(_kind, arguments.values()))
    request = Request(
        node, signature, work, is_elsewhere, m.frame.unit is m.unit, function.has_loop
    )
    is_variant = _is_all_its_caller_does(m, node)
    is_spent = is_variant and m.spent_on_variants[function] > FOR_VARIANTS
    budget, leads_on = m.budget, partial(m.leads.from_function, function, unit)
    if is_spent or m.depth >= MAX_DEPTH or not budget.allows(request, leads_on):
        cut = m.record(NotFollowed, node, callee, arguments)
        cut.is_repeat = is_spent or budget.has_run(request)
        cut.result = _not_followed(m, arguments)
        if (earlier := budget.results.get(signature)) is not None and work is Work.SET_UP:
            # The same kind of array as before, so that a chain of layers is not broken.
            cut.result = earlier.derived(m.now, (*arguments.values(), earlier), NO_LAYOUT, "")
        if function.name == "__init__" and arguments.is_bound:
            _set_unknown_attributes(m, arguments.positional[0], function, cut.result)
        return cut.result
    before = budget.spent
    budget.enter(request)
    result = _run_body(m, callee, arguments, node)
    budget.leave(request)
    if isinstance(result, Data) and not isinstance(result, Unknown):
        budget.results[signature] = result
    if is_variant:
        m.spent_on_variants[function] += budget.spent - before
    return result


def _set_unknown_attributes(m: Machine, instance: Value, init: ir.Function, made: Value) -> None:
    """What a constructor that was cut stores is the instance's own, and not its class's default."""
    owner = class_of(instance)
    for name in sorted(init.stored_attributes):
        if owner and attributes.class_cell(m, owner, name) is not None:
            cell = m.heap.cell(instance.base, name)
            m.heap.set(cell, cell.value or attributes.unknown_member(m, made, name))


def _is_hot(loop: Loop | None) -> bool:
    return loop is not None and loop.total_passes > _A_FEW_PASSES


def _kind(value: Value) -> object:
    """An argument's part in a signature: its type, or which function or bool it is."""
    base = value.base
    if isinstance(base, (Object, Static)):
        return base.widening_key
    return base.constant if isinstance(base, Boolean) else type(base)


def _not_followed(m: Machine, arguments: Arguments) -> Value:
    m.now += 1
    m.clouded_at = m.now
    generators.drain(m, arguments.values())
    return unknown(m.now, Why.NOT_FOLLOWED, *arguments.values(), fresh=True)


def _is_inherited_here(m: Machine, arguments: Arguments) -> bool:
    """Whether a loop runs an inherited method, which may call back into the checked file."""
    owner = class_of(arguments.positional[0]) if arguments.is_bound and m.is_repeated else None
    return owner is not None and owner.site.unit is m.unit


def _is_all_its_caller_does(m: Machine, node: ir.Node) -> bool:
    """Whether the call is an entry point's result, as in `return ResNet(depth=50)`."""
    caller, statement = m.frame.function, m.statement
    is_returned = isinstance(statement, ir.Jump) and statement.value is node
    is_entry = m.depth == 1 and m.entry is not None and m.entry.function is caller
    return is_returned and is_entry and not m.is_repeated


def _is_fixed_number(value: Value) -> bool:
    return isinstance(value.constant, (int, float))


def _at_any_depth(m: Machine, arguments: Arguments) -> Arguments:
    """Forget the numbers, so that one more run stands for all deeper levels of a recursion."""

    def loosen(value: Value) -> Value:
        return m.unknown(value) if _is_fixed_number(value) else value

    keywords = {name: loosen(value) for name, value in arguments.keywords.items()}
    return arguments._replace(positional=[*map(loosen, arguments.positional)], keywords=keywords)


def _run_body(m: Machine, callee: Function, arguments: Arguments, node: ir.Node) -> Value:
    function, unit = callee.definition, callee.frame.unit
    path, loop = m.path, m.loop
    receiver = arguments.positional[0] if arguments.is_bound else None
    step = CallStep(m.site(node), function, unit, receiver)
    m.enter(step)
    frame = Frame(unit, callee.frame, m.now, function)
    frame.method_of = callee.method_of
    outer = m.start_function(function, frame, callee.site.statement)
    step.parameters = _bind(m, callee, arguments)
    m.heap.populate(frame, step.parameters)
    result: Value
    if function.is_generator:
        first_loop = len(m.loops)
        with generators.suspendable(m, frame):
            m.execute(function.body)
        result = generators.stream_of(m, frame, first_loop)
    else:
        if falls_through := m.execute(function.body) is None:
            frame.returned.append(NoneValue(m.now, ()))
        result = join(frame.returned, m.now)
    if function.returns is not None:
        result = type_hints.annotated_in(m, callee.frame, result, function.returns)
    m.end_function(function, outer)
    if not function.is_generator and (returns := frame.jumps.get("return")):
        flow.land(m, returns, falls_through=falls_through)
    step.result = result
    m.leave_to(path, loop)
    return result


def _bind(m: Machine, callee: Function, arguments: Arguments) -> dict[str, Value]:
    function, positional = callee.definition, arguments.positional
    keywords = dict(arguments.keywords)
    bound: dict[str, Value] = {}
    parameters = function.positional + function.keyword_only
    # A keyword that it does not take was meant for one of its parameters, perhaps by an older name.
    is_open = arguments.is_open or (
        bool(keywords)
        and function.double_star is None
        and not keywords.keys() <= {parameter.name for parameter in parameters}
    )
    for position, parameter in enumerate(parameters):
        value = keywords.pop(parameter.name, None)
        if position < len(function.positional) and position < len(positional):
            value = positional[position]
        if value is None:
            value = _missing(m, callee, parameter, may_be_given=is_open)
        if parameter.annotation is not None:
            value = type_hints.annotated_in(m, callee.frame, value, parameter.annotation)
        bound[parameter.name] = value
    if function.star is not None:
        rest = listed(m.now, positional[len(function.positional) :])
        rest.is_open, rest.is_frozen = arguments.is_open, True
        bound[function.star] = rest
    if function.double_star is not None:
        entries: dict[Constant, Value] = dict(keywords.items())
        bound[function.double_star] = table(
            m.now, entries, _unseen(m) if arguments.is_open else None
        )
    return bound


def _missing(m: Machine, callee: Function, parameter: ir.Parameter, *, may_be_given: bool) -> Value:
    default = callee.defaults.get(parameter.name)
    if may_be_given and parameter.annotation is not None:
        with m.in_frame(callee.frame):
            said = type_hints.meanings(m, parameter.annotation)
        default = next((one for one in said if isinstance(one, Supplied)), default)
    if isinstance(default, Supplied):
        node = parameter.default or parameter.annotation or callee.definition
        supplied = m.call(default.provider, UNSEEN_ARGUMENTS, node)
        is_yielded = isinstance(supplied.base, Stream)
        return containers.any_item(m, supplied, node) if is_yielded else supplied
    if default is not None and not may_be_given:
        return default
    if default is not None and not isinstance(default, NoneValue):
        return Likely(m.now, default)
    return _unseen(m)


def _unseen(m: Machine) -> Value:
    """An argument that a caller out of sight passes."""
    loop = m.loop
    if loop is not None and loop.reason and not isinstance(loop, Entry):
        return unknown(m.now, Why.PARAMETER, fresh=True)  # a request, a trial, a batch
    outlives_call = m.now if m.entry is None or m.in_prologue else m.entry.start - 1
    return unknown(outlives_call, Why.PARAMETER)
