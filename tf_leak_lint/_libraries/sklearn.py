"""scikit-learn: its data, its splitters, and searches over wrapped Keras models."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS
from tf_leak_lint._analysis.domain.cardinality import Cardinality, Over
from tf_leak_lint._analysis.domain.collections import Table, series_of
from tf_leak_lint._analysis.domain.values import WHOLE, Unknown, Value
from tf_leak_lint._analysis.interpreter import callbacks
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries import layouts
from tf_leak_lint._libraries.handlers import TRIAL
from tf_leak_lint._libraries.keras.events import UsesModel
from tf_leak_lint._libraries.numpy import array
from tf_leak_lint._libraries.python import iteration

library = Library("sklearn")
library.foreign_roots |= {"sklearn", "scikeras"}
_MAX_FOLDS = 5  # one cross-validation is a few passes, whatever its number of folds


@dataclass(eq=False, repr=False)
class _Splitter(Value):
    folds: float | None

    types = ("sklearn.Splitter",)


@dataclass(eq=False, repr=False)
class _KerasEstimator(Unknown):
    """It builds a new model whenever it is fitted. Its sources are the builders."""


@library.function("sklearn.datasets.* sklearn.*.train_test_split")
def _whole(call: Call) -> Value:
    return Unknown(call.now, call.inputs, WHOLE)


library.method("sklearn.*.{transform,fit_transform,inverse_transform}")(array())
library.function("sklearn.utils.{shuffle,resample}")(
    lambda call: Unknown(call.now, call.inputs, layouts.same(call))
)


@library.function("sklearn.*.{*KFold,*Split}")
def _splitter(call: Call) -> Value:
    folds = min(call.number(0, "n_splits") or _MAX_FOLDS, _MAX_FOLDS)
    return _Splitter(call.now, (), folds * (call.number(None, "n_repeats") or 1))


library.function("sklearn.*.Leave{One,P}Out")(lambda call: _Splitter(call.now, (), None))
library.function("sklearn.*.Leave*Group*Out")(lambda call: _Splitter(call.now, (), _MAX_FOLDS))


@library.method("sklearn.Splitter.split")
def _split(call: Call) -> Value:
    splitter = call.subject.base
    folds = splitter.folds if isinstance(splitter, _Splitter) else None
    return series_of(call.now, Unknown(call.now, (), WHOLE), Cardinality(folds, Over.FOLDS))


@library.function("sklearn.model_selection.ParameterGrid")
def _parameter_grid(call: Call) -> Value | None:
    m, grid = call.machine, call.argument(0, "param_grid")
    if grid is None or not isinstance(grid.base, Table):
        return None
    axes = list(m.heap.contents(grid.base).entries.values())
    size = m.heap.contents(iteration.combine(call, axes, math.prod)).cardinality.size
    return series_of(m.now, None, Cardinality(size, Over.SETTINGS), grid)


@library.function("{keras.wrappers.scikit_learn,scikeras.wrappers}.Keras*")
def _estimator(call: Call) -> Value:
    builders = callbacks.functions_among(call.machine, call.inputs)[:1]
    return _KerasEstimator(call.now, tuple(builders), name="scikeras.wrappers.Estimator")


@library.function("sklearn.*SearchCV skopt.BayesSearchCV")
def _search(call: Call) -> Value:
    m, estimator = call.machine, call.argument(0, "estimator")
    if estimator is not None and isinstance(estimator.base, _KerasEstimator):
        for builder in estimator.base.sources:
            trial = TRIAL._replace(passes=call.number(None, "n_iter"))
            with callbacks.invoking(m, builder, trial, call.node):
                m.record(UsesModel, call.node, m.call(builder, UNSEEN_ARGUMENTS, call.node))
    return Unknown(call.now, call.inputs, name="sklearn.Search")
