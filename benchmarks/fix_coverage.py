"""For each rule, how many findings have a fix: fix_coverage.py FOLDER..."""

import sys
from collections import Counter

from findings import findings_in, projects_in


def main(folders):
    findings = [each for project in projects_in(folders) for each in findings_in(project)]
    found = Counter(finding["code"] for finding in findings)
    fixable = Counter(finding["code"] for finding in findings if finding["fix"])
    for code in sorted(found):
        print(f"{code}  {fixable[code]:3} of {found[code]:3}")
    print(f"all     {fixable.total():3} of {found.total():3}")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
