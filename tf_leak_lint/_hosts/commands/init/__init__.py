"""`tf-leak-lint init`: sets a project up so that only new findings fail."""

from __future__ import annotations

import sys
from pathlib import Path

from tf_leak_lint._hosts.arguments import Parser, one_of
from tf_leak_lint._hosts.commands.init import ci_jobs, hook, origin, settings
from tf_leak_lint._hosts.commands.init.changes import Changes
from tf_leak_lint._hosts.terminal import tell
from tf_leak_lint._project.ignores import is_ignored
from tf_leak_lint._project.paths import project_root, relative, repository_root


def main(argv: list[str]) -> int:
    flags = _parser().parse(argv)
    root = project_root(Path.cwd())
    has_hook = not flags.no_hook and repository_root(root) is not None
    services = flags.ci or _services_wanted(root)
    source = origin.chosen(flags.repo, flags.rev) if flags.repo or flags.rev else origin.installed()
    with Changes() as changes:
        news = [hook.add(changes, root, source)] if has_hook else []
        news += [ci_jobs.add(changes, root, service, source) for service in dict.fromkeys(services)]
        names_source = bool(changes.paths)
        news = [*settings.add(changes, root), *news]
    if has_hook:
        news += hook.install(root)
    elif not flags.no_hook:
        news.append("This is no git repository, so there is no pre-commit hook.")
    for sentence in news:
        tell(sentence)
    if names_source and source.is_local:
        tell(
            f"tf-leak-lint: warning: {source.url} exists only on this machine. For colleagues and "
            "CI, replace it in those files with an address that they can reach."
        )
    _tell_what_to_commit(changes.paths, root)
    return 0


def _parser() -> Parser:
    parser = Parser("init", "Set a project up: settings, a baseline and the pre-commit hook.")
    add = parser.add_argument
    services = " or ".join(ci_jobs.FILES)
    add(
        "--ci",
        action="append",
        type=one_of(list(ci_jobs.FILES)),
        metavar="SERVICE",
        help=f"also add a job for {services}",
    )
    add("--no-hook", action="store_true", help="leave pre-commit out")
    where = "the git repository of tf-leak-lint for the hook and the job"
    add("--repo", metavar="URL", help=f"{where} (default: where this copy came from)")
    add("--rev", metavar="REV", help="a commit or tag of that repository (default: this copy's)")
    return parser


def _services_wanted(root: Path) -> list[str]:
    """On a terminal, asks about each CI service that the project already uses."""
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        return []
    return [name for name in ci_jobs.lacking_a_job(root) if _agrees(f"Add a job for {name}?")]


def _agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _tell_what_to_commit(paths: list[Path], root: Path) -> None:
    if not paths:
        tell("No file needed a change.")
    elif repository_root(root) is not None:
        tell(f"Commit {', '.join(map(relative, paths))}.")
        for path in paths:
            if is_ignored(path, root):
                tell(f"tf-leak-lint: warning: git ignores {relative(path)}; use `git add --force`.")
