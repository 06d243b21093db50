"""Build the runtimes, verify the fixtures that have no current result, and record what they show.

On one runtime with Keras 2 and one with Keras 3, it also runs the code that help texts name and
that fixes write, unless rules are named. Needs pytest, and Python 3.6, 3.7, 3.10 and 3.11 on PATH
or under pyenv. Afterwards run `scripts/write_rule_pages.py`.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console

from tf_leak_lint._evidence.record import EVIDENCE_FILE, Result, recorded, runtime_named
from tf_leak_lint._runtime.verification.fixtures import Fixture, all_fixtures, read_fixtures
from tf_leak_lint._runtime.verification.installation import Installation, environment_for, identify
from tf_leak_lint._runtime.verification.measurement import Measurement
from tf_leak_lint._runtime.verification.output import print_table
from tf_leak_lint._runtime.verification.runner import verify
from tf_leak_lint._runtime.verification.verdict import FixtureResult

KERAS_3 = "keras==3.16.0"
# JAX and PyTorch get a TensorFlow too, for the fixtures that feed Keras from tf.data.
RUNTIMES = {
    "1.9": ("3.6", ["tensorflow==1.9.0", "numpy<1.17", "protobuf<3.20"]),
    "1.15": ("3.7", ["tensorflow==1.15.5", "protobuf<3.21"]),
    "2.10": ("3.10", ["tensorflow-cpu==2.10.1", "numpy<1.24"]),
    "2.12": ("3.11", ["tensorflow-cpu==2.12.0"]),
    "2.15": ("3.11", ["tensorflow-cpu==2.15.1"]),
    "2.19": ("3.11", ["tensorflow-cpu==2.19.1", "keras==3.10.0"]),
    "2.21": ("3.11", ["tensorflow-cpu==2.21.0", KERAS_3]),
    "2.22": ("3.11", ["tensorflow==2.22.0", KERAS_3]),
    "2.21+tf_keras": ("3.11", ["tensorflow==2.21.0", "tf_keras==2.21.0"]),
    "jax": ("3.11", ["jax==0.10.2", KERAS_3, "tensorflow-cpu==2.21.0"]),
    "torch": ("3.11", ["torch==2.13.0", KERAS_3, "tensorflow-cpu==2.21.0"]),
}
TESTED_ADVICE = ("2.12", "2.21")  # Keras 2 and Keras 3
# The pip that comes with Python 3.6 cannot read today's wheels, nor always tell which pip fits.
NEWEST_PIP = {"3.6": "pip==21.3.1"}
# Every check reads the file, so it holds only what is shown.
FIGURES = ("output", "growth_kib", "uncertainty_kib", "traces", "nodes")
VERSIONS = ("tensorflow", "keras", "python", "backend_version")


def base_python(version: str) -> str:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    installed = sorted(pyenv.glob(f"versions/{version}.*/bin/python"))
    found = str(installed[-1]) if installed else shutil.which(f"python{version}")
    return found or sys.exit(f"Python {version} is neither under pyenv nor on PATH")


def install(folder: Path, name: str) -> Installation:
    """A runtime, which is built unless it is there."""
    python = folder / "bin" / "python"
    if not python.exists():
        version, packages = RUNTIMES[name]
        pip = [str(python), "-m", "pip", "install", "--quiet"]
        try:
            subprocess.run([base_python(version), "-m", "venv", folder], check=True)
            subprocess.run([*pip, "--upgrade", NEWEST_PIP.get(version, "pip")], check=True)
            subprocess.run([*pip, *packages], check=True)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)  # or the next run would take it for whole
            raise
    found = identify(str(python), environment_for(runtime_named(name)))
    if not all(map(found.runtime.matches, name.split("+"))) or not found.tells_heap:
        sys.exit(f"{python} must have the runtime {name} and glibc's allocator")
    return found


def fingerprint(fixture: Fixture) -> str:
    """Of the code of both programs, to tell a result that is out of date."""
    code = "".join(path.read_text(encoding="utf-8") for path in (fixture.bad, fixture.fixed))
    return hashlib.sha256(re.sub(r"\s*#.*", "", code).encode()).hexdigest()[:8]


def figures(
    verdict: FixtureResult, program: Measurement | None, is_example: bool
) -> dict[str, Any]:
    if program is None:
        return {}
    names = [*FIGURES, verdict.fixture.count]
    if verdict.fixture.garbage:
        names.append("garbage_kib")
    if is_example and verdict.fixture.answer is None:  # it gets a plot
        names.append("kib_by_pass" if "leaks" in verdict.effects else "ms_by_pass")
    return {name: getattr(program, name) for name in names} | {"ms": verdict.ms_of(program)}


def as_result(runtime: str, installation: Installation, verdict: FixtureResult) -> Result:
    fixture = verdict.fixture
    is_example = fixture.case == read_fixtures(fixture.folder)[0].case
    return Result(
        rule=fixture.rule,
        case=fixture.case,
        condition=fixture.condition,
        runtime=runtime,
        effects=verdict.effects,
        slower_by=fixture.count,
        bad=figures(verdict, verdict.bad, is_example),
        fixed=figures(verdict, verdict.fixed, is_example),
        uses_keras=fixture.mentions("keras"),
        programs=fingerprint(fixture),
        machine=machines().index(machine()),
        keras=installation.keras,
    )


def machine() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = processor[1] if processor else platform.machine()
    return f"{os.cpu_count()} cores of {name}, {platform.system()}, {' '.join(platform.libc_ver())}"


def machines() -> list[str]:
    return list(dict.fromkeys([*recorded().machines, machine()]))


def is_sound(verdict: FixtureResult) -> bool:
    return verdict.status in ("verified", "unclaimed")


def store(runtime: str, installation: Installation, verdict: FixtureResult) -> None:
    """Add a result to the file, and drop those that no fixture stands behind any more."""
    recorded.cache_clear()
    new = [as_result(runtime, installation, verdict)] if is_sound(verdict) else []
    known = {(each.rule, each.case, each.runtime): each for each in (*recorded().results, *new)}
    results = [
        known[key]._replace(condition=fixture.condition)
        for fixture in all_fixtures()
        for name in RUNTIMES
        if (key := (fixture.rule, fixture.case, name)) in known
        and fixture.applies_to(runtime_named(name))
    ]
    versions = recorded().runtimes | {
        runtime: {key: getattr(installation, key) for key in VERSIONS}
    }
    runtimes = {name: versions[name] for name in RUNTIMES if name in versions}
    head = json.dumps({"version": 2, "machines": machines(), "runtimes": runtimes})[:-1]
    rows = ",\n".join(json.dumps(result._asdict(), separators=(",", ":")) for result in results)
    EVIDENCE_FILE.write_text(f'{head}, "results": [\n{rows}\n]}}\n', encoding="utf-8")


def is_recorded(fixture: Fixture, runtime: str) -> bool:
    wanted = (fixture.case, runtime, fingerprint(fixture), fixture.count)
    results = recorded().of_rule(fixture.rule)
    return any((r.case, r.runtime, r.programs, r.slower_by) == wanted for r in results)


def advice_works(python: Path) -> bool:
    command = [sys.executable, "-m", "pytest", "-q", "-m", "tensorflow", "tests/fixes"]
    environment = os.environ | {"TF_LEAK_LINT_TEST_PYTHON": str(python)}
    return subprocess.run(command, cwd=Path(__file__).parents[1], env=environment).returncode == 0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", nargs="*", metavar="RULE", help="only these rules")
    parser.add_argument("--on", action="append", choices=RUNTIMES, help="only this runtime")
    parser.add_argument("--again", action="store_true", help="replace current results too")
    parser.add_argument(
        "--runtimes",
        type=Path,
        default=Path.home() / ".cache" / "tf-leak-lint" / "runtimes",
        help="the folder of the environments tf-1.9, tf-1.15, ... (default: %(default)s)",
    )
    options = parser.parse_args()
    if unknown := set(options.rules) - {fixture.rule for fixture in all_fixtures()}:
        parser.error(f"no fixtures for {', '.join(sorted(unknown))}")
    return options


def main() -> int:
    options = parse_arguments()
    failed = []
    for name in options.on or RUNTIMES:
        fixtures = [
            fixture
            for fixture in all_fixtures()
            if (not options.rules or fixture.rule in options.rules)
            and fixture.applies_to(runtime_named(name))
            and (options.again or not is_recorded(fixture, name))
        ]
        tests_advice = name in TESTED_ADVICE and not options.rules
        if not fixtures and not tests_advice:
            continue
        folder = options.runtimes.absolute() / f"tf-{name}"
        installation = install(folder, name)
        if tests_advice and not advice_works(folder / "bin" / "python"):
            failed.append(f"the advice and the fixes on {name}")
        if not fixtures:
            continue
        # Each is stored as it comes, so a run that is stopped can be taken up again.
        # A second worker would disturb the times.
        verdicts = verify(installation, fixtures, partial(store, name, installation), workers=1)
        print_table(Console(width=150), installation, verdicts)
        failed += [
            f"{v.fixture.rule}/{v.fixture.case} on {name}" for v in verdicts if not is_sound(v)
        ]
    if failed:
        print(f"Failed, and not recorded: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
