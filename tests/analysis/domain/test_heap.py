"""Branches and importers never see each other's writes."""

from tf_leak_lint._analysis.domain.heap import ERA, Heap
from tf_leak_lint._analysis.domain.objects import Object
from tf_leak_lint._analysis.domain.values import integer


def test_a_branch_is_rolled_back_and_its_changes_are_returned():
    heap, holder, old, new = Heap(0, {}), Object(1, ()), integer(1, 1), integer(5, 2)
    heap.populate(holder, {"x": old})
    outer = heap.checkpoint(4)
    heap.set(heap.cell(holder, "x"), new)
    assert heap.roll_back(outer) == {heap.cell(holder, "x"): new}
    assert heap.value(holder, "x") is old


def test_an_importer_changes_only_its_own_copy():
    shared = {-2: Heap(-2, {})}
    holder, old, new = Object(-2 * ERA + 1, ()), integer(1, 1), integer(2, 2)
    shared[-2].populate(holder, {"x": old})
    first, second = Heap(0, shared), Heap(0, shared)
    first.set(first.cell(holder, "x"), new)
    assert [heap.value(holder, "x") for heap in (first, second, shared[-2])] == [new, old, old]
