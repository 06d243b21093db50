"""Python's numbers, strings and bools: conversions, `math` and clocks."""

from __future__ import annotations

import math
from collections.abc import Callable

from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS
from tf_leak_lint._analysis.domain.cardinality import UNCOUNTED, Cardinality
from tf_leak_lint._analysis.domain.collections import Series, series_of
from tf_leak_lint._analysis.domain.conditions import Decision, Unset
from tf_leak_lint._analysis.domain.values import Boolean, NoneValue, Number, String, Value
from tf_leak_lint._analysis.interpreter import branches, comparisons, containers, library_calls
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.events import Prints, Waits
from tf_leak_lint._libraries.python import iteration

library = Library("scalars")
library.type_names |= {"str", "bytes", "int", "float", "bool"}
library.lazy_functions |= {"print"}
library.respell(r"six\.(string_types|text_type)", "str")

_ROUNDINGS: dict[str, Callable[[float], int]] = {
    "int": int,
    "round": round,
    "math.ceil": math.ceil,
    "math.floor": math.floor,
}


def _by_library(call: Call, given: Value, method: str) -> Value | None:
    if not given.base.types:
        return None
    return library_calls.call_method(call.machine, given, method, NO_ARGUMENTS, call.node)


@library.function("float")
def _float(call: Call) -> Value:
    given = call.argument(0) or call.unknown()
    constant = given.estimate if given.constant is not None else None
    converted = _by_library(call, given, "__float__")
    return converted or Number(call.now, (given,), constant, given.estimate, is_float=True)


@library.function("int round math.{ceil,floor}")
def _int(call: Call) -> Value:
    given = call.argument(0) or call.unknown()
    if (converted := _by_library(call, given, "__int__")) is not None:
        return converted
    base = given.base
    estimate = None if given.estimate is None else _ROUNDINGS[call.name](given.estimate)
    is_whole = isinstance(base, Number) and not base.is_float
    return Number(
        call.now,
        (given,),
        estimate if given.constant is not None and len(call.inputs) == 1 else None,
        estimate,
        counts=isinstance(base, Number) and base.counts,
        distinct=None if is_whole else 0,  # perhaps a class or an action: one of a few
        cardinality=base.cardinality._replace(size=None),
    )


@library.function("ord")
def _ord(call: Call) -> Value:
    return comparisons.RarelyEqual(call.now, (), distinct=0)


@library.function("min max abs pow")
def _extreme(call: Call) -> Value:
    iteration.run_key(call)
    given = tuple(call.arguments.positional)
    numbers = [base for value in given if isinstance(base := value.base, Number)]
    if not given or len(numbers) < len(given):
        return call.machine.unknown(*given)
    is_float = any(number.is_float for number in numbers)
    estimates = [value.estimate for value in given if value.estimate is not None]
    if call.name == "min" and not is_float:
        bounds = [value.estimate or 1 for value in given if value.constant is not None]
        estimate = min(estimates) if bounds or len(estimates) == len(given) else None
        return Number(call.now, given, None, estimate, distinct=min(bounds, default=0))
    is_known = call.name == "max" and len(estimates) == len(given)
    return Number(call.now, given, None, max(estimates) if is_known else None, is_float)


@library.function("math.{exp,log*,sqrt,pow,sin,cos,tan,tanh}")
def _math(call: Call) -> Value:
    return Number(call.now, call.inputs, is_float=True)


@library.function("time.{time,perf_counter,monotonic,process_time} timeit.default_timer")
def _clock(call: Call) -> Value:
    call.record(Prints)
    return Number(call.now, (), is_float=True, fresh=True)


@library.function("bool")
def _bool(call: Call) -> Value:
    given = call.argument(0) or NoneValue(call.now, ())
    return branches.boolean(call.machine, comparisons.truth_of(call.machine, given), given)


@library.function("any all")
def _quantified(call: Call) -> Value:
    """`all(x is None for x in parts)` tests for a cache that misses, as one `is None` does."""
    m, given = call.machine, call.argument(0)
    item = (
        containers.any_member(m, base) if given and isinstance(base := given.base, Series) else None
    )
    sides = comparisons.truth_of(m, item)[1:] if item else ()
    misses = [tuple([one for one in side if isinstance(one, Unset)]) for side in sides]
    if not any(misses):
        return _undecided(call)
    return branches.boolean(m, Decision(None, *misses), *call.inputs)


@library.function("callable issubclass")
@library.method("str.{startswith,endswith,isdigit}")
def _undecided(call: Call) -> Value:
    return Boolean(call.now, call.inputs)


@library.function("str repr format os.path.{basename,dirname,abspath}")
@library.method("str.{format,strip,rstrip,lstrip,replace,join,zfill,decode,encode,title}")
def _text(call: Call) -> Value:
    return String(call.now, call.inputs)


@library.function("os.path.join")
def _joined_path(call: Call) -> Value:
    return String(call.now, call.inputs, None, "Divide")  # as `pathlib` writes it


@library.method("str.{lower,upper}")
def _change_case(call: Call) -> Value:
    change, text = str.lower if call.name == "lower" else str.upper, call.subject.constant
    among = frozenset(map(change, comparisons.possible_texts(call.subject)))
    return String(call.now, call.inputs, change(text) if isinstance(text, str) else None, "", among)


@library.method("str.{split,splitlines}")
def _split(call: Call) -> Value:
    text, separator = call.subject.constant, call.argument(0, "sep")
    mark = separator.constant if separator else None
    counted = UNCOUNTED
    is_told = separator is None or (isinstance(mark, str) and mark)
    if call.name == "split" and isinstance(text, str) and is_told:
        counted = Cardinality(len(text.split(str(mark) if separator else None)) or None)
    return series_of(call.now, String(call.now, (call.subject,)), counted)


@library.function("print logging.{debug,info,warning,error} sys.{stdout,stderr}.write")
def _print(call: Call) -> Value:
    call.record(Prints)
    return NoneValue(call.now, ())


@library.function("input")
def _input(call: Call) -> Value:
    call.record(Waits)
    return call.unknown(fresh=True)
