import pytest

from tests.fixes.rewriting import Code, text
from tests.scratch import notebook
from tf_leak_lint._fixes.plans import Conversion, ExtractStep, Input
from tf_leak_lint._fixes.rewriter import Declined

STEP = """\
for x in data:
    with tape:
        out = net(x)
        loss = error(out)
    update(loss)
"""


def step(code, *inputs, loop="for ", **facts):
    facts.setdefault("tensors", ("loss", "out"))
    inputs = tuple(Input(each) if isinstance(each, str) else each for each in inputs)
    return ExtractStep(
        code.at("with "), code.at("update("), inputs, loop=loop and code.at(loop), **facts
    )


def test_an_inline_step_keeps_its_comments_strings_and_indentation():
    code = Code('''
        # Train.
        for x, y in data:
          with tape:  # record
            # forward
            loss = rate * error(y,
                                net(x), """a
          b""")

          update(loss)
          print(loss)
        ''')
    rate = Input("rate", Conversion("constant", "float32"))
    assert code.changed(step(code, "x", "y", rate, option="reduce_retracing")) == text('''


        @tf.function(reduce_retracing=True)
        def train_step(x, y, rate):
          with tape:  # record
            # forward
            loss = rate * error(y,
                                net(x), """a
          b""")

          update(loss)
          return loss


        # Train.
        for x, y in data:
          loss = train_step(x, y, tf.constant(rate, tf.float32))
          print(loss)
        ''')


def test_a_step_in_a_method_becomes_a_method_with_its_changing_attributes_as_parameters():
    code = Code("""
        class Learner:
            @logged
            def learn(self, net, target):
                with tape:
                    loss = error(net(target), self.target) * self.scale
                update(loss)
                return loss.numpy()
        """)
    plan = step(code, "target", "self.target", loop=None, passable=("net",))
    assert code.changed(plan) == text("""
        class Learner:
            @tf.function
            def _train_step(self, net, target, current_target):
                with tape:
                    loss = error(net(target), current_target) * self.scale
                update(loss)
                return loss

            @logged
            def learn(self, net, target):
                loss = self._train_step(net, target, self.target)
                return loss.numpy()
        """)


@pytest.mark.parametrize(
    ("rest", "results"),
    [
        ("", ""),
        ("print(out)\n", "out = "),
        ("    print(loss, out)\n", "out, loss = "),
        ("for x in test:\n    out = net(x)\n    print(out)\n", ""),
        ("for x in test:\n    out = net(x)\nprint(out)\n", "out = "),
        ("if late:\n    out = 0\nprint(out)\n", "out = "),
        ("if late:\n    out = 0\nelse:\n    out = 1\nprint(out)\n", ""),
        ("    if late:\n        break\n    out = 0\nprint(out)\n", "out = "),
        ("out += 1\n", "out = "),
        ("del out\n", "out = "),
        ("def show():\n    print(out)\n", "out = "),
        ("def show(out):\n    print(out)\n", ""),
        ("print([out for out in data])\n", ""),
        ("print([out for _ in data])\n", "out = "),
        ("print(f'{loss:.2f}')\n", "loss = "),
        ("try:\n    out = f()\nexcept E:\n    print(out)\n", "out = "),
    ],
)
def test_the_results_are_the_variables_that_are_read_afterwards(rest, results):
    code = Code(STEP + rest)
    assert f"\n    {results}train_step(x)\n" in code.changed(step(code, "x", loop="for x in data"))


def test_a_value_that_the_next_pass_reads_is_a_result():
    code = Code(STEP.replace("    with", "    print(loss)\n    with"))
    assert "    loss = train_step(x)\n" in code.changed(step(code, "x"))


def test_a_name_that_is_taken_is_not_used():
    code = Code(STEP + "train_step = 3\n")
    assert "    train_step_2(x)\n" in code.changed(step(code, "x"))


def test_the_import_is_added_after_that_of_keras():
    code = Code(STEP, head="import keras\nimport numpy\n")
    assert code.changed(step(code, "x")).startswith("import keras\nimport tensorflow as tf\n")


def test_the_files_own_alias_is_used():
    code = Code(STEP, head="import tensorflow.compat.v2 as flow\n")
    assert "@flow.function\n" in code.changed(step(code, "x"))


def test_in_a_notebook_a_magic_may_read_a_result():
    def book(cell):
        return notebook("import tensorflow as tf", "%%time\n" + cell, "!echo $loss", "def (:")

    code = Code(book(STEP), head="", name="main.ipynb")
    definition = STEP.replace("for x in data:", "@tf.function\ndef train_step(x):")
    loop = "    return loss\n\n\nfor x in data:\n    loss = train_step(x)\n"
    assert code.changed(step(code, "x")) == book(definition + loop)


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("    update(loss)\n", "    update(loss); log()\n", "shares its line"),
        ("    update(", "    if late:\n        continue\n    update(", "jumps"),
        ("    update(", "    del out\n    update(", "deletes"),
        ("    update(loss)\n", "    g = 0\n    update(loss)\n    print(g)\n", "no tensor"),
        ("    with", "    net = build()\n    with", "neither captured nor passed"),
        ("error(out)", "error(**locals())", "frame"),
        ("        loss = error(out)", "        if a:\n            loss = 0", "neither captured"),
    ],
)
def test_a_step_that_would_change_its_meaning_is_declined(before, after, reason):
    code = Code(STEP.replace(before, after))
    with pytest.raises(Declined, match=reason):
        code.changed(step(code, "x"))


def test_an_input_that_may_be_unbound_is_declined():
    source = STEP.replace("    with", "    if masked:\n        mask = f(x)\n    with")
    code = Code(source.replace("error(out)", "error(out * mask if masked else out)"))
    with pytest.raises(Declined, match="unbound"):
        code.changed(step(code, "x", "mask"))


@pytest.mark.parametrize(
    ("expression", "parameter"),
    [
        ("rows[x]", "rows_batch"),
        ("x['image']", "image"),
        ("np.stack(x)", "x"),
        ("x.astype(float)", "x"),
        ("np.random.normal(x)", "normal"),
        ("self.out[x]", "current_out"),
        ("1 - x * 2", "x"),
    ],
)
def test_an_expression_becomes_a_parameter_that_is_named_after_it(expression, parameter):
    code = Code(STEP.replace("net(x)", f"net({expression})"))
    changed = code.changed(step(code, expression))
    assert (
        f"def train_step({parameter}):\n    with tape:\n        out = net({parameter})" in changed
    )
    assert changed.endswith(f"for x in data:\n    train_step({expression})\n")
