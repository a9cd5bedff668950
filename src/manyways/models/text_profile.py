"""A model's text profile as a file, and the profile of a model that has none."""

import gzip
import json
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from manyways.models.folder import ModelFolder
from manyways.models.vocabulary import RESERVED_PIECES, SentencePieceVocabulary, Vocabulary
from manyways.storage import check_format_version, write_file
from manyways.text.habits import typography_of_pieces
from manyways.text.lexicon import Lexicon
from manyways.text.profile import Side, TextProfile
from manyways.text.typography import Typography

FORMAT_VERSION = 1
PROFILE_FILE = "text-profile.safetensors"


def write_profile(folder: ModelFolder, profile: TextProfile) -> None:
    habits: dict[str, Any] = {"format_version": FORMAT_VERSION}
    arrays: dict[str, np.ndarray] = {}
    for name, side in (("source", profile.source), ("target", profile.target)):
        habits[name] = asdict(replace(side, lexicon=None))
        if side.lexicon:
            arrays |= {f"{name}.known": side.lexicon.known, f"{name}.links": side.lexicon.links}
    arrays["habits"] = np.frombuffer(json.dumps(habits, default=sorted).encode(), np.uint8)
    write_file(folder.path / PROFILE_FILE, save(arrays))


def profile_of(folder: ModelFolder) -> TextProfile:
    """The stored profile, or else what the model's kept pairs or its vocabularies show."""
    file, kept = folder.path / PROFILE_FILE, folder.pairs_folder / "training.tsv.gz"
    if file.exists():
        try:
            return _read(file)
        except (OSError, ValueError, KeyError, TypeError, SafetensorError):
            raise folder.damaged(f"{PROFILE_FILE} cannot be read") from None
    if pairs := _kept_pairs(kept):
        profile = TextProfile.learn(pairs, as_typed=True)
        outcome = folder.manifest.outcome
        # A sample of the pairs lacks words that the model knows.
        is_whole = outcome is None or outcome.training_pairs <= len(pairs)
        return profile.with_words(pairs) if is_whole else profile
    return TextProfile(_side_of(folder.vocabularies.source), _side_of(folder.vocabularies.target))


def _read(file: Path) -> TextProfile:
    arrays = load(file.read_bytes())
    habits = json.loads(arrays["habits"].tobytes())
    check_format_version(file, habits["format_version"], FORMAT_VERSION)

    def side(name: str) -> Side:
        stored, known = habits[name], arrays.get(f"{name}.known")
        return replace(
            Side(**stored),
            typography=Typography(**stored["typography"]),
            abbreviations=frozenset(stored["abbreviations"]),
            lexicon=None if known is None else Lexicon(known, arrays[f"{name}.links"]),
        )

    return TextProfile(side("source"), side("target"))


def _kept_pairs(file: Path) -> list[tuple[str, str]]:
    """Translating does without pairs that are gone, or that are for their owner alone."""
    try:
        lines = gzip.decompress(file.read_bytes()).decode().split("\n")
    except (OSError, EOFError, ValueError, zlib.error):
        return []
    return [(source, target) for source, _, target in (x.partition("\t") for x in lines) if target]


def _side_of(vocabulary: Vocabulary) -> Side:
    """Pretrained models know plain punctuation best."""
    if not isinstance(vocabulary, SentencePieceVocabulary):
        return Side()
    learnt = vocabulary.pieces[vocabulary.ids[RESERVED_PIECES[-1]] + 1 :]
    return Side(typography_of_pieces(piece for piece in learnt if not piece.startswith("<0x")))
