"""Corrections to what reaches `compile` and `fit`.

A problem has a culprit only in the forms that have one right edit. The others get their advice.
"""

from __future__ import annotations

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, by_hand, known
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls
from tf_leak_lint._fixes.repairs.wording import correction, extent
from tf_leak_lint._libraries.keras import monitors
from tf_leak_lint._libraries.keras.values import Loss
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.fitting.outputs import LINEAR
from tf_leak_lint._queries.fitting.training_calls import compilations, training_calls
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._source import ir


def _is_literal(node: ir.Node, keyword: str) -> bool:
    """A name may stand for other values on other paths."""
    return isinstance(node, ir.Call) and isinstance(dict(node.keywords).get(keyword), ir.Constant)


def _by_hand(event: Event, problem: Problem, reason: str) -> Remedy:
    return Remedy(problem.help, None, [Obstacle(event.site, by_hand(reason))])


def _set(event: Event, problem: Problem, keyword: str, value: str) -> Remedy:
    if not _is_literal(event.site.node, keyword):
        return _by_hand(event, problem, f"does not spell out `{keyword}=`")
    change = plans.SetKeyword(extent(event.site.node), keyword, value)
    return Remedy(problem.help, correction(f"Pass `{keyword}={value}`", event, change))


def take_logits(program: Program, compiles: Event, problem: Problem) -> Remedy:
    if problem.culprit is None:
        return Remedy(problem.help)
    loss = problem.culprit.base
    site = loss.site if isinstance(loss, Loss) and not loss.settings.positional else None
    if site is None or site.node not in syntax.walk(compiles.site.node):
        return _by_hand(compiles, problem, "does not make the loss object itself")
    if "from_logits" in dict(getattr(site.node, "keywords", ())):  # noqa: SIM102
        if not _is_literal(site.node, "from_logits"):
            return _by_hand(compiles, problem, "does not spell out `from_logits=`")
    obstacles = [
        Obstacle(compiles.site, known("also compiles a model that may not give logits"))
        for event, _, model in program.ask(compilations)
        if event.site.node is compiles.site.node
        if [output.activation for output in model.outputs or ()] != [LINEAR]
    ]
    change = plans.SetKeyword(extent(site.node), "from_logits", "True")
    return Remedy(problem.help, correction("Pass `from_logits=True`", compiles, change), obstacles)


def mend_monitor(program: Program, made: Event, problem: Problem) -> Remedy:
    monitor = monitors.monitor_of(made.result)
    if problem.culprit is None or monitor is None:
        return Remedy(problem.help)
    if not _is_literal(made.site.node, "monitor"):
        return _by_hand(made, problem, "does not spell out `monitor=`")
    if problem.case == "mode":
        if not made.arguments.keywords.keys().isdisjoint(("baseline", "initial_value_threshold")):
            return _by_hand(made, problem, "has a threshold that suits the other `mode`")
        return _set(made, problem, "mode", f'"{monitor.better_mode}"')
    key, obstacles = f"{monitor.key}uracy", []
    path = made.arguments.get(0, "filepath")
    if path is not None and (not isinstance(path.constant, str) or "acc" in path.constant):
        obstacles.append(Obstacle(made.site, known("may have the old name in its path too")))
    if monitor.mode not in ("auto", "max"):
        obstacles.append(Obstacle(made.site, known("may have the wrong `mode` too")))
    for call in program.ask(training_calls):
        is_given = any(other.site.node is made.site.node for other, _ in call.monitors)
        if is_given and not ("accuracy" in (call.metric_keys or ()) and call.may_log(key)):
            obstacles.append(Obstacle(call.event.site, known(f"may not log `{key}`")))
    return _set(made, problem, "monitor", f'"{key}"')._replace(obstacles=obstacles)


def share_seed(program: Program, loader: Event, problem: Problem) -> Remedy:
    if problem.culprit is None:
        return Remedy(problem.help)
    if not isinstance(seed := problem.culprit.constant, int):
        return _by_hand(loader, problem, "draws its seed at random")
    if len(program.at_node(loader.site.node, type(loader))) > 1:
        return _by_hand(loader, problem, "loads other data too")
    return _set(loader, problem, "seed", str(seed))


def only_transform(program: Program, refit: Event, problem: Problem) -> Remedy:
    node = refit.site.node
    if problem.culprit is None:
        return Remedy(problem.help)
    if not isinstance(node, ir.Call) or node.keywords or len(node.arguments) != 1:
        return _by_hand(refit, problem, "is given more than `transform` takes")
    same, obstacles = calls.on_every_path(program, refit)
    if len(same) > 1:
        obstacles.append(Obstacle(refit.site, known("fits the scaler on other data too")))
    change = plans.Rename(extent(node.function), "fit_transform", "transform")
    return Remedy(problem.help, correction("Only `transform` it", refit, change), obstacles)
