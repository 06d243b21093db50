import json
import re

import pytest

from tests.scratch import AGENT, HEADER, LEAK, TRAIN, notebook

FOLDER = "my 模型"


@pytest.fixture
def lab(project):
    project.write(f"{FOLDER}/agent.py", AGENT)
    project.write(f"{FOLDER}/train.py", TRAIN)
    project.write("old/leak.py", LEAK.replace("values", "值").replace("\n", "\r\n"))
    project.write("study.ipynb", notebook(LEAK))
    return project


def findings(windows, *arguments):
    outcome = windows.command("check", "--format", "json", *arguments)
    assert (outcome.status in (0, 1), outcome.err) == (True, "")
    return json.loads(outcome.out)["findings"]


def test_the_pool_and_the_cache_give_what_linux_gives(windows, lab):
    lab.write("deep.py", HEADER + "x = " + "[" * 199 + "1 + " * 2500 + "1" + "]" * 199)
    for name in ("signal", "socket", "selectors", "pickle", "struct"):
        lab.write(f"{name}.py", "open('ran', 'w')\n")
    expected = lab.findings("--no-cache")
    assert len(expected) == 3
    assert findings(windows, "--jobs", "2") == findings(windows) == expected
    assert not (lab.root / "ran").exists()
    lab.write(f"{FOLDER}/agent.py", "# A comment.\n" + AGENT)
    hook = findings(windows, "--with-importers", f"{FOLDER}\\agent.py")
    assert [found["cause"] for found in hook] == [
        {"path": f"{FOLDER}/agent.py", "cell": None, "line": 10}
    ]


def test_paths_take_backslashes_drive_letters_and_any_case(windows, lab):
    lab.write(".gitignore", "/old/ignored.py\r\n")
    for name in ("ignored", "sub/excluded"):
        lab.write(f"old/{name}.py", LEAK)
    named = windows.path(lab.root / "old").swapcase()
    found = findings(windows, named, "--exclude", "old\\sub")
    assert [finding["path"] for finding in found] == ["old/leak.py"]


def test_a_class_is_not_taken_for_the_module_of_its_name(windows, project):
    project.write("lab/agent.py", AGENT)
    project.write("lab/__init__.py", "from .agent import Agent\n")
    project.write("train.py", TRAIN.replace("from agent", "from lab"))
    assert [found["cause"]["path"] for found in findings(windows)] == ["lab/agent.py"]


def test_text_that_the_code_page_lacks_is_no_error(windows, lab):
    outcome = windows.command("check")
    assert (outcome.status, outcome.raw.count(b"[TFL203]")) == (1, 3)
    assert "Traceback" not in outcome.err


def test_a_baseline_serves_both_systems(windows, lab):
    assert windows.command("check", "--write-baseline", "old\\known.json").status == 0
    assert lab.sites("--baseline", "old/known.json") == []
    lab.write("new.py", LEAK)
    found = findings(windows, "--baseline", windows.path(lab.root / "old/known.json"))
    assert [finding["path"] for finding in found] == ["new.py"]


def test_a_fix_keeps_line_ends_and_encoding(windows, lab):
    path = lab.root / "old/leak.py"
    before = path.read_bytes()
    piped = windows.command("check", "--fix", "--unsafe-fixes", "-", stdin=before)
    assert windows.command("check", "--fix", "--unsafe-fixes", "old").status == 0
    after = path.read_bytes()
    assert before != after == piped.raw
    assert after.count(b"\n") == after.count(b"\r\n")
    assert "值 = ".encode() in after


@pytest.mark.parametrize(
    "host",
    [
        ["flake8", "--isolated", "--select=TFL", "--jobs=2"],
        ["pylint", "--load-plugins=tf_leak_lint.pylint_plugin", "-d", "all", "-e", "tf-leak-lint"],
    ],
    ids=["flake8", "pylint"],
)
def test_the_plugins_report(windows, project, host):
    project.write("lab/agent.py", AGENT)
    project.write("lab/train.py", TRAIN)
    outcome = windows.run("-m", *host, "lab\\agent.py", "lab\\train.py")
    assert re.findall(r"(\S+?):(\d+):\d+: (?:TFL203|W6823)", outcome.out) == [
        ("lab\\train.py", "6")
    ]


def test_the_server_reads_the_addresses_that_vs_code_writes(windows, lab):
    uri = (lab.root / FOLDER / "train.py").as_uri().replace("file://", "file:///z%3A")
    document = {"uri": uri, "languageId": "python", "version": 0, "text": TRAIN}
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    stream = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    outcome = windows.command("lsp", stdin=stream)
    assert (outcome.status, outcome.err) == (0, "")
    answers = map(json.loads, re.split(rb"Content-Length.*?\r\n\r\n", outcome.raw, flags=re.S)[1:])
    (published,) = [answer["params"] for answer in answers if "method" in answer]
    (found,) = published["diagnostics"]
    assert (published["uri"], found["code"]) == (uri, "TFL203")
    cause = (lab.root / FOLDER / "agent.py").as_uri().replace("file://", "file:///Z:")
    assert found["relatedInformation"][-1]["location"]["uri"] == cause


def test_init_makes_the_check_pass(windows, lab):
    settings = lab.write("pyproject.toml", "[project]\r\nname = '值'\r\n")
    outcome = windows.command("init", "--ci", "gitlab")
    assert outcome.status == 0, outcome.err
    assert findings(windows) == lab.findings() == []
    assert settings.read_bytes().count(b"\r\n") == settings.read_bytes().count(b"\n") > 2
