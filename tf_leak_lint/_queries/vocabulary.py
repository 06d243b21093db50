"""What a loop's own words say that it counts, where nothing else is known of it."""

from __future__ import annotations

import re
from enum import Enum, auto

from tf_leak_lint._analysis.domain.paths import Loop
from tf_leak_lint._source import ir


class Counts(Enum):
    TIME = auto()  # steps, epochs or episodes
    DATA = auto()
    SETTINGS = auto()


_WORDS = {
    word: counts
    for counts, words in {
        Counts.TIME: "step timestep epoch episode iter iteration itr generation trial update game"
        " round rollout playout simulation move tick minibatch batch frame ep horizon maxiter"
        " niter nepoch nstep",
        Counts.DATA: "sample example record row data"
        " image img picture photo file filename fname path line sentence text"
        " document doc tile patch window chunk crop face box detection contour roi clip utterance"
        " sequence seq token word review tweet observation obs state transition memory slice"
        " question query candidate individual population genome user point",
        Counts.SETTINGS: "fold model layer setting config cfg source dir folder param"
        " hparam option metric head output input block class label split device gpu replica tower"
        " variable var weight grad gradient lr rate threshold seed run keyword task stage level"
        " scale checkpoint ckpt optimizer loss network net column col channel field target"
        " repetition repeat attempt retry"
        " method mode type group spec axis schedule",
    }.items()
    for word in words.split()
}
# A loop over one of these goes through data. A loop over several of them does not.
_SOURCES = ("dataset", "ds", "loader", "dataloader", "generator", "gen", "stream")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def counted_by(loop: Loop) -> Counts | None:
    """What it runs over decides, and then its target."""
    node, unit = loop.site.node, loop.site.unit
    if isinstance(node, ir.Loop):
        parts = [node.subject, node.target]
    elif isinstance(node, ir.Clause):
        parts = [node.iterable, node.target]
    else:
        parts = [node.arguments[-1] if isinstance(node, ir.Call) and node.arguments else None]
    phrases = [_WORD.findall(unit.text(_head(part))) for part in parts if part is not None]
    # A name's last word says what it is: `data_augmentation` is no data.
    words = [phrase[-1] for phrase in phrases[:1] if phrase]
    words[:0] = _WORD.findall(unit.text(first))[-1:] if (first := _zipped(parts[0])) else []
    if len(phrases) > 1 and isinstance(parts[1], ir.Name):
        words += phrases[1][-1:]
    words += [word for phrase in phrases for word in reversed(phrase)]
    sources = [word for phrase in phrases[:1] for word in phrase if word.lower() in _SOURCES]
    meanings = [Counts.DATA if word in sources else _meaning(word) for word in words]
    return next(filter(None, meanings), None)


def counts_epochs(loop: Loop) -> bool:
    node = loop.site.node
    header = [node.subject, node.target] if isinstance(node, ir.Loop) else []
    phrases = [_WORD.findall(loop.site.unit.text(_head(part))) for part in header if part]
    words = {word.lower() for phrase in phrases for word in phrase}
    return not words.isdisjoint(("epoch", "epochs")) and "per" not in words


def _meaning(word: str) -> Counts | None:
    word = word.lower()
    singular = word[:-3] + "y" if word.endswith("ies") else word.removesuffix("es")
    return _WORDS.get(word) or _WORDS.get(word.removesuffix("s")) or _WORDS.get(singular)


def _zipped(node: ir.Node | None) -> ir.Node | None:
    """In `zip(images, labels)` the rest go with the first."""
    node = node and _head(node)
    if isinstance(node, ir.Call) and isinstance(node.function, ir.Name) and node.arguments:
        return node.arguments[0] if node.function.id == "zip" else None
    return None


def _head(node: ir.Node) -> ir.Node:
    """Without the keywords of `tqdm(rows, desc="folds")` and the counter of `enumerate`."""
    while isinstance(node, ir.Call) and node.arguments and isinstance(node.function, ir.Name):
        if node.function.id in ("range", "xrange", "trange"):
            return _head(node.arguments[min(len(node.arguments), 2) - 1])
        if node.function.id not in ("enumerate", "tqdm", "sorted", "list", "reversed", "len"):
            break
        node = node.arguments[0]
    return node
