"""The `answers` part of a model folder."""

import gzip
import json
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic.dataclasses import dataclass as checked_dataclass
from safetensors import SafetensorError
from safetensors.numpy import load, save

from manyways.answers.classifier import Classifier
from manyways.answers.edit_counts import EditCounts
from manyways.answers.edit_features import EditStatistics
from manyways.answers.ngrams import NgramCounts
from manyways.answers.pool import Setting
from manyways.answers.search import Rewriter
from manyways.models.folder import ModelFolder
from manyways.storage import OWNER_ONLY, check_format_version, remove, write_file

ROLE = "answers"
FORMAT_VERSION = 2
_SETTINGS, _COUNTS, _ARRAYS = "answers.json", "counts.json.gz", "arrays.safetensors"


@checked_dataclass
class Tuning:
    """The settings that did best on the held-out prompts, and their score there."""

    setting: Setting
    filtered: bool
    coverage: float
    weighted_macro_f1: float
    generator_weight: float = 0.0


@dataclass(frozen=True)
class AnswerPart:
    """What a model holds beside its generator. With `lower_case`, that never saw a capital."""

    rewriter: Rewriter
    generator_chance: float
    tunings: list[Tuning]
    spellings: dict[str, str]
    lower_case: bool

    def tuning(self, setting: str, filtered: bool) -> Tuning:
        return next(t for t in self.tunings if (t.setting, t.filtered) == (setting, filtered))

    def write(self, folder: ModelFolder) -> None:
        path, statistics = folder.path / ROLE, self.rewriter.statistics
        remove(path)
        path.mkdir()
        arrays = {f"edits/{key}": own for key, own in self.rewriter.classifier.weights.items()}
        for name, edit_counts in (("groups", statistics.groups), ("cues", statistics.cues)):
            sums = edit_counts.sums.clip(-6e4, 6e4).astype(np.float16)
            arrays |= {f"{name}/keys": edit_counts.keys, f"{name}/sums": sums}
        write_file(path / _ARRAYS, save(arrays))
        counts = {"rules": statistics.rules, "usage": statistics.ngrams.counts}
        text = json.dumps(counts | {"spellings": self.spellings}, sort_keys=True)
        packed = gzip.compress(text.encode(), compresslevel=6, mtime=0)
        write_file(path / _COUNTS, packed, OWNER_ONLY)  # Its n-grams nearly spell the answers.
        settings = {"format_version": FORMAT_VERSION, "lower_case": self.lower_case}
        tuned = {"generator_chance": self.generator_chance, "tunings": [*map(vars, self.tunings)]}
        write_file(path / _SETTINGS, json.dumps({**settings, **tuned}, indent=2) + "\n")
        folder.add_part(ROLE)

    @classmethod
    def read(cls, folder: ModelFolder) -> "AnswerPart":
        path = folder.path / ROLE
        try:
            settings = json.loads((path / _SETTINGS).read_bytes())
            check_format_version(folder, settings["format_version"], FORMAT_VERSION)
            if settings["format_version"] == 1:
                settings = _from_version_1(settings)
            counts = json.loads(gzip.decompress((path / _COUNTS).read_bytes()))
            arrays: dict[str, dict[str, np.ndarray]] = {}
            for name, array in load((path / _ARRAYS).read_bytes()).items():
                owner, key = name.split("/")
                arrays.setdefault(owner, {})[key] = array
            groups, cues = (
                EditCounts(arrays[name]["keys"], arrays[name]["sums"].astype(np.float32))
                for name in ("groups", "cues")
            )
            statistics = EditStatistics(counts["rules"], groups, cues, NgramCounts(counts["usage"]))
            return cls(
                rewriter=Rewriter(statistics, Classifier(arrays["edits"])),
                generator_chance=settings["generator_chance"],
                tunings=[Tuning(**tuning) for tuning in settings["tunings"]],
                spellings=counts["spellings"],
                lower_case=settings["lower_case"],
            )
        except (OSError, EOFError, ValueError, KeyError, TypeError, zlib.error, SafetensorError):
            raise folder.damaged(f"its folder {ROLE} cannot be read") from None


def _from_version_1(settings: dict[str, Any]) -> dict[str, Any]:
    """That version filtered with a second network, so only its unfiltered cuts still hold."""
    cuts = [tuning for tuning in settings["tunings"] if not tuning["filtered"]]
    tunings = [*cuts, *(tuning | {"filtered": True} for tuning in cuts)]
    return settings | {"tunings": tunings, "generator_chance": 0.04}
