import codecs
import json
import os
from pathlib import Path

import pytest

from tests.scratch import AGENT, CLEAN, LEAK, ROOT, TRAIN, notebook
from tf_leak_lint._fixes import remedies
from tf_leak_lint._fixes.applying.fixed_files import FixedFile, FixRefused
from tf_leak_lint._fixes.rewriter import Rewriter

FIX = ("--fix", "--unsafe-fixes")


def as_windows_saves(text):
    return codecs.BOM_UTF8 + (text + "# café").replace("\n", "\r\n").encode()


def test_an_unsafe_fix_needs_its_flag(project):
    path = project.write("train.py", LEAK)
    outcome = project.run("--fix")
    assert (outcome.status, path.read_text()) == (1, LEAK)
    assert "--unsafe-fixes" in outcome.err


@pytest.mark.parametrize("flag", ["--fix", "--diff"])
def test_a_flag_alone_names_the_one_that_would_change_something(project, flag):
    project.write("train.py", LEAK)
    said = project.run(flag).err
    assert "--unsafe-fixes mends 1." in said
    assert "Nothing to fix" not in said


def test_the_summary_counts_what_would_be_applied(project):
    project.write("plain.py", LEAK)
    project.write("commented.py", LEAK.replace("(state)", "(state,  # why\n        verbose=0)"))
    project.write("agent.py", AGENT)
    project.write("train.py", TRAIN)
    assert "--unsafe-fixes mends 2." in project.run().err
    project.write("score.py", "from agent import Agent\nAgent().answer(everything())\n")
    assert "--unsafe-fixes mends 1." in project.run().err
    said = project.run(*FIX).err
    assert "Fixed 1 finding in 1 file." in said
    assert "commented.py:6: not fixed: a comment would be lost" in said
    assert "agent.py:9: not fixed: score.py may run this code in another way" in said


def test_the_fixes_of_many_files_are_counted_only_on_request(project):
    for number in range(4):
        project.write(f"train{number}.py", LEAK)
    assert "--diff --unsafe-fixes shows what --fix mends." in project.run().err
    assert "--fix --unsafe-fixes mends 4." in project.run("--diff").err


@pytest.mark.parametrize("form", ["json", "sarif"])
def test_a_fault_in_writing_a_fix_costs_that_fix_alone(project, monkeypatch, form):
    edits = Rewriter.edits

    def faulty(rewriter, change):
        return [][0] if rewriter._document.path.name == "a.py" else edits(rewriter, change)

    monkeypatch.setattr(Rewriter, "edits", faulty)
    project.write("a.py", LEAK)
    project.write("b.py", LEAK)
    outcome = project.run("--format", form)
    report = json.loads(outcome.out)
    found = report["findings"] if form == "json" else report["runs"][0]["results"]
    assert [bool(each.get("fix") or each.get("fixes")) for each in found] == [False, True]
    assert (outcome.status, "a.py: no fix: internal error" in outcome.err) == (1, True)


def test_adjacent_template_strings_lose_no_report(project):
    project.write("a.py", LEAK + "title = t'{values}' t'!'\n")
    assert [finding["code"] for finding in project.findings()] == ["TFL203"]


def test_a_fault_in_planning_a_fix_loses_no_finding(project, monkeypatch):
    monkeypatch.setitem(remedies._REPAIRS, "TFL203", lambda *given: [][0])
    project.write("a.py", LEAK)
    [finding] = project.findings()
    assert (finding["fix"], "no fix: internal error" in finding["help"]) == (None, True)


def test_a_fix_changes_only_its_own_bytes_and_only_once(project):
    path = project.write("train.py", as_windows_saves(LEAK))
    path.chmod(0o751)
    assert project.run(*FIX).status == 0
    assert path.read_bytes() == as_windows_saves(CLEAN)
    written = path.stat()
    assert written.st_mode & 0o777 == 0o751
    assert project.run(*FIX).status == 0
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)


def test_a_notebook_is_fixed_beside_magics_and_a_broken_cell(project):
    path = project.write("a.ipynb", notebook("def (:", "%%time\n!ls\n" + LEAK))
    project.run(*FIX)
    assert path.read_text() == notebook("def (:", "%%time\n!ls\n" + CLEAN)


