import dataclasses
import io
import json
from html.parser import HTMLParser
from pathlib import Path

import pytest
from rich.console import Console

from tf_leak_lint._runtime.profiling.outline import Outline
from tf_leak_lint._runtime.profiling.page import html_page
from tf_leak_lint._runtime.profiling.report import Argument, Summary, TimeEntry, TimeShare
from tf_leak_lint._runtime.profiling.saved import read_report
from tf_leak_lint._runtime.profiling.terminal import print_report, sparkline

SAMPLE = Path(__file__).parent / "samples" / "report-v1.json"
HOSTILE = "</pre><script>alert(1)</script><img src=x onerror='y'> [bold]\x1b[2J\udcff"


@pytest.fixture
def report():
    """The saved report of a real run, in today's classes."""
    return read_report(SAMPLE)


@pytest.fixture
def hostile_report(report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = '"><svg onload=x>.py'
    Path(path).write_text(f"x = {HOSTILE!r}\n" * 100)
    entry, checked = report.entries[0], report.findings[0]
    entry.path = path
    entry.source = entry.message = entry.help = report.tensorflow = HOSTILE
    entry.arguments = [Argument(HOSTILE, HOSTILE, 2, [HOSTILE])]
    entry.callers = [{"path": HOSTILE, "line": 1}]
    checked.finding = dataclasses.replace(checked.finding, path=path, message=f"`{HOSTILE}`")
    report.command = report.notes = [HOSTILE]
    report.summary, report.interpreter = Summary("time", HOSTILE, HOSTILE), HOSTILE
    report.time = [TimeEntry(path, None, 1, HOSTILE, HOSTILE, HOSTILE, f"{HOSTILE}!", 1, 0.9)]
    report.time_by_kind = [TimeShare(HOSTILE, 1, 0.9)]
    return report


def holds(new, old):
    """Fields may be added, and none may go or change."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_version_1_of_the_json_is_still_what_is_written(report):
    assert holds(json.loads(json.dumps(report.as_json())), json.loads(SAMPLE.read_text()))


def test_a_report_that_the_last_release_wrote_opens_whole():
    released = Path(__file__).parents[2] / "samples" / "release_0_1" / "run-report.json"
    report = read_report(released)
    assert holds(json.loads(json.dumps(report.as_json())), json.loads(released.read_text()))
    assert "`scale` was traced again" in as_text(report)


def as_text(report):
    stream = io.StringIO()
    print_report(Console(file=stream, color_system=None), report)
    return stream.getvalue()


def test_the_text_names_the_line_the_argument_the_cost_and_the_findings(report):
    text = as_text(report)
    assert "1. train.py:20: `learn` was traced again in 79 of 79 calls" in text
    assert "`weight`: Python float, 79 values: 0.05," in text
    assert "13 s lost" in text and "memory runs out in 70 minutes" in text
    assert "nearest rule: shape-retrace" in text
    assert "TFL101 python-arg-retrace: confirmed" in text
    assert "TFL203" not in text and "1 did not run" in text


def test_the_users_text_cannot_drive_the_terminal(hostile_report):
    text = as_text(hostile_report)
    assert "\x1b" not in text and r"[bold]\x1b[2J" in text


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_users_text_stays_text_in_the_page(hostile_report):
    page = Elements(html_page(hostile_report, Outline()).encode().decode())
    assert not {"script", "img", "link"} & page.tags
    assert not [name for name, _ in page.attributes if name.startswith(("on", "src"))]
    assert 'x = "</pre><script>alert(1)</script>' in page.text


def test_the_page_links_only_to_its_own_annotated_lines(report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.py").write_text("".join(f"line_{n} = 0\n" for n in range(1, 500)))
    page = Elements(html_page(report, Outline()))
    links = {value for name, value in page.attributes if name == "href"}
    assert len(links) == 2
    assert links == {f"#{value}" for name, value in page.attributes if name == "id"}
    assert "line_20 = 0↑ 1. learn was traced again" in page.text
    assert "line_400" not in page.text and "polyline" in page.tags


def test_the_sparkline_rises_with_growth_and_lies_flat_on_noise():
    rising = sparkline([(t, t * 10_000) for t in range(100)])
    assert (rising[0], rising[-1], sorted(rising)) == ("▁", "█", list(rising))
    assert set(sparkline([(t, 70_000 + t % 3 * 50) for t in range(100)])) == {"▁"}
    assert set(sparkline([(0.0, 70_000)])) == {"▁"}
