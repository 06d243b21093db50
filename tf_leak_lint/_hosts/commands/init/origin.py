"""Where this copy of the tool came from, so that a hook or a CI job can install the same one."""

from __future__ import annotations

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from tf_leak_lint._errors import UsageError
from tf_leak_lint._project.git import ask_git
from tf_leak_lint._version import __version__

_NAME = "tf-leak-lint"
_SCP_STYLE = re.compile(r"([^/:]{2,}):(?!//)/?(.*)")  # git@host:owner/name


class Origin(NamedTuple):
    url: str | None = None  # None for a package index
    revision: str | None = None  # None unless the address is a git repository's

    @property
    def is_local(self) -> bool:
        return self.url is not None and (self.url.startswith("file:") or os.path.isabs(self.url))

    @property
    def requirement(self) -> str:
        """The argument for `pip install`."""
        if self.url is None:
            return f"{_NAME}=={__version__}"
        if self.revision is None:
            return f"{_NAME} @ {self.url}"
        url = Path(self.url).as_uri() if os.path.isabs(self.url) else self.url
        if short := _SCP_STYLE.fullmatch(url):
            url = f"ssh://{short[1]}/{short[2]}"
        return f"{_NAME} @ git+{url}@{self.revision}"


def installed() -> Origin:
    """This copy's origin, from the record that its installer kept (PEP 610)."""
    try:
        record = json.loads(metadata.distribution(_NAME).read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return _clone(Path(__file__).parents[4]) or Origin()
    url = record.get("url")
    if record.get("vcs_info", {}).get("vcs") == "git":
        return Origin(url, record["vcs_info"]["commit_id"])
    clone = _clone(Path(url2pathname(urlsplit(url).path))) if "dir_info" in record else None
    return clone or Origin(url)


def chosen(url: str | None, revision: str | None) -> Origin:
    """The origin that the flags give, completed from this copy's."""
    own = installed()
    if own.revision is None and not (url and revision):
        raise UsageError("this copy did not come from git, so give both --repo and --rev")
    if url and os.path.isdir(url):
        url = os.path.abspath(url)
    return Origin(url or own.url, revision or own.revision)


def _clone(folder: Path) -> Origin | None:
    """A clone's commit, with the address of its remote if that has it, or else with its path."""

    def ask(*arguments: str) -> str:
        return os.fsdecode(ask_git(folder, *arguments) or b"").strip()

    if not (commit := ask("rev-parse", "--verify", "--quiet", "HEAD")):
        return None
    is_pushed = ask("for-each-ref", "--contains", commit, "refs/remotes/origin")
    remote = ask("config", "remote.origin.url") if is_pushed else ""
    # An address on the web may hold a token, which must not be committed.
    return Origin(re.sub(r"^(https?://)[^/]*@", r"\1", remote) or str(folder), commit)
