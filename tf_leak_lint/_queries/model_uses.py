"""Tells a model that is used as a whole from a block of a larger one."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.aliases import loads
from tf_leak_lint._analysis.domain.cardinality import LoopKind
from tf_leak_lint._analysis.domain.events import CallsUnknown, Event, Mode, NotFollowed
from tf_leak_lint._analysis.domain.heap import Change
from tf_leak_lint._analysis.domain.paths import loops_around
from tf_leak_lint._analysis.domain.values import Value
from tf_leak_lint._libraries.keras.events import (
    BuildsModel,
    CallsModel,
    LoadsModel,
    RunsForward,
    UsesModel,
)
from tf_leak_lint._libraries.tensorflow.values import is_symbolic
from tf_leak_lint._queries import lifetimes
from tf_leak_lint._queries.program import Program
from tf_leak_lint._source import ir


class ModelUses:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._uses: dict[Value, list[Event]] = {}
        self._parts = {w.value.base for w in program.writes if w.change is not Change.BIND}
        for event in program.events(UsesModel, RunsForward):
            self._note(event.subject, event, is_part=_is_inner_call(event))
        for call in program.events(CallsUnknown):
            # `train(model)` uses it. `outer.add(model)` may not.
            node = call.site.node
            is_function = isinstance(node, ir.Call) and isinstance(node.function, ir.Name)
            for value in call.arguments.values():
                self._note(value, call, is_part=not is_function)

    def _note(self, model: Value, event: Event, *, is_part: bool) -> None:
        if is_part:
            self._parts.add(model.base)
        else:
            self._uses.setdefault(model.base, []).append(event)

    def of(self, made: Event) -> list[Event]:
        """The uses within the loops that make it."""
        around = loops_around(made.path)
        uses = self._uses.get(made.result, ())
        return [use for use in uses if around and around[-1].holds(use.time)]

    def may_be_used_unseen(self, made: Event) -> bool:
        """Whether a call that was not followed is given it, or something unknown may keep it."""
        program, around = self._program, loops_around(made.path)
        end = around[0].end if around else made.time
        cuts = [c for c in program.between(made.time, end, NotFollowed) if not c.arguments.is_bound]
        if any(value.base is made.result for cut in cuts for value in cut.arguments.values()):
            return True
        return not self.of(made) and any(
            lifetimes.holds(program, value, made.result)
            for call in program.between(made.time, end, CallsUnknown)
            for value in call.arguments.values()
        )

    def is_whole_model(self, made: Event) -> bool:
        if isinstance(made, LoadsModel) or self.of(made):
            return True
        # One that is merely built counts if nothing could have taken it in as a part.
        around = loops_around(made.path)
        if not around or made.result in self._parts:
            return False
        if not around[0].known and around[0].over is not LoopKind.ENDLESS:
            return False
        statement = made.site.statement
        targets = statement.targets if isinstance(statement, ir.Assign) else []
        is_alone = self._program.within(around[0], BuildsModel) == [made]
        return is_alone and all(isinstance(target, ir.Name) for target in targets)


def _is_inner_call(event: Event) -> bool:
    """Whether the model is called as a block of a larger one, as in `x = Block()(x)`."""
    if not isinstance(event, CallsModel):
        return False
    if event.context.mode is Mode.OPAQUE or is_symbolic([event.result]):
        return True
    if isinstance(node := event.site.node, ir.Call) and isinstance(node.function, ir.Call):
        return True
    carried = [load.cell for value in event.arguments.positional for load in loads(value)]
    return any(write.value is event.result for cell in carried for write in cell.writes)
