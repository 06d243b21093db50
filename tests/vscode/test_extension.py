import json
import shlex
import shutil
import subprocess
import sys

from tests.scratch import COMMAND, HEADER, LEAK, ROOT, notebook
from tf_leak_lint._version import __version__

LOOP = LEAK.removeprefix(HEADER).replace("while True", "for step in range(10_000)")


def put_server(project, environment):
    """Returns a file that exists once the server has been started."""
    started = project.root.parent / "started"
    script = f'#!/bin/sh\ntouch {shlex.quote(str(started))}\nexec {shlex.join(COMMAND)} "$@"\n'
    project.write(f"{environment}/bin/tf-leak-lint", script).chmod(0o755)
    return started


def test_the_extension_has_the_packages_version():
    manifest = json.loads((ROOT / "editors/vscode/package.json").read_text())
    assert manifest["version"] == __version__


def test_findings_and_fixes_in_a_file_and_a_notebook(project, window):
    put_server(project, "envs/lab")
    selected = {"python.defaultInterpreterPath": "${workspaceFolder}/envs/lab/bin/python"}
    project.write(".vscode/settings.json", json.dumps(selected))
    shutil.copytree(ROOT / "examples/cartpole", project.root, dirs_exist_ok=True)
    project.write("requirements.txt", "tensorflow==2.12.0\n")
    project.write("serve.py", LEAK)
    project.write("study.ipynb", notebook(HEADER, LOOP, LOOP))
    page = window.page
    window.start()

    window.open("train.py")
    window.point_at_squiggle()
    page.keyboard.press("F8")
    page.locator(".marker-widget", has_text="agent.py(17").wait_for()
    window.screenshot("finding")
    page.locator(".marker-widget .code-link").click()
    page.get_by_role("tab", name="TFL203.md").wait_for()

    window.open("serve.py")
    window.line("observe").wait_for()
    window.point_at_squiggle()
    window.command("Quick Fix...")
    page.locator(".action-widget", has_text="Call `predict_on_batch`").wait_for()
    window.screenshot("quick-fix")
    page.keyboard.press("Enter")
    window.line("model.predict_on_batch(state)").wait_for()
    window.squiggles().wait_for(state="hidden")

    window.open("study.ipynb")
    window.squiggles(".cell-editor-container").nth(1).wait_for()
    window.screenshot("notebook")
    window.command("tf-leak-lint: Fix All")
    window.squiggles(".cell-editor-container").first.wait_for(state="hidden")
    page.locator(".cell-editor-container .view-line", has_text="on_batch").nth(1).wait_for()


def test_a_missing_server_is_named_and_can_be_installed(project, window):
    subprocess.run([sys.executable, "-m", "venv", ".venv"], check=True)
    project.write("train.py", LEAK)
    window.start()
    window.open("train.py")
    message = window.notification("No tf-leak-lint server was found")
    assert f"{project.root}/.venv/bin/python3" in message.inner_text()
    window.screenshot("missing-server")
    message.get_by_role("button", name="Install").click()
    window.squiggles().wait_for()


def test_nothing_runs_until_the_workspace_is_trusted(project, window):
    started = put_server(project, "tools")
    project.write(".vscode/settings.json", '{"tf-leak-lint.path": "tools/bin/tf-leak-lint"}')
    project.write("train.py", LEAK)
    window.start(trusts=False)
    window.open("train.py")
    window.page.locator(".view-line .mtk1 ~ :not(.mtk1)").first.wait_for()  # extensions are up
    window.page.wait_for_timeout(2000)
    assert not started.exists()
    window.command("Workspaces: Manage Workspace Trust")
    window.page.get_by_text("You are in Restricted Mode").click()
    window.page.keyboard.press("Control+Enter")
    window.squiggles().wait_for()
    assert started.exists()
