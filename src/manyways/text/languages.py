"""Languages as people write them: `EN`, `en-US`, `eng`, `English`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from typing import Self

import langcodes

from manyways.errors import InputError

_LONGEST_LABEL = 40
_SHORTEST_NAME, _MOST_NAMESAKES = 4, 5
# So many speak a language whose code, such as `En`, is never taken for a small one's name.
_MANY_SPEAKERS = 10_000_000
# Words that surround a language in column headers, as in `source_en` or `English text`.
_FILLER = re.compile(
    r"(?<![^\W_])(text|sentences?|source|src|target|tgt|trg|translation|original)(?![^\W_])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class LanguagePair:
    """Two tags. Pairs are equal whatever the case of a name that stands for a tag."""

    source: str
    target: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LanguagePair) and str(self).casefold() == str(other).casefold()

    def __hash__(self) -> int:
        return hash(str(self).casefold())

    @classmethod
    def of(cls, source: str, target: str) -> Self:
        return cls(language_tag(source), language_tag(target))

    def reversed(self) -> "LanguagePair":
        return LanguagePair(self.target, self.source)

    def __str__(self) -> str:
        return f"{self.source} to {self.target}"


def language_tag(label: str) -> str:
    """The standard tag of a language. One without keeps the name that its speakers typed."""
    if not re.fullmatch(r"[^\s/\\.:]([^/\\.:\n]*)", label.strip()):
        raise InputError(f"'{label}' is not a language. Give a code or name, such as id or Welsh.")
    parts = re.split(
        r"\s*[,;+&|]\s*" if known_tag(label) else r"[\s,;+&|]+(?:and )?", label.strip()
    )
    is_list = not known_tag(label) and re.search("[,;+&]", label)
    if is_list or (len(parts) > 1 and all(map(is_surely_a_language, parts))):
        raise InputError(f"'{label}' is not one language. Give one code or name on each side.")
    return known_tag(label) or "-".join(label.split())


@lru_cache(maxsize=1024)
def known_tag(label: str) -> str | None:
    label = label.strip()
    if not label or len(label) > _LONGEST_LABEL:
        return None
    code = _from_code(label)
    # Ga is a language of Ghana, though ga is Irish.
    name = _from_name(label) if not code or (label.istitle() and label.isalpha()) else None
    if code and name and langcodes.get(code).speaking_population() < _MANY_SPEAKERS:
        return name if english_name(name) == label else code
    if code or name:
        return code or name
    if bracketed := re.fullmatch(r"(.*?)\s*[(\[](.+)[)\]]", label):
        outside, inside = bracketed.groups()
        if (tag := known_tag(outside)) or _FILLER.fullmatch(outside):
            return tag or known_tag(inside)
    bare = _FILLER.sub("", label).strip(" _-:.")
    return known_tag(bare) if bare != label else None


def _from_code(label: str) -> str | None:
    if _FILLER.search(label) or not label.isascii() or not langcodes.tag_is_valid(label):
        return None
    language = langcodes.Language.get(label)
    return language.simplify_script().to_tag() if language.language else None


def _from_name(label: str) -> str | None:
    def find(name: str) -> str | None:
        try:
            return langcodes.find(name).to_tag()
        except LookupError:
            return None

    # langcodes also accepts any sentence that merely starts with a language's name.
    tag, shorter = find(label), label.rpartition(" ")[0]
    return None if shorter and find(shorter) == tag else tag


def base_language(tag: str) -> str:
    if not langcodes.tag_is_valid(tag):
        return tag
    return langcodes.Language.get(tag).prefer_macrolanguage().language or tag


def is_unspaced(tag: str) -> bool:
    """Whether the language is written without spaces between words."""
    return base_language(tag) in ("zh", "yue", "ja", "th", "lo", "km", "my", "bo")


def capitalises_nouns(tag: str) -> bool:
    """Whether every noun has a capital, which is then no sign of a name."""
    return base_language(tag) in ("de", "lb", "gsw", "bar", "nds")


def script_tag(tag: str) -> str | None:
    """The script that a tag states or implies."""
    return langcodes.Language.get(tag).maximize().script if langcodes.tag_is_valid(tag) else None


def usual_script(tag: str) -> str:
    """The script of a language with capitals, as Unicode's names of letters begin, or nothing."""
    names = {"Latn": "LATIN", "Cyrl": "CYRILLIC", "Grek": "GREEK", "Armn": "ARMENIAN"}
    return names.get(script_tag(tag) or "Latn", "")


def is_right_to_left(tag: str) -> bool:
    return script_tag(tag) in ("Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg")


def english_name(tag: str) -> str:
    return langcodes.Language.get(tag).language_name() if langcodes.tag_is_valid(tag) else tag


def best_matches(wanted: str, labels: Sequence[str]) -> list[int]:
    """The labels that name exactly this language or, failing that, a variety of it."""
    tags = [known_tag(label) or "-".join(label.split()) for label in labels]
    base = base_language(wanted)
    return (
        [index for index, tag in enumerate(tags) if tag.casefold() == wanted.casefold()]
        or [index for index, tag in enumerate(tags) if base_language(tag) == base]
        or [n for n, tag in enumerate(tags) if base in _codes_of(tag) or tag in _codes_of(wanted)]
    )


@lru_cache(maxsize=1024)
def _codes_of(name: str) -> frozenset[str]:
    """The languages that have this name as part of theirs, as Coastal Kadazan has Kadazan."""
    if (
        known_tag(name)
        or not name[:1].isalpha()
        or not _SHORTEST_NAME <= len(name) <= _LONGEST_LABEL
    ):
        return frozenset()
    part = f" {name.casefold().replace('-', ' ')} "
    found = {known_tag(whole) for whole in _english_names() if part in whole}
    # A word that is in many names, such as Central, names no language.
    return frozenset(filter(None, found) if len(found) <= _MOST_NAMESAKES else ())


@cache
def _english_names() -> list[str]:
    names = import_module("language_data.names")  # It is slow to import.

    trie = names.load_trie(names.data_filename("trie/en/name_to_language.marisa"))
    return [f" {name} " for name in trie.iterkeys()]


def is_surely_a_language(label: str) -> bool:
    """Whether a label cannot be a mere word, as `Hi` and `Run` are, which are also codes."""
    tag = known_tag(label)
    if tag is None or len(base_language(tag)) > len("en"):
        return False
    return len(label) > len("eng") or label.islower() or label.isupper()
