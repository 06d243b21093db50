"""Threads, processes and their pools."""

from __future__ import annotations

from dataclasses import dataclass

from tf_leak_lint._analysis.domain.arguments import NO_ARGUMENTS, Arguments
from tf_leak_lint._analysis.domain.objects import External, Object, Partial
from tf_leak_lint._analysis.domain.values import NoneValue, Number, Value
from tf_leak_lint._analysis.interpreter import attributes, callbacks
from tf_leak_lint._analysis.interpreter.hooks import ONCE, Call
from tf_leak_lint._analysis.interpreter.registry import Library, type_names
from tf_leak_lint._libraries.handlers import (
    ISOLATED,
    arguments_after,
    packed_arguments,
    run_in_worker,
    schedule_once,
)
from tf_leak_lint._libraries.python.iteration import run_over

library = Library("concurrency")
library.respell(r"torch\.multiprocessing|multiprocess|billiard", "multiprocessing")
library.respell(r"multiprocessing\.(context|process)\.\w*Process", "multiprocessing.Process")
library.respell(r"multiprocessing\.pool\.Pool", "multiprocessing.Pool")
library.respell(r"multiprocessing\.dummy\.Pool", "multiprocessing.pool.ThreadPool")
library.respell(r"multiprocessing\.dummy\.(Dummy)?Process", "threading.Thread")
library.respell(r"concurrent\.futures\.(thread|process)", "concurrent.futures")

_WORKERS = "{threading.Thread,multiprocessing.Process}"
_TASK = "<task>"  # the cell that holds what a worker was given to run


class Thread(Object):
    types = ("threading.Thread",)


class Process(Object):
    types = ("multiprocessing.Process",)


class Timer(Object):
    types = ("threading.Timer",)


@dataclass(eq=False, repr=False)
class Pool(Value):
    has_processes: bool = False
    replaces_workers: bool = False  # each ends after a few tasks, and takes its memory with it

    types = ("concurrent.futures.Executor",)


@dataclass(eq=False, repr=False)
class MappedTask(Value):
    function: Value
    pool: Value
    unpacks: bool  # each item holds all the arguments

    types = ("concurrent.futures.<task>",)


@library.function("multiprocessing.get_context")
def _context(call: Call) -> Value:
    """A context has the module's own interface."""
    return call.machine.external("multiprocessing")


@library.function(f"{_WORKERS} threading.Timer")
def _worker(call: Call) -> Value:
    kind = next(kind for kind in (Thread, Process, Timer) if call.name in kind.types)
    worker = kind(call.now, call.arguments.values())
    _keep_task(call._replace(subject=worker))
    return worker


@library.function(f"{_WORKERS}.__init__")
def _initialise_by_class(call: Call) -> Value | None:
    worker = call.argument(0)
    return worker and _keep_task(call._replace(subject=worker, arguments=arguments_after(call, 0)))


@library.method(f"{_WORKERS}.__init__ threading.Timer.__init__")
def _keep_task(call: Call) -> Value:
    if (target := call.argument(1, "target", "function")) is not None:
        at = 2 if "threading.Timer" in type_names(call.subject) else 3
        given = packed_arguments(call, call.argument(at, "args"), call.argument(at + 1, "kwargs"))
        task = Partial(call.now, (target, *given.values()), target, given)
        call.machine.heap.set(call.machine.heap.cell(call.subject.base, _TASK), task)
    return NoneValue(call.now, ())


@library.method(f"{_WORKERS}.run threading.Timer.run")
def _run_task(call: Call) -> Value:
    if (task := call.machine.heap.value(call.subject.base, _TASK)) is not None:
        call.machine.call(task, NO_ARGUMENTS, call.node)
    return NoneValue(call.now, ())


@library.method("threading.Thread.start")
def _start_thread(call: Call) -> Value:
    return call.machine.call_method(call.subject, "run", NO_ARGUMENTS, call.node)


