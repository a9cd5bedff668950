"""A model's text profile as a file, and the profile of a model that has none."""

import gzip
import hashlib
import json
import zlib
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from manyways.models.folder import ModelFolder
from manyways.models.vocabulary import RESERVED_PIECES, SentencePieceVocabulary, Vocabulary
from manyways.storage import cache_folder, check_format_version, write_file
from manyways.text.habits import typography_of_pieces
from manyways.text.lexicon import Lexicon
from manyways.text.profile import Side, TextProfile
from manyways.text.typography import Typography

FORMAT_VERSION = 1
PROFILE_FILE = "text-profile.safetensors"
_UNREADABLE = (OSError, ValueError, KeyError, TypeError, SafetensorError)


def write_profile(folder: ModelFolder, profile: TextProfile) -> None:
    _write(folder.path / PROFILE_FILE, profile)


def _write(file: Path, profile: TextProfile) -> None:
    habits: dict[str, Any] = {"format_version": FORMAT_VERSION}
    arrays: dict[str, np.ndarray] = {}
    for name, side in (("source", profile.source), ("target", profile.target)):
        habits[name] = asdict(replace(side, lexicon=None))
        if side.lexicon:
            arrays |= {f"{name}.{key}": table for key, table in asdict(side.lexicon).items()}
    arrays["habits"] = np.frombuffer(json.dumps(habits, default=sorted).encode(), np.uint8)
    write_file(file, save(arrays))


def profile_of(folder: ModelFolder) -> TextProfile:
    """The stored profile, or else what the model's kept pairs or its vocabularies show."""
    file, kept = folder.path / PROFILE_FILE, folder.pairs_folder / "training.tsv.gz"
    if file.exists():
        try:
            return _read(file)
        except _UNREADABLE:
            raise folder.damaged(f"{PROFILE_FILE} cannot be read") from None
    # Translating does without pairs that are gone, damaged, or for their owner alone.
    with suppress(OSError, EOFError, ValueError, zlib.error):
        return _of_kept_pairs(folder, kept.read_bytes())
    return TextProfile(_side_of(folder.vocabularies.source), _side_of(folder.vocabularies.target))


def _read(file: Path) -> TextProfile:
    arrays = load(file.read_bytes())
    habits = json.loads(arrays["habits"].tobytes())
    check_format_version(file, habits["format_version"], FORMAT_VERSION)

    def side(name: str) -> Side:
        stored = habits[name]
        tables = {key.split(".")[1]: arrays[key] for key in arrays if key.startswith(name)}
        return replace(
            Side(**stored),
            typography=Typography(**stored["typography"]),
            abbreviations=frozenset(stored["abbreviations"]),
            lexicon=Lexicon(**tables) if tables else None,
        )

    return TextProfile(side("source"), side("target"))


def _of_kept_pairs(folder: ModelFolder, packed: bytes) -> TextProfile:
    """Learning takes seconds, so the result is cached."""
    name = f"{hashlib.sha256(packed).hexdigest()[:16]}-{FORMAT_VERSION}.safetensors"
    cached = cache_folder() / "profiles" / name
    with suppress(*_UNREADABLE):
        return _read(cached)
    lines = gzip.decompress(packed).decode().removesuffix("\n").split("\n")
    pairs = [(source, target) for source, target in (line.split("\t") for line in lines)]
    profile, outcome = TextProfile.learn(pairs, as_typed=True), folder.manifest.outcome
    # A mere sample of the pairs would lack words that the model knows.
    if outcome is None or outcome.training_pairs <= len(pairs):
        profile = profile.with_words(pairs, folder.languages)
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        _write(cached, profile)
    return profile


def _side_of(vocabulary: Vocabulary) -> Side:
    """Pretrained models know plain punctuation best."""
    if not isinstance(vocabulary, SentencePieceVocabulary):
        return Side()
    learnt = vocabulary.pieces[vocabulary.ids[RESERVED_PIECES[-1]] + 1 :]
    return Side(typography_of_pieces(piece for piece in learnt if not piece.startswith("<0x")))
