"""Looking into the user's objects runs none of their code, and changes nothing for them."""

import collections
import gc
import sys
import threading
import weakref

import numpy as np

from tf_leak_lint._runtime.probe.census import Census
from tf_leak_lint._runtime.probe.frames import UserCode
from tf_leak_lint._runtime.probe.holdings import Holdings
from tf_leak_lint._runtime.probe.roots import Roots

MIB = 2**20
ran = []


def spy(name):
    def method(*_args):
        ran.append(name)
        raise AttributeError(name)

    return method


METHODS = "len iter repr sizeof getattribute getattr getitem bool eq hash reversed"
SPIES = {f"__{name}__": spy(name) for name in METHODS.split()}


def watched(*bases):
    meta = type("Meta", (type,), {**SPIES, "__instancecheck__": spy("instancecheck")})
    names = ("__dict__", "__class__", "shape", "nbytes", "base", "maxlen", "items", "values")
    properties = {name: property(spy(name)) for name in names}
    plain = type("Plain", bases, {})
    return meta("Watched", (plain,), {**SPIES, **properties, "__module__": __name__})


def census_of(**names):
    census = Census({__name__: __file__}, UserCode().owns)
    census.add_namespace(("global", __file__, ""), names)
    for value in census.met:
        census.add_object(value)
    return census


def megabytes(census):
    return {path[-1]: round(each.bytes / MIB) for path, each in census.weights.items()}


def test_no_method_property_or_metaclass_of_the_user_runs():
    def arrays():
        return [np.ones(MIB // 8) for _ in range(3)]

    array = type("Plain", (np.ndarray,), {})(3 * MIB // 8)
    array.__class__ = watched(np.ndarray)
    thing = watched(object)()
    object.__setattr__(thing, "kept", arrays())
    values = {
        "a_list": watched(list)(arrays()),
        "a_dict": watched(dict)(enumerate(arrays())),
        "a_deque": watched(collections.deque)(arrays()),
        "an_array": array,
        "thing": thing,
    }
    ran.clear()
    found = megabytes(census_of(**values))
    Roots(UserCode()).search_heap()
    assert ran == []
    assert [found[name] for name in ("a_list", "a_dict", "a_deque", "an_array", ".kept")] == [3] * 5


def test_a_local_that_the_program_drops_is_freed_at_once():
    def train():
        batch = np.ones(MIB)
        reference = weakref.ref(batch)
        found = megabytes(Roots(UserCode()).census([sys._getframe()]))
        del batch
        return found["batch"], reference()

    gc.disable()
    try:
        assert train() == (8, None)
    finally:
        gc.enable()


def test_a_debugger_does_not_lose_the_variables_of_its_frame():
    def tracer(frame, event, arg):
        Roots(UserCode()).census([sys._getframe()])
        return tracer

    def add(one):
        other = 2
        return one + other

    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        total = add(1)
    finally:
        sys.settrace(before)
    assert total == 3


def test_collections_that_another_thread_changes_are_survived():
    kinds = {"a_dict": {}, "a_set": set(), "a_list": [], "a_deque": collections.deque()}
    steady, is_done = [np.ones(MIB // 8)], threading.Event()

    def churn():
        while not is_done.is_set():
            for n in range(500):
                kinds["a_dict"][n] = [n]
                kinds["a_set"].add(n)
                kinds["a_list"].append({n: n})
                kinds["a_deque"].appendleft(n)
            for each in kinds.values():
                each.clear()

    interval, thread = sys.getswitchinterval(), threading.Thread(target=churn)
    sys.setswitchinterval(1e-6)
    thread.start()
    try:
        seen = {megabytes(census_of(**kinds, steady=steady))["steady"] for _ in range(300)}
    finally:
        is_done.set()
        thread.join()
        sys.setswitchinterval(interval)
    assert seen == {1}


def test_the_search_of_the_heap_does_not_hold_a_tuple_that_is_being_filled():
    """Resizing a tuple that someone else holds is a `SystemError`."""
    searched, failures = threading.Event(), []

    def make_tuples():
        while not searched.is_set():
            try:
                tuple(n for n in range(200))
            except SystemError as error:
                failures.append(error)

    thread = threading.Thread(target=make_tuples)
    thread.start()
    for _ in range(5):
        Roots(UserCode()).search_heap()
    searched.set()
    thread.join()
    assert failures == []


def test_the_work_does_not_grow_with_the_data():
    few, many = ([[n + 0.5] for n in range(count)] for count in (1000, 100_000))
    assert census_of(rows=few)._visits == census_of(rows=many)._visits


def test_the_record_is_bounded_however_long_the_run():
    holdings, block = Holdings(), np.ones(MIB)
    for time in range(400):
        holdings.add(time, census_of(**{f"name_{time}": block, "kept": b"x" * (MIB + time * 1024)}))
    snapshot = holdings.snapshot()
    assert len(snapshot) <= 200 and max(len(each["points"]) for each in snapshot) <= 64
