"""Print tf-leak-lint's speed and memory beside their targets, as ratios from one run.

Usage: python benchmarks/speed.py SCRIPTS LIBRARIES PACKAGES

Each is a folder of folders of TensorFlow code. docs/performance.md gives the method.
"""

from __future__ import annotations

import argparse
import contextlib
import itertools
import os
import platform
import shutil
import statistics
import sys
import sysconfig
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import generated
import libcst
from measuring import Cost, LanguageClient, best_of, run

from tf_leak_lint._project.modules import Modules
from tf_leak_lint._project.sources import Sources

# flake8 has no flag that keeps an installed plugin from running.
FLAKE8 = """
import sys
from flake8.main.cli import main
from flake8.plugins import finder
find, wanted = finder.find_plugins, {"flake8", "pyflakes", "pycodestyle", "mccabe", sys.argv[1]}
finder.find_plugins = lambda *args: [p for p in find(*args) if p.package in wanted]
sys.exit(main(["--isolated", "--jobs=1", *sys.argv[2:]]))
"""
BARE_PARSE = """
import contextlib, libcst, pathlib
for path in pathlib.Path().rglob("*.py"):
    with contextlib.suppress(libcst.ParserSyntaxError, SyntaxError, UnicodeError):
        libcst.parse_module(path.read_bytes())
"""
WITHOUT_START_UP = """
import time, tf_leak_lint
tf_leak_lint.check_source("import tensorflow as tf\\nwhile 1: tf.keras.Sequential().predict(x)")
started = time.process_time()
tf_leak_lint.check_paths(".")
print(time.process_time() - started)
"""
NO_NOTEBOOKS = ("--exclude", "*.ipynb")  # flake8 does not read them
PYLINT_PLUGIN = "--load-plugins=tf_leak_lint.pylint_plugin"
HOOK_REPOSITORY = "serengil+deepface"
HOOK_FLAGS = ("--force-exclude", "--with-importers")
COMMENT = "# Note {n}.\n{text}"  # at the top, where it moves every line
FUNCTION = "{text}\n\ndef added_{n}(value):\n    return value + 1\n"
STANDARD_PACKAGES = ("asyncio", "email", "http", "logging", "multiprocessing", "xml")


class Row(NamedTuple):
    work: str
    ours: float
    reference: float
    target: float
    unit: str = "s"

    @property
    def is_met(self) -> bool:
        return self.ours / self.reference <= self.target

    def __str__(self) -> str:
        ratio = f"{self.ours / self.reference:.2f}{'' if self.is_met else ' (missed)'}"
        figures = f"{self.ours:.4g} / {self.reference:.4g} {self.unit}"
        return f"| {self.work} | {ratio} | {self.target:g} | {figures} |"


class Corpus(NamedTuple):
    scripts: Path
    libraries: Path
    packages: Path


