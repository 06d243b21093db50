"""Compiles a training step: the function that holds it, or the statements that make it up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from tf_leak_lint._analysis.domain.events import Event
from tf_leak_lint._analysis.domain.heap import Write
from tf_leak_lint._analysis.domain.paths import calls_around, loops_around
from tf_leak_lint._analysis.domain.values import Unknown, Value
from tf_leak_lint._evidence.figures import listed
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.conditions.inputs import Input, Inputs, can_be_a_key
from tf_leak_lint._fixes.conditions.lifetime import Lifetime
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, Reason, by_hand, known
from tf_leak_lint._fixes.conditions.operands import is_tensors, leaves
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._fixes.conditions.tracer import Tracer
from tf_leak_lint._fixes.conditions.verdict import Verdict
from tf_leak_lint._fixes.remedy import Remedy
from tf_leak_lint._fixes.repairs import calls, homes
from tf_leak_lint._fixes.repairs.homes import Home
from tf_leak_lint._fixes.repairs.step_extent import StepExtent
from tf_leak_lint._fixes.repairs.wording import (
    converted,
    extent,
    line_of,
    shape_option,
)
from tf_leak_lint._libraries.numpy import Array
from tf_leak_lint._libraries.tensorflow.events import AppliesGradients, Assigns, open_tapes
from tf_leak_lint._libraries.tensorflow.values import Tensor
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.program import Program
from tf_leak_lint._rules.problem import Problem, quote
from tf_leak_lint._source import ir

_NO_HOME = by_hand("has no loop or class around it that could hold the function")


def compile_step(program: Program, tape: Event, problem: Problem) -> Remedy:
    if program.ask(Tracer).process.is_for_version_1:
        return Remedy(problem.help, None, [Obstacle(tape.site, homes.NO_TF_FUNCTION)])
    return homes.best(_Planner(program, tape).remedies(problem.help))


class _Planner:
    def __init__(self, program: Program, tape: Event) -> None:
        self._program, self._here = program, tape.site
        self._tracer = program.ask(Tracer)
        self._step = StepExtent(program, tape)
        self._unit, self._function = self._step.unit, self._step.function
        self._work = 0  # expressions that were judged, over all the attempts

    def remedies(self, advice: str) -> Iterator[Remedy]:
        """The plainest first. Statements always keep their order."""
        reason, is_tried = _NO_HOME, False
        for number, statements in enumerate(self._step.choices()):
            runs = self._tracer.runs_of_statements(self._unit, self._function, statements)
            if not 0 < sum(map(len, runs)) <= calls.MAX_WORK:
                reason = calls.TOO_MUCH
                break
            if not number and not self._step.loops_around(statements[0]):
                yield from self._decorating()
            for home in self._homes(statements[0], runs):
                for lifts in (False, True) if self._work < 2 * calls.MAX_WORK else ():
                    is_tried = True
                    yield self._extracting(statements, home, lifts=lifts)
        if not is_tried:
            yield Remedy(f"{advice} that is made once", None, [Obstacle(self._here, reason)])

    def _homes(self, first: ir.Statement, runs: list[Run]) -> Iterator[Home]:
        """The longest-lived first, unless a closure is made only once anyway."""
        tracer, function = self._tracer, self._function
        found = [homes.before_loop(tracer, runs, loop) for loop in self._step.loops_around(first)]
        if function is not None:
            beside = homes.beside_function(tracer, runs, self._unit, function)
            outer = found[0].lifetimes if found and found[0] else []
            is_made_once = len(outer) == 1 and not outer[0].is_remade
            found.insert(1 if is_made_once and not (beside and beside.receiver) else 0, beside)
        return (home for home in found if home is not None)

    def _judge(self, home: Home, *, lifts: bool) -> tuple[Verdict, set[str]]:
        """With the names that are passed but never change."""
        lifetimes = home.lifetimes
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
        verdict.obstacles += home.obstacles(self._here)
        for run in (run for each in lifetimes for run in each.runs):
            opened = [event for event in run.events if event.site.node is self._here.node]
            if any(open_tapes(event.context) for event in opened):
                verdict.obstacles.append(Obstacle(self._here, known("is under another tape")))
        if self._unit is not self._here.unit:
            verdict.obstacles.append(
                Obstacle(self._here, by_hand("is in another file than its update"))
            )
        return verdict, {name for inputs in found for name in inputs.steady}

    def _decorating(self) -> Iterator[Remedy]:
        """The whole function, where nothing at all stands in the way."""
        function, tracer, unit = self._function, self._tracer, self._unit
        found = function and homes.definition(tracer, unit, function)
        if function is None or not found or found[0].decorators or function.globals:
            return
        if function.star or function.double_star or unit.text(found[0]).startswith("async"):
            return
        runs = tracer.runs_of_statements(unit, function, function.body)
        home = homes.beside_function(tracer, runs, unit, function)
        if home is None or sum(map(len, runs)) > calls.MAX_WORK:
            return
        wraps = any(each.spans_cells for each in home.lifetimes)
        if wraps and (home := self._before_its_loop(runs, home)) is None:
            return
        verdict, steady = self._judge(home, lifts=False)
        parameters = {each.name for each in (*function.positional, *function.keyword_only)}
        if any(verdict.conversions.values()) or not parameters.issuperset(verdict.conversions):
            return
        unread = parameters - {*verdict.conversions, *steady, home.receiver}
        if not all(self._is_whole_call_traceable(each, unread, verdict) for each in home.lifetimes):
            return
        option, title = self._option(verdict), f"Compile `{function.name}`"
        change: plans.Change = plans.Decorate(found[0].start, "tensorflow.function", option)
        advice = f"put {_decorator(option)} on `{function.name}`"
        if wraps:
            call = calls_around(runs[0].path)[0].site.node
            assert isinstance(call, ir.Call)
            change = plans.CompileModel(
                extent(call), extent(call.function), home.loop_start, option
            )
            advice = f"make `tf.function({function.name})` {self._where(home)}, and call that"
        if wraps or not verdict.obstacles:
            yield Remedy(advice, plans.Plan(title, unit.path, change), verdict.obstacles)

    def _before_its_loop(self, runs: list[Run], beside: Home) -> Home | None:
        """In a notebook, a function is best compiled anew by the cell that calls it."""
        call = calls_around(runs[0].path)[0]
        site, loops = call.site, loops_around(call)
        is_named = isinstance(site.node, ir.Call) and syntax.is_dotted(site.node.function)
        own = [x.site.node for x in loops if x.site.statement.scope == site.statement.scope]
        if len(runs) > 1 or site.unit is not self._unit or not is_named or not own:
            return None
        home = isinstance(own[-1], ir.Loop) and homes.before_loop(self._tracer, runs, own[-1])
        is_steady = home and (call.receiver is None or home.lifetimes[0].is_same([call.receiver]))
        return (
            beside._replace(lifetimes=home.lifetimes, loop=home.loop)
            if home and is_steady
            else None
        )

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

    def _extracting(self, statements: list[ir.Statement], home: Home, *, lifts: bool) -> Remedy:
        verdict, steady = self._judge(home, lifts=lifts)
        runs = [run for each in home.lifetimes for run in each.runs]
        verdict.obstacles += _jumps(runs[0])
        tensors = self._tensors_left(statements, runs, verdict)
        change = plans.ExtractStep(
            statements[0].start,
            statements[-1].start,
            tuple([plans.Input(*each) for each in verdict.conversions.items()]),
            tuple(sorted(steady)),
            tuple(tensors),
            home.loop_start,
            self._option(verdict),
            "train_step" if _updates(runs[0]) else "gradient_step",
            homes.method_prefix(runs[0], self._unit, self._function) if home.receiver else "",
        )
        plan = plans.Plan("Move the step into a compiled function", self._unit.path, change)
        remedy = Remedy("", plan if self._unit is self._here.unit else None, verdict.obstacles)
        return remedy._replace(advice=self._instructions(statements, home, change, remedy))

    def _tensors_left(
        self, statements: list[ir.Statement], runs: list[Run], verdict: Verdict
    ) -> list[str]:
        """The names that can be results. It adds an obstacle for any other that is read next."""
        left: dict[str, list[Write]] = defaultdict(list)
        for run in runs:
            for name, write in {write.cell.name: write for write in run.writes}.items():
                left[name].append(write)
        tensors = []
        for name, writes in left.items():
            if all(self._are_tensors(write.value, verdict) for write in writes):
                tensors.append(name)
                continue
            held = [leaf.base for write in writes for leaf in leaves(self._program, write.value)]
            is_open = all(isinstance(base, (Tensor, Unknown)) for base in held)
            following = self._step.next_mention(name, syntax.end_of(statements[-1]))
            is_read = following is not None and bool(self._tracer.results.of(following))
            if is_read or name in verdict.conversions:
                reason = Reason(
                    "leaves a value that is used later, and may be no tensor", not is_open
                )
                verdict.obstacles.append(Obstacle(writes[0].site, reason))
            tensors += [name] if is_open and verdict.obstacles else []
        return tensors

    def _option(self, verdict: Verdict) -> str | None:
        return shape_option(self._program) if verdict.relaxes_shapes else None

    def _instructions(
        self, statements: list[ir.Statement], home: Home, change: plans.ExtractStep, remedy: Remedy
    ) -> str:
        last = self._unit.place(syntax.end_of(statements[-1]))[1]
        lines = f"{self._line(statements[0].start)} to {last}".replace("line ", "lines ", 1)
        text = (
            f"move {lines} into a function under {_decorator(change.option)}, {self._where(home)}"
        )
        if change.inputs and not remedy.obstacles:
            text += f", and pass it {listed([quote(converted(*each)) for each in change.inputs])}"
        return text

    def _where(self, home: Home) -> str:
        if home.loop is not None:
            return f"before the loop at {self._line(home.loop.start)}"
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
            yield Obstacle(place.site, known("leaves the step"))
