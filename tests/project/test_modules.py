"""Which of the project's files an import leads to."""

import pytest

from tests.scratch import AGENT
from tf_leak_lint._project.modules import Modules
from tf_leak_lint._project.sources import Sources

IMPORT = "from core.steps import update\n"


def package(root):
    return [f"{root}/core/__init__.py", f"{root}/core/steps.py"]


@pytest.fixture(params=["checkout", "archive", "buffers"])
def imports(request, tmp_path):
    """The files that `script` imports, in a repository of empty files."""
    # Deep enough for an archive's search to end before it reaches the other tests' folders.
    root = tmp_path / "home" / "user" / "downloads" / "repository"

    def resolve(script, files, code=IMPORT):
        texts = {root / name: "" for name in files} | {root / script: code}
        if request.param == "checkout":
            texts[root / ".git" / "HEAD"] = ""
        if request.param != "buffers":
            for path, text in texts.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
        sources = Sources(texts if request.param == "buffers" else {})
        found = Modules(sources, ()).scan(root / script).files
        return sorted(path.relative_to(root).as_posix() for path in found)

    return resolve


@pytest.mark.parametrize("script", ["train.py", "examples/train.py", "apps/cli/src/cli/train.py"])
@pytest.mark.parametrize(
    ("root", "manifests"),
    [
        ("layers", ["layers/setup.py"]),
        ("libs/core", []),
        ("libs/Core", []),
        ("libs/acme-core", ["libs/acme-core/pyproject.toml"]),
        ("packages/acme-core/src", []),
        ("server/src", ["server/setup.cfg"]),
    ],
)
def test_a_package_of_another_subproject_is_found(imports, script, root, manifests):
    importer = ["apps/cli/pyproject.toml", "apps/cli/src/cli/__init__.py"]
    assert imports(script, package(root) + manifests + importer) == package(root)


def test_subprojects_share_a_namespace(imports):
    files = ["a/pyproject.toml", "a/src/core/steps.py", "b/pyproject.toml", "b/src/core/nets.py"]
    assert imports("tools/train.py", files) == ["a/src/core/steps.py"]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(package("chapter1"), id="a folder of scripts"),
        pytest.param([*package("a/src"), *package("b/src")], id="two of one name"),
        pytest.param(["libs/__init__.py", *package("libs/core")], id="inside a package"),
        pytest.param(["env/pyvenv.cfg", *package("env/a/src")], id="a virtual environment"),
        pytest.param(package(".tox/core"), id="a hidden folder"),
        pytest.param(package("node_modules/core"), id="installed code"),
    ],
)
def test_what_is_no_certain_subproject_is_not_guessed(imports, files):
    assert imports("examples/train.py", files) == []


def test_the_scripts_own_module_comes_first(imports):
    files = package("examples") + package("libs/core")
    assert imports("examples/train.py", files) == package("examples")


def test_the_nearest_subproject_comes_first(imports):
    files = package("v1/libs/core") + package("libs/core")
    assert imports("v1/examples/train.py", files) == package("v1/libs/core")


@pytest.mark.parametrize("name", ["json", "keras"])
def test_a_subproject_hides_neither_python_nor_the_framework(imports, name):
    assert imports("train.py", [f"libs/{name}/{name}/__init__.py"], f"import {name}") == []


@pytest.mark.parametrize(
    "edit",
    [
        'sys.path.append("../../shared/lib")',
        'sys.path.append("shared/lib")',
        'sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "..", "shared", "lib"))',
        'sys.path.insert(\n    0, str(Path(__file__).parents[2] / "shared" / "lib")\n)',
        'sys.path.append(os.path.join(os.path.dirname("__file__"), "shared/lib"))',
        'sys.path.append(ROOT + "/shared/lib")',
        'sys.path.extend(["..", "../../shared/lib"])',
        'sys.path += ["../../shared/lib"]',
    ],
)
def test_a_folder_that_is_put_on_the_path(imports, edit):
    found = imports("runs/mnist/train.py", package("shared/lib"), f"{edit}\n{IMPORT}")
    assert found == package("shared/lib")


def test_a_module_that_importlib_is_given_by_name(imports):
    code = 'steps = importlib.import_module("core.steps")'
    assert imports("app/train.py", package("app"), code) == package("app")


@pytest.mark.parametrize(
    "others", [["mine/.git"], [f"download{n}" for n in range(20)]], ids=["checkout", "archive"]
)
def test_a_neighbouring_repository_is_out_of_reach(tmp_path, others):
    root = tmp_path / "home" / "user" / "code"
    for name in others:
        (root / name).mkdir(parents=True)
    buffers = {root / name: "" for name in package("theirs/src")} | {root / "mine/a.py": IMPORT}
    assert not Modules(Sources(buffers), ()).scan(root / "mine/a.py").files


def test_a_new_subproject_outdates_the_cache(project):
    project.write("app/train.py", "from core import Agent\na = Agent()\nwhile 1: a.answer(see())\n")
    assert project.sites() == []
    project.write("packages/core/src/core/__init__.py", AGENT)
    assert ("app/train.py", 3, "TFL203") in project.sites()
