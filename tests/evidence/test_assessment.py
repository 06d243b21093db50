"""How results become a verdict, on made-up results. `test_record.py` has the real ones."""

import subprocess
import sys

import pytest

from tf_leak_lint._evidence import Runtime, assess
from tf_leak_lint._evidence.assessment import weigh
from tf_leak_lint._evidence.figures import duration, size
from tf_leak_lint._evidence.record import Result


def result(runtime, *effects, case="plain", condition="", kib=0, ms=1, uses_keras=True, **more):
    bad = {"growth_kib": kib, "output": "score 0.5", "ms": ms, "calls": 10, **more}
    fixed = {"output": "score 1.0", "ms": 1, "calls": 10}
    return Result("rule", case, condition, runtime, list(effects), "calls", bad, fixed, uses_keras)


def verdict(results, *runtime, case=None):
    found = weigh(results, Runtime(*runtime), case)
    return found.severity, found.holds, found.leaks, found.consequence


def measured(results, *runtime, case=None):
    line = weigh(results, Runtime(*runtime), case).measured
    assert line.startswith("our small example ")
    return line.removeprefix("our small example ")


COSTLY = [
    result("2.10", "leaks", "slower", kib=190),
    result("2.12", "leaks", "slower", kib=216),
    result("2.15", "leaks", kib=1300),
    result("2.19", "slower", ms=61),
    result("2.21", "slower", ms=81),
    result("2.21+tf_keras", "leaks", kib=50),
    result("jax", "slower", ms=3),
    result("torch"),
]
WRONG_ON_KERAS_3 = [
    result("2.12"),
    result("2.15"),
    result("2.19", "wrong"),
    result("2.21", "wrong"),
    result("2.21+tf_keras"),
]
LEAK = ("error", True, True, "leak")
TIME = ("warning", True, False, "time")
LEAK_OR_TIME = ("warning", True, None, "leak")
WRONG = ("error", True, False, "wrong")
MAYBE_WRONG = ("warning", None, False, "wrong")
ABSENT = ("warning", False, False, "time")


@pytest.mark.parametrize(
    ("runtime", "expected"),
    [
        (("2.12",), LEAK),
        (("2.12.1",), LEAK),
        (("2.21",), TIME),
        (("2.13",), LEAK),
        (("2.20",), TIME),
        (("2.17",), LEAK_OR_TIME),  # between two that differ
        (("2.1",), LEAK_OR_TIME),  # before the first
        (("2.30",), LEAK_OR_TIME),  # after the last
        (("2",), LEAK_OR_TIME),
        (("nightly",), LEAK_OR_TIME),
        ((), LEAK_OR_TIME),
        ((None, "3"), TIME),
        ((None, "2.12"), LEAK),
        (("2.21", "2"), LEAK),
        (("2.21", "3", "tensorflow"), TIME),
        (("2.12", None, "jax"), TIME),
        ((None, None, "torch"), ABSENT),
    ],
)
def test_a_cost_follows_the_runtime(runtime, expected):
    assert verdict(COSTLY, *runtime) == expected


@pytest.mark.parametrize(
    ("runtime", "expected"),
    [
        (("2.16",), WRONG),
        (("2.30",), WRONG),
        ((None, "3.4"), WRONG),
        (("2.4",), ABSENT),
        (("2.19", "2"), ABSENT),
        ((None, "2.2"), ABSENT),
        (("1.15",), ABSENT),
        (("2",), MAYBE_WRONG),
        ((), MAYBE_WRONG),
    ],
)
def test_a_wrong_result_follows_keras_where_tensorflow_was_not_measured(runtime, expected):
    assert verdict(WRONG_ON_KERAS_3, *runtime) == expected


@pytest.mark.parametrize(
    ("runtime", "leaks"),
    [
        (("2.19",), False),
        (("2.19", "3.8"), False),
        (("2.19", "3.16"), None),
        (("2.21", "3.16"), True),
        (("2.21", "3.10"), None),
    ],
)
def test_the_nearest_keras_3_has_a_say_beside_the_tensorflow(runtime, leaks):
    results = [
        result("2.19")._replace(keras="3.10.0"),
        result("2.21", "leaks")._replace(keras="3.16.0"),
        result("2.22")._replace(keras="3.16.0"),
    ]
    assert weigh(results, Runtime(*runtime)).leaks is leaks


def test_a_silent_fault_does_not_hold_where_it_raises_an_error():
    results = [result("2.12", "wrong"), result("2.21", "crashes")]
    assert weigh(results, Runtime("2.21")).holds is False


def test_on_another_back_end_only_what_was_shown_there_holds():
    assert weigh(COSTLY[:5], Runtime(backend="jax")) == (
        "warning",
        None,
        False,
        "time",
        False,
        None,
    )


def test_a_fault_that_needs_no_keras_holds_under_any_back_end():
    assert verdict([result("2.21", "wrong", uses_keras=False)], None, "3", "torch") == WRONG


