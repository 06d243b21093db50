"""Redis's channels."""

from __future__ import annotations

from dataclasses import replace

from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, registers

library = Library("redis")
library.guess("subscribe psubscribe", needs="redis")(registers(MESSAGE))


@library.method("redis.*.pubsub.listen")
def _listen(call: Call) -> Value:
    return replace(call.unknown(), cardinality=Cardinality(None, LoopKind.RECORDS))
