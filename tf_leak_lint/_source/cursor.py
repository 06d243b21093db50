"""Finds each token in the text while the tree is lowered, at a fraction of libcst's own cost."""

from __future__ import annotations


class Cursor:
    """A position in the text that moves forward token by token.

    The caller must take every word, literal and bracket, in order, so that only spaces, punctuation
    and comments lie between two of them.
    """

    def __init__(self, code: str, position: int) -> None:
        self.code = code
        self.position = position

    def take(self, token: str) -> int:
        """Move past the next `token`, and return where it starts."""
        code, position = self.code, self.position
        start = code.find(token, position)
        while start > position and (comment := code.find("#", position, start)) >= 0:
            position = code.index("\n", comment)
            start = code.find(token, position)
        if start < 0:
            raise LookupError(f"lost the place of {token!r} after offset {self.position}")
        self.position = start + len(token)
        return start
