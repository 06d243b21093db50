"""Runs programs one after another, importing TensorFlow once: runner.py RESULTS PROGRAM...

The results are a JSON list with the last line that each printed, or its error.
"""

import contextlib
import gc
import io
import json
import os
import re
import runpy
import sys
import traceback

import tensorflow as tf

# Each takes a tenth of a second or more, so a program that has them makes only a few passes.
# So does its fixed form.
SLOW_CALLS = re.compile(
    r"\.(predict|fit|evaluate|clear_session|load_model|\w+_on_batch)\(|# few passes"
)


def short_range(*bounds):
    return range(*bounds)[:6]


def last_line(program):
    tf.keras.backend.clear_session()
    tf.keras.backend.set_floatx("float32")
    if not hasattr(tf.keras, "ops"):  # Keras 3 has just reset it
        tf.keras.mixed_precision.set_global_policy(None)
    with open(program, encoding="utf-8") as file:
        is_slow = SLOW_CALLS.search(file.read())
    os.chdir(os.path.dirname(program))
    sys.path.insert(0, os.getcwd())
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            if os.path.exists("prepare.py"):
                runpy.run_path("prepare.py")
            runpy.run_path(program, {"range": short_range} if is_slow else {}, "__main__")
    except Exception:
        return {"error": traceback.format_exc(limit=-3)}
    finally:
        folder = sys.path.pop(0)
        for name in [file.removesuffix(".py") for file in os.listdir(folder)]:
            sys.modules.pop(name, None)
    return {"line": printed.getvalue().splitlines()[-1]}


if __name__ == "__main__":
    tf.keras.layers.Dense(1)  # Keras is imported on first use
    gc.freeze()  # or each `clear_session` would go through all that TensorFlow has imported
    with open(sys.argv[1], "w", encoding="utf-8") as results:
        json.dump([last_line(program) for program in sys.argv[2:]], results)
