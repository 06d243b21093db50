from __future__ import annotations

from collections.abc import Iterator

from tf_leak_lint._libraries.events import Trains
from tf_leak_lint._libraries.keras.events import (
    BuildsModel,
)
from tf_leak_lint._queries.fitting import ranges
from tf_leak_lint._queries.links import Link
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.repetition import ONCE
from tf_leak_lint._rules.in_tests import doubted_in_tests
from tf_leak_lint._rules.places import at
from tf_leak_lint._rules.problem import Problem, called
from tf_leak_lint._rules.registry import rule

_RANGES = {
    "caffe": "about -124 to 151",
    "tf": "-1 to 1",
    "torch": "about -2.1 to 2.6",
    "raw": "0 to 255",
}
_HARMED = Link("harmed", "the layers that are trained cannot adapt to a range this near")
_NEAR = 3  # times as wide or as narrow


@rule("TFL706", "wrong-input-range", wrong_result=True)
@doubted_in_tests
def wrong_input_range(program: Program) -> Iterator[Problem]:
    """A pretrained model of `keras.applications` is given pixels in a range it was not made for.

    Each family was trained on one range, which its `preprocess_input` gives:

    | Range | Families |
    | --- | --- |
    | 0 to 255 | EfficientNet, ConvNeXt, MobileNetV3, RegNet and ResNetRS, which rescale inside |
    | About -124 to 151 | VGG and ResNet |
    | About -2.1 to 2.6 | DenseNet |
    | -1 to 1 | MobileNet, MobileNetV2, ResNetV2, Inception, Xception and NASNet |

    We pretrained a small convolutional network on scikit-learn's digits, on each range in turn, to
    an accuracy of 0.98 or 0.99. Given another range, its predictions scored from 0.08 to 0.96. A
    new head on its frozen trunk lost at most 2 points if the range was within three times the
    right width. It lost 3 to 8 points further off, and scored 0.11 to 0.35 on a range that was
    over fifty times too narrow.

    The source must show that:

    - the weights are the published ones: `"imagenet"`, or a file that is named as theirs are;
    - the pixels come from a known reader or are divided by 255, and all that is done to them on
      the way to the model is in sight;
    - the model cannot adapt to the range: it only predicts, or the range is over three times too
      wide or too narrow.

    Instead: pass pixels from 0 to 255 through the family's `preprocess_input`, and scale them in no
    other way.
    """
    made = {event.result: event for event in program.events(BuildsModel)}
    feedings = list(ranges.feedings(program))
    # Where a setting chooses among pipelines, the right one may be this model's.
    suited = {(one.use, one.model) for one in feedings if not one.given.differs_from(one.wanted)}
    for use, model, family, given, wanted in feedings:
        if (use, model) in suited:
            continue
        is_near = 1 / _NEAR < abs(given.factor / wanted.factor) < _NEAR
        may_adapt = is_near and bool(program.events(Trains))
        name = f"`{model.class_name}`{'' if model in made else at(model.site)}"
        yield Problem(
            made.get(model, use),
            ONCE.doubted(_HARMED, may_adapt),
            f"{name} was trained on pixels from "
            f"{_RANGES[family.mode]}, but {called(use)}{at(use.site)} gives it {given.range}",
            f"pass pixels from 0 to 255 through `keras.applications.{family.module}."
            "preprocess_input`, and scale them in no other way",
        )
