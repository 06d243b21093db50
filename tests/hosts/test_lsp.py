import json
import subprocess
from pathlib import Path

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from tests.hosts.editor import editor_in
from tests.scratch import AGENT, CLEAN, COMMAND, HEADER, LEAK, TRAIN

pytestmark = pytest.mark.asyncio


@pytest_asyncio.fixture
async def editor(project):
    async with editor_in(project) as editor:
        yield editor


def applied(action, text):
    ((uri, edits),) = action.edit.changes.items()
    document = TextDocument(uri, text)
    for edit in reversed(edits):
        document.apply_change(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
    return document.source


def codes(diagnostics):
    return [diagnostic.code for diagnostic in diagnostics]


async def test_diagnostics_follow_the_unsaved_buffer(project, editor):
    project.write("train.py", CLEAN)
    assert codes(await editor.open("train.py", LEAK)) == ["TFL203"]
    editor.type("train.py", CLEAN)
    assert await editor.next_diagnostics("train.py") == []
    editor.type("train.py", "\f\n" + LEAK)
    (moved,) = await editor.next_diagnostics("train.py")
    assert str(moved.range) == "6:13-6:33"
    editor.close("train.py")
    assert await editor.next_diagnostics("train.py") == []
    assert codes(await editor.open("untitled:Untitled-1", LEAK)) == ["TFL203"]


async def test_a_diagnostic_has_the_path_from_the_loop_and_a_link(project, editor):
    project.write("my 模型/agent.py", AGENT)
    (found,) = await editor.open("my 模型/train.py", TRAIN)
    path = [(at.location.uri, at.location.range.start.line) for at in found.related_information]
    assert path[0] == (editor.uri("my 模型/train.py"), 3)
    assert path[-1] == (editor.uri("my 模型/agent.py"), 8)
    page = Path(to_fs_path(found.code_description.href)).read_text()
    assert page.rstrip() == project.run("explain", "TFL203").out.rstrip()
    hover = (await editor.hover("my 模型/train.py", 5, 6)).contents.value
    assert hover.startswith("**predict-in-loop**") and "predict_on_batch" in hover
    assert await editor.hover("my 模型/train.py", 4, 6) is None


async def test_editing_a_file_refreshes_its_open_importers(project, editor):
    project.write("agent.py", AGENT)
    await editor.open("agent.py", AGENT)
    assert codes(await editor.open("train.py", TRAIN)) == ["TFL203"]
    editor.type("agent.py", AGENT.replace("predict", "predict_on_batch"))
    assert await editor.next_diagnostics("train.py") == []
    editor.close("agent.py")
    assert codes(await editor.next_diagnostics("train.py")) == ["TFL203"]


async def test_half_typed_code_keeps_the_last_good_findings(editor):
    await editor.open("train.py", LEAK)
    editor.type("train.py", LEAK + "    print(")
    assert await editor.actions("train.py", 5) == []
    assert editor.client.diagnostics == {}
    editor.save("train.py")
    assert codes(await editor.next_diagnostics("train.py")) == ["TFL203", "TFL001"]


async def test_a_half_typed_import_keeps_the_importers_findings(editor):
    helper = "def answer(model, state):\n    return model.predict(state)\n"
    await editor.open("helper.py", helper)
    train = "import helper\n" + LEAK.replace("model.predict(", "helper.answer(model, ")
    assert codes(await editor.open("train.py", train)) == ["TFL203"]
    editor.type("helper.py", helper + "def other(")
    assert codes(await editor.next_diagnostics("train.py")) == ["TFL203"]


async def test_code_actions_fix_or_suppress_in_utf_16_columns(editor):
    def saved(text):
        return text.replace("values", "seen['😀']").replace("\n", "\r\n")

    (found,) = await editor.open("train.py", saved(LEAK))
    assert found.range.start.character == len("    seen['..'] = ")
    fix, suppress = await editor.actions("train.py", 5)
    assert fix.title.endswith("(unsafe)")
    assert applied(fix, saved(LEAK)) == saved(CLEAN)
    comment = "  # tf-leak-lint: ignore[predict-in-loop]\n"
    assert applied(suppress, saved(LEAK)) == saved(LEAK.rstrip() + comment)
    assert await editor.actions("train.py", 0) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_fix_all_does_what_the_command_does(project, editor, line_end):
    text = LEAK.replace("values", "seen['😀']") + "    model(state)\n    model.predict(state)"
    text = text.replace("\n", line_end)
    await editor.open("train.py", text)
    (action,) = await editor.actions("train.py", 0, only=["source.fixAll.tf-leak-lint"])
    fixed = project.run("--fix", "--unsafe-fixes", "-", stdin=text.encode()).raw.decode()
    assert applied(action, text) == fixed
    assert fixed.count("predict_on_batch") == 2


async def test_a_fix_all_that_was_set_up_for_other_tools_gets_no_unsafe_fix(editor):
    await editor.open("train.py", LEAK)
    kinds = types.CodeActionTriggerKind
    for trigger in (kinds.Automatic, None):
        assert await editor.actions("train.py", 5, ["source.fixAll"], trigger) == []
    assert await editor.actions("train.py", 5, ["source.fixAll.ruff"], kinds.Invoked) == []
    (action,) = await editor.actions("train.py", 5, ["source.fixAll"], kinds.Invoked)
    assert applied(action, LEAK) == CLEAN


async def test_fix_all_leaves_other_files_alone(project, editor):
    project.write("agent.py", AGENT)
    assert codes(await editor.open("train.py", TRAIN)) == ["TFL203"]
    assert await editor.actions("train.py", 5, only=["source.fixAll.tf-leak-lint"]) == []


async def test_a_rules_link_outlasts_the_server_and_is_kept_current(project):
    project.write("../cache/tf-leak-lint/rules/TFL203.md", "of an earlier release")
    async with editor_in(project) as editor:
        (found,) = await editor.open("train.py", LEAK)
    page = Path(to_fs_path(found.code_description.href))
    assert list(project.root.parent.glob("cache/*/rules/*")) == [page]
    assert page.read_text().startswith("# predict-in-loop")


async def test_a_suppression_lands_neither_in_a_string_nor_after_a_backslash(editor):
    source = LEAK.replace("(state)", "(observe('''a\nb''')) \\\n        + 1")
    await editor.open("train.py", source)
    suppressed = applied((await editor.actions("train.py", 5))[-1], source)
    assert suppressed == source.rstrip() + "  # tf-leak-lint: ignore[predict-in-loop]\n"


async def test_settings_are_read_again_on_save(project, editor):
    project.configure("selct = []")
    (complaint,) = await editor.open("train.py", LEAK)
    assert "did you mean `select`?" in complaint.message
    project.configure('severity = {TFL203 = "info"}')
    editor.save("train.py")
    (found,) = await editor.next_diagnostics("train.py")
    assert found.severity == types.DiagnosticSeverity.Information
    project.configure('exclude = ["train.py"]')
    editor.save("train.py")
    assert await editor.next_diagnostics("train.py") == []


async def test_the_server_watches_imports_settings_and_the_baseline(project, editor):
    def changed(path):
        editor.client.diagnostics.clear()
        event = types.FileEvent(path.as_uri(), types.FileChangeType.Changed)
        editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
        return editor.next_diagnostics("train.py")

    project.write("train.py", TRAIN)
    assert await editor.open("train.py", TRAIN) == []
    (registration,) = editor.registrations
    assert registration.method == types.WORKSPACE_DID_CHANGE_WATCHED_FILES
    assert {"globPattern": "**/*.py"} in registration.register_options["watchers"]
    assert codes(await changed(project.write("agent.py", AGENT))) == ["TFL203"]
    project.run("--write-baseline", "known.json")
    project.configure('baseline = "known.json"')
    assert await changed(project.root / "pyproject.toml") == []


async def test_a_buffer_that_would_crash_the_parser_does_not_end_the_server(editor):
    deep = HEADER + "table = " + "[" * 20_000 + "]" * 20_000
    assert codes(await editor.open("generated.py", deep)) == ["TFL001"]
    assert codes(await editor.open("train.py", LEAK)) == ["TFL203"]


async def test_the_server_leaves_quietly():
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    stream = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    done = subprocess.run([*COMMAND, "lsp"], input=stream, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
