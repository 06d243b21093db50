import re
import subprocess
import sys
from pathlib import Path

from tf_leak_lint._settings.toml import parse_toml

ROOT = Path(__file__).parent.parent


def test_the_readme_shows_a_finding_as_the_examples_give_it():
    shown = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1]
    command = [sys.executable, "-m", "tf_leak_lint", "check", "--no-cache", "examples"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert shown in done.stdout


def test_every_link_between_the_pages_leads_somewhere():
    pages = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#\s]+)[^)]*\)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_the_module_map_lists_the_packages_in_the_order_of_their_layers():
    listed = re.findall(r"(?m)^\| `(_\w+)` \|", (ROOT / "docs/architecture.md").read_text("utf-8"))
    packages = [file.parent.name for file in ROOT.glob("tf_leak_lint/_*/__init__.py")]
    assert sorted(listed) == sorted(packages)
    linter = parse_toml((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]
    layers = linter["contracts"][0]["layers"]
    depths = [next(n for n, layer in enumerate(layers) if name in layer.split()) for name in listed]
    assert depths == sorted(depths)
