"""A program as the rules are given it, for tests of the queries themselves."""

from tf_leak_lint._analysis.interpreter.workspace import Workspace
from tf_leak_lint._checking.cache.units import Units
from tf_leak_lint._checking.surroundings import Surroundings
from tf_leak_lint._evidence import Runtime
from tf_leak_lint._libraries import registry
from tf_leak_lint._project.import_graph import ImportGraph
from tf_leak_lint._project.modules import Modules
from tf_leak_lint._project.sources import Sources
from tf_leak_lint._queries.program import Program
from tf_leak_lint._settings.options import Options


def evaluated(root, files):
    """`main.py` of the files, which exist only as buffers under `root`."""
    sources = Sources({root / name: text for name, text in {**files, "pyproject.toml": ""}.items()})
    units, graph = Units(sources, None), ImportGraph(Modules(sources, (), None))
    workspace = Workspace(Surroundings(units, graph, Options()), registry())
    return Program(workspace.check(units.get(root / "main.py")), Runtime())
