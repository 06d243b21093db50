"""The help and the plan for a problem, from the repair that answers its rule."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.paths import Site
from tf_leak_lint._errors import describe_fault
from tf_leak_lint._fixes.conditions.obstacles import Obstacle
from tf_leak_lint._fixes.plans import Plan, StatedObstacle
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import (
    fit_corrections,
    hoists,
    kept_traces,
    model_call,
    pipeline_corrections,
    single_batches,
    train_step,
    training_corrections,
)
from tf_leak_lint._fixes.repairs.wording import line_of
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem, quote

_MAX_TOLD = 3
_REPAIRS: dict[str, Callable[[Program, Event, Problem], Remedy]] = {
    "TFL101": kept_traces.pass_tensors,
    "TFL102": kept_traces.make_once,
    "TFL103": kept_traces.open_dimensions,
    "TFL201": hoists.remove_clearing,
    "TFL202": hoists.load_once,
    "TFL203": single_batches.predict_on_batch,
    "TFL204": single_batches.train_on_batch,
    "TFL205": hoists.compile_once,
    "TFL206": hoists.make_optimizer_once,
    "TFL401": model_call.compile_model,
    "TFL402": train_step.compile_step,
    "TFL501": pipeline_corrections.shuffle_once,
    "TFL505": pipeline_corrections.assign_result,
    "TFL601": training_corrections.pass_training,
    "TFL604": training_corrections.respell_rate,
    "TFL701": fit_corrections.take_logits,
    "TFL703": fit_corrections.mend_monitor,
    "TFL802": fit_corrections.share_seed,
    "TFL803": fit_corrections.only_transform,
}


def help_and_plan(program: Program, code: str, problem: Problem) -> tuple[str, Plan | None]:
    """A fault in a repair costs its plan, and not the finding."""
    cause, repair = problem.cause, _REPAIRS.get(code)
    if repair is None or not isinstance(cause, Event):
        return problem.help, None
    try:
        advice, plan, obstacles = repair(program, cause, problem)
    except Exception as error:
        return f"{problem.help} (no fix: {describe_fault(error)})", None
    if not obstacles:
        return advice, plan
    gravest = _gravest(obstacles)
    stated = [StatedObstacle(_text(each, cause.site), each.reason.is_known) for each in gravest]
    plan = plan and plan._replace(obstacles=tuple(stated))
    first = gravest[0].reason
    told = "; ".join(each.text for each in stated)
    if not first.is_harm:
        return f"{advice}. Do it by hand: {told}", plan
    if first.is_known:
        return f"{advice}, but first see to this: {told}", plan
    check = " (tf-leak-lint trial can tell)" if plan and plan.needs_trial else ""
    return f"{advice}, if that does no harm here{check}: {told}", plan


def _gravest(obstacles: Sequence[Obstacle]) -> list[Obstacle]:
    """The first few of the gravest kind, one for each statement."""

    def kind(obstacle: Obstacle) -> tuple[bool, bool]:
        return obstacle.reason.is_known, obstacle.reason.is_harm

    gravest = max(map(kind, obstacles))
    by_statement: dict[object, Obstacle] = {}
    for each in obstacles:
        if kind(each) == gravest:
            by_statement.setdefault((each.site.unit, each.site.statement.start), each)
    return list(by_statement.values())[:_MAX_TOLD]


def _text(obstacle: Obstacle, here: Site) -> str:
    site, reason, elsewhere = obstacle
    code = f"{quote(site.text.rstrip(':'))} ({line_of(site.unit, site.node.start, here)})"
    cause = f", at {line_of(elsewhere.unit, elsewhere.node.start, here)}" if elsewhere else ""
    return f"{'this call' if site.node is here.node else code} {reason.text}{cause}"
