"""ROS 1 and ROS 2."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, TICK, registers

library = Library("ros")
library.function("rospy.{Subscriber,Service}")(registers(MESSAGE, 2, "callback", "handler"))
library.function("rospy.Timer")(registers(TICK, 1, "callback"))
library.method("message_filters.*.registerCallback")(registers(MESSAGE, 0))
library.guess("create_subscription create_service")(registers(MESSAGE, 2, "callback"))
library.guess("create_timer")(registers(TICK, 1, "callback"))
