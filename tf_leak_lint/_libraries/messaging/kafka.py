"""Kafka's consumers, and Faust and FastStream on top of them."""

from __future__ import annotations

from dataclasses import replace

from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, TICK, decorator

library = Library("kafka")
library.method("faust.App.agent")(decorator(MESSAGE))
library.method("faust.App.timer")(decorator(TICK))
library.method("faststream.*.subscriber")(decorator(MESSAGE))


@library.function("kafka.KafkaConsumer aiokafka.AIOKafkaConsumer")
def _consumer(call: Call) -> Value:
    return replace(call.unknown(), cardinality=Cardinality(None, LoopKind.RECORDS))
