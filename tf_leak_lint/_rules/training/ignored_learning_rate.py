from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.keras.events import MakesOptimizer, SetsOldLearningRate
from tf_leak_lint._libraries.keras.values import Optimizer
from tf_leak_lint._queries import links
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._queries.values import External, Member, optimizers
from tf_leak_lint._rules.problem import Problem, called, receiver_text
from tf_leak_lint._rules.registry import rule

# Until then `keras.optimizers`, unlike `tf.keras.optimizers`, held the classes that take `lr`.
_LAST_WITH_OLD_PACKAGE = (2, 12)


@rule("TFL604", "ignored-learning-rate", wrong_result=True)
def ignored_learning_rate(program: Program) -> Iterator[Problem]:
    """A learning rate is given under the old name `lr`, on a version that ignores it.

    On Keras 3, `optimizer.lr = ...` sets an attribute that nothing reads. On late versions of Keras
    2, `Adam(lr=...)` logs a line and trains at the default rate. The optimizers of
    `tf.compat.v1` honour it, and so do those of `import keras` up to 2.12.

    The source must show that:

    - the optimizer is one of Keras's own;
    - the version ignores that name, or a fresh install would.

    Instead: write `learning_rate`.
    """
    for setting in program.events(SetsOldLearningRate):
        optimizer = setting.subject.base
        is_of_model = isinstance(optimizer, Member) and program.is_model(optimizer.sources[0])
        if is_of_model or (isinstance(optimizer, Optimizer) and optimizer.of_class is None):
            yield Problem(
                setting,
                ONCE,
                "Keras 3 never reads `lr`, so the learning rate does not change",
                f"set `{receiver_text(setting)}.learning_rate`",
                by_version=True,
            )
    for made in program.events(MakesOptimizer):
        spelling = made.subject.spelling if isinstance(made.subject, External) else ""
        if optimizers.has_old_rate_that_matters(made) and ".v1." not in spelling:
            first, last = program.runtime.bounds
            is_package = spelling.startswith("keras.")
            if is_package and last <= _LAST_WITH_OLD_PACKAGE:
                continue
            yield Problem(
                made,
                ONCE.doubted(links.VERSION, is_package and first <= _LAST_WITH_OLD_PACKAGE),
                f"{called(made)} ignores `lr=`, and trains at its default rate",
                "write `learning_rate=`",
                case="keyword",
                by_version=True,
            )
