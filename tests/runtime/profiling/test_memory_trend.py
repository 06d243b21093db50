import pytest

from tf_leak_lint._runtime.profiling.memory_trend import Sample, growing_phase, steady_growth

MIB = 1024


def samples(heap, resident=lambda t: 0, modules=lambda t: 0):
    return [Sample(t, heap(t), resident(t), modules(t), []) for t in range(100)]


def test_steady_growth_has_its_rate():
    growth = steady_growth(samples(lambda t: t * MIB), [])
    assert (growth.signal, growth.kib_per_second) == ("heap", MIB)


@pytest.mark.parametrize(
    "heap",
    [
        lambda t: min(t, 55) * MIB,
        lambda t: (t > 70) * 900 * MIB,
        lambda t: t % 7 * 50 * MIB,
        lambda t: t * 10,
    ],
    ids=["data being loaded", "one step", "a sawtooth", "a trickle"],
)
def test_this_is_no_steady_growth(heap):
    assert steady_growth(samples(heap), []) is None


def test_growth_during_imports_and_first_traces_is_warm_up():
    assert steady_growth(samples(lambda t: t * MIB, modules=lambda t: t), []) is None
    assert steady_growth(samples(lambda t: min(t, 80) * MIB), [(0, 80)]) is None


def test_a_late_first_trace_does_not_hide_a_leak():
    growth = steady_growth(samples(lambda t: t * MIB + (t > 90) * 500 * MIB), [(90, 91)])
    assert growth.kib_per_second == MIB


def test_growth_that_is_freed_later_is_steady_until_its_peak():
    series = samples(lambda t: min(t, 40) * MIB if t < 80 else 0)
    assert steady_growth(series, []) is None
    assert growing_phase(series, []).kib_per_second == MIB


def test_resident_memory_stands_in_where_the_heap_is_unknown():
    assert steady_growth(samples(lambda t: None, lambda t: t * MIB), []).signal == "resident"
