"""What the operations on arrays, tensors and data sets do, by the bare names that they share.

NumPy, pandas, OpenCV, Pillow, scikit-learn, TensorFlow and Keras's layers agree on most of them.
"""

from __future__ import annotations

import re


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


DATA_KEYWORDS = ("x", "X", "inputs", "input", "images", "image", "logits", "tensor", "a", "src")
GIVE_TUPLES = (
    *("train_test_split", "sklearn.utils.shuffle", "sklearn.utils.resample"),
    *("fit_resample", "fit_sample", "load_data"),
)
RUN_LAYERS = _names("__call__ call predict predict_on_batch predict_generator")
OVERSAMPLE = _names("fit_resample fit_sample")
TRANSFORM = _names("transform fit_transform")
# Methods that work on their argument, and not on their receiver.
TAKE_DATA = (
    RUN_LAYERS
    | OVERSAMPLE
    | TRANSFORM
    | _names("inverse_transform random_transform standardize texts_to_sequences")
)
IN_PLACE = _names("standardize normalize")  # if their result is dropped
VIEWS = _names("values iloc loc T")
REDUCES = re.compile(r"(reduce_)?(sum|mean|max|min)")
LOAD_ARRAYS = _names("flow flow_from_dataframe timeseries_dataset_from_array")

# Pixels from 0 to 255.
READ_PIXELS = re.compile(
    r"cv2\.(imread|imdecode)|(imageio(\.v\d)?|skimage\.io)\.imread|PIL\.Image\.open|keras.*\.load_img"
    r"|tf\.(io|image)\.decode_(jpeg|png|image|bmp|gif)|keras\..*image_dataset_from_directory"
    r"|flow_from_(directory|dataframe)"
)
DECODES = re.compile(r"decode_(jpeg|png|image|bmp|gif)")  # to integers
PIXEL_DATASETS = re.compile(r"keras\.datasets\.(mnist|fashion_mnist|cifar10|cifar100)\.load_data")
BUFFERS = _names("zeros ones empty ndarray full")  # they are made to be filled
SOURCES = BUFFERS | _names(
    "Input placeholder arange linspace load_data imread imdecode open"
    " load_img decode_jpeg decode_png decode_image decode_bmp decode_gif load read_csv read_excel"
)
RANDOM_SOURCES = _names(
    "rand randn random normal uniform randint random_normal random_uniform truncated_normal"
)

# The result has the same shape and the same numbers.
KEEP_ALL = _names(
    "array asarray asanyarray astype float32 float64 copy numpy cast identity constant to_numpy"
    " convert_to_tensor stop_gradient values shuffle cache prefetch repeat take skip filter map zip"
    " with_options Input InputLayer __call__ call predict predict_on_batch predict_generator"
    " Dropout dropout iloc loc"
)
# The numbers stay in their range, though they may be moved or interpolated.
KEEP_RANGE = KEEP_ALL | _names(
    "reshape expand_dims squeeze transpose T stack vstack concatenate concat append ravel flatten"
    " tile img_to_array cvtColor convert grayscale_to_rgb rgb_to_grayscale resize resize_with_pad"
    " resize_with_crop_or_pad central_crop crop smart_resize pad ensure_shape batch unbatch"
    " from_tensor_slices DataFrame drop Resizing CenterCrop Reshape Flatten ZeroPadding2D"
    " UpSampling2D Concatenate random_crop RandomCrop clip clip_by_value GaussianBlur"
)
# scikit-image's functions of those names give floats from 0 to 1.
CHANGES_RANGE = re.compile(r"skimage\.(?!io)")

FLIPS = re.compile(r"RandomFlip|(stateless_)?random_flip_\w+|(horizontal|vertical)_flip")
# A crop is left out: it is often the only way in which pictures get their size.
AUGMENTS = re.compile(
    r"Random(Flip|Rotation|Zoom|Translation|Contrast|Brightness|Shear|Height|Width|Hue|Saturation)"
    r"|RandAugment|(stateless_)?random_(flip_\w+|brightness|contrast|hue|saturation|transform)"
    r"|random_(rotation|shift|shear|zoom)"
)
# Fixed changes by which people make a second picture of one.
VARIES = _names("flip fliplr flipud flip_left_right flip_up_down rot90 rotate warpAffine mirror")
GENERATOR_AUGMENTS = (
    *("rotation_range", "width_shift_range", "height_shift_range", "brightness_range"),
    *("shear_range", "zoom_range", "channel_shift_range", "horizontal_flip", "vertical_flip"),
)
GENERATOR_NORMALIZES = (
    *("featurewise_center", "samplewise_center", "zca_whitening"),
    *("featurewise_std_normalization", "samplewise_std_normalization"),
)

SCALERS = re.compile(r"sklearn\.preprocessing\.(\w+Scaler|QuantileTransformer|PowerTransformer)")
OVERSAMPLERS = re.compile(r"imblearn\.(over_sampling|combine)\.")
