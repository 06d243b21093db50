"""A test seldom cares how well its model learns."""

from __future__ import annotations

from collections.abc import Iterator
from functools import wraps

from tf_leak_lint._queries import links
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import Query


def doubted_in_tests(query: Query) -> Query:
    @wraps(query)
    def doubting(program: Program) -> Iterator[Problem]:
        for problem in query(program):
            is_in_test = program.is_in_test(problem.cause)
            yield problem._replace(repeats=problem.repeats.doubted(links.OUTSIDE_TESTS, is_in_test))

    return doubting
