"""What a join keeps."""

from itertools import permutations

from tf_leak_lint._analysis.domain.collections import listed
from tf_leak_lint._analysis.domain.join import WIDENING_LIMIT, join, options
from tf_leak_lint._analysis.domain.values import NoneValue, Number, String, integer
from tf_leak_lint._libraries.keras.values import Model, Optimizer


def kinds(value):
    return {type(option.base) for option in options(value)}


def test_numbers_keep_only_what_they_agree_on():
    assert join([integer(1, 3), integer(2, 3)], 3).constant == 3
    differing = join([integer(1, 3), integer(2, 50)], 3)
    assert (differing.constant, differing.estimate) == (None, 50)


def test_objects_stay_apart():
    models = [Model(1, ()), Model(2, ())]
    assert [option.base for option in options(join(models, 3))] == models


def test_widening_loses_no_kind():
    models = [Model(time, ()) for time in range(3 * WIDENING_LIMIT)]
    joined = join([*models, Optimizer(50, ())], 51)
    assert kinds(joined) == {Model, Optimizer}
    assert len(options(joined)) <= WIDENING_LIMIT


def test_none_is_dropped_and_leaves_a_doubt():
    model = Model(1, ())
    joined = join([NoneValue(2, ()), model], 3)
    assert joined.base is model
    assert not joined.exact
    assert join([NoneValue(1, ()), integer(2, 7)], 3).constant is None


def test_the_order_of_the_alternatives_does_not_matter():
    values = [integer(1, 3), String(2, (), "a"), Model(3, ()), integer(4, 5)]
    assert all(kinds(join(order, 5)) == {Number, String, Model} for order in permutations(values))


def test_lists_of_one_length_are_joined_item_by_item():
    sides = [listed(1, [integer(1, 1), integer(1, n)]).initial for n in (2, 3)]
    assert [item.constant for item in join(sides, 2).items] == [1, None]
