"""Telegram's bots: python-telegram-bot, pyTelegramBotAPI and aiogram."""

from __future__ import annotations

from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import MESSAGE, decorator_guess, registers

library = Library("telegram")
library.function("telegram.ext.*Handler")(registers(MESSAGE))
library.guess("message_handler")(decorator_guess(MESSAGE))
library.guess("message", needs="aiogram")(decorator_guess(MESSAGE))
library.guess("register_message_handler")(registers(MESSAGE, 0, "callback"))
