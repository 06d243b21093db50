"""Repeat the accuracy figures that come from public repositories.

    python benchmarks/accuracy.py CORPUS [FIGURE...]

corpus/README.md says what CORPUS holds. Each miss and false alarm is listed before its figure.
"""

import argparse
from collections import Counter
from functools import cache, partial
from pathlib import Path

from findings import findings_in
from labels import LISTS, folder_name, is_flagged, rows_of

SAMPLE_VERDICTS = ("worth fixing", "trivial", "wrong")
findings_of = cache(findings_in)


def labelled_lines(list_name, set_name, corpus):
    """A `true` line must be flagged and an `innocent` one not. A `trivial` one should not fail."""
    labels = rows_of(list_name)
    flagged, failing, total = Counter(), Counter(), Counter(label["verdict"] for label in labels)
    for label in labels:
        project = corpus / set_name / folder_name(label["repo"])
        hit = is_flagged(label, project, findings_of(project))
        fails = is_flagged(label, project, failing_findings(project))
        flagged[label["verdict"]] += hit
        failing[label["verdict"]] += fails
        if (fails if label["verdict"] == "trivial" else hit) != (label["verdict"] == "true"):
            print(f"  {label['verdict']} and {'flagged' if hit else 'missed'}: {place(label)}")
    return ", ".join(
        f"{flagged[kind]} of {total[kind]} {kind} lines flagged ({failing[kind]} fail)"
        for kind in total
    )


def failing_findings(project):
    return [found for found in findings_of(project) if found["severity"] != "info"]


def blind_review(list_name, corpus):
    """Of the faults that were noted without the command's output, those that it reports."""
    rows = [row for row in rows_of(list_name) if row["line"]]
    found = 0
    for row in rows:
        project = corpus / row["set"] / folder_name(row["repo"])
        hit = is_flagged(row, project, findings_of(project))
        found += hit
        if not hit:
            print(f"  missed: {place(row)}")
    covered = sum(row["rule"] != "none" for row in rows)
    return f"{found} of {len(rows)} faults found; a rule covers {covered} of them"


def fix_commits(list_name, corpus):
    """Of the faults that source shows and a rule covers, those with a finding in their lines."""
    rows = [
        row
        for row in rows_of(list_name)
        if row["static"] == "yes" and not row["rule"].startswith("none:")
    ]
    missed = [row for row in rows if not is_found_at_parent(row, corpus)]
    for row in missed:
        print(f"  missed: {row['repo']} {row['path']}:{row['first_line']} {row['rule']}")
    return f"{len(rows) - len(missed)} of {len(rows)} faults found at the commit before their fix"


def is_found_at_parent(row, corpus):
    project = corpus / "commits" / f"{folder_name(row['repo'])}@{row['parent_commit'][:10]}"
    return any(
        where["path"] == row["path"]
        and int(row["first_line"]) <= where["line"] <= int(row["last_line"])
        for found in findings_in(project, paths=row["check"].split())
        if not found["code"].startswith("TFL0")
        for where in (found, found["cause"])
    )


def samples(corpus):
    """The verdicts on each sample as it was drawn, and how many of its findings still fail."""
    lines = []
    for path in sorted(LISTS.glob("samples/*.tsv")):
        rows = rows_of(path)
        if unjudged := [row for row in rows if row["verdict"] not in SAMPLE_VERDICTS]:
            raise SystemExit(f"{path}: {place(unjudged[0])} needs one of {SAMPLE_VERDICTS}")
        drawn, standing = Counter(row["verdict"] for row in rows), Counter()
        for row in rows:
            project = corpus / row["set"] / folder_name(row["repo"])
            standing[row["verdict"]] += is_flagged(row, project, failing_findings(project))
        errors = sum((row["verdict"], row["severity"]) == ("wrong", "error") for row in rows)
        counts = [f"{drawn[v]} {v} ({standing[v]} still fail)" for v in SAMPLE_VERDICTS]
        lines.append(
            f"{path.stem}, {len(rows)} findings in {len({row['repo'] for row in rows})} "
            f"repositories: {', '.join(counts)}; {errors} wrong with severity error"
        )
    return "\n  ".join(lines) or "none has been judged"


def place(label):
    cell = f"cell {label['cell']}:" if label.get("cell") else ""
    return f"{label['repo']} {label['path']}:{cell}{label['line']} {label['rule']}"


FIGURES = {
    "scripts": partial(labelled_lines, "labelled_lines.tsv", "github"),
    "mature": partial(labelled_lines, "mature_lines.tsv", "mature"),
    "fresh": partial(labelled_lines, "fresh_lines.tsv", "fresh"),
    "blind": partial(blind_review, "blind_review.tsv"),
    "commits": partial(fix_commits, "fix_commits.tsv"),
    "more-commits": partial(fix_commits, "more_fix_commits.tsv"),
    "samples": samples,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("figures", nargs="*", help="all of them, by default")
    options = parser.parse_args()
    if unknown := set(options.figures) - FIGURES.keys():
        parser.error(f"no figure {min(unknown)!r}: choose from {', '.join(FIGURES)}")
    for name in options.figures or FIGURES:
        print(f"{name}: {FIGURES[name](options.corpus)}", flush=True)


if __name__ == "__main__":
    main()
