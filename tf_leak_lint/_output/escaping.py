"""Keep users' text as text: it must neither drive a terminal nor forge a CI command."""

from __future__ import annotations

import json
import re
import unicodedata

_COMMAND_START = re.compile(r"^(\s*)::")
# Controls, format characters, lone surrogates, and line and paragraph separators.
_HARMFUL_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")
_JOINERS = "\u200c\u200d"  # format characters, but a part of Persian words and of emoji


def printable(text: str) -> str:
    """One harmless line, with control and format characters written as escapes."""
    if not text.isprintable():
        text = "".join(ascii(char)[1:-1] if _is_harmful(char) else char for char in text)
    # CI runners obey `::name` at the start of a line, and `##[name]` or `##vso[` anywhere.
    text = text.replace("##[", r"#\x23[").replace("##vso[", r"#\x23vso[")
    return _COMMAND_START.sub(r"\1\\x3a:", text)


def _is_harmful(char: str) -> bool:
    return unicodedata.category(char) in _HARMFUL_CATEGORIES and char not in _JOINERS


def json_text(value: object) -> str:
    return json.dumps(value, indent=2).replace("##", r"#\u0023") + "\n"