class Benchmark:
    def __init__(self, corpus: Corpus, release: Path | None, scratch: Path, repeats: int) -> None:
        self._corpus = corpus
        self._release = release
        self._scratch = scratch
        self._cache = scratch / "cache"
        self._best = partial(best_of, repeats)
        os.environ["TF_LEAK_LINT_CACHE_DIR"] = str(self._cache)
        os.environ.pop("TF_LEAK_LINT_NO_CACHE", None)
        self._warm_up()

    def cold(self) -> Iterator[Row]:
        folder = self._corpus.scripts
        check = partial(self._check, folder, *NO_NOTEBOOKS)
        ours, again, alone, on_two, flake8, parse = self._best(
            check,
            partial(check, keep_cache=True),
            partial(check, "--jobs=1"),
            partial(check, "--jobs=2"),
            partial(_flake8, folder),
            partial(run, "-c", BARE_PARSE, cwd=folder),
        )
        if len({cost.output for cost in (ours, again, alone, on_two)}) > 1:
            raise SystemExit("the cache or the pool changed the findings")
        yield Row("Cold run on scripts / flake8", ours.cpu, flake8.cpu, 0.7)
        yield Row("Cold run on scripts / bare libcst parse", ours.cpu, parse.cpu, 2)
        yield Row("Two processes / one, wall time", on_two.wall, alone.wall, 0.6)
        yield Row("Second run / cold run", again.cpu, ours.cpu, 0.1)

    def libraries(self) -> Iterator[Row]:
        costs = {}
        for folder in sorted(filter(Path.is_dir, self._corpus.libraries.iterdir())):
            check = partial(self._check, folder, *NO_NOTEBOOKS)
            jobs = [check, partial(_flake8, folder)]
            jobs += [partial(check, tool=self._release)] if self._release else []
            costs[folder.name] = [cost.cpu for cost in self._best(*jobs)]
            print(folder.name, *(f"{cpu:.1f}" for cpu in costs[folder.name]), file=sys.stderr)
        ours, flake8, *release = map(sum, zip(*costs.values(), strict=True))
        yield Row("Cold run on libraries / flake8", ours, flake8, 1)
        worst = max(costs, key=lambda name: costs[name][0] / costs[name][1])
        yield Row(f"The same on the worst of them, {worst}", *costs[worst][:2], 2)
        if release:
            yield Row("Cold run on libraries / the last release", ours, release[0], 1)

    def hook(self) -> Iterator[Row]:
        folder = shutil.copytree(self._corpus.libraries / HOOK_REPOSITORY, self._scratch / "hook")
        (folder / ".git").mkdir(exist_ok=True)
        files, numbers = _most_imported(folder), itertools.count()

        def after(edit: str, path: Path) -> Cost:
            text = edit.format(text=path.read_text(encoding="utf-8"), n=next(numbers))
            path.write_text(text, encoding="utf-8")
            return self._check(folder, *HOOK_FLAGS, path, keep_cache=True)

        edits = [partial(after, edit, path) for edit in (COMMENT, FUNCTION) for path in files]
        cold, *costs = (cost.cpu for cost in self._best(partial(self._check, folder), *edits))
        if self._check(folder, keep_cache=True).output != self._check(folder, "--no-cache").output:
            raise SystemExit("after the edits, the cache changed the findings")
        comment, function = map(statistics.mean, (costs[: len(files)], costs[len(files) :]))
        yield Row("The hook after a comment is added / cold run", comment, cold, 0.1)
        yield Row("The hook after a function is added / cold run", function, cold, 0.25)

    def cache_size(self) -> Iterator[Row]:
        sizes = []
        for modules in (500, 50):
            self._check(self._generate(generated.re_exporting_package(modules)))
            sizes.append(sum(file.stat().st_size for file in self._cache.glob("*/*")) / 1024)
        yield Row(
            "Cache size for ten times the modules of a re-exporting package", *sizes, 12, "KiB"
        )

    def single(self) -> Iterator[Row]:
        pairs = [
            self._best(partial(self._check, path.parent, path), partial(_flake8, path.parent, path))
            for path in _files_near(self._corpus.scripts, 300)
        ]
        ours, flake8 = (statistics.mean(pair[side].cpu for pair in pairs) for side in (0, 1))
        yield Row("One 300-line file, whole process / flake8", ours, flake8, 2)

    def unrelated(self) -> Iterator[Row]:
        folder = self._scratch / "unrelated"
        for name in STANDARD_PACKAGES:
            shutil.copytree(Path(sysconfig.get_path("stdlib"), name), folder / "lib" / name)
        pyflakes = partial(run, "-m", "pyflakes", "lib", cwd=folder)
        ours, theirs = self._best(partial(self._check, folder), pyflakes)
        yield Row("A project without TensorFlow / pyflakes", ours.cpu, theirs.cpu, 0.5)

    def plugins(self) -> Iterator[Row]:
        folder = self._corpus.scripts
        with_plugin = partial(_flake8, folder, plugin="tf-leak-lint")
        loaded, again, alone = self._best(
            partial(self._afresh, with_plugin), with_plugin, partial(_flake8, folder)
        )
        yield Row("flake8 with the plugin / without", loaded.cpu, alone.cpu, 1.6)
        yield Row("The same, second run", again.cpu, alone.cpu, 1.6)
        files = sorted(folder.rglob("*.py"))[::4]
        flags = [f"--rcfile={os.devnull}", "--persistent=n", "--exit-zero"]
        pylint = partial(run, "-m", "pylint", *flags, *files, cwd=folder, allowed=range(1))
        loaded, alone = self._best(partial(self._afresh, partial(pylint, PYLINT_PLUGIN)), pylint)
        yield Row("pylint with the plugin / without", loaded.cpu, alone.cpu, 1.2)

    def growth(self) -> Iterator[Row]:
        for work, make, size in (
            ("files", generated.many_files, 100),
            ("length of one file", generated.long_file, 200),
            ("depth of a call chain", generated.deep_calls, 200),
            ("TFL201 findings in one file", generated.cleared_sessions, 50),
            ("levels of diamond inheritance", generated.diamonds, 10),
        ):
            folders = [self._generate(make(count)) for count in (10 * size, size)]
            large, small = self._best(*(partial(_without_start_up, at) for at in folders))
            yield Row(f"Ten times the {work}", large.cpu, small.cpu, 12)

    def star_imports(self) -> Iterator[Row]:
        for shape, is_cyclic in (("package", False), ("cycle", True)):
            make = partial(generated.star_importing_package, is_cyclic=is_cyclic)
            folders = [self._generate(make(modules)) for modules in (300, 30)]
            large, small = self._best(*(partial(_without_start_up, at) for at in folders))
            work = f"Ten times the modules of a star-importing {shape}"
            yield Row(work, large.cpu, small.cpu, 12)
            yield Row("The same, peak memory of the process", large.peak, small.peak, 12, "MiB")

    def editor(self) -> Iterator[Row]:
        edits, parses = [], []
        for path in _files_near(self._corpus.packages, 1000):
            text = path.read_text()
            with contextlib.closing(LanguageClient(path, text)) as client:
                texts = [f"{text}\nedit = {number}\n" for number in range(9)]
                times = [(client.seconds_for_edit(new), _seconds_to_parse(new)) for new in texts]
            edits.append(statistics.median(edit for edit, _ in times))
            parses.append(statistics.median(parse for _, parse in times))
        work = "Edit to diagnostics on 1,000 lines / bare libcst parse, wall time"
        yield Row(work, statistics.mean(edits), statistics.mean(parses), 3)

    def memory(self) -> Iterator[Row]:
        peak = self._check(self._corpus.packages, "--jobs=1").peak
        yield Row("Peak memory on all the packages in one process / 1 GiB", peak, 1024, 1, "MiB")

    def _warm_up(self) -> None:
        """No tool should pay for compiling itself, as an install without bytecode would."""
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        folder = self._generate(generated.many_files(2))
        self._check(folder, "--jobs=2")
        if self._release:
            self._check(folder, "--jobs=2", tool=self._release)
        _flake8(folder, plugin="tf-leak-lint")
        run("-m", "pyflakes", ".", cwd=folder)
        run("-m", "pylint", "--exit-zero", "--persistent=n", PYLINT_PLUGIN, ".", cwd=folder)

    def _generate(self, files: dict[str, str]) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        return folder

    def _afresh(self, job: Callable[[], Cost]) -> Cost:
        shutil.rmtree(self._cache, ignore_errors=True)
        return job()

    def _check(
        self, folder: Path, *arguments: object, keep_cache: bool = False, tool: Path | None = None
    ) -> Cost:
        command = ["-m", "tf_leak_lint", "check", "--cache-dir", self._cache, *arguments]
        job = partial(run, *command, cwd=folder, python_path=tool)
        return job() if keep_cache else self._afresh(job)


