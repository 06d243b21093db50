"""The fixture pairs and what each claims."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from tf_leak_lint._errors import UsageError
from tf_leak_lint._evidence.runtime import Runtime, is_selector
from tf_leak_lint._settings.toml import parse_toml

EFFECTS = ("leaks", "retraces", "slower", "crashes", "wrong")
_COUNTS = ("calls", "collections", "cache_flushes", "traced_nodes", "stages")


@dataclass(frozen=True)
class Fixture:
    """One table of a `claims.toml`; `docs/verify.md` describes the keys."""

    folder: Path
    case: str
    title: str
    claims: dict[str, list[str]]  # effect -> the runtimes on which it is claimed
    condition: str = ""
    note: str = ""
    runs_on: list[str] = field(default_factory=lambda: ["1", "2"])
    needs: str = ""
    count: str = "calls"
    answer: list[float] | None = None
    error: str = ""
    tolerance: float = 1e-3
    garbage: bool = False
    whole: bool = False

    @property
    def rule(self) -> str:
        return self.folder.name

    @property
    def bad(self) -> Path:
        return self.folder / f"{self.case}_bad.py"

    @property
    def fixed(self) -> Path:
        return self.folder / f"{self.case}_fixed.py"

    def mentions(self, library: str) -> bool:
        return library in self.bad.read_text(encoding="utf-8")

    def applies_to(self, runtime: Runtime | str) -> bool:
        runtime = Runtime(runtime) if isinstance(runtime, str) else runtime
        return any(map(runtime.matches, self.runs_on))

    def claims_on(self, runtime: Runtime | str) -> list[str]:
        runtime = Runtime(runtime) if isinstance(runtime, str) else runtime
        return [effect for effect, on in self.claims.items() if any(map(runtime.matches, on))]


def shipped_folder() -> Path:
    """Inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[2]
    inside = package / "_fixtures"
    return inside if inside.is_dir() else package.parent / "fixtures"


def all_fixtures() -> list[Fixture]:
    claims = sorted(shipped_folder().glob("*/claims.toml"))
    return [fixture for path in claims for fixture in read_fixtures(path.parent)]


def read_fixtures(folder: Path) -> list[Fixture]:
    path = folder / "claims.toml"
    try:
        fixtures = []
        for case, table in parse_toml(path.read_text(encoding="utf-8")).items():
            keys = dict(table)
            claims = {effect: keys.pop(effect) for effect in EFFECTS if effect in keys}
            fixtures.append(_checked(Fixture(folder, case, claims=claims, **keys)))
    except (OSError, TypeError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from None
    return fixtures


def _checked(fixture: Fixture) -> Fixture:
    for program in (fixture.bad, fixture.fixed):
        if not program.is_file():
            raise ValueError(f"{program.name} is missing")
    for key, selectors in {**fixture.claims, "runs_on": fixture.runs_on}.items():
        if not isinstance(selectors, list) or not all(map(is_selector, selectors)):
            raise ValueError(f'`{key}` must be a list of runtimes, such as ["2.12", "jax"]')
    if fixture.count not in _COUNTS:
        raise ValueError(f"`count` must be one of {', '.join(_COUNTS)}")
    if "wrong" in fixture.claims and fixture.answer is None:
        raise ValueError("a claim of `wrong` needs the right `answer`")
    if fixture.whole and fixture.claims.keys() - {"wrong"}:
        raise ValueError("a program that is run `whole` can only claim `wrong`")
    return fixture
