import random
from pathlib import Path

import pytest

from tf_leak_lint._project.import_graph import ImportGraph
from tf_leak_lint._project.modules import Modules
from tf_leak_lint._project.sources import Sources


def graph_of(root: Path, edges):
    buffers = {
        root / f"m{n}.py": "".join(f"import m{to}\n" for to in out) for n, out in edges.items()
    }
    return ImportGraph(Modules(Sources(buffers), ()))


@pytest.mark.parametrize("seed", range(30))
def test_a_closure_is_what_a_plain_walk_finds(tmp_path, seed):
    choose = random.Random(seed)
    edges = {n: choose.sample(range(14), choose.randrange(3)) for n in range(14)}
    graph = graph_of(tmp_path, edges)
    for start in choose.sample(range(14), 14):
        reached = [start]
        for number in reached:
            reached += [to for to in edges[number] if to not in reached]
        found = graph.closure(tmp_path / f"m{start}.py")
        assert sorted(int(path.stem[1:]) for path in found) == sorted(reached)


def test_a_chain_may_be_longer_than_the_recursion_limit(tmp_path):
    graph = graph_of(tmp_path, {n: [n + 1] for n in range(3000)})
    assert graph.reaches_any(tmp_path / "m0.py", [tmp_path / "m2999.py"])
    assert not graph.reaches_any(tmp_path / "m2999.py", [tmp_path / "m0.py"])
