"""Ordinary code does not meet the budget, and a cut that could hide a finding is told of."""

import pytest

from tests.analysis.marks import mistakes

AGENT = """\
import tensorflow as tf
class Agent:
    def __init__(self):
        self.model = self.build()
    def build(self):
        return tf.keras.Sequential([tf.keras.layers.Dense(2)])
    def act(self, state):
        return self.model.predict(state)  # expect: predict-in-loop
"""
BLOCKS = """\
from tensorflow.keras import Input, Model, layers
def conv(x):
    x = layers.Conv2D(8, 3)(x)
    x = layers.BatchNormalization()(x)
    return layers.ReLU()(x)
def block(x):
    y = conv(conv(conv(x)))
    return layers.Add()([x, y])
def backbone():
    x = picture = Input((32, 32, 8))
"""
BACKBONE = BLOCKS + "    x = block(x)\n" * 200 + "    return Model(picture, x)\n"
LONG = "def prepare(x):\n" + "    x = x + 1\n" * 1200 + "    return x\n"
LOOP = "    for step in range(10_000):\n"
ACT = "        agent.act(observe())\n"
IMPORTS = "from agent import *\nfrom other import *\n"


def relay(count, last):
    """Files that each hand the call on to the next."""
    files = {
        f"relay{n}.py": f"import relay{n + 1}\ndef go(agent):\n    return relay{n + 1}.go(agent)\n"
        for n in range(count)
    }
    return {**files, f"relay{count}.py": last}


ORDINARY = {
    "a deep backbone": (BACKBONE, f"    backbone()\n    agent = Agent()\n{LOOP}{ACT}"),
    "a long set-up": (LONG, f"    prepare(0)\n    agent = Agent()\n{LOOP}{ACT}"),
    "a long step": (LONG, f"    agent = Agent()\n{LOOP}        prepare(step)\n{ACT}"),
    "the last of many agents": (
        BACKBONE,
        "    backbone()\n" + "    agent = Agent()\n" * 12 + LOOP + ACT,
    ),
    "a few warm-ups": (
        LONG,
        "    agent = Agent()\n    prepare(0)\n"
        + "    for _ in range(2):\n        agent.act(observe())\n" * 5
        + LOOP
        + ACT,
    ),
    "a call through many files": (
        LONG + "import relay0\n",
        f"    agent = Agent()\n{LOOP}        prepare(step)\n        relay0.go(agent)\n",
    ),
}


@pytest.mark.parametrize("caller", ["", "train()\n"], ids=["entry point", "script"])
@pytest.mark.parametrize("is_own", [False, True], ids=["imported", "in the file"])
@pytest.mark.parametrize("name", ORDINARY)
def test_what_comes_first_hides_nothing(name, is_own, caller, project):
    other, body = ORDINARY[name]
    main = f"{IMPORTS}{other * is_own}def train():\n{body}{caller}"
    relays = relay(12, "def go(agent):\n    return agent.act(observe())\n")
    assert (
        mistakes(project, {"main.py": main, "agent.py": AGENT, "other.py": other, **relays}) == []
    )
    assert "budget" not in project.run("main.py").err


def write_buried(project, main, last):
    """`relay0.go` reaches `last` only through more code than any budget covers."""
    for name, text in relay(30, last).items():
        padding = "    agent = tidy(agent)\n" * 300
        project.write(name, text.replace("def go(agent):\n", f"def go(agent):\n{padding}"))
    project.write("agent.py", AGENT)
    project.write("main.py", f"import relay0\nfrom agent import Agent\n{main}")


PREDICTS = "def go(agent):\n    return agent.model.predict(observe())\n"
BUILDS = "import keras\ndef go(agent):\n    return keras.Sequential()\n"


@pytest.mark.parametrize("flags", [(), ("--format", "json")])
@pytest.mark.parametrize(
    ("main", "last", "line"),
    [
        ("agent = Agent()\nwhile True:\n    relay0.go(agent)\n", PREDICTS, 5),
        ("net = relay0.go(0)\nwhile True:\n    net.predict(observe())\n", BUILDS, 3),
    ],
    ids=["in a hot loop", "it makes the model"],
)
def test_a_cut_that_could_hide_a_finding_is_named(main, last, line, flags, project):
    write_buried(project, main, last)
    for _ in ("cold", "from the cache"):
        told = project.run("main.py", *flags).err
        assert f"budget under 1 call, and may miss findings: main.py:{line} (`relay" in told


def test_a_cut_that_no_loop_depends_on_is_named_only_on_request(project):
    write_buried(project, "relay0.go(Agent())\n", PREDICTS)
    assert "budget" not in project.run("main.py").err
    assert "ran out of budget for it" in project.run("main.py", "-v").err


def test_the_layers_of_a_deep_backbone_are_still_known(project):
    main = (
        "import tensorflow as tf\nfrom other import backbone\n"
        "net, optimizer = backbone(), tf.keras.optimizers.Adam()\n"
        "@tf.function\ndef step(x):\n    with tf.GradientTape() as tape:\n"
        "        loss = tf.reduce_sum(net(x))  # expect: missing-training-flag\n"
        "    weights = net.trainable_variables\n"
        "    optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))\n"
        "for x in batches:\n    step(x)\n"
    )
    assert mistakes(project, {"main.py": main, "other.py": BACKBONE}) == []


def test_a_script_that_leaves_everything_to_other_files(project):
    files = relay(8, "def go(agent):\n    while True:\n        agent.act(observe())\n")
    padding = "def go(agent):\n" + "    note(agent)\n" * 40
    files = {name: text.replace("def go(agent):\n", padding) for name, text in files.items()}
    main = "import relay0\nfrom agent import Agent\nrelay0.go(Agent())\n"
    assert mistakes(project, {**files, "main.py": main, "agent.py": AGENT}) == []


def test_a_constructor_that_was_cut_still_gives_each_instance_its_own_model(project):
    holder = (
        "import keras\nclass Holder:\n    model: keras.Model\n"
        "    def __init__(self, model):\n        self.model = model\n"
        "def wrap(model):\n" + "    note(model)\n" * 2000 + "    return Holder(model)\n"
    )
    main = (
        "import keras\nfrom holder import wrap\n"
        "for step in range(10_000):\n    wrap(make()).model.compile(optimizer='adam', loss='mse')\n"
    )
    assert mistakes(project, {"main.py": main, "holder.py": holder}) == []
    assert "`Holder` was not followed" in project.run("main.py", "-v").err
