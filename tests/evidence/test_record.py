"""Verdicts that the rules lean on, from the real record."""

import pytest

from tf_leak_lint._evidence import Runtime, assess
from tf_leak_lint._evidence.record import recorded, runtime_named

JAX, TORCH = Runtime(backend="jax"), Runtime(backend="torch")


@pytest.mark.parametrize(
    ("version", "leaks"),
    [
        ("1.15", False),
        ("2.11", False),
        ("2.15", True),
        ("2.17", True),
        ("2.22", False),
        ("2", None),
    ],
)
def test_whether_trained_models_leak_in_spite_of_clear_session(version, leaks):
    assert assess("model-in-loop", version, "cleared").leaks is leaks


@pytest.mark.parametrize(
    ("rule", "case", "runtime", "holds"),
    [
        ("frozen-after-compile", None, Runtime("2.16"), True),
        ("frozen-after-compile", None, Runtime("2.4"), False),
        ("frozen-after-compile", None, Runtime("2.19", "2"), False),
        ("frozen-after-compile", None, Runtime(), None),
        ("ignored-learning-rate", "keyword", Runtime("2.4"), False),
        ("ignored-learning-rate", "keyword", Runtime("2.13"), True),
        ("ignored-learning-rate", "keyword", Runtime("2.19"), False),
        ("stale-capture", None, JAX, True),
        ("stale-capture", None, TORCH, False),
        ("frozen-random", "keras_seed", TORCH, True),
        ("split-after-reshuffle", None, TORCH, True),
        ("eager-train-step", None, JAX, False),
    ],
)
def test_where_a_fault_holds(rule, case, runtime, holds):
    assert assess(rule, runtime, case).holds is holds


def test_a_back_end_is_quoted_its_own_cost():
    assert assess("eager-model-call", JAX).measured.endswith(" ms a pass on JAX")


def test_every_form_has_words_on_every_runtime():
    forms = {(result.rule, result.case) for result in recorded().results}
    for runtime in (Runtime(), Runtime("2.4"), *map(runtime_named, recorded().runtimes)):
        for rule, case in forms:
            found = assess(rule, runtime, case)
            assert found.measured or found.holds is False, (rule, case, runtime)
            assert ", not )" not in (found.measured or ""), (rule, case, runtime)
