"""How libraries register their names."""

import pytest

from tf_leak_lint._analysis.interpreter.name_table import DuplicateName, NameTable
from tf_leak_lint._analysis.interpreter.registry import Library, Registry
from tf_leak_lint._libraries import registry


def test_a_name_that_two_libraries_register_is_an_error():
    libraries = [Library("a"), Library("b")]
    libraries[0].method("pool.Pool.{map,submit}")(print)
    libraries[1].method("pool.Pool.submit")(print)
    with pytest.raises(DuplicateName, match=r"pool\.Pool\.submit"):
        Registry(libraries)


@pytest.mark.parametrize("order", [1, -1])
def test_the_most_specific_name_wins_in_any_order(order):
    table = NameTable()
    for names in ["np.*", "np.random.*", "np.random.seed"][::order]:
        table.add(names, names)
    found = [table.get(name) for name in ("np.sum", "np.random.rand", "np.random.seed", "tf.sum")]
    assert found == ["np.*", "np.random.*", "np.random.seed", None]


@pytest.mark.parametrize(
    "spelling",
    [
        "tensorflow.compat.v1.keras.models.load_model",
        "tensorflow.python.keras.models.load_model",
        "keras._tf_keras.keras.models.load_model",
        "tf_keras.models.load_model",
    ],
)
def test_each_spelling_leads_to_one_name(spelling):
    assert registry().canonical(spelling) == "keras.load_model"
