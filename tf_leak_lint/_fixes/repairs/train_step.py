"""Compiles a training step: the function that holds it, or the statements that make it up."""

from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.paths import calls_around
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._evidence.figures import listed
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions.inputs import Input, Inputs, can_be_a_key
from tf_leak_lint._fixes.conditions.lifetime import Lifetime
from tf_leak_lint._fixes.conditions.operands import is_tensors, leaves
from tf_leak_lint._fixes.conditions.runs import Obstacle, Run
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._fixes.conditions.verdict import Verdict
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import homes
from tf_leak_lint._fixes.repairs.homes import Home
from tf_leak_lint._fixes.repairs.leaving_out import LeftOut
from tf_leak_lint._fixes.repairs.step_extent import StepExtent
from tf_leak_lint._fixes.repairs.wording import (
    converted,
    in_the_way,
    line_of,
    shape_option,
)
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow.events import AppliesGradients, Assigns, open_tapes
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import quote
from tf_leak_lint._source import ir

_MAX_WORK = 4000  # expressions that are judged for one step, over all the attempts
ADVICE = "move the tape and the update into one function under `@tf.function`"


def compile_step(program: Program, tape: Event) -> Remedy:
    return _Planner(program, tape).remedy()


class _Planner:
    def __init__(self, program: Program, tape: Event) -> None:
        self._program, self._here = program, tape.site
        self._tracer = program.ask(Tracer)
        self._step = StepExtent(program, tape)
        self._unit, self._function = self._step.unit, self._step.function
        self._blocked: tuple[Home, list[Obstacle]] | None = None
        self._work = 0

    def remedy(self) -> Remedy:
        if self._tracer.is_for_version_1:
            return Remedy(ADVICE)
        if self._tracer.has_unseen_caller(self._unit, self._here.statement.scope):
            return Remedy(f"{ADVICE} that is made once, if its other callers allow that")
        for number, statements in enumerate(self._step.choices()):
            runs = self._tracer.runs_of_statements(self._unit, self._function, statements)
            if not 0 < sum(map(len, runs)) <= _MAX_WORK:
                break
            is_all = not number and not self._step.loops_around(statements[0])
            found = self._decorating() if is_all else None
            for home in self._homes(statements[0], runs):
                for lifts in (False, True):
                    if found is None and (self._work < _MAX_WORK or self._blocked is None):
                        found = self._extracting(statements, home, lifts=lifts)
            if self._work > _MAX_WORK and found is None:
                break
            if found is not None:
                return found if self._unit is self._here.unit else Remedy(found.help)
        if self._blocked is None:
            return Remedy(f"{ADVICE}, defined once at the top level")
        home, obstacles = self._blocked
        return Remedy(
            f"{ADVICE}, {self._where(home)}, and keep out of it or rewrite what cannot be "
            f"traced: {in_the_way(obstacles, self._here)}"
        )

    def _homes(self, first: ir.Statement, runs: list[Run]) -> Iterator[Home]:
        """The longest-lived first, unless a closure is made only once anyway."""
        tracer, function = self._tracer, self._function
        found = [homes.before_loop(tracer, runs, loop) for loop in self._step.loops_around(first)]
        if function is not None:
            beside = homes.beside_function(tracer, runs, self._unit, function)
            outer = found[0].lifetimes if found and found[0] else []
            is_made_once = len(outer) == 1 and not outer[0].is_remade
            found.insert(1 if is_made_once and not (beside and beside.receiver) else 0, beside)
        return (home for home in found if home is not None and home.pays_off)

    def _judge(
        self, home: Home, left_out: list[ir.Statement], *, lifts: bool
    ) -> tuple[Verdict, set[str], list[Lifetime]]:
        """With the names that are passed but never change."""
        lifetimes = [each.without(left_out) for each in home.lifetimes]
        self._work += sum(len(run) for each in lifetimes for run in each.runs)
        found = [Inputs(each, home.passed, home.receiver, lifts=lifts) for each in lifetimes]
        changing: dict[str, Input] = {}
        for inputs in found:
            for text, each in inputs.changing.items():
                merged = changing.setdefault(text, Input())
                merged.nodes += each.nodes
                merged.later_values += each.later_values
        inner = frozenset(node for inputs in found for node in inputs.inner_names)
        verdict = self._tracer.judge([(each, changing) for each in lifetimes], inner)
        verdict.obstacles += [obstacle for inputs in found for obstacle in inputs.obstacles]
        for run in (run for each in lifetimes for run in each.runs):
            opened = [event for event in run.events if event.site.node is self._here.node]
            if any(open_tapes(event.context) for event in opened):
                verdict.obstacles.append(Obstacle(self._here, "is under another tape", self._here))
        return verdict, {name for inputs in found for name in inputs.steady}, lifetimes

    def _decorating(self) -> Remedy | None:
        function, tracer = self._function, self._tracer
        found = function and homes.definition(self._unit, function)
        if (
            function is None
            or not found
            or found[0].decorators
            or function.star
            or function.double_star
        ):
            return None
        if self._unit.text(found[0]).startswith("async"):
            return None
        runs = tracer.runs_of_statements(self._unit, function, function.body)
        home = homes.beside_function(tracer, runs, self._unit, function)
        if home is None or not home.pays_off or sum(map(len, runs)) > _MAX_WORK:
            return None
        verdict, steady, _ = self._judge(home, [], lifts=False)
        parameters = {each.name for each in (*function.positional, *function.keyword_only)}
        if verdict.obstacles or any(verdict.conversions.values()):
            return None
        if not parameters.issuperset(verdict.conversions) or function.globals:
            return None
        unread = parameters - {*verdict.conversions, *steady, home.receiver}
        if not all(self._is_whole_call_traceable(each, unread, verdict) for each in home.lifetimes):
            return None
        option = self._option(verdict)
        change = plans.Decorate(found[0].start, "tensorflow.function", option)
        plan = plans.Plan(f"Compile `{function.name}`", self._unit.path, change)
        return Remedy(f"put {_decorator(option)} on `{function.name}`", plan)

    def _is_whole_call_traceable(
        self, lifetime: Lifetime, unread: set[str], verdict: Verdict
    ) -> bool:
        """What it returns becomes tensors, and what it does not read is part of the key too."""
        calls = [calls_around(run.path)[0] for run in lifetime.runs]
        for name in unread:
            given = [call.parameters[name] for call in calls]
            is_steady = all(map(can_be_a_key, given)) and not lifetime.varies(given)
            if not is_steady and not all(isinstance(v.base, (Tensor, Array)) for v in given):
                return False
        return all(call.result and self._are_tensors(call.result, verdict) for call in calls)

    def _are_tensors(self, value: Value, verdict: Verdict) -> bool:
        parts = {leaf.base for leaf in leaves(self._program, value)}
        is_converted = not parts.isdisjoint(verdict.converted)
        return is_tensors(self._program, value, or_none=True) and not is_converted

    def _extracting(
        self, statements: list[ir.Statement], home: Home, *, lifts: bool
    ) -> Remedy | None:
        left_out = LeftOut(statements, [run for each in home.lifetimes for run in each.runs])
        while True:
            verdict, steady, lifetimes = self._judge(home, left_out.all, lifts=lifts)
            verdict.obstacles += _jumps(lifetimes[0].runs[0])
            if not verdict.obstacles:
                break
            culprits = [each.own.node for each in verdict.obstacles]
            if self._work > 2 * _MAX_WORK or not left_out.add(culprits):
                if lifts and self._blocked is None:
                    self._blocked = home, verdict.obstacles
                return None
        assigned: dict[str, bool] = {}
        for run in (run for each in lifetimes for run in each.runs):
            last = {write.cell.name: write.value for write in run.writes}
            for name, value in last.items():
                assigned[name] = assigned.get(name, True) and self._are_tensors(value, verdict)
        change = plans.ExtractStep(
            statements[0].start,
            statements[-1].start,
            tuple([plans.Input(*each) for each in verdict.conversions.items()]),
            tuple(sorted(steady)),
            tuple([name for name, is_tensor in assigned.items() if is_tensor]),
            home.loop_start,
            self._option(verdict),
            tuple([each.start for each in left_out.before]),
            tuple([each.start for each in left_out.after]),
            "train_step" if _updates(lifetimes[0].runs[0]) else "gradient_step",
            homes.method_prefix(lifetimes[0].runs[0], self._unit, self._function)
            if home.receiver
            else "",
        )
        plan = plans.Plan("Move the step into a compiled function", self._unit.path, change)
        return Remedy(self._instructions(statements, home, change), plan)

    def _option(self, verdict: Verdict) -> str | None:
        return shape_option(self._program) if verdict.relaxes_shapes else None

    def _instructions(
        self, statements: list[ir.Statement], home: Home, change: plans.ExtractStep
    ) -> str:
        last = self._unit.place(syntax.end_of(statements[-1]))[1]
        lines = f"{self._line(statements[0].start)} to {last}".replace("line ", "lines ", 1)
        text = (
            f"move {lines} into a function under {_decorator(change.option)}, {self._where(home)}"
        )
        if change.inputs:
            text += f", and pass it {listed([quote(converted(*each)) for each in change.inputs])}"
        for side, starts in (("before", change.before), ("after", change.after)):
            text += f"; run {listed([*map(self._line, starts)])} {side} it" if starts else ""
        return text

    def _where(self, home: Home) -> str:
        if home.loop is not None:
            return f"defined before the loop at {self._line(home.loop.start)}"
        name = self._function.name if self._function else ""
        return f"as a method beside `{name}`" if home.receiver else f"defined beside `{name}`"

    def _line(self, offset: int) -> str:
        return line_of(self._unit, offset, self._here)


def _decorator(option: str | None) -> str:
    return f"`@tf.function({option}=True)`" if option else "`@tf.function`"


def _updates(run: Run) -> bool:
    return any(isinstance(event, (AppliesGradients, Assigns)) for event in run.events)


def _jumps(run: Run) -> Iterator[Obstacle]:
    for node, place in run.own.items():
        if isinstance(node, ir.Jump) and place.site.text.startswith(
            ("return", "break", "continue")
        ):
            yield Obstacle(place.site, "leaves the step", place.site)
