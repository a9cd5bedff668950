"""What translating needs to know of a model, worked out once."""

import math
import unicodedata
from dataclasses import replace
from functools import cached_property, lru_cache

import regex

from manyways.models.folder import ModelFolder
from manyways.models.text_profile import profile_of
from manyways.models.vocabulary import WORD_START, SentencePieceVocabulary
from manyways.text.languages import base_language, capitalises_nouns, usual_script
from manyways.text.lexicon import words_of
from manyways.text.negation import Negation
from manyways.text.profile import TextProfile, script_of
from manyways.text.sentences import count_words
from manyways.text.spans import PLACEHOLDERS

# An output may be this many times its expected length, plus a little for very short sentences.
LENGTH_FACTOR = 2
SPARE_PIECES = 10
SPARE_WORDS = 3
# A model without a lexicon has seldom seen a word that takes so many pieces.
_PIECES_OF_A_RARE_WORD = 5
_PUNCTUATION = regex.compile(rf"(?![%‰§¶†‡#@\\{{}}])[\p{{P}}{PLACEHOLDERS}]")


class Model:
    """A model's vocabularies, text profile and limits of length."""

    def __init__(self, folder: ModelFolder) -> None:
        manifest, profile = folder.manifest, profile_of(folder)
        self.source, self.target = folder.vocabularies.source, folder.vocabularies.target
        self.source_language = base_language(manifest.source_language)
        self.target_language = base_language(manifest.target_language)
        self.target_tag = manifest.target_language
        languages = manifest.source_language, manifest.target_language
        sides = [
            replace(side, script=side.script or usual_script(language))
            for side, language in zip((profile.source, profile.target), languages, strict=True)
        ]
        self.profile = TextProfile(*sides)
        self.lengths, self.prompt_pieces = manifest.lengths, len(self.source.opening)
        self.knows_placeholders = (
            folder.vocabularies.have_placeholders and manifest.decoding.placeholders
        )
        self.nouns_have_capitals = capitalises_nouns(self.source_language)
        self.negations = [
            Negation(language, dict(side.lexicon.negations.tolist()) if side.lexicon else {})
            for side, language in zip(sides, languages, strict=True)
        ]
        self.encode_words = self.source.with_prefix().encode
        self._is_pretrained = not isinstance(self.source, SentencePieceVocabulary)
        has_parent = manifest.pretrained and not self._is_pretrained
        self._last_inherited = (has_parent and self.source.unknown) or len(self.source)
        self.is_unknown = lru_cache(1 << 16)(self._is_unknown)
        self.can_spell = lru_cache(1 << 12)(self._can_spell)

    def most_pieces(self, source: list[int]) -> int:
        return math.ceil(LENGTH_FACTOR * self.lengths.pieces_ratio * len(source)) + SPARE_PIECES

    def most_words(self, source: str) -> int:
        words = LENGTH_FACTOR * self.lengths.words_ratio * count_words(source)
        return math.ceil(words) + SPARE_WORDS

    def knows_only_in_lower_case(self, word: str) -> bool:
        """Whether a pretrained model was given a piece for this word, but not for its capital form.

        It would take that form for a name, since names are what it reads in its parent's pieces.
        """
        ids, lower = self.source.ids, f"{WORD_START}{word.lower()}"
        return ids.get(lower, 0) > self._last_inherited and f"{WORD_START}{word}" not in ids

    def unknown_words(self, text: str) -> list[str]:
        """The words of a text that training never saw, as far as that can be told."""
        words = words_of(self.profile.source.normalise(text))
        return list(dict.fromkeys(filter(self.is_unknown, words)))

    def _is_unknown(self, word: str) -> bool:
        lexicon = self.profile.source.lexicon
        if word.isdigit() or (lexicon.knows(word) if lexicon else self._is_pretrained):
            return False
        if lexicon and not self._is_pretrained:
            return True
        pieces = min(map(len, self.encode_words([word, word.lower()]))) - 1
        return pieces > 1 if lexicon else pieces >= _PIECES_OF_A_RARE_WORD

    @cached_property
    def _fallback_pieces(self) -> set[int | None]:
        pieces = enumerate(self.source.pieces)
        return {self.source.unknown, *(n for n, piece in pieces if piece.startswith("<0x"))}

    def may_misspell(self, text: str, pieces: list[int]) -> bool:
        """A quick test for whether `can_spell` may be false for some character of a text."""
        return not self._fallback_pieces.isdisjoint(pieces) or (
            self._is_pretrained and not unicodedata.is_normalized("NFKC", text)
        )

    def _can_spell(self, character: str) -> bool:
        """Whether the model can read this. Bytes do for a rare letter of its own script."""
        (pieces,) = self.encode_words([character])
        if self.source.unknown in pieces:
            return bool(_PUNCTUATION.match(character))
        if self._fallback_pieces.isdisjoint(pieces):
            is_folded = character not in self.source.decode(pieces)
            return not (is_folded and unicodedata.category(character) in ("No", "So", "Sc", "Lm"))
        if character.isalpha():
            script, own = script_of(character), self.profile.source.script
            return script in (own, "MODIFIER") or not own
        return unicodedata.category(character)[0] in "MP" or character in PLACEHOLDERS

    def with_known_dashes(self, text: str) -> str:
        """OPUS-MT and NLLB were trained on text without long dashes."""
        for dash, plain in (("–", "-"), ("—", " - "), ("−", "-")):
            if dash in text and not self._fallback_pieces.isdisjoint(self.encode_words([dash])[0]):
                text = text.replace(dash, plain)
        return text