def test_a_fix_that_would_move_a_magic_is_not_offered(project):
    def book(first_line):
        function = f"    @tf.function\n    def f(x):\n        {first_line}\n        return x\n"
        loop = f"for i in range(1000):\n{function}    f(tf.ones(2))\n"
        return notebook("import tensorflow as tf", loop)

    plain = project.write("plain.ipynb", book("pass"))
    magic = project.write("magic.ipynb", book("!echo hello"))
    assert project.sites(*FIX) == [("magic.ipynb", 2, "TFL102")]
    assert plain.read_text() != book("pass")
    assert magic.read_text() == book("!echo hello")


def test_every_fixture_is_fixed_alike_however_it_is_saved(project):
    texts = [path.read_text() for path in sorted(ROOT.glob("fixtures/*/*_bad.py"))]
    for index, text in enumerate(texts):
        project.write(f"plain{index}.py", text)
        project.write(f"windows{index}.py", as_windows_saves(text))
        project.write(f"book{index}.ipynb", notebook(text))
    assert "Fixed " in project.run("--fix", "--correcting-fixes").err
    assert "Fixed " in project.run(*FIX).err
    assert project.run("--diff", "--unsafe-fixes")[:2] == (0, b"")
    for index in range(len(texts)):
        fixed = Path(f"plain{index}.py").read_text()
        assert Path(f"windows{index}.py").read_bytes() == as_windows_saves(fixed)
        assert Path(f"book{index}.ipynb").read_text() == notebook(fixed)


def test_a_link_stays_a_link(project):
    target = project.write("train.py", LEAK)
    os.symlink("train.py", "link.py")
    assert project.run(*FIX).status == 0
    assert Path("link.py").is_symlink()
    assert target.read_text() == CLEAN


def test_suppressed_and_known_findings_are_left_alone(project):
    known = project.write("known.py", LEAK)
    project.run("--write-baseline", "known.json")
    silenced = project.write("silenced.py", LEAK.rstrip() + "  # noqa: TFL203\n")
    new = project.write("new.py", LEAK)
    assert project.run(*FIX, "--baseline", "known.json").status == 0
    assert ["on_batch" in path.read_text() for path in (known, silenced, new)] == [0, 0, 1]


def test_diff_changes_nothing_and_git_applies_it(project):
    project.git("init")
    path = project.write("my 模型/train.py", as_windows_saves(LEAK))
    book = project.write("a.ipynb", notebook(LEAK))
    outcome = project.run("--diff", "--unsafe-fixes")
    assert (outcome.status, path.read_bytes()) == (1, as_windows_saves(LEAK))
    project.git("apply", project.write("fixes.patch", outcome.raw))
    assert (path.read_bytes(), book.read_text()) == (as_windows_saves(CLEAN), notebook(CLEAN))
    assert project.run("--diff", "--unsafe-fixes")[:2] == (0, b"")


@pytest.mark.parametrize("source", [LEAK, CLEAN])
def test_a_buffer_is_fixed_to_standard_output(project, source):
    on_disk = project.write("train.py", LEAK)
    outcome = project.run(*FIX, "--stdin-filename", "train.py", "-", stdin=source.encode())
    assert (outcome.status, outcome.out, on_disk.read_text()) == (0, CLEAN, LEAK)


def test_a_read_only_file_is_named_and_the_others_are_fixed(project):
    locked = project.write("locked.py", LEAK)
    locked.chmod(0o444)
    other = project.write("other.py", LEAK)
    outcome = project.run(*FIX)
    assert (outcome.status, locked.read_text(), other.read_text()) == (2, LEAK, CLEAN)
    assert "locked.py: not fixed: the file is read-only" in outcome.err


def test_a_file_that_changed_meanwhile_is_not_overwritten(project):
    path = project.write("train.py", "newer work\n")
    with pytest.raises(FixRefused, match="changed"):
        FixedFile(path, LEAK.encode(), CLEAN.encode(), 1).save()
    assert path.read_text() == "newer work\n"


def test_a_fix_whose_result_does_not_parse_is_refused(project, monkeypatch):
    edits = Rewriter.edits

    def spoilt(*arguments):
        return [edit._replace(text="(") for edit in edits(*arguments)]

    monkeypatch.setattr(Rewriter, "edits", spoilt)
    path = project.write("train.py", LEAK)
    outcome = project.run(*FIX)
    assert (outcome.status, path.read_text()) == (2, LEAK)
    assert "would not parse" in outcome.err
