"""Goes through every expression of a run, as a tracer would meet it."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping

from tf_leak_lint._analysis.domain.collections import Collection, Stream
from tf_leak_lint._analysis.domain.events import CallsUnknown, Event
from tf_leak_lint._analysis.domain.objects import Class, class_of
from tf_leak_lint._analysis.domain.values import (
    INDEXED,
    SHAPE,
    Number,
    String,
    Unknown,
    Value,
    Why,
)
from tf_leak_lint._fixes.conditions.dtypes import ARITHMETIC, FLOATS, Dtypes
from tf_leak_lint._fixes.conditions.evaluated import Result
from tf_leak_lint._fixes.conditions.obstacles import Obstacle, Reason, known, unknown
from tf_leak_lint._fixes.conditions.operands import (
    Operands,
    is_of_graph_library,
    is_tensor,
)
from tf_leak_lint._fixes.conditions.runs import Run
from tf_leak_lint._libraries.keras import events as keras
from tf_leak_lint._libraries.keras.in_graphs import GRAPH_METHODS
from tf_leak_lint._libraries.keras.values import Layer, Loss
from tf_leak_lint._libraries.tensorflow import events as tf
from tf_leak_lint._libraries.tensorflow import in_graphs
from tf_leak_lint._libraries.tensorflow.values import Tape, Tensor, Variable
from tf_leak_lint._queries import syntax
from tf_leak_lint._queries.syntax import Role
from tf_leak_lint._source import ir

# What a converted argument is needed as, besides a dtype by its name.
ANY_DTYPE, OWN_DTYPE, MODEL_INPUT, ANY_FLOAT = "any", "own", "model input", "float"
NEEDS_VALUE = known("needs a value that a graph does not have yet")
UNTRIED = unknown("is not known to work in a graph")
_NOT_AS_TENSOR = unknown("is not known to work the same on a tensor")
_NO_DTYPE = unknown("meets a tensor whose dtype is not known")
_ROUNDED = unknown("would be worked out after a cast, and so lose precision")
_ITERATED = unknown("may be a tensor that Python goes through")
_ONLY_ONCE = known("is called for its effect, which a graph would not repeat")
_CANCELLING = ("Add", "Subtract", "Power", "MatrixMultiply")

_METHODS = (tf.AddsNode, tf.TakesGradient, tf.TracesItself, keras.UpdatesMetric, keras.ReadsMetric)
_SCORED = ("y_true", "y_pred", "sample_weight", "labels")

Argument = tuple[int | str | None, Value]  # by position or keyword


class GraphCode:
    def __init__(
        self, run: Run, converted: Mapping[str, Value], dtypes: Dtypes, *, is_traced: bool = False
    ) -> None:
        self._run, self._results, self._dtypes = run, run.results, dtypes
        self._is_traced = is_traced
        self._followed = {call.site.node for call in run.calls}
        self._has_shape_by_data = False
        self._squeezes = any(event.name == "tf.squeeze" for event in run.events)
        self.operands = Operands(run, converted)
        self.needs: dict[str, set[str]] = defaultdict(set)
        self.shape_reads: list[Obstacle] = []  # they need every dimension to be known
        self.obstacles: list[Obstacle] = []
        for result in reversed(run.evaluated) if converted else ():
            if isinstance(node := result.node, ir.Operation) and node.operator in ARITHMETIC:
                operands = self._values(result, node.operands)
                dtypes.unify([one for one in operands if not self.operands.converted_from(one)])
        for result in run.evaluated:
            reasons = filter(None, (self._check(result), self._check_role(result)))
            self.obstacles += [self._obstacle(result, reason) for reason in reasons]
        if self._has_shape_by_data:
            self.obstacles += self.shape_reads

    def _obstacle(self, result: Result, reason: Reason) -> Obstacle:
        return Obstacle(self._run.places[result.node].site, reason)

    def _values(self, whole: Result, nodes: list[ir.Node]) -> list[Value]:
        return [value for node in nodes if (value := self._results.value(whole, node))]

    def _check(self, result: Result) -> Reason | None:
        node = result.node
        if isinstance(node, ir.Call):
            return self._call(result, node)
        if isinstance(node, (ir.Operation, ir.Test)):
            return self._operation(result, node.operator, self._values(result, node.operands))
        if isinstance(node, ir.Attribute):
            return self._attribute(result, node)
        if isinstance(node, ir.Subscript):
            return self._subscript(result, node)
        if isinstance(node, ir.Template) and self.operands.is_symbolic(result.value):
            return NEEDS_VALUE
        return UNTRIED if isinstance(node, ir.Yield) else None

    def _check_role(self, result: Result) -> Reason | None:
        place, value = self._run.places[result.node], result.value
        if isinstance(update := place.parent, ir.Update) and update.value is result.node:
            before = self._values(result, [update.target])
            if any(self._is_converted_data(one) for one in before):
                return known("changes an array in place")
            if not any(isinstance(one.base, Collection) for one in before):
                return self._operation(result, update.operator, [*before, value])
        role = place.role
        if role is Role.VALUE or not self.operands.is_symbolic(value):
            return None
        if isinstance(value.base, Collection):
            return None
        if role is Role.TESTED:
            return known("decides a branch in Python")
        is_unpacked = role is Role.UNPACKED and not self.operands.converted_from(value)
        return None if is_unpacked or self._is_list(value) else _ITERATED

    def _is_converted_data(self, value: Value) -> bool:
        is_data = not isinstance(value.base, (Number, Tensor, Collection))
        return is_data and bool(self.operands.converted_from(value))

    def _is_list(self, value: Value) -> bool:
        """The evaluator takes what an op gives for a tensor, even if that is a list of them."""
        base = value.base
        if isinstance(base, Collection) or not self.operands.is_symbolic(base):
            return True
        if base.operator and base.operator != INDEXED:
            return any(isinstance(s.base, Tensor) and self._is_list(s) for s in base.sources[:2])
        made = self._results.origin(base)
        is_gradient = bool(base.sources) and isinstance(base.sources[0].base, Tape)
        name = made and self._results.library_name(made)
        return is_gradient or bool(name and in_graphs.gives_list(name))

    def _operation(self, result: Result, operator: str, operands: list[Value]) -> Reason | None:
        symbolic = [one for one in operands if self.operands.is_symbolic(one)]
        converted = [one for one in symbolic if self.operands.converted_from(one)]
        if operator in ("Is", "IsNot"):
            self.operands.settle(result.value)
            return _NOT_AS_TENSOR if converted else None
        if (
            operator in ARITHMETIC
            and any(map(class_of, operands))
            and result.node not in self._followed
        ):
            return known("runs an operator of the project's own, which was not followed")
        if all(isinstance(one.base, Collection) for one in symbolic):
            return None
        if operator in ("In", "NotIn", "Chain") or isinstance(result.value.base, String):
            return NEEDS_VALUE
        if not converted or operator in ("And", "Or", "Not"):
            return None
        has_list = any(isinstance(one.base, Collection) for one in operands)
        if operator not in ARITHMETIC or (has_list and not any(map(is_tensor, operands))):
            return _NOT_AS_TENSOR
        tensors = [one for one in symbolic if one not in converted]
        reason = self._meet(converted, tensors)
        is_rounded = not tensors and operator in _CANCELLING and self._dtypes.of_layers != "float64"
        return reason or (_ROUNDED if is_rounded else None)

    def _meet(self, converted: list[Value], tensors: list[Value]) -> Reason | None:
        """Eagerly an array or a number takes the tensor's dtype. In a graph it has to have it."""
        dtype = next(filter(None, map(self._dtypes.of, tensors)), None) if tensors else ANY_FLOAT
        for value in converted:
            self._need(value, dtype or self._dtypes.of_layers or FLOATS[0])  # a trial's guess
        return None if dtype else _NO_DTYPE

    def _need(self, value: Value, need: str) -> None:
        for name in self.operands.converted_from(value):
            self.needs[name].add(need)

    def _attribute(self, result: Result, node: ir.Attribute) -> Reason | None:
        holder = self._results.value(result, node.value)
        if holder is None or not self.operands.is_symbolic(holder):
            return None
        if node.name == "shape":
            self._reads_shape(result)
        elif node.name not in in_graphs.TENSOR_ATTRIBUTES or self.operands.converted_from(holder):
            is_known = isinstance(holder.base, Variable) or is_of_graph_library(holder)
            return None if is_known else _NOT_AS_TENSOR
        self.operands.settle(result.value)
        return None

    def _reads_shape(self, result: Result) -> None:
        """An assertion that two shapes are equal holds for unknown dimensions too."""
        place = self._run.places[result.node]
        test = place.parent
        if isinstance(test, ir.Test) and test.operator == "Equal":
            are_shapes = all(getattr(side, "name", "") == "shape" for side in test.operands)
            if are_shapes and syntax.is_assertion(place.site):
                return
        self.shape_reads.append(self._obstacle(result, unknown("needs a shape that may vary")))

    def _subscript(self, result: Result, node: ir.Subscript) -> Reason | None:
        holder = self._results.value(result, node.value)
        parts = [syntax.children(i) if isinstance(i, ir.Slice) else [i] for i in node.indices]
        indices = self._values(result, [part for some in parts for part in some])
        if any(map(self.operands.converted_from, indices)):
            return _NOT_AS_TENSOR
        if holder is None or is_tensor(holder):
            return None
        if any(map(self.operands.is_symbolic, indices)):
            return NEEDS_VALUE
        if self._is_converted_data(holder):
            is_plain = all(
                i.base.types[:1] in (("numbers.Number",), ("NoneType",)) for i in indices
            )
            is_array = not isinstance(holder.base, Unknown) or len(node.indices) > 1
            return None if is_plain and is_array else _NOT_AS_TENSOR
        return None

    def _call(self, result: Result, node: ir.Call) -> Reason | None:
        arguments = list(self._arguments(result, node))
        if (name := self._results.library_name(result)) is not None:
            return self._library_call(result, name, arguments)
        event = self._run.event_of(result, *_METHODS)
        if event is not None and not isinstance(event.subject.base, Unknown):
            return self._object_call(event, arguments)
        if node in self._followed or self._run.event_of(result, tf.CallsCompiled):
            made = result.value.base
            return UNTRIED if isinstance(made, Unknown) and made.why is Why.NOT_FOLLOWED else None
        function = node.function
        if isinstance(function, ir.Attribute):
            receiver = self._results.value(result, function.value)
            if receiver is not None and self._is_harmless(result, receiver, function.name):
                is_kept = isinstance(receiver.base, Collection)
                return None if is_kept else self._takes_no_converted(arguments)
        callee = self._results.value(result, function)
        is_record = callee is not None and isinstance(callee.base, Class)
        if is_record and not self._run.event_of(result, CallsUnknown):
            return None
        is_op = getattr(function, "name", "") in in_graphs.STATEFUL_METHODS
        return UNTRIED if is_op else self._untried(result)

    def _untried(self, call: Result) -> Reason:
        """No trial would miss a line in a log."""
        is_dropped = isinstance(self._run.places[call.node].parent, ir.Evaluate)
        given = self._values(call, syntax.children(call.node))
        is_pythons = not any(map(self.operands.is_symbolic, given))
        is_number = isinstance(self._run.places[call.node].parent, (ir.Operation, ir.Test))
        if is_pythons and is_number:
            return known("gives a value that a graph would keep for ever")
        return _ONLY_ONCE if is_dropped else UNTRIED

    def _arguments(self, result: Result, node: ir.Call) -> Iterator[Argument]:
        is_spread = False
        for position, given in enumerate(node.arguments):
            is_spread |= isinstance(given, ir.Starred)
            for value in self._values(
                result, [given.value if isinstance(given, ir.Starred) else given]
            ):
                yield None if is_spread else position, value
        for keyword, given in node.keywords:
            for value in self._values(result, [given]):
                yield keyword, value

    def _is_harmless(self, result: Result, receiver: Value, method: str) -> bool:
        base = receiver.base
        if isinstance(base, Collection):  # what it changes is judged with the other writes
            return not isinstance(base, Stream) and method not in ("index", "count", "sort")
        if isinstance(base, Layer):
            return method in GRAPH_METHODS and base.of_class is None
        if isinstance(base, Tape):
            return method in in_graphs.TAPE_METHODS
        if method in in_graphs.TENSOR_METHODS and isinstance(base, (Tensor, Variable)):
            self._reads_shape(result)
            self.operands.settle(result.value)
            return True
        if method in in_graphs.SHAPE_METHODS:
            return base.operator == SHAPE or not self.operands.is_symbolic(base)
        if isinstance(base, String):
            return not self.operands.is_symbolic(result.value)
        is_read = isinstance(base, Variable) and method in in_graphs.VARIABLE_METHODS
        return is_read or is_of_graph_library(base)

    def _takes_no_converted(self, arguments: list[Argument]) -> Reason | None:
        is_given = any(self.operands.converted_from(value) for _, value in arguments)
        return _NOT_AS_TENSOR if is_given else None

    def _object_call(self, event: Event, arguments: list[Argument]) -> Reason | None:
        """Layers, losses and metrics convert and cast what they are given."""
        if isinstance(event, tf.TakesGradient):
            return self._gradient(arguments)
        is_forward = isinstance(event, keras.RunsForward)
        is_score = isinstance(event, keras.UpdatesMetric) or isinstance(event.subject.base, Loss)
        if not is_forward and not is_score:
            return self._takes_no_converted(arguments)
        for key, value in arguments:
            self._check_rank(value)
            if key in ((0, "inputs") if is_forward else (0, 1, 2, *_SCORED)):
                self._need(value, MODEL_INPUT if is_forward else ANY_DTYPE)
            elif self.operands.converted_from(value):
                return _NOT_AS_TENSOR
        return None

    def _gradient(self, arguments: list[Argument]) -> Reason | None:
        """The gradients of the outputs have the dtype of the target."""
        weights = [value for key, value in arguments if key in (2, "output_gradients")]
        converted = [value for value in weights if self.operands.converted_from(value)]
        targets = [value for key, value in arguments if key in (0, "target")]
        if converted and all(not isinstance(one.base, Collection) for one in weights + targets):
            arguments = [pair for pair in arguments if pair[1] not in converted]
            return self._takes_no_converted(arguments) or self._meet(converted, targets)
        return self._takes_no_converted(arguments)

    def _check_rank(self, value: Value) -> None:
        """With a dimension that is not known, `squeeze` leaves the rank unknown too."""
        if not self._squeezes:
            return
        parts = self._run.timeline.ancestry([value], lambda part: part.born >= self._run.start)
        for made in filter(None, map(self._results.origin, parts)):
            node = made.node
            is_bare = isinstance(node, ir.Call) and len(node.arguments) + len(node.keywords) == 1
            is_squeeze = is_bare and self._results.library_name(made) == "tf.squeeze"
            if is_squeeze and node in self._run.places:
                self._reads_shape(made)

    def _library_call(self, result: Result, name: str, arguments: list[Argument]) -> Reason | None:
        given = [value for _, value in arguments]
        symbolic = [value for value in given if self.operands.is_symbolic(value)]
        if in_graphs.reads_static_shape(name):
            if not all(map(self._is_list, symbolic)):
                self._reads_shape(result)
            if name == "len":
                self.operands.settle(result.value)
                return None
        if self._is_traced and in_graphs.writes_summary(name):
            for key, value in arguments:
                self._need(value, "int64" if key in (2, "step") else ANY_DTYPE)
            return None
        if self._run.event_of(result, tf.AddsOp, tf.Assigns) and isinstance(result.value, Tensor):
            return self._op(name, arguments)
        if self._run.event_of(result, keras.MakesLayer):  # judged with the other events
            return None
        if name == "map" and len(given) == 2:
            is_seen = result.node in self._followed or self._run.event_of(result, tf.AddsOp)
            return None if is_seen and all(map(self._is_list, symbolic)) else UNTRIED
        if in_graphs.works_when_traced(name):
            if in_graphs.iterates(name):
                return None if all(map(self._is_list, symbolic)) else _ITERATED
            if name in ("isinstance", "hasattr", "tf.is_tensor", "keras.backend.int_shape"):
                self.operands.settle(result.value)
            return self._takes_no_converted(arguments)
        if in_graphs.is_pure(name):
            return NEEDS_VALUE if symbolic else None
        if name.partition(".")[0] in sys.stdlib_module_names:
            return known("would be run only while it is traced")
        return self._untried(result)

    def _op(self, name: str, arguments: list[Argument]) -> Reason | None:
        if in_graphs.differs_when_traced(name):
            return _ONLY_ONCE if in_graphs.writes_summary(name) else UNTRIED
        given = [value for _, value in arguments]
        if in_graphs.shapes_by_data(name) and any(map(self.operands.is_symbolic, given)):
            self._has_shape_by_data |= not name.endswith("where") or len(given) == 1
        if name == "tf.constant" and any(map(self.operands.is_symbolic, given)):
            return NEEDS_VALUE
        converted = [pair for pair in arguments if self.operands.converted_from(pair[1])]
        if in_graphs.is_loss(name):
            for value in given:
                self._check_rank(value)
        if converted and in_graphs.matches_dtypes(name):
            tensors = [value for value in given if is_tensor(value)]
            return self._meet([value for _, value in converted], tensors) if tensors else _NO_DTYPE
        for key, value in converted:
            need = _need_of(name, key, is_alone=len(given) == 1)
            is_put_together = isinstance(value.base, Collection) and value.born >= self._run.start
            if need is None or is_put_together:
                return _NOT_AS_TENSOR
            self._need(value, need)
        return None


def _need_of(op: str, key: int | str | None, *, is_alone: bool) -> str | None:
    if in_graphs.casts(op):
        return ANY_DTYPE if key in (0, "x") else None
    if in_graphs.is_loss(op):
        if key not in (0, 1, *_SCORED):
            return None
        return OWN_DTYPE if op.startswith("tf.nn.") else ANY_DTYPE
    if in_graphs.converts(op) and not is_alone:
        return None  # it does not cast a tensor, as it does an array
    takes_first = in_graphs.keeps_dtype(op) or in_graphs.takes_indices_first(op)
    is_indices = key in (1, "indices") and in_graphs.takes_indices_second(op)
    return OWN_DTYPE if (key == 0 and takes_first) or is_indices else None
