"""A model's text profile as a file, and the profile of a model that has none."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from manyways import __version__
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import read_pairs
from manyways.models.vocabulary import RESERVED_PIECES, SentencePieceVocabulary, Vocabulary
from manyways.storage import OWNER_ONLY, cache_folder, check_format_version, write_file
from manyways.text.habits import typography_of_pieces
from manyways.text.lexicon import Lexicon
from manyways.text.profile import Side, TextProfile
from manyways.text.typography import Typography

FORMAT_VERSION = 1
_UNREADABLE = (OSError, ValueError, KeyError, TypeError, SafetensorError)


def write_profile(folder: ModelFolder, profile: TextProfile) -> None:
    write_file(folder.profile_file, _packed(profile))


def _packed(profile: TextProfile) -> bytes:
    habits: dict[str, Any] = {"format_version": FORMAT_VERSION}
    arrays: dict[str, np.ndarray] = {}
    for name, side in (("source", profile.source), ("target", profile.target)):
        habits[name] = asdict(replace(side, lexicon=None))
        if side.lexicon:
            arrays |= {f"{name}.{key}": table for key, table in asdict(side.lexicon).items()}
    arrays["habits"] = np.frombuffer(json.dumps(habits, default=sorted).encode(), np.uint8)
    return save(arrays)


def profile_of(folder: ModelFolder) -> TextProfile:
    """The stored profile, or else what the model's kept pairs or its vocabularies show."""
    if folder.profile_file.exists():
        try:
            return _read(folder.profile_file)
        except _UNREADABLE:
            raise folder.damaged(f"{folder.profile_file.name} cannot be read") from None
    # Translating does without pairs that are gone, damaged, or for their owner alone.
    with suppress(OSError, InputError):
        return _of_kept_pairs(folder)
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


def _of_kept_pairs(folder: ModelFolder) -> TextProfile:
    """Learn the profile of the pairs that a model keeps. That takes seconds, so it is cached."""
    digest = hashlib.sha256(folder.pairs_files["training"].read_bytes())
    digest.update(f"{folder.languages} {__version__}".encode())
    name = f"{digest.hexdigest()[:16]}.safetensors"
    cached = cache_folder() / "profiles" / name
    with suppress(*_UNREADABLE):
        return _read(cached)
    pairs = list(read_pairs(folder))
    profile, outcome = TextProfile.learn(pairs, as_typed=True), folder.manifest.outcome
    # A mere sample of the pairs would lack words that the model knows.
    if outcome is None or outcome.training_pairs <= len(pairs):
        profile = profile.with_words(pairs, folder.languages)
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        write_file(cached, _packed(profile), OWNER_ONLY)
    return profile


def _side_of(vocabulary: Vocabulary) -> Side:
    """Pretrained models know plain punctuation best."""
    if not isinstance(vocabulary, SentencePieceVocabulary):
        return Side()
    learnt = vocabulary.pieces[vocabulary.ids[RESERVED_PIECES[-1]] + 1 :]
    return Side(typography_of_pieces(piece for piece in learnt if not piece.startswith("<0x")))
