"""ELAN files: each speaker's transcription, paired with its free translation."""

import re
from collections.abc import Iterator
from functools import lru_cache

from manyways.errors import InputError, nearest_name
from manyways.formats.column_kinds import is_identifier, seems_english
from manyways.formats.elan_tiers import Tier, read_tiers, utterances
from manyways.formats.fieldwork import (
    is_vernacular_first,
    may_be_in,
    sentence_row,
    speakers,
    swapped,
)
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions, Row
from manyways.progress import log
from manyways.text.languages import LanguagePair, best_matches, is_surely_a_language, known_tag

# What a tier is for, by the words of its name or else of its type. The first that fits decides.
_ROLES = {
    "other": r"lit|literal\w*|notes?|nt|cmt?|comments?|segnum|title|ipa|phonetic\w*|gestures?",
    "translation": r"ft[a-z]?|^(?:f[egnr]|t[efn])|free|transl\w*|[üu]e?bersetzung|trad(?:u\w+)?"
    r"|terjemahan|перевод|翻译|phrase gls",
    "analysis": r"gloss\w*|gl[sn]?|g[en]|morph\w*|mb|pos|ps|lemma|ref|^id|lang|graid|cf|msa|hn",
    "words": r"words?|wd|wort|mots?|tokens?",
    "text": r"tx|txt|t|text|orth\w*|trans[ck]ri\w+|trs|utterances?|spe?e?ch|sentences?|äußerung"
    r"|^(?:po|or|utt?)|texto|vernacular",
    "either": r"tr|trans",
}
_FLEX_NAME = re.compile(r".*-(?:txt|gls)-([a-z]{2,3}(?:-[\w-]+)?)")
_RANKS = {"text": 0, "either": 1, "": 1, "words": 2}
_MANY_SPEAKERS = 1_000_000
_MOST_TIERS_SHOWN = 30


def read_pairs(file: TextFile, options: ReadOptions) -> Iterator[Row]:
    tiers, languages = read_tiers(file), options.languages
    is_swapped = False
    if options.columns:
        sources, targets = (_named(file, tiers, name) for name in options.columns)
        pairs = [(text, own) for own in targets if (text := _partner(own, sources))]
    else:
        pairs = _found(tiers, languages)
        others = _found(tiers, languages.reversed())
        if others and not (pairs and is_vernacular_first(languages)):
            pairs, languages, is_swapped = others, languages.reversed(), True
    if not pairs:
        shown = [
            f"{tier.name} ({label})" if (label := _label(tier)) else tier.name
            for tier in tiers[:_MOST_TIERS_SHOWN]
        ]
        raise InputError(
            f"{file} does not show which tiers hold '{languages.source}' and '{languages.target}'. "
            f"It has: {', '.join(shown) or 'no text'}. Name two with --columns, as in tx,ft."
        )
    texts, translations = (" and ".join(pair[side].name for pair in pairs) for side in (0, 1))
    log.info(
        "%s: reading %s as '%s', and %s as '%s'.",
        *(file, texts, languages.source, translations, languages.target),
    )
    spoken = sorted((own for pair in pairs for own in utterances(*pair)), key=lambda u: u.start)
    rows = (sentence_row(own.line, own.text, own.translation, str(file)) for own in spoken)
    return swapped(rows) if is_swapped else rows


def _label(tier: Tier) -> str:
    """A tier's language, or else its keyboard's. That is English unless somebody chose one."""
    return tier.language or ("" if tier.locale == "en" else tier.locale)


def _named(file: TextFile, tiers: list[Tier], name: str) -> list[Tier]:
    """The tier of this name, or those of all speakers, as with tx for tx@A, or those of a type."""
    found = (
        [tier for tier in tiers if tier.name == name]
        or [tier for tier in tiers if tier.name.partition("@")[0] == name]
        or [tier for tier in tiers if tier.type == name]
    )
    if not found:
        known = (tier.name for tier in tiers)
        raise InputError(f"{file} has no tier '{name}' with text. {nearest_name(name, known)}")
    return found


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.partition("@")[0]))


