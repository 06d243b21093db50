"""KerasTuner. It clears the session before each build, so a build counts as run once."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.cardinality import FEW, Cardinality, LoopKind
from tf_leak_lint._analysis.domain.collections import series_of
from tf_leak_lint._analysis.domain.values import Number, Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.handlers import runs_once

library = Library("keras_tuner")
library.respell(r"kerastuner", "keras_tuner")
library.respell(r"keras_tuner\.tuners", "keras_tuner")
library.function("keras_tuner.{RandomSearch,Hyperband,BayesianOptimization,GridSearch}")(
    runs_once(0, "hypermodel")
)


@library.guess("get_best_hyperparameters get_best_models get_best_trials")
def _shortlist(call: Call) -> Value:
    count = call.number(0, "num_trials", "num_models") or FEW
    return series_of(call.now, call.unknown(), Cardinality(count, LoopKind.SETTINGS))


@library.guess("Int", needs="keras_tuner kerastuner")
def _integer(call: Call) -> Value:
    return Number(call.now, (call.subject,), None, call.number(2, "max_value"), fresh=True)
