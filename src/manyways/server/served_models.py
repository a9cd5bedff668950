"""The models that are served, and which of them a request means."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.server.batching import Batcher
from manyways.server.protocol import Detection, Language
from manyways.text.languages import LanguagePair
from manyways.text.varieties import closest_variety, variety_name

if TYPE_CHECKING:
    from manyways.server.detection import Detector

AUTO = "auto"


class ServedModels:
    def __init__(
        self, batchers: Mapping[LanguagePair, Batcher], folders: Sequence[ModelFolder]
    ) -> None:
        self.batchers, self._folders = batchers, folders
        sources, targets = [pair.source for pair in batchers], [pair.target for pair in batchers]
        self.codes = list(dict.fromkeys(sources + targets))

    def languages(self) -> list[Language]:
        return [
            Language(code=code, name=variety_name(code), targets=self.targets_of(code))
            for code in self.codes
        ]

    def targets_of(self, source: str) -> list[str]:
        return [pair.target for pair in self.batchers if pair.source == source]

    def sources_of(self, target: str) -> list[str]:
        if sources := [pair.source for pair in self.batchers if pair.target == target]:
            return sources
        raise InputError(f"No model translates into {target}. See /languages.")

    def target(self, label: str) -> str:
        return self._code(label, [pair.target for pair in self.batchers])

    def pair(self, source: str, target: str) -> LanguagePair:
        """Resolve a request's languages. They have a model, or else are one language."""
        source = self._code(source, [pair.source for pair in self.batchers])
        languages = LanguagePair(source, self._code(target, self.targets_of(source)))
        if languages not in self.batchers and languages.source != languages.target:
            pairs = "; ".join(map(str, self.batchers))
            raise InputError(f"No model translates {languages}. There are: {pairs}.")
        return languages

    def _code(self, label: str, preferred: list[str]) -> str:
        if code := closest_variety(label, preferred) or closest_variety(label, self.codes):
            return code
        raise InputError(f"'{label[:40]}' is not supported. Choose from: {', '.join(self.codes)}.")

    def detect(self, text: str, target: str | None = None) -> list[Detection]:
        """Rank the served languages, or `target` and its sources, after any likelier other."""
        expected = [*self.sources_of(target), target] if target else self.codes
        return [
            Detection(confidence=round(100 * chance, 1), language=code)
            for place, (code, chance) in enumerate(self._detector.rank(text, expected))
            if code in expected or not place
        ]

    def serves(self, source: str, target: str) -> bool:
        return source == target or LanguagePair(source, target) in self.batchers

    def check_detected(self, source: str, target: str) -> None:
        if not self.serves(source, target):
            raise InputError(f"{unserved(source, target)} If it is not, choose its language.")

    @cached_property
    def _detector(self) -> "Detector":
        from manyways.server.detection import Detector, samples_of  # noqa: PLC0415 (seldom needed)

        return Detector(samples_of(self._folders))


def unserved(source: str, target: str) -> str:
    return (
        f"The text seems to be in {variety_name(source)}, and no model translates that into "
        f"{variety_name(target)}."
    )
