"""Draw a seeded random sample of findings, as a table to be judged.

    python benchmarks/sample.py CORPUS SET... --seed 1 > NAME.tsv

Fill in `verdict` (worth fixing, trivial or wrong) and `why`, and put the table in
corpus/samples/, where accuracy.py counts it.
"""

import argparse
import csv
import random
import sys
from collections import Counter
from pathlib import Path

from findings import findings_in
from labels import TAB_SEPARATED, folder_name, rows_of

COLUMNS = ("set", "repo", "path", "cell", "line", "rule", "severity", "cause", "verdict", "why")


def findings_of_sets(corpus, sets):
    """The findings about TensorFlow that fail the check by default, in a fixed order."""
    for row in rows_of("repositories.tsv"):
        if row["set"] in sets:
            for found in findings_in(corpus / row["set"] / folder_name(row["repo"])):
                if not found["code"].startswith("TFL0") and found["severity"] != "info":
                    cause = ":".join(str(part) for part in found["cause"].values() if part)
                    yield found | row | {"cause": cause}


def draw(findings, size, most_from_one, seed):
    """The first `size` of a shuffle, passing over a repository once it has its share."""
    taken, drawn = Counter(), []
    for index in random.Random(seed).sample(range(len(findings)), len(findings)):
        repository = findings[index]["repo"]
        if len(drawn) < size and taken[repository] < most_from_one:
            taken[repository] += 1
            drawn.append(index)
    return [findings[index] for index in sorted(drawn)]


def main():
    sets = sorted({row["set"] for row in rows_of("repositories.tsv")})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("sets", nargs="+", choices=sets)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--size", type=int, default=60)
    parser.add_argument("--per-repository", type=int, default=4)
    options = parser.parse_args()
    findings = list(findings_of_sets(options.corpus, options.sets))
    sample = draw(findings, options.size, options.per_repository, options.seed)
    table = csv.DictWriter(
        sys.stdout, COLUMNS, extrasaction="ignore", lineterminator="\n", **TAB_SEPARATED
    )
    table.writeheader()
    table.writerows(sample)
    repositories = len({found["repo"] for found in sample})
    print(f"{len(sample)} of {len(findings)}, from {repositories} repositories", file=sys.stderr)


if __name__ == "__main__":
    main()
