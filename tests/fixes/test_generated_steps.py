"""No fix changes the weights of a generated program. TF_LEAK_LINT_TEST_STEPS sets how many."""

import os

import pytest

from tests.fixes.generated_steps import program
from tests.fixes.programs import agree, run_all, tensorflow_version

COUNT = int(os.environ.get("TF_LEAK_LINT_TEST_STEPS", "30"))


@pytest.mark.tensorflow
def test_no_fix_changes_the_weights(project):
    project.write("requirements.txt", f"tensorflow=={tensorflow_version()}\n")
    pairs = [
        [project.write(f"{side}/{seed}/main.py", program(seed)) for side in ("old", "new")]
        for seed in range(COUNT)
    ]
    project.run("--fix", "--unsafe-fixes", "new")
    changed = [(old, new) for old, new in pairs if old.read_text() != new.read_text()]
    print(f"{len(changed)} of {COUNT} were fixed")
    assert COUNT / 5 < len(changed) < COUNT
    outputs = run_all([path for pair in changed for path in pair], project.root)
    results = {old.parent.name: (outputs[old], outputs[new]) for old, new in changed}
    assert {seed: old for seed, (old, _) in results.items() if "line" not in old} == {}
    broken = {
        seed: (old, new)
        for seed, (old, new) in results.items()
        if not agree(old["line"], new.get("line", "an error"))
    }
    assert broken == {}
