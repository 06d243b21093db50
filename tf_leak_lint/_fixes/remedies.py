"""Which repair answers which rule."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import (
    corrections,
    hoists,
    kept_traces,
    model_call,
    single_batches,
    train_step,
)
from tf_leak_lint._libraries.tensorflow.values import Dataset
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem


def remedy_for(program: Program, code: str, problem: Problem) -> Remedy:
    cause, repeats, culprit = problem.cause, problem.repeats, problem.culprit
    if isinstance(cause, Event):
        match code:
            case "TFL101" if culprit:
                return kept_traces.pass_tensors(program, cause, culprit, problem.written)
            case "TFL102":
                return kept_traces.make_once(program, cause, repeats)
            case "TFL201" if not culprit:
                return hoists.remove_clearing(program, cause, repeats)
            case "TFL202" if culprit:
                return hoists.load_once(program, cause, repeats, problem.help)
            case "TFL203":
                return single_batches.predict_on_batch(program, cause)
            case "TFL204":
                return single_batches.train_on_batch(program, cause)
            case "TFL205":
                return hoists.compile_once(program, cause, repeats)
            case "TFL206":
                return hoists.make_optimizer_once(program, cause, repeats)
            case "TFL401":
                return model_call.compile_model(program, cause)
            case "TFL402":
                return train_step.compile_step(program, cause)
            case "TFL501" if isinstance(culprit, Dataset):
                return Remedy(problem.help, corrections.shuffle_once(culprit, cause))
            case "TFL505" if culprit:
                return Remedy(problem.help, corrections.assign_result(cause))
            case "TFL601":
                return Remedy(problem.help, corrections.pass_training(program, cause))
            case "TFL604":
                return Remedy(problem.help, corrections.respell_rate(cause))
    return Remedy(problem.help)
