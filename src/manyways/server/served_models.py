"""The models that are served, and which of them a request means."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from manyways.errors import InputError
from manyways.server.batching import Batcher
from manyways.server.protocol import Detection, Language
from manyways.text.languages import (
    LanguagePair,
    base_language,
    best_matches,
    english_name,
    known_tag,
)

_CHARACTERS_TO_DETECT_BY = 1000


class ServedModels:
    def __init__(self, batchers: Mapping[LanguagePair, Batcher]) -> None:
        self.batchers = batchers
        sources, targets = [pair.source for pair in batchers], [pair.target for pair in batchers]
        self.codes = list(dict.fromkeys(sources + targets))

    def languages(self) -> list[Language]:
        return [
            Language(
                code=code,
                name=english_name(code),
                targets=[pair.target for pair in self.batchers if pair.source == code],
            )
            for code in self.codes
        ]

    def code(self, label: str) -> str:
        if label in self.codes:
            return label
        if matches := best_matches(known_tag(label) or "", self.codes):
            return self.codes[matches[0]]
        raise InputError(f"'{label[:40]}' is not supported. Choose from: {', '.join(self.codes)}.")

    def batcher(self, languages: LanguagePair) -> Batcher | None:
        """Find a pair's model, or None for text that is in the target language already."""
        if languages not in self.batchers and languages.source != languages.target:
            pairs = "; ".join(map(str, self.batchers))
            raise InputError(f"No model translates {languages}. There are: {pairs}.")
        return self.batchers.get(languages)

    def source_of(self, text: str, target: str) -> Detection:
        """Detect a text's language among those that can be translated into `target`."""
        candidates = [pair.source for pair in self.batchers if pair.target == target]
        if not candidates:
            raise InputError(f"No model translates into {target}. See /languages.")
        if len(candidates) == 1:
            return Detection(confidence=100, language=candidates[0])
        return self.detect(text, candidates)[0]

    def detect(self, text: str, candidates: Iterable[str]) -> list[Detection]:
        """Rank the candidates, the likeliest first. Confidence is a share among them."""
        ranking = dict(self._identifier.rank(text[:_CHARACTERS_TO_DETECT_BY]))
        chances = {code: ranking.get(base_language(code)) for code in candidates}
        if unknown := [code for code, chance in chances.items() if chance is None]:
            raise InputError(f"Detection does not know {', '.join(unknown)}. Name the source.")
        shares = {code: float(chance or 0) + 1e-30 for code, chance in chances.items()}
        return [
            Detection(confidence=round(100 * shares[code] / sum(shares.values()), 1), language=code)
            for code in sorted(shares, key=shares.__getitem__, reverse=True)
        ]

    @cached_property
    def _identifier(self) -> Any:
        from py3langid import langid  # noqa: PLC0415 (slow, and seldom needed)

        identifier = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE, norm_probs=True)
        if known := {base_language(code) for code in self.codes} & set(identifier.nb_classes):
            identifier.set_languages(sorted(known))
        return identifier
