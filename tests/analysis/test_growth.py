"""The work grows in step with the program. It is counted in calls, which no machine changes."""

import itertools
import threading

import pytest

from benchmarks import generated
from tests.scratch import HEADER
from tf_leak_lint._checking.engine import Engine
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._settings.options import Options

CLEAR = "tf.keras.backend.clear_session()"


def in_one_loop(statement):
    def make(size):
        body = f"    {statement}\n    model.predict_on_batch(read())\n" * size
        return {"main.py": f"{HEADER}while True:\n{body}"}

    return make


def in_functions(size):
    loop = f"    while True:\n        {CLEAR}\n        model.predict_on_batch(read())\n"
    return {"main.py": HEADER + "".join(f"def serve_{n}():\n{loop}" for n in range(size))}


def star_importing_cycle(size):
    return generated.star_importing_package(size, is_cyclic=True)


def work_and_codes(root, files):
    engine = Engine(Sources({root / name: text for name, text in files.items()}))
    calls = itertools.count()
    threading.setprofile(lambda frame, event, argument: next(calls))  # the engine has a thread
    try:
        reports = [engine.check(root / name, Options()) for name in files]
    finally:
        threading.setprofile(None)
    return next(calls), [found.code for report in reports for found in report.diagnoses]


@pytest.mark.parametrize(
    ("make", "size", "code", "count"),
    [
        pytest.param(generated.cleared_sessions, 500, "TFL201", 500, id="loops"),
        pytest.param(in_one_loop(CLEAR), 500, "TFL201", 500, id="one loop"),
        pytest.param(in_functions, 500, "TFL201", 500, id="functions"),
        pytest.param(in_one_loop("model.predict(read())"), 200, "TFL203", 200, id="predictions"),
        pytest.param(generated.diamonds, 26, "TFL203", 1, id="diamonds"),
        pytest.param(generated.deep_calls, 200, "TFL203", 1, id="call chain"),
        pytest.param(generated.re_exporting_package, 200, "TFL203", 0, id="re-exports"),
        pytest.param(generated.star_importing_package, 100, "TFL203", 0, id="star imports"),
        pytest.param(star_importing_cycle, 100, "TFL203", 0, id="a cycle of star imports"),
    ],
)
def test_twice_the_program_is_about_twice_the_work(tmp_path, make, size, code, count):
    work_and_codes(tmp_path, make(2))  # tables are built on first use
    half, _ = work_and_codes(tmp_path, make(size // 2))
    whole, codes = work_and_codes(tmp_path, make(size))
    assert codes.count(code) == count
    assert half < whole <= 2.3 * half
