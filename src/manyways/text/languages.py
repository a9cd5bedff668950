"""Languages as people write them: `EN`, `en-US`, `eng`, `English`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import langcodes

from manyways.errors import InputError
from manyways.progress import log

_LONGEST_LABEL = 40
_MOST_LABELS = 1000
# Words that surround a language in column headers, as in `source_en` or `English text`.
_FILLER = re.compile(
    r"(?<![^\W_])(text|sentences?|source|src|target|tgt|trg|translation|original)(?![^\W_])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class LanguagePair:
    source: str
    target: str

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
    return known_tag(label) or "-".join(label.lower().split())


@lru_cache(maxsize=1024)
def known_tag(label: str) -> str | None:
    label = label.strip()
    if not label or len(label) > _LONGEST_LABEL:
        return None
    if tag := _from_code(label) or _from_name(label):
        return tag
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


def _script(tag: str) -> str | None:
    """The script that a tag states or implies."""
    return langcodes.Language.get(tag).maximize().script if langcodes.tag_is_valid(tag) else None


def usual_script(tag: str) -> str:
    """The script of a language with capitals, as Unicode's names of letters begin, or nothing."""
    names = {"Latn": "LATIN", "Cyrl": "CYRILLIC", "Grek": "GREEK", "Armn": "ARMENIAN"}
    return names.get(_script(tag) or "Latn", "")


def is_right_to_left(tag: str) -> bool:
    return _script(tag) in ("Arab", "Hebr", "Thaa", "Syrc", "Nkoo", "Adlm", "Rohg")


def english_name(tag: str) -> str:
    return langcodes.Language.get(tag).language_name() if langcodes.tag_is_valid(tag) else tag


def best_matches(wanted: str, labels: Sequence[str]) -> list[int]:
    """The labels that name exactly this language or, failing that, a variety of it."""
    tags = [known_tag(label) or "-".join(label.lower().split()) for label in labels]
    exact = [index for index, tag in enumerate(tags) if tag == wanted]
    base = base_language(wanted)
    return exact or [index for index, tag in enumerate(tags) if base_language(tag) == base]


class LanguagesSeen:
    """Finds a pair's two sides among the labelled texts of each unit of a file."""

    def __init__(self, wanted: LanguagePair) -> None:
        self.wanted, self.matched, self.assumed = wanted, False, set[str]()
        self._labels: dict[str, None] = {}
        self._fitting: list[set[str]] = [set(), set()]

    def sides(self, labels: Sequence[str | None]) -> tuple[int, int] | None:
        """The places of source and target. None is an unstated language, and fits either."""
        new = [label for label in labels if label is not None and label not in self._labels]
        if new and len(self._labels) < _MOST_LABELS:
            self._labels |= dict.fromkeys(new[:_MOST_LABELS])
            # Judged against the whole file, so that pt-PT never stands in where there is pt-BR.
            known = list(self._labels)
            self._fitting = [
                {known[index] for index in best_matches(language, known)}
                for language in (self.wanted.source, self.wanted.target)
            ]
        sources, targets = (
            [index for index, label in enumerate(labels) if label is None or label in fitting]
            for fitting in self._fitting
        )
        found = next(((a, b) for a in sources for b in targets if a != b), None)
        self.matched |= found is not None
        if found and labels[-1] is None:
            self.assumed.add(self.wanted.target if found[1] > found[0] else self.wanted.source)
        return found

    def check(self, file: str) -> None:
        for language in self.assumed:
            log.warning("%s does not state its translations' language. Is it '%s'?", file, language)
        if self._labels and not self.matched:
            raise InputError(
                f"{file} has no pairs of '{self.wanted.source}' and '{self.wanted.target}'. It "
                f"has: {', '.join(filter(None, self._labels))}. Choose --from and --to among these."
            )


def is_surely_a_language(label: str) -> bool:
    """Whether a label cannot be a mere word, as `Hi` and `Run` are, which are also codes."""
    tag = known_tag(label)
    if tag is None or len(base_language(tag)) > len("en"):
        return False
    return len(label) > len("eng") or label.islower() or label.isupper()
