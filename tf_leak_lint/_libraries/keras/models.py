"""Models: how they are made, and the methods that compile, train and run them."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.collections import listed
from tf_leak_lint._analysis.domain.values import NoneValue, Value
from tf_leak_lint._analysis.interpreter import callbacks, containers
from tf_leak_lint._analysis.interpreter.hooks import Call, Hook
from tf_leak_lint._analysis.interpreter.library_calls import declared_name
from tf_leak_lint._analysis.interpreter.project import Declared
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries.keras import events, training
from tf_leak_lint._libraries.keras.layers import STACK, TRACED_BY_KERAS, configured, note_model
from tf_leak_lint._libraries.keras.values import Compilation, Layer, Model, Optimizer, Stack
from tf_leak_lint._libraries.making import making_of
from tf_leak_lint._libraries.members import member
from tf_leak_lint._libraries.numpy import Array

library = Library("keras.models")
_DECLARED = declared_name(Declared.MODEL)
_COMPILATION = "<compilation>"
_CLASSES = f"keras.{{Model,Sequential,Functional}} {_DECLARED}"


def making(kind: type[events.MakesModel]) -> Hook:
    def make(call: Call) -> Value:
        event = call.record(kind)
        event.result = configured(Model, call, call.arguments.values())
        if call.name == "keras.Sequential":
            call.machine.heap.cell(event.result, STACK).value = Stack(call.now, ())
        return event.result

    return make


build, load = making(events.BuildsModel), making(events.LoadsModel)
library.subclass(_CLASSES)(build)
library.function(f"{_CLASSES} keras.{{clone_model,utils.multi_gpu_model}}")(build)
library.function(
    "keras.applications.{[A-Z]*,*.[A-Z]*,VGG16,VGG19,ResNet50,InceptionV3,Xception,MobileNetV2}"
)(build)
library.function("keras_{hub,nlp,cv}.models.*{Classifier,Backbone,LM,Detector}.from_preset")(load)
library.function(
    "keras.{load_model,saving.load_model,model_from_{json,yaml,config}}"
    " keras.{Model,Sequential}.from_config huggingface_hub.from_pretrained_keras"
)(load)


@library.annotation(_CLASSES)
def _annotated(call: Call) -> Value:
    call.record(events.ShowsModel)
    return call.subject


@library.method("keras.Model.add")
def _add(call: Call) -> Value:
    m = call.machine
    cell = m.heap.cell(call.subject.base, STACK)
    for layer in call.arguments.values()[:1]:
        containers.note_kept(m, call.subject, layer)
        m.heap.set(cell, Stack(m.now, (layer, cell.value or Stack(m.now, (), is_known=False))))
    return NoneValue(m.now, ())


@library.method("keras.Model.pop")
def _pop(call: Call) -> None:
    heap = call.machine.heap
    heap.set(heap.cell(call.subject.base, STACK), Stack(call.now, (), is_known=False))


def _record_use(call: Call, kind: type[events.UsesModel]) -> events.UsesModel:
    event, heap, model = call.record(kind), call.machine.heap, call.subject.base
    event.stack, event.compilation = heap.value(model, STACK), heap.value(model, _COMPILATION)
    position = {"fit": 5, "fit_generator": 4}.get(call.name)
    if (given := call.argument(position, "callbacks")) is not None:
        event.listeners = tuple(callbacks.flattened(call.machine, [given]))
    return event


def _running(kind: type[events.UsesModel], step: str = "") -> Hook:
    """`step` is the method of the model that Keras traces for it."""

    def run(call: Call) -> Value:
        event = _record_use(call, kind)
        if step and isinstance(call.subject.base, Model):
            event.predictions = training.run_steps(call, step)
        event.end = call.now
        event.result = Array(call.now, call.inputs, fresh=True, making=making_of(call, event.stack))
        return event.result

    return run


def _compile(call: Call) -> Value:
    m, eagerly = call.machine, call.argument(None, "run_eagerly")
    compilation = Compilation(m.now, (), call.arguments)
    m.heap.set(m.heap.cell(call.subject.base, _COMPILATION), compilation)
    _record_use(call, events.Compiles)
    if eagerly is not None and eagerly.constant:
        call.record(events.ChoosesEager)
    callbacks.hand_over(m, call.arguments.values(), TRACED_BY_KERAS)
    compiled_with = m.heap.cell(call.subject.base, training.COMPILED_WITH)
    m.write(compiled_with, listed(m.now, call.arguments.values()))
    return NoneValue(m.now, ())


def _proving(hook: Hook, *keywords: str) -> Hook:
    """For an unknown receiver: only Keras's method takes these keywords, or has this name."""

    def guess(call: Call) -> Value | None:
        if (
            not keywords
            or not call.arguments.keywords.keys().isdisjoint(keywords)
            or _has_keras_arguments(call)
        ):
            note_model(call)
        return hook(call)

    return guess


def _has_keras_arguments(call: Call) -> bool:
    given = call.arguments.positional
    if call.name == "compile":
        return any(isinstance(value.base, Optimizer) for value in given)
    inputs = containers.known_items(call.machine, given[0]) if given else None
    is_several = call.name == "predict" and len(inputs or ()) > 1
    return is_several and all(isinstance(value.base, Array) for value in inputs or ())


for _names, _hook, _keywords in (
    ("compile", _compile, ("optimizer", "loss")),
    ("fit", _running(events.Fits, "train_step"), ("epochs", "nb_epoch", "steps_per_epoch")),
    ("fit_generator", _running(events.FitsGenerator, "train_step"), ()),
    ("train_on_batch", _running(events.TrainsOnBatch, "train_step"), ()),
    ("predict", _running(events.Predicts, "predict_step"), ("verbose", "steps")),
    ("evaluate", _running(events.Evaluates, "test_step"), ("return_dict",)),
    ("{predict,test}_on_batch", _running(events.RunsModel), ()),
    ("predict_generator", _running(events.PredictsGenerator), ()),
    ("evaluate_generator", _running(events.RunsModel), ()),
    ("get_layer", lambda call: Layer(call.subject.base.born, call.inputs), ()),
):
    library.method(f"keras.Model.{_names}")(_hook)
    library.guess(_names)(_proving(_hook, *_keywords))

library.method("keras.Model.{predict_classes,predict_proba}")(_running(events.Predicts))
library.method("keras.Model.{load_weights,set_weights,save,save_weights}")(
    _running(events.UsesModel)
)
_own_optimizer = member(Optimizer)


@library.attribute("keras.Model.optimizer")
def _optimizer(call: Call) -> Value | None:
    m = call.machine
    given = callbacks.flattened(m, [m.heap.value(call.subject.base, training.COMPILED_WITH)])
    return next((one for one in given if isinstance(one.base, Optimizer)), _own_optimizer(call))


@library.setter("keras.Model.run_eagerly")
@library.guess("run_eagerly=")
def _run_eagerly(call: Call) -> None:
    if call.arguments.positional[0].constant:
        call.record(events.ChoosesEager)