@lru_cache(maxsize=1024)
def _role_by_name(name: str) -> str:
    # A speaker's initials, as in GE_transcription, are no part of it.
    words = _words(name)
    plain = " ".join(word for word in words if not (word.isupper() and words[1:])) or " ".join(
        words
    )
    fitting = (role for role, own in _ROLES.items() if re.search(rf"\b(?:{own})\b", plain.lower()))
    return next(fitting, "")


def _role(tier: Tier) -> str:
    by_name, by_type = _role_by_name(tier.name), _role_by_name(tier.type)
    return by_type or by_name if by_name in ("", "either") else by_name


def _language(tier: Tier, languages: LanguagePair) -> str:
    """The language that a tier states, or that ends or starts its name, as in ft-rus."""
    if tier.language:
        return tier.language
    if named := _FLEX_NAME.fullmatch(tier.name):
        return named[1]
    words = _words(tier.name)
    if {"fte", "fe", "te"} & set(words):
        return "en"
    for word in reversed(words):
        # A short name with capitals is more likely a speaker's.
        is_code = word.islower() and len(word) > 1 and (word != words[0] or not _role_by_name(word))
        if is_code or len(word) > len("eng"):
            is_wanted = any(
                best_matches(own, [word]) for own in (languages.source, languages.target)
            )
            if is_wanted or (is_surely_a_language(word) and _role(tier) == "translation"):
                return word
    return ""


def _found(tiers: list[Tier], languages: LanguagePair) -> list[tuple[Tier, Tier]]:
    """The pairs of tiers in which the source may be transcribed, and the target translates it."""
    stated = {tier: _language(tier, languages) for tier in tiers}

    def is_in(language: str, tier: Tier) -> bool:
        is_private = stated[tier].startswith("qaa") and not known_tag(language)
        return is_private or bool(best_matches(language, [stated[tier]]))

    texts = [
        tier
        for tier in tiers
        if _role(tier) in _RANKS
        and (is_in(languages.source, tier) or not stated[tier])
        and not is_identifier(tier.texts)
    ]
    is_english = bool(best_matches(languages.target, ["en"]))
    rivals: dict[Tier, list[Tier]] = {}
    for tier in tiers:
        role = _role(tier)
        is_translation = role == "translation" or (role == "either" and len(tier.lineage) > 1)
        if stated[tier]:
            fits = is_in(languages.target, tier) and (is_translation or role in ("", "either"))
        else:
            fits = is_translation and may_be_in(languages.target, tier.texts)
        text = _partner(tier, texts) if fits else None
        if text and not _locale_disagrees(text, tier, languages):
            rivals.setdefault(text, []).append(tier)
    pairs = []
    for text, own in rivals.items():
        best = [tier for tier in own if stated[tier]]
        best = best or [tier for tier in own if is_english and seems_english(tier.texts)] or own
        if len(best) > 1:
            return []
        pairs.append((text, best[0]))
    return pairs


def _locale_disagrees(text: Tier, translation: Tier, languages: LanguagePair) -> bool:
    """Whether a tier's keyboard is for another language, and its own is large enough for one."""
    return text.locale != translation.locale and any(
        not tier.language
        and tier.locale != "en"
        and is_surely_a_language(tier.locale)
        and speakers(language) >= _MANY_SPEAKERS
        and not best_matches(language, [tier.locale])
        for tier, language in ((text, languages.source), (translation, languages.target))
    )


def _partner(translation: Tier, texts: list[Tier]) -> Tier | None:
    """The tier that another translates: in its own hierarchy, or else of its speaker and times."""
    texts = [tier for tier in texts if tier is not translation]
    if related := [tier for tier in texts if tier.lineage[-1] == translation.lineage[-1]]:
        return min(
            related,
            key=lambda tier: (
                _RANKS.get(_role(tier), 0),
                tier.name not in translation.lineage,
                len(tier.lineage),
            ),
        )
    matched = {
        tier: sum(bool(own.text and own.translation) for own in utterances(tier, translation))
        for tier in texts
        if tier.speaker == translation.speaker or not (tier.speaker and translation.speaker)
    }
    return max(filter(matched.get, matched), key=matched.__getitem__, default=None)
