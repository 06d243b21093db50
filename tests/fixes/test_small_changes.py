import pytest

from tests.fixes.rewriting import Code, text
from tf_leak_lint._fixes import plans
from tf_leak_lint._fixes.rewriter import Declined


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("net.fit((x), y, verbose=0, epochs=(1))", "net.other((x), y)"),
        ("net.fit(verbose=0, x=x, epochs=1, y=y)", "net.other(x=x, y=y)"),
        ("net.fit(\n    x,\n    verbose=0,\n)", "net.other(\n    x,\n)"),
    ],
)
def test_another_method_is_called_without_some_keywords(before, after):
    code = Code(f"é = ({before})  # why\n")
    change = plans.CallInstead(code.extent(before), "other", ("verbose", "epochs"))
    assert code.changed(change) == f"é = ({after})  # why\n"


def test_no_comment_is_dropped_with_a_keyword():
    code = Code(call := "net.fit(x,  # why\n    verbose=0)")
    with pytest.raises(Declined, match="comment"):
        code.changed(plans.CallInstead(code.extent(call), "other", ("verbose",)))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("net(x)", "net(x, training=True)"),
        ("net()", "net(training=True)"),
        ("net(x, training=None)", "net(x, training=True)"),
        ("net(\n    x,\n)", "net(\n    x,\n    training=True,\n)"),
    ],
)
def test_a_keyword_is_set(before, after):
    code = Code(before)
    assert code.changed(plans.SetKeyword(code.extent(before), "training", "True")) == after


def test_a_keyword_and_an_attribute_are_renamed():
    code = Code("Adam(lr=lr).lr = 1\n")
    changes = [
        plans.Rename(code.extent(at), "lr", "rate") for at in ("Adam(lr=lr)", "Adam(lr=lr).lr")
    ]
    assert code.changed(*changes) == "Adam(rate=lr).rate = 1\n"


def test_a_dropped_result_is_assigned():
    code = Code("(self.data\n    .batch(2))\n")
    change = plans.AssignResult(code.at("(self"), code.extent("self.data"))
    assert code.changed(change) == "self.data = (self.data\n    .batch(2))\n"


def test_the_decorator_is_the_innermost():
    code = Code("class A:\n\t@staticmethod  # why\n\tdef step(x):\n\t\tpass\n")
    changed = code.changed(plans.Decorate(code.at("@static"), "tensorflow.function"))
    assert changed == "class A:\n\t@staticmethod  # why\n\t@tf.function\n\tdef step(x):\n\t\tpass\n"


def test_a_load_is_cached_under_its_local_key():
    code = Code("def answer(name):\n    net = load(ROOT + name)\n")
    change = plans.CacheCall(code.extent("load(ROOT + name)"), "functools.cache", ("name",))
    assert code.changed(change) == text("""
        import functools
        import tensorflow as tf


        @functools.cache
        def cached_net(name):
            return load(ROOT + name)


        def answer(name):
            net = cached_net(name)
        """)


def test_a_statement_is_hoisted_with_its_comment():
    code = Code(
        "for a in b:\n    for x in xs:\n        # why\n        net = load()\n        net(x)\n"
    )
    changed = code.changed(plans.Hoist(code.at("net ="), code.at("for a")))
    assert changed == "# why\nnet = load()\nfor a in b:\n    for x in xs:\n        net(x)\n"


@pytest.mark.parametrize(
    "body",
    [
        "net = load(x)\n    net(x)",
        "print(net)\n    net = load()",
        "net = load()\n    net = wrap(net)",
        "if not ready():\n        continue\n    net = load()",
        "if x:\n        net = load()\n        net(x)",
        "net = load()",
    ],
)
def test_a_statement_whose_place_matters_is_not_hoisted(body):
    code = Code(f"for x in xs:\n    {body}\n")
    with pytest.raises(Declined):
        code.changed(plans.Hoist(code.at("net = load"), code.at("for x")))


def test_a_function_leaves_another_only_if_it_reads_none_of_its_variables():
    def hoisted(result):
        inner = f"    @tf.function\n    def f(y):\n        return {result}\n\n"
        code = Code(f"def outer(x):\n{inner}    return f(x)\n")
        return code.changed(plans.Hoist(code.at("@tf"), None))

    assert hoisted("y") == (
        "\n\n@tf.function\ndef f(y):\n    return y\n\n\ndef outer(x):\n    return f(x)\n"
    )
    with pytest.raises(Declined, match="`x` is bound"):
        hoisted("x")


def compiled(code, call, **facts):
    model = code.extent(call.partition("(")[0], within=call)
    return plans.CompileModel(code.extent(call), model, **facts)


def test_one_helper_serves_a_file_whatever_the_options_and_however_often_it_is_fixed():
    source = "def act(x):\n    a(x)\n\n\nclass B:\n    def act(self, x):\n        self.b(x)\n"
    expected = text("""
        import functools
        import tensorflow as tf


        @functools.lru_cache(maxsize=128)
        def compiled(model, **options):
            return tf.function(model, **options)


        def act(x):
            compiled(a)(x)


        class B:
            def act(self, x):
                compiled(self.b, reduce_retracing=True)(x)
        """)
    code = Code(source)
    first, second = compiled(code, "a(x)"), compiled(code, "self.b(x)", option="reduce_retracing")
    assert code.changed(first, second) == expected
    code = Code(code.changed(first), head="")
    assert code.changed(compiled(code, "self.b(x)", option="reduce_retracing")) == expected


def test_a_model_that_is_a_parameter_is_compiled_before_the_loop():
    code = Code("def run(net):\n    for x in xs:\n        net(x, training=False)\n")
    call = "net(x, training=False)"
    assert code.changed(compiled(code, call, loop=code.at("for x"))) == text("""
        def run(net):
            compiled_net = tf.function(net)
            for x in xs:
                compiled_net(x, training=False)
        """)
