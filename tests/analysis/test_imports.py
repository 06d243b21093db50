"""An imported module's top level is run once, and its importers do not affect each other."""

import pytest

from tests.analysis.marks import diagnose
from tf_leak_lint._analysis.interpreter import entry_points

SHARED = "import keras\nnet = keras.Sequential()\nsettings = {'steps': 2}\n"
LOOP = "for i in range(shared.settings['steps']):\n    shared.net.compile('adam', 'mse')\n"


def test_a_top_level_is_run_once_for_all_its_importers(tmp_path, monkeypatch):
    runs, run = [], entry_points.run_top_level
    monkeypatch.setattr(
        entry_points, "run_top_level", lambda m: runs.append(m.unit.path.name) or run(m)
    )
    importers = {f"user{n}.py": "import shared\n" + LOOP for n in range(5)}
    assert diagnose(tmp_path, importers | {"shared.py": SHARED}) == []
    assert runs.count("shared.py") == 2  # as an import, and as a checked script


@pytest.mark.parametrize("order", [1, -1])
def test_what_one_importer_changes_another_does_not_see(tmp_path, order):
    files = {
        "long.py": "import shared\nshared.settings['steps'] = 500\n" + LOOP,
        "shared.py": SHARED,
        "short.py": "import shared\n" + LOOP,
    }
    found = diagnose(tmp_path, dict(list(files.items())[::order]))
    assert [one.span.path.name for one in found] == ["long.py"]
