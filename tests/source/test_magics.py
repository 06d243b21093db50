import ast

import pytest

from tests.scratch import CLEAN, LEAK
from tf_leak_lint._source.magics import plain_python


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%matplotlib inline\nx = 1", "pass\nx = 1"),
        ("for f in files:\n    !gzip {f}\n", "for f in files:\n    pass\n"),
        ("!pip install a \\\n  it's\nx = 1", "pass\n\nx = 1"),
        ("!echo it's (\n%cd ..", "pass\npass"),
        ("files = !ls\na, b = %who_ls", "files = get_ipython()\na, b = get_ipython()"),
        ("model.fit?\n??model\nnp.*load*?", "pass\npass\npass"),
        ("%time model.fit(x,\n y)", "0;    model.fit(x,\n y)"),
        ("out = %time f(x)", "out =       f(x)"),
        ("%time for x in y: f(x)", "pass"),
        ("%timeit model.predict(x)", "pass"),
        ("%%time\nx = 1", "\nx = 1"),
        ("#@title Train\n%%capture out\n%%time\nx = 1", "#@title Train\n\n\nx = 1"),
        ("%%bash\nfor f in *; do\n", "\n\n"),
        ("%%writefile a.py\nx = 1", "\n"),
        ("pip install tensorflow\n", "\n"),
        ("cd ../data", ""),
    ],
)
def test_ipython_syntax_becomes_python_in_the_same_place(cell, python):
    assert plain_python(cell) == python
    ast.parse(python)


@pytest.mark.parametrize(
    "cell",
    [
        "x = (a\n     % b)",
        "x = a \\\n    % b",
        "ok = (a\n  != b)",
        'text = """\n%not magic\n!nor this\n"""',
        "text = 'a = !b'",
        "f(a, b='=%d' % n)",
        "x %= 3\ny = x != 1",
        "x = 1  # really?",
        "rate = 0.1  #@param {type:'number'}",
        "ls = [1]",
        "cat if a else b",
        "run (x)",
        "await main()",
    ],
)
def test_python_that_looks_like_a_magic_stays(cell):
    assert plain_python(cell) == cell


def test_an_indented_cell_parses_with_its_columns_kept():
    code = plain_python("  for x in y:\n      f(x)\n  g()")
    loop, _ = ast.parse(code).body
    assert isinstance(loop, ast.For)
    assert code.split("\n")[1].index("f(x)") == 6


COLAB = """\
# -*- coding: utf-8 -*-
\"""Agent.ipynb

%s is no magic here
\"""
%%capture
!pip install gym \\
    tensorflow
pip install -q pygame
%matplotlib inline
files = !ls
for name in files:
    !cp {name} data/
share = (len(files)
% 3)
"""
PERCENT = """\
# %%
%%bash
for name in *; do echo it's $name; done

# %% [markdown]
# A title

# %%
%%time
def prepare():
# %%
    %cd data
    return 1
tf.function?
# In[4]:
"""


@pytest.mark.parametrize("start", [COLAB, PERCENT, PERCENT.replace("\n", "\r\n")])
def test_a_script_exported_from_a_notebook_is_checked_and_fixed(project, start):
    path = project.write("train.py", start + LEAK)
    assert project.sites() == [("train.py", start.count("\n") + 6, "TFL203")]
    assert project.run("--fix", "--unsafe-fixes").status == 0
    assert path.read_bytes().decode() == start + CLEAN


def test_an_error_in_an_exported_script_is_placed_past_its_magics(project):
    project.write("train.py", "!pip install gym\n" + LEAK + "def (:\n")
    assert project.sites() == [("train.py", 8, "TFL001")]


def test_an_exported_cell_may_start_indented(project):
    """As in a notebook, code that had to be dedented is checked but not fixed."""
    project.write("train.py", "# %%\n%ls\n# %%\n size = 3\n# %%\n" + LEAK)
    assert project.sites() == [("train.py", 11, "TFL203")]
