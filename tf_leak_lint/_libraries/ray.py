"""Ray's tasks, actors, Serve deployments and Tune."""

from __future__ import annotations

from dataclasses import dataclass

from tf_leak_lint._analysis.domain.objects import Class, Partial, Wrapper
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter import callbacks
from tf_leak_lint._analysis.interpreter.hooks import ONCE, Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import ISOLATED, REQUEST, decorator, run_in_worker, searches

library = Library("ray")


@dataclass(eq=False, repr=False)
class Task(Wrapper):
    """A remote function. Workers are reused, so it repeats as it would in a plain loop."""

    has_own_worker: bool = False  # `max_calls`

    types = ("ray.remote_function.RemoteFunction",)


@dataclass(eq=False, repr=False)
class ActorClass(Value):
    defined: Class

    types = ("ray.actor.ActorClass",)


@dataclass(eq=False, repr=False)
class Actor(Value):
    instance: Value

    types = ("ray.actor.ActorHandle",)


@dataclass(eq=False, repr=False)
class ActorMethod(Value):
    actor: Actor
    name: str

    types = ("ray.actor.ActorMethod",)


@dataclass(eq=False, repr=False)
class Deployment(Value):
    defined: Class

    types = ("ray.serve.Deployment",)


def _awaiting_target(call: Call) -> Value:
    """`@ray.remote(num_gpus=1)` is the same decorator, with its options filled in."""
    return Partial(call.now, (), call.subject, call.arguments)


@library.function("ray.remote")
def _remote(call: Call) -> Value:
    if (target := call.argument(0)) is None:
        return _awaiting_target(call)
    if isinstance(target.base, Class):
        return ActorClass(call.now, (), target.base)
    return Task(call.now, (), target, bool(call.number(None, "max_calls")))


@library.method("ray.{remote_function.RemoteFunction,serve.Deployment}.options")
@library.method("ray.actor.{ActorClass,ActorMethod}.options")
def _options(call: Call) -> Value:
    return call.subject


@library.method("ray.remote_function.RemoteFunction.{remote,__call__}")
def _run_task(call: Call) -> Value | None:
    task = call.subject.base
    if not isinstance(task, Task):
        return None
    invocation = ISOLATED if task.has_own_worker else ONCE
    return callbacks.invoke(call.machine, task.function, invocation, call.arguments, call.node)


def _actor_of(call: Call, defined: Class) -> Actor:
    made = callbacks.invoke(call.machine, defined, ISOLATED, call.arguments, call.node)
    return Actor(call.now, (made,), made)


@library.method("ray.actor.ActorClass.remote")
def _start_actor(call: Call) -> Value | None:
    actor_class = call.subject.base
    if not isinstance(actor_class, ActorClass):
        return None
    return _actor_of(call, actor_class.defined)


@library.attribute("ray.actor.ActorHandle.*")
def _actor_method(call: Call) -> Value | None:
    actor = call.subject.base
    if not isinstance(actor, Actor):
        return None
    return ActorMethod(call.now, (call.subject,), actor, call.name)


@library.method("ray.actor.ActorMethod.remote")
def _run_in_actor(call: Call) -> Value | None:
    m, method = call.machine, call.subject.base
    if not isinstance(method, ActorMethod):
        return None
    with run_in_worker(call, method.actor):
        return m.call_method(method.actor.instance, method.name, call.arguments, call.node)


@library.function("ray.{get,put}")
def _through_object_store(call: Call) -> Value | None:
    return call.argument(0)


@library.function("ray.serve.deployment")
def _deployment(call: Call) -> Value:
    if (target := call.argument(0)) is None:
        return _awaiting_target(call)
    if not isinstance(defined := target.base, Class):
        return decorator(REQUEST)(call) or target
    for owner in defined.order:
        if "__call__" in owner.methods:
            call.machine.agenda.handed_over[owner.methods["__call__"]] = REQUEST
    return Deployment(call.now, (), defined)


@library.method("ray.serve.Deployment.{bind,deploy}")
def _bind(call: Call) -> Value | None:
    deployment = call.subject.base
    if not isinstance(deployment, Deployment):
        return None
    return _actor_of(call, deployment.defined)


@library.function("ray.serve.ingress")
def _ingress(call: Call) -> Value:
    """The class stays as it is. Its routes are FastAPI's."""
    return call.machine.external("functools.update_wrapper")


# Each trial has an actor to itself.
library.function("ray.tune.{run,Tuner}")(searches(0, "trainable", each=ISOLATED))
