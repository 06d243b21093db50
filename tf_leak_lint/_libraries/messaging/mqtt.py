"""Paho's MQTT client."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, decorator, registers

library = Library("mqtt")
library.guess("on_message=")(registers(MESSAGE, 0))
library.guess("message_callback_add")(registers(MESSAGE, 1, "callback"))
library.function("paho.mqtt.subscribe.callback")(registers(MESSAGE, 0, "callback"))
library.method("paho.mqtt.client.Client.{message_callback,topic_callback}")(decorator(MESSAGE))
library.calls_overrides("paho.mqtt.client.Client", {"on_message": MESSAGE})
