"""Evaluates a file, asks every rule, and says which of their findings repeat one another."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tf_leak_lint._analysis.domain.conditions import Fixed
from tf_leak_lint._analysis.domain.paths import calls_around, conditions_on
from tf_leak_lint._analysis.interpreter.workspace import Workspace
from tf_leak_lint._checking import placement
from tf_leak_lint._checking.cache.units import Units
from tf_leak_lint._checking.grading import grade
from tf_leak_lint._checking.reach import needs_analysis
from tf_leak_lint._checking.report import Diagnosis, Note, Report
from tf_leak_lint._checking.silences import explain_silences, find_gaps
from tf_leak_lint._checking.surroundings import Surroundings
from tf_leak_lint._checking.unreadable import unreadable
from tf_leak_lint._evidence import Runtime
from tf_leak_lint._fixes.conditions.reach import reach_of
from tf_leak_lint._fixes.plans import Reach
from tf_leak_lint._libraries import registry
from tf_leak_lint._project.import_graph import ImportGraph
from tf_leak_lint._queries.program import Program
from tf_leak_lint._queries.timeline import Timeline
from tf_leak_lint._rules.problem import Problem
from tf_leak_lint._rules.registry import Rule, all_rules
from tf_leak_lint._settings.options import Options
from tf_leak_lint._source.reads import CODE, TEXT, Reads
from tf_leak_lint._source.unit import Unit

Cause = tuple[Path, int]  # a statement, by its file and its start


class _Candidate(NamedTuple):
    rule: Rule
    diagnosis: Diagnosis
    files: list[Path]  # that may report it themselves
    loudness: tuple[bool, bool]
    is_for_importers: bool  # it does not rest on the file being run as a script

    def displaces(self, other: _Candidate) -> bool:
        if self.loudness != other.loudness:
            return self.loudness > other.loudness
        return self.rule.outranks(other.rule)


class _Candidates(NamedTuple):
    by_cause: dict[Cause, dict[str, _Candidate]]  # one for each rule
    notes: tuple[Note, ...]
    gaps: tuple[Note, ...] = ()


class Checker:
    def __init__(self, units: Units, graph: ImportGraph, options: Options) -> None:
        self._units = units
        self._graph = graph
        self._options = options
        self._workspace = Workspace(Surroundings(units, graph, options), registry())
        self._candidates: dict[Path, tuple[_Candidates, Reads]] = {}

    def check(self, path: Path) -> Report:
        unit = self._units.get(path)
        assert unit is not None
        candidates = self._candidates_of(unit)
        diagnoses = [unreadable(path, cell.number, error) for cell, error in unit.errors]
        for cause, rivals in candidates.by_cause.items():
            diagnoses += [
                one.diagnosis._replace(
                    displaced_by=tuple(c for c, rival in rivals.items() if rival.displaces(one)),
                    reported_in=tuple(f for f in one.files if self._reports(f, cause, one)),
                )
                for one in rivals.values()
            ]
        diagnoses.sort(key=lambda d: (d.span.cell or 0, d.span[2:], d.code, str(d.cause)))
        return Report(tuple(diagnoses), candidates.notes, candidates.gaps)

    def reach(self, path: Path) -> Reach:
        unit = self._units.get(path)
        return Reach() if unit is None else reach_of(Timeline(self._workspace.check(unit)))

    def _reports(self, path: Path, cause: Cause, candidate: _Candidate) -> bool:
        unit = self._units.get(path)
        rivals = self._candidates_of(unit).by_cause.get(cause, {}) if unit else {}
        own = rivals.get(candidate.rule.code)
        return own is not None and own.is_for_importers and own.loudness >= candidate.loudness

    def _candidates_of(self, unit: Unit) -> _Candidates:
        log = self._units.log
        if unit.path not in self._candidates:
            with log.apart() as reads:
                log.add((str(unit.path), TEXT if unit.errors else CODE))
                log.add((str(unit.path), "reaches_framework"))
                reaches = needs_analysis(self._graph, unit.path, self._options)
                found = self._analyse(unit) if reaches else _Candidates({}, ())
            self._candidates[unit.path] = found, reads
        found, reads = self._candidates[unit.path]
        log.include(reads)
        return found

    def _analyse(self, unit: Unit) -> _Candidates:
        options = self._options
        runtime = Runtime(options.tensorflow, options.keras, options.backend)
        program = Program(
            self._workspace.check(unit),
            runtime,
            shows_low=options.shows_low,
            legacy_keras=options.legacy_keras,
        )
        by_cause: dict[Cause, dict[str, _Candidate]] = {}
        for rule, problem in _problems(program):
            site = (problem.part_of or problem.cause).site
            rivals = by_cause.setdefault((site.unit.path, site.statement.start), {})
            is_for_importers = Fixed.MAIN_ONLY not in conditions_on(problem.cause.path)
            known = rivals.get(rule.code)
            if (graded := grade(program, rule, problem)) is None:
                continue
            strength = graded.loudness, is_for_importers
            if known is None or (known.loudness, known.is_for_importers) < strength:  # noqa: SIM102
                if diagnosis := placement.diagnose(program, rule, problem, graded):
                    files = _files_that_may_report(problem, unit)
                    rivals[rule.code] = _Candidate(rule, diagnosis, files, *strength)
        notes = explain_silences(program) if options.with_notes else ()
        gaps = find_gaps(program)
        if program.evaluation.imports:
            self._units.store(unit)
        program.release()
        return _Candidates(by_cause, notes, gaps)


def _problems(program: Program) -> Iterator[tuple[Rule, Problem]]:
    for rule in all_rules():
        for problem in rule.query(program) if rule.query else ():
            if rule.wrong_result or not program.is_in_test(problem.cause):
                yield rule, problem


def _files_that_may_report(problem: Problem, unit: Unit) -> list[Path]:
    """The cause's own file. If no loop in the checked file adds to it, any file on the way too."""
    units = [problem.cause.site.unit]
    if not any(loop.site.unit is unit for loop in problem.repeats.loops):
        units += [step.site.unit for step in calls_around(problem.cause.path)]
    return [other.path for other in dict.fromkeys(units) if other is not unit]
