"""Finds where a block is sure to end the loops around it."""

from __future__ import annotations

from tf_leak_lint._source import ir


def final_jump(body: list[ir.Statement]) -> str | None:
    last = body[-1] if body else None
    if isinstance(last, (ir.With, ir.Try)):
        return final_jump(last.body)
    return last.keyword if isinstance(last, ir.Jump) else None


def last_stretch(body: list[ir.Statement]) -> ir.Statement | None:
    """The first statement from which the block is sure to leave its loop."""
    if final_jump(body) in (None, "continue"):
        return None
    first = len(body) - 1
    while first > 0 and not _may_continue(body[first - 1]):
        first -= 1
    return body[first]


def _may_continue(statement: ir.Statement) -> bool:
    """A `continue` in a handler does not count: that is a retry, and it seldom happens."""
    pending = [statement]
    while pending:
        statement = pending.pop()
        if isinstance(statement, ir.Jump) and statement.keyword == "continue":
            return True
        if isinstance(statement, (ir.If, ir.With, ir.Try)):
            pending += statement.body
        if isinstance(statement, ir.If):
            pending += statement.otherwise
    return False
