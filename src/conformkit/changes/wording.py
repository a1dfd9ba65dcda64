"""Setting two definitions of one name side by side, to see whether one is a faithful lift of the other."""

import re
from collections import Counter
from itertools import accumulate

from msgspec import Struct

from conformkit.runner.topics import Definition

_MODAL = re.compile(r"\b(?:(?:MUST|SHOULD|SHALL)(?: NOT)?|MAY|REQUIRED|RECOMMENDED)\b")
_VALUE = r"""(?:"[^"]*"|\[\]|\{\}|[\w.:/-]*\w)"""
_NO_VALUE = r"(?!(?:when|for|and|or|in|if|an?|the|is|to|of)\b)"
# Without a verb, the word is often an adjective, as in "the default mode". Then the value must close its phrase.
_DEFAULT = re.compile(
    rf"\bdefaults?(?: to| is| of|:| ?=)\s*{_NO_VALUE}({_VALUE})|(?<!the )\bdefault {_NO_VALUE}({_VALUE})(?=[),;.]|$)",
    re.IGNORECASE,
)
_KEY_IN_SHAPE = re.compile(r"(?<=[{,])\s*\"?([a-z_]\w*)\"?(\??)\s*(?=[:,}])")
_KEY_IN_PROSE = re.compile(r"(?<![\w<])[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b|(?<=`)[a-z_]\w*(?=\??[:`])")


class Points(Struct, frozen=True):
    """The parts of a definition that bind: its keys, its defaults, and its words such as MUST, once for each use."""

    keys: tuple[str, ...] = ()
    defaults: tuple[str, ...] = ()
    words: tuple[str, ...] = ()

    def __str__(self) -> str:
        words = [word if uses == 1 else f"{word} ({uses} more)" for word, uses in Counter(self.words).items()]
        parts = {"keys": self.keys, "defaults": self.defaults, "words": words}
        return "; ".join(f"{label} {', '.join(items)}" for label, items in parts.items() if items)


class Contrast(Struct, frozen=True):
    """Two definitions of a name, with the points that only one of them has. Either may be missing."""

    old: Definition | None
    new: Definition | None
    only_old: Points = Points()
    only_new: Points = Points()

    @property
    def is_only_of_comments(self) -> bool:
        in_comments = all(each.is_comment for each in (self.old, self.new) if each)
        return in_comments and self.only_old == self.only_new == Points()


def contrast(name: str, old: Definition | None, new: Definition | None) -> Contrast:
    if old is None or new is None:
        return Contrast(old, new)
    return Contrast(old, new, _only_in(old.text, new.text, name), _only_in(new.text, old.text, name))


def wording(text: str) -> str:
    """The text without its wrapping, its list marks and its emphasis."""
    return " ".join(re.sub(r"(?m)^[ \t]*+[-*+•]\s|\*\*|`", "", text).split())


def _only_in(text: str, other: str, name: str) -> Points:
    """A key that the other text names in any way is not pointed out, unless only one of them marks it as optional."""
    own, others = wording(text), wording(other)
    marks, other_marks = _shaped_keys(own), _shaped_keys(others)
    named = {name, *re.findall(r"\w+", others)}
    keys = [key for key in dict.fromkeys([*marks, *_KEY_IN_PROSE.findall(text)]) if key not in named]
    keys += [f"{key}?" for key, mark in marks.items() if mark and other_marks.get(key) == ""]
    defaults = (value for value in dict.fromkeys(_defaults(own)) if value not in _defaults(others))
    words = Counter(_MODAL.findall(own)) - Counter(_MODAL.findall(others))
    return Points(tuple(keys), tuple(defaults), tuple(words.elements()))


def _shaped_keys(text: str) -> dict[str, str]:
    """The keys that are written between braces, each with the `?` that marks it as optional, if it has one."""
    depths = list(accumulate((character == "{") - (character == "}") for character in text))
    return {key[1]: key[2] for key in _KEY_IN_SHAPE.finditer(text) if depths[key.start(1)] > 0}


def _defaults(text: str) -> list[str]:
    return ["".join(found).strip('"') or '""' for found in _DEFAULT.findall(text)]
