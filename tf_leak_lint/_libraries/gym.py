"""Gym and Gymnasium, and unknown objects that are used like an environment or a replay buffer."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import Mode
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call, Invocation
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.events import DrawsInput
from tf_leak_lint._libraries.python.files import next_input
from tf_leak_lint._libraries.python.random import SAMPLE

library = Library("gym")
library.respell("gymnasium", "gym")
library.calls_overrides(
    "gym.{,core.}{Env,*Wrapper}",
    dict.fromkeys(
        ("step", "observation", "reward"), Invocation(Mode.EAGER, "it runs on every step")
    ),
)
library.guess("step")(next_input)


@library.guess("reset")
def _reset(call: Call) -> Value:
    return call.unknown(SAMPLE._replace(sampled=False), fresh=True)


@library.guess("{sample,sample_batch}")
def _sample(call: Call) -> Value | None:
    if call.arguments.keywords.keys() & {"frac", "replace"}:  # a data frame's
        return None
    result = call.unknown(SAMPLE, fresh=True)
    call.record(DrawsInput).result = result
    return result
