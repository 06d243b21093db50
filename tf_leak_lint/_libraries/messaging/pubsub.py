"""Google Cloud Pub/Sub, and PyPubSub."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, registers

library = Library("pubsub")
library.guess("subscribe", needs="google")(registers(MESSAGE, 1, "callback"))
library.function("pubsub.pub.subscribe")(registers(MESSAGE, 0, "listener"))
