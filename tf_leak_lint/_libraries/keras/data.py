"""Keras's loaders and its helpers for arrays."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.collections import listed
from tf_leak_lint._analysis.domain.values import WHOLE, Value
from tf_leak_lint._analysis.interpreter import callbacks, containers
from tf_leak_lint._analysis.interpreter.hooks import UNSEEN, Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries import layouts
from tf_leak_lint._libraries.making import unknown_from
from tf_leak_lint._libraries.numpy import array
from tf_leak_lint._libraries.tensorflow.data import is_on
from tf_leak_lint._libraries.tensorflow.events import LoadsDataset, ReadsLabels
from tf_leak_lint._libraries.tensorflow.values import Dataset
from tf_leak_lint._source import ir

library = Library("keras.data")
library.function("keras.datasets.*.load_data")(array(layouts.whole))
library.function("keras.utils.to_categorical")(array())
library.function("keras.*.pad_sequences")(array(layouts.padded))
library.function("keras.*.{img_to_array,load_img}")(array(layouts.batch))


@library.function("keras.*.preprocess_input")
def _preprocess(call: Call) -> Value | None:
    """It changes an array of floats in place, which a caller who drops the result relies on."""
    m, given, result = call.machine, call.argument(0, "x"), array()(call)
    if (
        given
        and result
        and isinstance(m.statement, ir.Evaluate)
        and call.node in m.statement.values
    ):
        containers.replace(m, given, None, result)
    return result


@library.function("{keras,keras_preprocessing}.*.ImageDataGenerator")
@library.function("keras.preprocessing.image.ImageDataGenerator")
def _generator(call: Call) -> Value:
    callbacks.hand_over(call.machine, call.inputs, UNSEEN)
    return unknown_from(call)


def _loader(call: Call, *, shuffles: bool) -> Dataset:
    given = call.arguments
    reshuffles = not given.is_open and is_on(given.get(None, "shuffle"), default=shuffles)
    event = call.record(LoadsDataset)
    event.result = Dataset(call.now, call.inputs, call.name, (), event, reshuffles)
    return event.result


@library.function("keras.{utils,preprocessing}.*_dataset_from_*")
def _from_directory(call: Call) -> Value:
    subset, shuffles = call.argument(None, "subset"), call.name.endswith("directory")
    if subset is not None and subset.constant == "both":  # the second is never shuffled
        first = _loader(call, shuffles=shuffles)
        return listed(call.now, [first, Dataset(call.now, call.inputs, call.name, (), first.made)])
    return _loader(call, shuffles=shuffles)


@library.guess("{flow,flow_from_directory,flow_from_dataframe}")
def _flow(call: Call) -> Value:
    return _loader(call, shuffles=True)


@library.attribute("tf.data.Dataset.{classes,labels,filenames,filepaths,file_paths}")
def _labels(call: Call) -> Value:
    event = call.record(ReadsLabels)
    event.result = call.unknown(WHOLE)
    return event.result
