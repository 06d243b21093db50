"""Where a finding goes, what its trace says, and how settings and versions change it."""

from tests.analysis.marks import diagnose
from tf_leak_lint._settings.options import Options

AGENT = """import keras
class Agent:
    def __init__(self):
        self.net = keras.Sequential()
    def act(self, x):
        return (self.net).predict(  # é
            x)
"""
LOOP = (
    "from agent import Agent\ndef run():\n    a = Agent()\n    while True:\n        a.act(read())\n"
)


def places(found):
    return [(d.span.path.name, d.span.line, d.cause.path.name, d.cause.line) for d in found]


def test_a_far_cause_sits_on_the_call_that_leaves_the_file(tmp_path):
    [found] = diagnose(tmp_path, {"agent.py": AGENT, "train.py": LOOP})
    assert found.span[2:] == (5, 9, 5, 22)
    assert found.cause[2:] == (6, 16, 7, 15)
    assert [(n.span.line, n.text) for n in found.trace] == [
        (4, "`while True`"),
        (5, "`a.act(read())`"),
    ]
    assert found.cause_statement.scope == "Agent.act"
    assert found.fix.path.name == "agent.py" and found.fix.needs_trial


def test_a_cause_that_its_own_file_reports_is_not_repeated(tmp_path):
    own_loop = AGENT + "    def play(self):\n        while True:\n            self.act(read())\n"
    found = diagnose(tmp_path, {"agent.py": own_loop, "train.py": LOOP})
    assert places(found) == [("agent.py", 6, "agent.py", 6)]


def test_an_importer_that_adds_no_loop_does_not_repeat_a_finding(tmp_path):
    files = {"agent.py": AGENT, "train.py": LOOP, "main.py": "import train\ntrain.run()\n"}
    assert places(diagnose(tmp_path, files)) == [("train.py", 5, "agent.py", 6)]


def test_many_paths_to_one_cause_give_one_finding(tmp_path):
    twice = LOOP + "def other():\n    b = Agent()\n    for x in xs:\n        b.act(x)\n"
    assert len(diagnose(tmp_path, {"agent.py": AGENT, "train.py": twice})) == 1


def rules(root, code, **settings):
    return [found.rule for found in diagnose(root, {"pkg/main.py": code}, Options(**settings))]


def test_a_setting_names_a_hot_function(tmp_path):
    assert rules(tmp_path, AGENT) == []
    for pattern in ("Agent.act", "pkg.main.Agent.*"):
        assert rules(tmp_path, AGENT, hot_functions=(pattern,)) == ["predict-in-loop"]
    called_once = AGENT + "Agent().act(1)\n"
    assert rules(tmp_path, called_once, hot_functions=("Agent.act",)) == ["predict-in-loop"]


def test_a_setting_names_a_model_type(tmp_path):
    code = "import keras, zoo\nnet = zoo.Big()\nfor x in xs:\n    net.predict(x)\n"
    assert rules(tmp_path, code) == []
    assert rules(tmp_path, code, model_types=("zoo.Big",)) == ["predict-in-loop"]
    assert rules(tmp_path, code.replace("keras, ", ""), model_types=("zoo.*",)) == [
        "predict-in-loop"
    ]


def test_a_setting_names_a_wrapper(tmp_path):
    code = (
        "import keras, speed\nnet = keras.Sequential()\n"
        "@speed.up\ndef step(x, i): return net(x)\nfor i, x in enumerate(xs):\n    step(x, i)\n"
    )
    assert rules(tmp_path, code) == ["eager-model-call"]
    assert rules(tmp_path, code, function_wrappers=("speed.up",)) == ["python-arg-retrace"]


def test_a_setting_names_a_wrapper_of_the_project(tmp_path):
    code = (
        "import keras\nnet = keras.Sequential()\ndef fast(f): return registry[f]\n"
        "@fast\ndef step(x, i): return net(x)\nfor i, x in enumerate(xs):\n    step(x, i)\n"
    )
    assert rules(tmp_path, code) == ["eager-model-call"]
    assert rules(tmp_path, code, function_wrappers=("main.fast",)) == ["python-arg-retrace"]


def test_clear_session_does_not_excuse_trained_models_on_2_21(tmp_path):
    code = (
        "import keras\nfor trial in range(100):\n    keras.backend.clear_session()\n"
        "    keras.Sequential().fit(X, y)\n"
    )
    assert rules(tmp_path, code, tensorflow="2.22") == []
    [on_any_version] = diagnose(tmp_path, {"main.py": code})
    assert on_any_version.confidence == "low"
    [found] = diagnose(tmp_path, {"main.py": code}, Options(tensorflow="2.21"))
    assert (found.rule, found.confidence) == ("model-in-loop", "high")
    assert "clear_session" not in found.help


def test_predict_is_harmless_on_tensorflow_1(tmp_path):
    code = "import keras\nnet = keras.Sequential()\nfor x in xs:\n    net.predict(x)\n"
    assert rules(tmp_path, code, tensorflow="1.15") == []
    assert rules(tmp_path, "import tensorflow as tf\ntf.ConfigProto()\n" + code) == []
    assert rules(tmp_path, code, tensorflow="2.12") == ["predict-in-loop"]


def test_the_advice_for_a_growing_input_does_not_lead_to_retracing(tmp_path):
    head = "import keras, tensorflow as tf\nnet = keras.Sequential()\n"
    loop = "for i in range(100):\n    {}(tokens[:, :i])\n"
    [found] = diagnose(tmp_path, {"main.py": head + loop.format("net")})
    advised = found.help.split("`")[1]
    assert rules(tmp_path, f"{head}fast = {advised}\n{loop.format('fast')}") == []
    assert rules(tmp_path, f"{head}fast = tf.function(net)\n{loop.format('fast')}") == [
        "shape-retrace"
    ]


def test_a_rule_that_is_not_selected_displaces_nothing(project):
    project.write(
        "main.py",
        "import numpy as np, tensorflow as tf\nstep = tf.function(lambda x, i: x)\n"
        "for i in range(100):\n    step(np.zeros(i), i)\n",
    )
    assert [found["code"] for found in project.findings()] == ["TFL101"]
    assert [found["code"] for found in project.findings("--select", "TFL103")] == ["TFL103"]
