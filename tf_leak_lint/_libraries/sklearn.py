"""scikit-learn: its data, its splitters, and searches over wrapped Keras models."""

from __future__ import annotations

import math
from dataclasses import dataclass

from tf_leak_lint._analysis.domain.arguments import UNSEEN_ARGUMENTS
from tf_leak_lint._analysis.domain.cardinality import Cardinality, LoopKind
from tf_leak_lint._analysis.domain.collections import Table, series_of
from tf_leak_lint._analysis.domain.values import WHOLE, Unknown, Value
from tf_leak_lint._analysis.interpreter import callbacks
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries import layouts
from tf_leak_lint._libraries.events import FitsTransformer
from tf_leak_lint._libraries.handlers import TRIAL
from tf_leak_lint._libraries.keras.events import UsesModel
from tf_leak_lint._libraries.making import MadeUnknown, making_of, unknown_from
from tf_leak_lint._libraries.numpy import Array, array
from tf_leak_lint._libraries.python import iteration

library = Library("sklearn")
library.foreign_roots |= {"sklearn", "scikeras"}
FOLD, FORWARD_FOLD = "fold", "forward_fold"  # what makes the indices of a fold
_FITTED = "<fitted>"
_MAX_FOLDS = 5  # one cross-validation is a few passes, whatever its number of folds


@dataclass(eq=False, repr=False)
class _Splitter(Value):
    folds: float | None
    is_forward: bool = False  # each fold is scored on rows that come after all that were trained on

    types = ("sklearn.Splitter",)


@dataclass(eq=False, repr=False)
class _KerasEstimator(Unknown):
    """It builds a new model whenever it is fitted. Its sources are the builders."""


@library.function("sklearn.datasets.* sklearn.*.train_test_split")
def _whole(call: Call) -> Value:
    return unknown_from(call, WHOLE, is_named=False)


library.method("sklearn.*.inverse_transform")(array())
library.function("sklearn.utils.{shuffle,resample}")(
    lambda call: unknown_from(call, layouts.same(call), is_named=False)
)
library.method("imblearn.*.{fit_resample,fit_sample}")(
    lambda call: unknown_from(call, WHOLE, is_named=False)
)


def _fit(call: Call) -> None:
    """Each fit knows the one before it."""
    call.record(FitsTransformer)
    cell = call.machine.heap.cell(call.subject.base, _FITTED)
    call.machine.heap.set(cell, MadeUnknown(call.now, (), making=making_of(call, cell.value)))


@library.method("sklearn.preprocessing.*.{fit,partial_fit}")
def _fit_preprocessor(call: Call) -> Value:
    _fit(call)
    return call.subject


@library.method("sklearn.*.{transform,fit_transform}")
def _transform(call: Call) -> Value:
    """The result knows the call that had last fitted the transformer."""
    if call.name == "fit_transform":
        _fit(call)
    fitted = call.machine.heap.value(call.subject.base, _FITTED)
    return Array(call.now, call.inputs, making=making_of(call, fitted))


@library.function("sklearn.*.{*KFold,*Split}")
def _splitter(call: Call) -> Value:
    if ".cross_validation." in call.name:  # before 0.18 it was iterated itself
        return _split(call._replace(subject=_Splitter(call.now, (), _MAX_FOLDS)))
    folds = min(call.number(0, "n_splits") or _MAX_FOLDS, _MAX_FOLDS)
    repeats = call.number(None, "n_repeats") or 1
    return _Splitter(call.now, (), folds * repeats, call.name.endswith("TimeSeriesSplit"))


library.function("sklearn.*.Leave{One,P}Out")(lambda call: _Splitter(call.now, (), None))
library.function("sklearn.*.Leave*Group*Out")(lambda call: _Splitter(call.now, (), _MAX_FOLDS))


@library.method("sklearn.Splitter.split")
def _split(call: Call) -> Value:
    splitter = call.subject.base
    folds = splitter.folds if isinstance(splitter, _Splitter) else None
    is_forward = isinstance(splitter, _Splitter) and splitter.is_forward
    making = making_of(call)._replace(name=FORWARD_FOLD if is_forward else FOLD)
    fold = MadeUnknown(call.now, (), WHOLE, making=making)
    return series_of(call.now, fold, Cardinality(folds, LoopKind.FOLDS))


@library.function("sklearn.model_selection.ParameterGrid")
def _parameter_grid(call: Call) -> Value | None:
    m, grid = call.machine, call.argument(0, "param_grid")
    if grid is None or not isinstance(grid.base, Table):
        return None
    axes = list(m.heap.contents(grid.base).entries.values())
    size = m.heap.contents(iteration.combine(call, axes, math.prod)).cardinality.size
    return series_of(m.now, None, Cardinality(size, LoopKind.SETTINGS), grid)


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
