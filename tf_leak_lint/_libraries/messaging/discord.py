"""discord.py, which finds an event's handler by its name."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.hooks import Invocation
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, TICK, decorator

library = Library("discord")
library.function("discord.ext.tasks.loop")(decorator(TICK))
library.function("discord.ext.commands.command")(decorator(MESSAGE))
library.method("discord.ext.commands.Bot.command")(decorator(MESSAGE))


@library.entry(needs="discord")
def _event(name: str, parameters: list[str]) -> Invocation | None:
    return MESSAGE if name == "on_message" and len(parameters) == 1 else None
