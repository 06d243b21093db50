"""How the readings of one variable become its growth."""

import pytest

from tf_leak_lint._runtime.profiling.holders import rise_of


def rise(first_length, first_kib, kib_of_a_new_item):
    points = [
        (tick, first_kib + 15 * tick * kib_of_a_new_item, first_length + 15 * tick, tick)
        for tick in range(11)
    ]
    return rise_of({"points": points, "absent_at": 0}, began=0)


@pytest.mark.parametrize(("length", "kib"), [(0, 0), (100, 25_600), (100, 102_400), (100, 800)])
def test_growth_is_the_weight_of_the_new_items_whatever_the_old_ones_weigh(length, kib):
    assert rise(length, kib, 256).kib == pytest.approx(150 * 256)
