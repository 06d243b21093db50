"""Runs a function of the project on abstract arguments."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.aliases import Likely
from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.cardinality import Cardinality, Over
from tf_leak_lint._analysis.domain.collections import Series, Stream, alike, listed, table
from tf_leak_lint._analysis.domain.events import NotFollowed
from tf_leak_lint._analysis.domain.join import join
from tf_leak_lint._analysis.domain.objects import Frame, Function, Supplied, class_of
from tf_leak_lint._analysis.domain.paths import CallStep, Entry
from tf_leak_lint._analysis.domain.values import Constant, NoneValue, Value, Why, unknown
from tf_leak_lint._analysis.interpreter import containers, type_hints
from tf_leak_lint._analysis.interpreter.budget import FOR_VARIANTS, MAX_DEPTH
from tf_leak_lint._analysis.interpreter.machine import Machine
from tf_leak_lint._source import ir

_MAX_NESTED_WRAPPERS = 4  # one decorator's `wrapper(*args)` is rightly on the stack several times


def run(m: Machine, callee: Function, arguments: Arguments, node: ir.Node) -> Value:
    function = callee.definition
    if m.running[function] > (_MAX_NESTED_WRAPPERS if function.star else 0):
        if m.running[function] > 1 or not any(map(_is_fixed_number, arguments.values())):
            return unknown(m.now, Why.NOT_FOLLOWED, *arguments.values(), fresh=True)
        arguments = _at_any_depth(m, arguments)
    elsewhere = callee.frame.unit is not m.unit and not _is_inherited_here(m, arguments)
    is_variant = _is_all_its_caller_does(m, node)
    if (
        m.depth >= MAX_DEPTH
        or (is_variant and m.spent_on_variants[function] > FOR_VARIANTS)
        or not m.budget.allows((node, function), m.work, elsewhere=elsewhere)
    ):
        m.record(NotFollowed, node, callee, arguments)
        return unknown(m.now, Why.NOT_FOLLOWED, *arguments.values(), fresh=True)
    m.budget.depth_elsewhere += elsewhere
    before = m.budget.spent
    result = _run_body(m, callee, arguments, node)
    m.budget.depth_elsewhere -= elsewhere
    if is_variant:
        m.spent_on_variants[function] += m.budget.spent - before
    return result


def _is_inherited_here(m: Machine, arguments: Arguments) -> bool:
    """An inherited method that a loop runs, which may call back into the checked file."""
    owner = class_of(arguments.positional[0]) if arguments.is_bound and m.is_repeated else None
    return owner is not None and owner.site.unit is m.unit


def _is_all_its_caller_does(m: Machine, node: ir.Node) -> bool:
    """`return ResNet(depth=50)` in a function with no caller in sight, which uses no result."""
    caller, statement = m.frame.function, m.statement
    is_returned = isinstance(statement, ir.Jump) and statement.value is node
    is_entry = m.depth == 1 and m.entry is not None and m.entry.function is caller
    return is_returned and is_entry and not m.is_repeated


def _is_fixed_number(value: Value) -> bool:
    return isinstance(value.constant, (int, float))


def _at_any_depth(m: Machine, arguments: Arguments) -> Arguments:
    """One more run stands for all deeper ones, so that `if depth == 0` is entered too."""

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
    if m.execute(function.body) is None:
        frame.returned.append(NoneValue(m.now, ()))
    result = _generator(m, frame) if function.is_generator else join(frame.returned, m.now)
    if function.returns is not None:
        result = type_hints.annotated_in(m, callee.frame, result, function.returns)
    m.end_function(function, outer)
    step.result = result
    m.leave_to(path, loop)
    return result


def _generator(m: Machine, frame: Frame) -> Value:
    """Its body has run at the call: what it does counts once for each pass of its own loops."""
    counts = [counted for _, counted, _ in frame.yielded]
    sizes = [counted.size for counted in counts if counted.size is not None]
    size = sum(sizes) if sizes and len(sizes) == len(counts) else None
    filled_by = tuple([loop for counted in counts for loop in counted.filled_by])
    typical = join([value for value, _, _ in frame.yielded], m.now)
    contents = alike(m.now, typical, Cardinality(size, Over.UNKNOWN, filled_by))
    return Stream(m.now, (typical,), contents, context=frame.yielded[0][2] if counts else None)


def _bind(m: Machine, callee: Function, arguments: Arguments) -> dict[str, Value]:
    function, positional = callee.definition, arguments.positional
    keywords = dict(arguments.keywords)
    bound: dict[str, Value] = {}
    for position, parameter in enumerate(function.positional + function.keyword_only):
        value = keywords.pop(parameter.name, None)
        if position < len(function.positional) and position < len(positional):
            value = positional[position]
        if value is None:
            value = _missing(m, callee, parameter, may_be_given=arguments.is_open)
        if parameter.annotation is not None:
            value = type_hints.annotated_in(m, callee.frame, value, parameter.annotation)
        bound[parameter.name] = value
    if function.star is not None:
        rest = listed(m.now, positional[len(function.positional) :])
        bound[function.star] = Series(m.now, rest.sources, rest.initial, is_open=arguments.is_open)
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
