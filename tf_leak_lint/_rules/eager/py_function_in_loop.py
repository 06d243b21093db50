from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.tensorflow.events import WrapsPython
from tf_leak_lint._queries import links, steps
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.thresholds import HOT
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule


@rule("TFL406", "py-function-in-loop", run_kinds=("heap",))
def py_function_in_loop(program: Program) -> Iterator[Problem]:
    """`tf.py_function` is called eagerly in a hot loop.

    Each call registers the function under a new token, which makes a kernel that TensorFlow caches
    for good. Passing the same function each time does not help. It is made for graphs, so in a
    function with no caller in sight it has low confidence, unless that shows that it runs eagerly.

    The source must show that:

    - the call is in a hot loop, on a branch that the loop takes;
    - it runs eagerly.

    Instead: call the Python function directly, or put the `tf.py_function` in a `tf.function` that
    is made once.
    """
    for call in program.events(WrapsPython):
        if program.is_eager(call) and (repeats := program.repeats(call, at_least=HOT)):
            yield Problem(
                call,
                repeats.doubted(
                    links.EAGER, steps.may_not_be_eager(program, repeats, from_entry=True)
                ),
                f"{called(call)} makes and keeps a new kernel on every eager call",
                "call the Python function directly, or wrap this in a `tf.function` made once",
            )
