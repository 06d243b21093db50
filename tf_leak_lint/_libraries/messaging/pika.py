"""RabbitMQ's client."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, registers

library = Library("pika")
library.guess("basic_consume")(registers(MESSAGE))