@pytest.mark.parametrize(
    ("runtime", "text"),
    [
        (("2.12",), "keeps 220 KiB a pass on TF 2.12"),
        (("2.11",), "keeps 190 to 220 KiB a pass on TF 2.10 and 2.12"),
        (("2.21",), "loses 80 ms a pass on TF 2.21"),
        (("2.21", "2"), "keeps 50 KiB a pass on tf_keras 2.21"),
        ((None, None, "jax"), "loses 2 ms a pass on JAX"),
        ((None, None, "torch"), "shows no fault on PyTorch"),
        (
            (),
            "keeps 190 KiB to 1.3 MiB a pass on TF 2.10 to 2.15, "
            "and loses 60 to 80 ms a pass on TF 2.19 and 2.21",
        ),
    ],
)
def test_the_cost_is_an_amount_with_the_runtimes_that_it_was_measured_on(runtime, text):
    assert measured(COSTLY, *runtime) == text


def test_a_slight_cost_is_quoted_only_if_the_count_bears_it_out():
    assert measured([result("2.15", ms=5, calls=25)]) == "loses 4 ms a pass on TF 2.15"
    assert measured([result("2.15", ms=5)]) == "shows no fault on TF 2.15"
    right = [result("2.15", ms=5, calls=25), result("2.21", "wrong")]
    assert measured(right, "2.15") == "shows no fault on TF 2.15"


def test_a_range_of_versions_skips_none_that_differs():
    results = [result(name, "leaks", kib=40) for name in ("2.10", "2.12", "2.15", "2.19")]
    results[1] = result("2.12")
    assert measured(results) == "keeps 40 KiB a pass on TF 2.10, 2.15 and 2.19"


def test_a_wrong_result_is_quoted_with_the_right_one():
    assert (
        measured(WRONG_ON_KERAS_3, "2.21") == "gets a wrong result (score 0.5, not 1.0) on TF 2.21"
    )


def test_some_version_1_takes_every_1_x_together():
    results = [result("1.9", "leaks", kib=30), result("1.15", "leaks", kib=40), *COSTLY]
    assert verdict(results, "1") == LEAK
    assert measured(results, "1") == "keeps 30 to 40 KiB a pass on TF 1.9 and 1.15"


XLA = {"case": "xla", "condition": "with XLA", "kib": 900}


def test_a_leak_in_one_form_only_is_named_and_is_an_error_only_for_that_form():
    results = [*COSTLY, result("2.21", "leaks", **XLA)]
    assert verdict(results, "2.21") == ("warning", True, None, "time")
    assert measured(results, "2.21").endswith("; with XLA, it keeps 900 KiB a pass on TF 2.21")
    own = weigh(results, Runtime("2.21"), "xla").measured
    assert own == "our small example, with XLA, keeps 900 KiB a pass on TF 2.21"
    assert verdict(results, "2.21", case="xla") == LEAK


def test_a_form_is_not_named_where_it_is_no_worse_or_was_not_measured():
    results = [*COSTLY, result("2.12", "leaks", **XLA)]
    for version in ("2.12", "2.21"):
        assert weigh(results, Runtime(version)) == weigh(COSTLY, Runtime(version))


def test_fixtures_with_one_condition_answer_for_each_other():
    results = [result("2.21", "wrong"), result("jax", "wrong", case="ported")]
    assert verdict(results, None, None, "jax", case="plain") == WRONG


def test_a_rule_with_no_evidence_claims_nothing():
    assert assess("no-such-rule", Runtime()) == ("warning", None, None, "time", None, None)


@pytest.mark.parametrize(
    ("selector", "matching", "other"),
    [
        ("2", Runtime("2.12"), Runtime("2.21", "3", "jax")),
        ("2.1", Runtime("2.1.4"), Runtime("2.12")),
        ("2.11-2.15", Runtime("2.15.1"), Runtime("2.9")),
        ("2.16+", Runtime("2.21"), Runtime("2.15")),
        ("keras3", Runtime(backend="torch"), Runtime("2.21", "2.21")),
        ("keras2", Runtime("1.15"), Runtime("2.16")),
        ("tf_keras", Runtime("2.21", "2.21"), Runtime("2.15", "2.15")),
        ("2 keras3", Runtime("2.21"), Runtime("2.21", "2")),
        ("2 keras3", Runtime("2.21"), Runtime(backend="jax")),
        ("jax", Runtime(backend="jax"), Runtime(backend="torch")),
    ],
)
def test_a_selector_picks_its_runtimes(selector, matching, other):
    assert matching.matches(selector) and not other.matches(selector)


@pytest.mark.parametrize(
    ("kib", "text"), [(-0.01, "0 KiB"), (36.4, "36 KiB"), (1010, "1 MiB"), (3e6, "2.9 GiB")]
)
def test_sizes_keep_two_digits(kib, text):
    assert size(kib) == text


@pytest.mark.parametrize(("ms", "text"), [(0.456, "0.46 ms"), (58.4, "58 ms"), (2340, "2.3 s")])
def test_durations_keep_two_digits(ms, text):
    assert duration(ms) == text


def test_assessing_loads_nothing_heavy():
    code = (
        "import sys, tf_leak_lint._evidence as e; e.assess('x', e.Runtime()); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"tensorflow", "matplotlib", "rich", "psutil", "libcst"} & set(loaded.stdout.split())
