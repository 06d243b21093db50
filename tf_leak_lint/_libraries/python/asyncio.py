"""asyncio. A coroutine's body is evaluated where it is called."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import (
    MESSAGE,
    REQUEST,
    arguments_after,
    registers,
    schedules_once,
)

library = Library("asyncio")
library.function("asyncio.start_server asyncio.start_unix_server")(registers(REQUEST, 0))
library.guess("call_later call_at", needs="asyncio tornado")(schedules_once(1))
library.guess("call_soon call_soon_threadsafe", needs="asyncio")(schedules_once(0))
library.calls_overrides(
    "asyncio.{Protocol,DatagramProtocol}",
    {"data_received": MESSAGE, "datagram_received": MESSAGE},
)


@library.function("asyncio.{run,create_task,ensure_future,wait_for,shield}")
def _outcome(call: Call) -> Value | None:
    return call.argument(0)


@library.function("asyncio.to_thread")
def _to_thread(call: Call) -> Value | None:
    function = call.argument(0)
    return function and call.machine.call(function, arguments_after(call, 0), call.node)


@library.method("asyncio.*.run_in_executor")
@library.guess("run_in_executor")
def _run_in_executor(call: Call) -> Value | None:
    m, executor, function = call.machine, call.argument(0), call.argument(1)
    if executor is None or function is None:
        return None
    if "concurrent.futures.Executor" in executor.base.types:
        return m.call_method(executor, "submit", arguments_after(call, 0), call.node)
    return m.call(function, arguments_after(call, 1), call.node)
