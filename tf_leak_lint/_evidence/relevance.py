"""Which recorded results speak for a runtime that may itself never have been measured."""

from __future__ import annotations

from tf_leak_lint._evidence.record import Result
from tf_leak_lint._evidence.runtime import Runtime, series_of


def is_about_results(form: list[Result]) -> bool:
    """Whether this form of a fault is a wrong result, as against a cost."""
    return any("wrong" in result.effects for result in form)


def relevant(form: list[Result], runtime: Runtime) -> list[Result]:
    """Those of one form's results that bear on `runtime`; none if it ran on nothing like it."""
    if not runtime.on_tensorflow:
        if there := [result for result in form if result.runtime == runtime.backend]:
            return there
        if any(result.uses_keras for result in form):
            return []
        runtime = Runtime(runtime.tensorflow)  # tf.data is the same under every back end
    results = [
        result
        for result in form
        if result.ran_on.on_tensorflow
        and (runtime.has_legacy_keras or not result.ran_on.has_legacy_keras)
    ]
    same_keras = [
        each for each in results if runtime.keras_major in (None, each.ran_on.keras_major)
    ]
    # Costs are TensorFlow's and carry across the step to Keras 3. What Keras computes does not.
    keras_decides = is_about_results(form) or runtime.has_legacy_keras or len(runtime.series) < 2
    found = _nearest(same_keras if keras_decides or not same_keras else results, runtime)
    witness = _nearest_in_keras(same_keras, runtime)
    return [result for result in results if result in found or result is witness]


def _nearest_in_keras(results: list[Result], runtime: Runtime) -> Result | None:
    """Any Keras 3 goes with any TensorFlow, and either may be the cause of a fault."""
    keras = series_of(runtime.keras)
    if runtime.keras_major != 3 or len(keras) < 2 or len(runtime.series) < 2:
        return None
    return min(
        (result for result in results if result.keras),
        key=lambda result: (
            abs(series_of(result.keras)[1] - keras[1]),
            abs(result.ran_on.series[1] - runtime.series[1]),
        ),
        default=None,
    )


def _nearest(results: list[Result], runtime: Runtime) -> list[Result]:
    """That very version, or the two around it if they agree, or else all of its major version.

    For a range, those in it and the neighbours of its ends.
    """
    series, (low, high) = runtime.series, runtime.bounds
    if len(series) == 2:
        if exact := [result for result in results if result.ran_on.series == series]:
            return exact
        older = [result for result in results if result.ran_on.series < series]
        newer = [result for result in results if result.ran_on.series > series]
        if older and newer and older[-1].worst == newer[0].worst:
            return [older[-1], newer[0]]
    results = [result for result in results if low[0] <= result.ran_on.series[0] <= high[0]]
    if low != high:
        measured = [result.ran_on.series for result in results]
        low = max((each for each in measured if each <= low), default=low)
        high = min((each for each in measured if each >= high), default=high)
        return [result for result in results if low <= result.ran_on.series <= high]
    return results
