"""The links of a finding's claim that several rules share.

A finding has high confidence when the source shows every link on one path. A rule says which link
it could not establish with `Repetition.doubted`, and the report passes that on.
"""

from __future__ import annotations

from typing import NamedTuple


class Link(NamedTuple):
    name: str  # as the JSON output gives it
    claim: str  # completes "the source does not show that ..."


HOT_LOOP = Link("hot-loop", "the loop makes many passes")
BRANCH_TAKEN = Link("branch-taken", "the loop takes this branch again and again")
DROPPED_EARLY = Link("dropped-early", "it is dropped before it has served many calls")
EAGER = Link("eager", "this code is meant to run eagerly")
OUTSIDE_TESTS = Link("outside-tests", "this is a fault, and not what a test sets out to do")
TRAINED_ON = Link("trained-on", "this data is trained on")
VERSION = Link("version", "it runs on a version that has this fault")
SAME_ROWS = Link("same-rows", "the source gives the same rows on each pass")
