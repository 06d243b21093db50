"""Two tests of one unknown value agree with each other."""

import pytest

from tf_leak_lint._analysis.domain.conditions import Assumption, Predicate
from tf_leak_lint._analysis.domain.values import Why, unknown

BACKEND, OTHER = unknown(1, Why.PARAMETER), unknown(1, Why.PARAMETER)


def among(subject, *names):
    return Assumption(subject, Predicate.AMONG, frozenset(names), True)


@pytest.mark.parametrize(
    ("first", "second", "contradicts"),
    [
        (among(BACKEND, "jax"), among(BACKEND, "torch"), True),
        (among(BACKEND, "jax"), among(BACKEND, "jax", "torch"), False),
        (among(BACKEND, "jax"), among(BACKEND, "jax", "torch").negated(), True),
        (among(BACKEND, "jax", "torch"), among(BACKEND, "jax").negated(), False),
        (among(BACKEND, "jax").negated(), among(BACKEND, "torch").negated(), False),
        (among(BACKEND, "jax"), among(OTHER, "torch"), False),
    ],
)
def test_contradiction(first, second, contradicts):
    assert first.contradicts(second) == second.contradicts(first) == contradicts
