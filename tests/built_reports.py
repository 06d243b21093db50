"""Diagnoses made by hand, to test what becomes of them apart from the analysis that finds them."""

from pathlib import Path

from tf_leak_lint._checking.engine import Engine
from tf_leak_lint._checking.report import Diagnosis, MissingLink, Note, Report, Statement, Waypoint
from tf_leak_lint._rules.registry import all_rules
from tf_leak_lint._source.span import Span

# Five lines, each a statement of its own.
SOURCE = "".join(f"step_{line}()\n" for line in range(1, 6))
UNSHOWN = MissingLink("hot-loop", "it repeats")


def waypoint(place):
    name, line = place.split(":")
    span = Span(Path(name).absolute(), None, int(line), 1, int(line), 9)
    return Waypoint(span, Statement(span.line, span.line, "", f"step_{line}()"))


def diagnosis(*places, code="TFL203", **fields):
    """A finding along `places`, such as `train.py:2`, in the file of the first. The last is the
    cause."""
    *path, cause = stops = [waypoint(place) for place in places]
    own = [stop for stop in stops if stop.span.path == stops[0].span.path][-1]
    return Diagnosis(
        code=code,
        rule=next(rule.name for rule in all_rules() if rule.code == code),
        severity="warning",
        message="it is costly",
        help="do less",
        measured=None,
        span=own.span,
        statement=own.statement,
        cause=cause.span,
        cause_statement=cause.statement,
        trace=tuple(Note(span, f"`{statement.text}`") for span, statement in path),
        fix=None,
        path=tuple(path),
    )._replace(**fields)


def engine_reports(monkeypatch, *diagnoses):
    """Stand in for the engine, and write `SOURCE` to each file on the way that is missing."""
    for found in diagnoses:
        for path in {found.span.path, found.cause.path, *(span.path for span, _ in found.path)}:
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(SOURCE)
    monkeypatch.setattr(
        Engine,
        "recall",
        lambda self, path, options: Report(tuple(d for d in diagnoses if d.span.path == path), ()),
    )


def commented(line, comment):
    return SOURCE.replace(f"step_{line}()", f"step_{line}()  {comment}")
