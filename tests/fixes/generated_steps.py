"""Small eager training programs, put together at random. Each prints its weights at the end."""

import random
from textwrap import indent

HEAD = """\
import threading, types
import numpy as np
import tensorflow as tf

tf.keras.utils.set_random_seed(0)  # few passes will do
rows = np.random.rand(240, 3).astype("{dtype}") + {offset}
answers = rows.sum(1, keepdims=True) - 2 * {offset}
base = np.full((1, 3), {offset}, "{dtype}")
model = tf.keras.Sequential([tf.keras.Input((3,)), tf.keras.layers.Dense(1)])
optimizer, lock = tf.keras.optimizers.SGD(0.05), threading.Lock()
weight, table, state, array = 1.0, {{"w": 1.0}}, types.SimpleNamespace(w=1.0), np.ones(1, "float32")
log, seen = [], {{"n": 0}}

def square(error):
    return tf.reduce_mean(tf.square(error))
def weighted(loss):
    return {weight} * loss
def add_penalty(terms, out):
    terms.append(0.5 * square(out))
def clip_by_tensorflow(gradients):
    for i, g in enumerate(gradients):
        gradients[i] = tf.clip_by_value(g, -0.1, 0.1)
def clip_by_numpy(gradients):
    for i, g in enumerate(gradients):
        gradients[i] = tf.constant(np.clip(g.numpy(), -0.1, 0.1))
def remember(value):
    log.append(float(tf.reduce_sum(value)))
"""
BATCHES = [
    "x, y = rows[step::60], answers[step::60]",
    "x, y = rows[: step + 2], answers[: step + 2]",
    "x, y = rows[step : step + 4], answers[step : step + 4]",
    "pick = np.random.choice(240, 4)\nx, y = rows[pick], answers[pick]",
    "x = tf.cast(rows[step::60] - base, tf.float32)\ny = tf.cast(answers[step::60], tf.float32)",
]
# How a number is read, and how a pass may change it.
WEIGHTS = {
    "1.0": "pass",
    "weight": "weight = weight * 0.7",
    'table["w"]': 'table["w"] *= 0.7',
    "state.w": "state.w = 1 / (step + 2)",
    "array": "array *= 0.7",
    "array[0]": "array[0] = 1 / (step + 2)",
}
FORWARDS = ["out = model({x})", "out = model({x}, training=True)", "h = {x}\nout = model(h)"]
LOSSES = [
    "loss = square(out - y)",
    "loss = weighted(square(out - y))",
    "loss = square(out - y) * {weight}",
    "loss = square(out - y) / (1 + step / 3)",
    "loss = tf.reduce_sum(tf.square(out - y)) / len(y)",
    "loss = square(out - (y - y.mean()))",
    "loss = square(out - y + np.random.rand())",
    "terms = [square(out - y)]\nadd_penalty(terms, out)\nloss = sum(terms)",
    "terms = [square(out - y)]\nif step % 2:\n    add_penalty(terms, out)\nloss = tf.add_n(terms)",
    'terms = {{"fit": square(out - y)}}\nterms["size"] = square(out)\nloss = sum(terms.values())',
    "loss = square(out - y)\nfor w in model.trainable_variables:\n    loss += 0.3 * square(w)",
    "loss = square(out - y)\nif loss > 1:\n    loss = loss / 2",
    'loss = square(out - y)\nseen["n"] += 1\nloss = loss / seen["n"]',
]
BETWEEN = [
    "clip_by_tensorflow(gradients)",
    "clip_by_numpy(gradients)",
    "gradients = [tf.clip_by_norm(g, 0.2) for g in gradients]",
    "gradients[0] = gradients[0] * {weight}",
    "gradients.reverse()\ngradients = gradients[::-1]",
    "remember(loss)",
    "log.append(float(model.trainable_variables[1][0]))",
    "if step > 2:\n    gradients = [g / 2 for g in gradients]",
]
UPDATE = "optimizer.apply_gradients(zip(gradients, model.trainable_variables))"
UPDATES = [
    UPDATE,
    UPDATE,
    f"with lock:\n    {UPDATE}",
    f"if step % 3:\n    {UPDATE}",
    "for w, g in zip(model.trainable_variables, gradients):\n    w.assign_sub(0.05 * g)",
]
AFTER = ["remember(loss)", "log.append(float(out[0, 0]))", "log.append(float(gradients[1][0]))"]
PLACES = [
    ("", "{step}"),
    ("def learn(x, y, step):\n{inner}\n", "learn(x, y, step)"),
    (
        "class Agent:\n    def learn(self, x, y, step):\n{innermost}\nagent = Agent()\n",
        "agent.learn(x, y, step)",
    ),
]


def program(seed):
    choose = random.Random(seed)
    weight, batch = choose.choice(list(WEIGHTS)), choose.choice(BATCHES)
    dtype, offset = choose.choice([("float32", 0), ("float64", 0), ("float64", 1e7)])
    is_tensor = "tf.cast" in batch
    losses = [each for each in LOSSES if not (is_tensor and "y.mean" in each)]
    taped = f"{choose.choice(FORWARDS)}\n{choose.choice(losses)}"
    step = "\n".join(
        [
            "with tf.GradientTape() as tape:",
            indent(taped, "    "),
            "gradients = tape.gradient(loss, model.trainable_variables)",
            *choose.sample(BETWEEN, choose.choice([0, 0, 1, 2])),
            choose.choice(UPDATES),
            *choose.sample(AFTER, choose.choice([0, 1])),
        ]
    ).format(weight=weight, x="x" if is_tensor or not offset else "x - base")
    if offset:  # the labels are small again, as the inputs are
        batch += "\ny = y - 1e7" if not is_tensor else "\ny = y * 0 + 1"
    forms = {"step": step, "inner": indent(step, " " * 4), "innermost": indent(step, " " * 8)}
    definition, call = (part.format(**forms) for part in choose.choice(PLACES))
    body = "\n".join([batch, call, choose.choice([WEIGHTS[weight], "pass"])])
    return (
        HEAD.format(dtype=dtype, offset=offset, weight=weight)
        + f"{definition}for step in range(60):\n{indent(body, '    ')}\n"
        + "print([100 * float(v) for w in model.get_weights() for v in w.ravel()], log)\n"
    )
