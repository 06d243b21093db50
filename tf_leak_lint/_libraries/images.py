"""OpenCV, Pillow and their kin: each call handles one picture."""

from __future__ import annotations

from tf_leak_lint._analysis.domain.values import BATCH, Value
from tf_leak_lint._analysis.interpreter import comparisons
from tf_leak_lint._analysis.interpreter.hooks import Call
from tf_leak_lint._analysis.interpreter.registry import Library
from tf_leak_lint._libraries import layouts
from tf_leak_lint._libraries.events import ReadsVolume, Waits
from tf_leak_lint._libraries.numpy import array

library = Library("images")
library.function("cv2.{imread,imdecode,resize} {imageio,skimage.io}.imread")(array(layouts.batch))
library.function("PIL.Image.open")(lambda call: call.unknown(BATCH))


@library.function("nibabel.load SimpleITK.ReadImage ants.image_read nrrd.read mrcfile.{open,read}")
def _read_volume(call: Call) -> Value:
    call.record(ReadsVolume)
    return call.unknown()


@library.function("cv2.waitKey")
def _key(call: Call) -> Value:
    if not call.number(0, "delay") and all(value.constant == 0 for value in call.inputs):
        call.record(Waits)
    return comparisons.RarelyEqual(call.now, (), fresh=True, distinct=0)