@library.method("multiprocessing.Process.start")
def _start_process(call: Call) -> Value:
    m, process = call.machine, call.subject
    body = attributes.find(m, process, "run", call.node) or m.heap.value(process.base, _TASK)
    if body is not None:
        callbacks.invoke(m, body, ISOLATED, NO_ARGUMENTS, call.node)
    return NoneValue(call.now, ())


@library.method("threading.Timer.start")
def _start_timer(call: Call) -> Value:
    if isinstance(task := call.machine.heap.value(call.subject.base, _TASK), Partial):
        schedule_once(call, task.function, task.leading)
    return NoneValue(call.now, ())


@library.function("{_thread,thread}.start_new_thread")
def _start_new_thread(call: Call) -> Value:
    if (function := call.argument(0)) is not None:
        given = packed_arguments(call, call.argument(1), call.argument(2))
        call.machine.call(function, given, call.node)
    return call.unknown()


@library.function("multiprocessing.pool.ThreadPool concurrent.futures.ThreadPoolExecutor")
def _thread_pool(call: Call) -> Value:
    return _initialised(call, Pool(call.now, ()))


@library.function("multiprocessing.Pool concurrent.futures.ProcessPoolExecutor")
def _process_pool(call: Call) -> Value:
    lifetime = call.argument(None, "maxtasksperchild", "max_tasks_per_child")
    is_limited = lifetime is not None and not isinstance(lifetime.base, NoneValue)
    return _initialised(call, Pool(call.now, (), True, is_limited))


def _initialised(call: Call, pool: Pool) -> Value:
    at = 1 if call.name.startswith("multiprocessing.") else 2
    for function in callbacks.functions_among(call.machine, [call.argument(at, "initializer")]):
        given = packed_arguments(call, call.argument(at + 1, "initargs"), None)
        _run(call._replace(subject=pool), function, given)
    return pool


def _run(call: Call, function: Value, arguments: Arguments) -> Value:
    m, pool = call.machine, call.subject.base
    if not isinstance(pool, Pool) or not pool.has_processes:
        return m.call(function, arguments, call.node)
    with run_in_worker(call, pool):
        invocation = ISOLATED if pool.replaces_workers else ONCE
        return callbacks.invoke(m, function, invocation, arguments, call.node)


def _task_of(call: Call) -> Value | None:
    """A receiver that cannot be placed is taken for a pool only if it is given a function."""
    task = call.argument(0, "func", "fn")
    is_pool = isinstance(call.subject.base, Pool)
    return task if is_pool or callbacks.functions_among(call.machine, [task]) else None


@library.method("concurrent.futures.Executor.submit")
@library.guess("submit")
def _submit(call: Call) -> Value | None:
    task = _task_of(call)
    return task and call.machine.unknown(_run(call, task, arguments_after(call, 0)), fresh=True)


@library.method("concurrent.futures.Executor.{apply,apply_async}")
@library.guess("apply_async")
def _apply(call: Call) -> Value | None:
    if (task := _task_of(call)) is None:
        return None
    given = packed_arguments(call, call.argument(1, "args"), call.argument(2, "kwds"))
    result = _run(call, task, given)
    return result if call.name == "apply" else call.machine.unknown(result, fresh=True)


@library.method("concurrent.futures.Executor.{map,imap,imap_unordered,map_async}")
@library.method("concurrent.futures.Executor.{starmap,starmap_async}")
@library.guess("imap imap_unordered map_async starmap starmap_async")
@library.guess("map", needs="multiprocessing concurrent")
def _map(call: Call) -> Value | None:
    task, items = _task_of(call), call.argument(1, "iterable")
    # `dataset.map(function, 4)` is no pool's.
    if task is None or items is None or isinstance(items.base, (Number, External)):
        return None
    mapped = MappedTask(call.now, (), task, call.subject, call.name.startswith("star"))
    return run_over(call, mapped, items)


@library.method("concurrent.futures.<task>.__call__")
def _run_on_item(call: Call) -> Value:
    task = call.subject.base
    assert isinstance(task, MappedTask)
    given = packed_arguments(call, call.argument(0), None) if task.unpacks else call.arguments
    return _run(call._replace(subject=task.pool), task.function, given)
