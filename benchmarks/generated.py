"""Projects of any size, as file names and texts, to show how the time grows."""

from __future__ import annotations

from textwrap import indent

_MODEL = 'import tensorflow as tf\n\nmodel = tf.keras.models.load_model("model.keras")\n'
_LOOP = """
def serve_{n}(camera):
    while camera.is_open():
        frame = tf.cast(camera.read(), tf.float32) / {n}
        print(model.predict(frame))
"""


def many_files(size: int) -> dict[str, str]:
    scripts = {
        f"script_{n}.py": "from shared import model, tf\n" + _LOOP.format(n=n) for n in range(size)
    }
    return {"shared.py": _MODEL, **scripts}


def long_file(size: int) -> dict[str, str]:
    return {"long.py": _MODEL + "".join(_LOOP.format(n=n) for n in range(size))}


def deep_calls(size: int) -> dict[str, str]:
    chain = "".join(f"\ndef step_{n + 1}(x):\n    return step_{n}(x + 1)\n" for n in range(size))
    leaf = "\ndef step_0(x):\n    return model.predict(x)\n"
    return {"deep.py": f"{_MODEL}{leaf}{chain}\nwhile True:\n    step_{size}(observe())\n"}


def cleared_sessions(size: int) -> dict[str, str]:
    loop = "while True:\n    tf.keras.backend.clear_session()\n    model.predict_on_batch(read())\n"
    return {
        "cleared.py": _MODEL
        + "".join(f"\nif mode == {n}:\n{indent(loop, '    ')}" for n in range(size))
    }


def diamonds(size: int) -> dict[str, str]:
    base = "\nclass Level0:\n    def act(self, x):\n        return model.predict(x)\n"
    levels = "".join(
        f"\nclass Left{n}(Level{n}): pass\nclass Right{n}(Level{n}): pass\n"
        f"class Level{n + 1}(Left{n}, Right{n}): pass\n"
        for n in range(size)
    )
    loop = f"\nwhile True:\n    Level{size}().act(observe())\n"
    return {"diamonds.py": _MODEL + base + levels + loop}


def re_exporting_package(size: int) -> dict[str, str]:
    """Each module imports the package, and so all the others."""
    step = "\ndef step_{n}(x):\n    return tf.add(lab.step_0(x), {n})\n"
    parts = {
        f"lab/part_{n}.py": "import tensorflow as tf\nimport lab\n" + step.format(n=n)
        for n in range(size)
    }
    exports = "".join(f"from .part_{n} import step_{n}\n" for n in range(size))
    return {"lab/__init__.py": exports, **parts}


def star_importing_package(size: int, *, is_cyclic: bool = False) -> dict[str, str]:
    """The package star-imports its modules, and each of them uses a name of another."""
    source = "from lab import *\nfrom .part_{other} import *" if is_cyclic else "import lab"
    part = (
        f"import tensorflow as tf\nfrom numpy import *\n{source}\n\nSIZE_{{n}} = {{n}}\n\n"
        "def step_{n}(x):\n    return tf.add({prefix}step_0(x), abs({prefix}SIZE_{other}))\n"
        "\nclass Part{n}({prefix}Base):\n    pass\n"
    )
    prefix = "" if is_cyclic else "lab."
    parts = {
        f"lab/part_{n}.py": part.format(n=n, other=(n + 1) % size, prefix=prefix)
        for n in range(size)
    }
    exports = "".join(f"from .part_{n} import *\n" for n in range(size))
    return {
        "lab/__init__.py": f"from .base import *\n{exports}",
        "lab/base.py": "class Base:\n    pass\n",
        **parts,
    }
