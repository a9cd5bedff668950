"""The model that reads facts out of a summary, for scoring only."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load, save

from manyways.corpus.reading import CorpusNames
from manyways.errors import InputError
from manyways.progress import counted, log, progress
from manyways.storage import (
    OWNER_ONLY,
    PathLike,
    check_format_version,
    output_folder,
    remove,
    write_file,
)
from manyways.summaries.extractor_networks import (
    KINDS,
    Batches,
    Member,
    candidates_in,
    kinds_by_name,
    predict,
    train_member,
)
from manyways.summaries.reading import fingerprint_of, training_tables
from manyways.summaries.tables import Cell, Table
from manyways.text.languages import language_tag
from manyways.training.hardware import Hardware

FORMAT_VERSION = 1
_SETTINGS, _REPLACEMENT = "extractor.json", ".replacement"
_FEWEST_USES = 3
LEAST_CHANCE = 0.7


class _Settings(BaseModel):
    """What `extractor.json` holds. Label 0 says that a name and a number are unrelated."""

    format_version: int = FORMAT_VERSION
    language: str
    data: str
    seed: int
    words: list[str]
    labels: list[str]
    names: dict[str, str]

    @property
    def word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def member(self, kind: str) -> Member:
        return Member(kind, len(self.words), len(self.labels))


class Fact(NamedTuple):
    cell: Cell
    is_true: bool


def _member_files(folder: Path) -> list[Path]:
    return [folder / f"{kind}-{number // 2}.safetensors" for number, kind in enumerate(KINDS)]


def train_extractor(
    data: CorpusNames,
    *,
    out: PathLike,
    language: str = "en",
    exclude: CorpusNames | None = None,
    seed: int = 1,
    threads: int | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Learn from tables and their summaries which number says what about whom. It resumes."""
    folder, tag = Path(out), language_tag(language)
    tables = training_tables(data, tag, exclude, encoding)
    names = kinds_by_name(tables)
    found = [each for t in tables for each in candidates_in(t.summary(tag), t, names, tag)]
    uses = Counter(token for tokens in {each.tokens for each in found} for token in tokens)
    settings = _Settings(
        language=tag,
        data=fingerprint_of(tables, tag),
        seed=seed,
        words=["", *sorted(word for word, count in uses.items() if count >= _FEWEST_USES)],
        labels=["", *sorted({field for each in found for field in each.fields})],
        names=names,
    )
    if len(settings.labels) == 1:
        raise InputError("No sentence has a name and a number of its table. Check --language.")
    hardware, is_extractor = Hardware.choose("cpu", threads), (folder / _SETTINGS).exists()
    with output_folder(folder, is_extractor, "an extractor"), hardware.in_use():
        files = _member_files(_training_folder(folder, settings, overwrite))
        log.info("Learning from %s of a name and a number.", counted(len(found), "pair"))
        batches, labels = Batches(found, settings.word_numbers), settings.labels
        allowed = torch.tensor(
            [[label in (each.fields or [""]) for label in labels] for each in found]
        )
        with progress("Training the extractor") as show:
            for number, (kind, file) in enumerate(zip(KINDS, files, strict=True)):
                if not file.exists():
                    torch.manual_seed(seed * len(KINDS) + number)
                    member = settings.member(kind)
                    train_member(member, batches, allowed, show, number)
                    write_file(file, save(member.state_dict()))
        _finish_replacing(folder)
    return folder


def _training_folder(folder: Path, settings: _Settings, overwrite: bool) -> Path:
    """Where to train, or go on. Another extractor in `folder` stays until this one is whole."""
    _finish_replacing(folder)
    content = settings.model_dump_json().encode()
    if _stored_settings(folder) not in (None, content):
        if not overwrite:
            raise InputError(f"{folder} holds another extractor. Add --overwrite to replace it.")
        folder /= _REPLACEMENT
        if _stored_settings(folder) != content:
            remove(folder)
            folder.mkdir()
    write_file(folder / _SETTINGS, content, OWNER_ONLY)
    return folder


def _stored_settings(folder: Path) -> bytes | None:
    return (folder / _SETTINGS).read_bytes() if (folder / _SETTINGS).exists() else None


def _whole_replacement(folder: Path) -> Path | None:
    new = folder / _REPLACEMENT
    return new if _member_files(new)[-1].exists() else None


def _finish_replacing(folder: Path) -> None:
    """Copy a whole replacement into place. Until that is done, it is the one that is opened."""
    if new := _whole_replacement(folder):
        write_file(folder / _SETTINGS, (new / _SETTINGS).read_bytes(), OWNER_ONLY)
        for file in _member_files(new):
            write_file(folder / file.name, file.read_bytes())
        remove(_member_files(new)[-1])
        remove(new)


class Extractor:
    def __init__(self, path: PathLike) -> None:
        folder = _whole_replacement(Path(path)) or Path(path)
        try:
            stored = json.loads((folder / _SETTINGS).read_bytes())
            check_format_version(folder, stored["format_version"], FORMAT_VERSION)
            self.settings = _Settings(**stored)
            self.members = [self.settings.member(kind) for kind in KINDS]
            for member, file in zip(self.members, _member_files(folder), strict=True):
                member.load_state_dict(load(file.read_bytes()))
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError):
            raise InputError(
                f"{folder} is not a whole extractor. Run `manyways summaries extractor` to make "
                "or finish one."
            ) from None

    def facts(self, summaries: Sequence[list[str]], tables: Sequence[Table]) -> list[list[Fact]]:
        settings, facts = self.settings, [list[Fact]() for _ in tables]
        found = [
            (number, each)
            for number, (sentences, table) in enumerate(zip(summaries, tables, strict=True))
            for each in candidates_in(sentences, table, settings.names, settings.language)
        ]
        # Summaries that a program wrote differ mostly in the names and numbers, which are hidden.
        distinct = {each[:3]: each for _, each in found}
        batches = Batches(list(distinct.values()), settings.word_numbers)
        confidence, likeliest = predict(self.members, batches, len(settings.labels)).max(1)
        best = likeliest.masked_fill(confidence < LEAST_CHANCE, 0).tolist()
        labels = dict(zip(distinct, best, strict=True))
        for number, each in found:
            if label := settings.labels[labels[each[:3]]]:
                facts[number].append(Fact(Cell(each.name, label, each.value), label in each.fields))
        return facts
