"""A real VS Code with the packaged extension: code-server, seen through Chromium."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.vscode.window import Window

SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "always",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


def program(name):
    return shutil.which(name) or pytest.skip(f"the tests in VS Code need {name} on the PATH")


@pytest.fixture(scope="module")
def vsix():
    path = os.environ.get("TF_LEAK_LINT_VSIX")
    return path or pytest.skip("the tests in VS Code need TF_LEAK_LINT_VSIX: see CONTRIBUTING.md")


@pytest.fixture(scope="module")
def browser(vsix):
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        flags = ["--disable-gpu", "--disable-quic"]
        yield driver.chromium.launch(executable_path=program("chromium"), args=flags)


@pytest.fixture(scope="module")
def address(vsix, tmp_path_factory):
    home = tmp_path_factory.mktemp("vscode")
    (home / "data/User").mkdir(parents=True)
    (home / "data/User/settings.json").write_text(json.dumps(SETTINGS))
    command = [program("code-server"), "--config", home / "config.yaml"]
    command += ["--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
    folders = [at for at in os.get_exec_path() if not shutil.which("tf-leak-lint", path=at)]
    # In a terminal of VS Code, its variables would make code-server talk to that window.
    variables = {name: value for name, value in os.environ.items() if "VSCODE" not in name} | {
        "PATH": os.pathsep.join(folders),
        "VSCODE_CLI": "1",  # or it would take the PATH of a login shell
        "EXTENSIONS_GALLERY": "{}",
        "XDG_DATA_HOME": str(home),
    }
    subprocess.run([*command, "--install-extension", vsix], env=variables, check=True, timeout=300)
    command += ["--auth", "none", "--bind-addr", "127.0.0.1:0"]
    command += ["--disable-telemetry", "--disable-update-check"]
    with open(home / "log", "wb") as log:
        server = subprocess.Popen(
            command, env=variables, stdout=log, stderr=log, start_new_session=True
        )
    try:
        yield listening_address(server, home / "log")
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def listening_address(server, log):
    for _ in range(1200):
        if found := re.search(r"listening on (http://127\.0\.0\.1:\d+)", log.read_text()):
            return found[1]
        assert server.poll() is None, log.read_text()
        time.sleep(0.1)
    raise TimeoutError(log.read_text())


@pytest.fixture
def window(browser, address, project, request):
    context = browser.new_context(viewport={"width": 1000, "height": 560}, device_scale_factor=1.5)
    context.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
    pictures = Path(os.environ.get("TF_LEAK_LINT_SCREENSHOTS", project.root.parent))
    window = Window(context.new_page(), address, project.root, pictures)
    yield window
    window.screenshot(request.node.name)
    context.close()
