import ast

import pytest

from tests.scratch import HEADER, LEAK, notebook
from tf_leak_lint._source.python2 import as_python3

PYTHON_2 = [
    'print "loss", loss',
    'print"loss %f" % loss,',
    "print u'a' \\\n    'b'",
    "if verbose: print loss; print [x for x in xs]",
    "print `loss`, {1: 2}, not done",
    'exec "x = 1" in scope',
    "try: pass\nexcept (A, B), error: print error",
    'raise ValueError, "bad %s" % (a, b), traceback',
    "mode = 0755 + 10L + 0xFFl + 00 + 1e-05",
    "same = a <> b",
    "pattern = ur\"\\d print x\" + UR''",
    "def area((width, (height, depth)), scale=(1, 2), f=g((1, 2))): pass",
    "pairs.sort(key=lambda (key, value): (value, (key,)))",
    "tensor.cuda(async=True)",
]


@pytest.mark.parametrize("code", PYTHON_2)
def test_python_2_becomes_python_3_of_the_same_shape(code):
    modern = as_python3(code)
    ast.parse(modern)
    assert list(map(len, modern.split("\n"))) == list(map(len, code.split("\n")))


def test_python_3_is_left_alone():
    code = (
        'print("a", file=f)\nprint\nprint = log\nprint.x = "print a <> `b`"  # print 0755\n'
        "async def f(a=(1, 2)):\n    async with g(lambda: (1, 2)): raise E(1, 2) from None\n"
    )
    assert as_python3(code) == code


def test_a_python_2_file_is_checked_with_its_places(project):
    tabs = "while True:\n\tstate = observe()\n        print 'got', model.predict(state)\n"
    project.write("train.py", "\n".join([*PYTHON_2[:4], HEADER + tabs]))
    (found,) = project.findings()
    assert (found["code"], found["line"], found["column"]) == ("TFL203", 11, 22)


def test_a_python_2_cell_is_checked(project):
    project.write("study.ipynb", notebook("print 1", LEAK.replace("values =", "print   ")))
    (found,) = project.findings()
    assert (found["code"], found["cell"], found["line"], found["column"]) == ("TFL203", 2, 6, 14)


def test_a_real_error_is_named_rather_than_the_print_before_it(project):
    project.write("train.py", HEADER + "print 'start'\nx = = 1\n")
    assert project.sites() == [("train.py", 5, "TFL001")]


def test_fixing_leaves_python_2_as_it_was_written(project):
    text = LEAK + "    print values, 0755\n"
    path = project.write("train.py", text)
    assert project.run("--fix", "--unsafe-fixes").status != 2
    assert path.read_text().replace("predict_on_batch", "predict") == text