def _most_imported(folder: Path) -> list[Path]:
    """The three files, other than a package's `__init__.py`, that most others import directly."""
    modules = Modules(Sources(), ())
    files = [file for path in sorted(folder.rglob("*.py")) for file in modules.scan(path).files]
    counts = Counter(sorted(file for file in files if file.name != "__init__.py"))
    return [file for file, _ in counts.most_common(3)]


def _files_near(folder: Path, lines: int) -> list[Path]:
    """The five files that import TensorFlow and are nearest to this length."""
    texts = {path: path.read_bytes() for path in sorted(folder.rglob("*.py"))}
    users = [path for path, text in texts.items() if b"\nimport tensorflow" in text]
    return sorted(users, key=lambda path: abs(texts[path].count(b"\n") - lines))[:5]


def _flake8(folder: Path, *arguments: object, plugin: str = "") -> Cost:
    return run("-c", FLAKE8, plugin, *arguments, cwd=folder)


def _without_start_up(folder: Path) -> Cost:
    cost = run("-c", WITHOUT_START_UP, cwd=folder)
    return cost._replace(cpu=float(cost.output))


def _seconds_to_parse(text: str) -> float:
    started = time.perf_counter()
    libcst.parse_module(text)
    return time.perf_counter() - started


def main() -> int:
    parts = [name for name in vars(Benchmark) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    for name in Corpus._fields:
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "--release", type=Path, help="a checkout of the last release to compare with"
    )
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--repeats", type=int, default=3, help="the best counts (default: 3)")
    options = parser.parse_args()
    corpus = Corpus(*(getattr(options, name).resolve() for name in Corpus._fields))
    release = options.release and options.release.resolve()

    tools = ", ".join(f"{name} {version(name)}" for name in ("libcst", "flake8", "pylint"))
    print(
        f"Python {platform.python_version()}, {tools}; {os.cpu_count()} {platform.machine()} cores"
    )
    for folder in corpus:
        lengths = [path.read_bytes().count(b"\n") for path in folder.rglob("*.py")]
        print(f"{folder.name}: {len(lengths):,} Python files, {sum(lengths):,} lines")
    print("\n| Work | Ratio | Target, at most | Measured |\n| --- | --- | --- | --- |", flush=True)
    all_met = True
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(corpus, release, Path(scratch), options.repeats)
        for part in options.only:
            for row in getattr(benchmark, part)():
                print(row, flush=True)
                all_met &= row.is_met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
