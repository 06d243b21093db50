"""Losses, and metrics, which keep a running total."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.keras import events
from tf_leak_lint._libraries.keras.layers import configured
from tf_leak_lint._libraries.keras.values import Loss, Metric
from tf_leak_lint._libraries.tensorflow.names import recording
from tf_leak_lint._libraries.tensorflow.ops import any_op, op

library = Library("keras.metrics")
_LOSSES, _METRICS = (
    "keras.losses.[A-Z][a-z]* keras.losses.{KLDivergence,CTC}",
    "keras.metrics.[A-Z]*",
)


@library.function(_LOSSES)
@library.subclass(_LOSSES)
def _loss(call: Call) -> Value:
    return configured(Loss, call)


@library.function(_METRICS)
@library.subclass(_METRICS)
def _metric(call: Call) -> Value:
    return configured(Metric, call)


library.function("keras.metrics.{MSE,MAE,MAPE,MSLE,KLD}")(any_op)
library.method("keras.losses.Loss.__call__")(any_op)
library.method("keras.metrics.Metric.{__call__,update_state}")(op(kind=events.UpdatesMetric))
library.method("keras.metrics.Metric.result")(op(kind=events.ReadsMetric))
library.method("keras.metrics.Metric.reset_state{,s}")(recording(events.ResetsMetric))
library.guess("{reset_state,reset_states,reset_metrics}")(recording(events.ResetsMetric))
library.method("keras.Model.reset_metrics")(recording(events.ResetsMetric))
