"""A corpus whose text stays on disk, so that its size is not bounded by memory."""

import hashlib
import math
import mmap
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from manyways.corpus.report import FileReport
from manyways.corpus.stratified import stratified_draw
from manyways.ragged import Integers


@dataclass(frozen=True)
class Texts:
    data: mmap.mmap | bytes
    starts: Integers
    ends: Integers

    @staticmethod
    def of(texts: Iterable[str]) -> "Texts":
        return Corpus.of((text, "") for text in texts).sources

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: int) -> str:
        return self.data[self.starts[index] : self.ends[index]].decode()

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    def take(self, indices: Integers) -> "Texts":
        return Texts(self.data, self.starts[indices], self.ends[indices])

    def chunks(self, size: int = 10_000) -> Iterator[list[str]]:
        for start in range(0, len(self), size):
            yield list(self.take(np.arange(start, min(start + size, len(self)))))

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for chunk in self.chunks():
            digest.update("\n".join([*chunk, ""]).encode())
        return digest.hexdigest()[:16]


@dataclass(frozen=True)
class Documents:
    """All the pairs as they were read, and whether each follows the last in one document.

    `places` says where the pairs of a corpus are among them, so any subset keeps its context.
    """

    sources: Texts
    targets: Texts
    follows: np.ndarray
    places: Integers

    def before(self, index: int, most: int) -> list[tuple[str, str]]:
        """The pairs before this one in its document, the nearest first."""
        place, pairs = self.places[index], list[tuple[str, str]]()
        while len(pairs) < most and self.follows[place]:
            place -= 1
            pairs.append((self.sources[place], self.targets[place]))
        return pairs

    def fingerprint(self) -> str:
        return hashlib.sha256(self.follows.tobytes()).hexdigest()[:16]


@dataclass(frozen=True)
class Origins:
    """Where each pair was read: its place among the `files`, and its line there."""

    files: list[FileReport]
    places: Integers
    lines: Integers

    def take(self, indices: Integers) -> "Origins":
        return Origins(self.files, self.places[indices], self.lines[indices])


@dataclass(frozen=True)
class Corpus:
    """Sentence pairs. A weight is how often an epoch uses its pair, and 1 without `weights`."""

    sources: Texts
    targets: Texts
    weights: np.ndarray | None = None
    documents: Documents | None = None
    origins: Origins | None = None

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        offsets = array("q", [0])
        with tempfile.TemporaryFile() as file:
            for pair in pairs:
                for text in pair:
                    offsets.append(offsets[-1] + file.write(text.encode()))
            file.flush()
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if offsets[-1] else b""
        bounds = np.frombuffer(offsets, np.int64)
        return cls(
            Texts(data, bounds[0:-1:2], bounds[1::2]), Texts(data, bounds[1::2], bounds[2::2])
        )

    def __len__(self) -> int:
        return len(self.sources)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return zip(self.sources, self.targets, strict=True)

    @classmethod
    def join(cls, parts: Sequence["Corpus"]) -> "Corpus":
        pairs = cls.of(pair for part in parts for pair in part)
        pairs = pairs.in_documents(np.concatenate([part.follows() for part in parts]))
        return pairs.weighted(np.concatenate([part.uses for part in parts]))

    def by_file(self) -> dict[str, Integers]:
        """The indices of each file's pairs, by its name. Pairs that were not read have no files."""
        if self.origins is None:
            return {}
        order = np.argsort(self.origins.places, kind="stable")
        places, starts = np.unique(self.origins.places[order], return_index=True)
        found: dict[str, Integers] = {}
        for place, own in zip(places, np.split(order, starts[1:]), strict=False):
            name = self.origins.files[place].name
            found[name] = np.concatenate([found.get(name, own[:0]), own])
        return found

    def is_held_out(self) -> np.ndarray:
        """For each pair, whether a folder has it in a test or validation set."""
        if self.origins is None:
            return np.zeros(len(self), bool)
        return np.array([file.is_held_out for file in self.origins.files])[self.origins.places]

    def follows(self) -> np.ndarray:
        """For each pair, whether the one before it here is the one before it in its document."""
        if self.documents is None:
            return np.zeros(len(self), bool)
        places = self.documents.places
        return self.documents.follows[places] & (np.diff(places, prepend=-2) == 1)

    def in_documents(self, follows: ArrayLike) -> "Corpus":
        flags = np.asarray(follows, bool)
        if not flags.any():
            return self
        documents = Documents(self.sources, self.targets, flags, np.arange(len(self)))
        return replace(self, documents=documents)

    def context(self, indices: Integers, most: int) -> list[list[tuple[str, str]]]:
        return [self.documents.before(n, most) if self.documents else [] for n in indices]

    @property
    def uses(self) -> np.ndarray:
        return np.ones(len(self)) if self.weights is None else self.weights

    @property
    def epoch_size(self) -> int:
        return len(self) if self.weights is None else math.ceil(round(self.weights.sum(), 3))

    def weighted(self, weights: ArrayLike) -> "Corpus":
        array = np.asarray(weights, float)
        return replace(self, weights=None if (array == 1).all() else array)

    def reversed(self) -> "Corpus":
        own = self.documents
        documents = own and replace(own, sources=own.targets, targets=own.sources)
        return Corpus(self.targets, self.sources, self.weights, documents, self.origins)

    def take(self, indices: Integers) -> "Corpus":
        weights = None if self.weights is None else self.weights[indices]
        documents = self.documents and replace(
            self.documents, places=self.documents.places[indices]
        )
        sides = self.sources.take(indices), self.targets.take(indices)
        return Corpus(*sides, weights, documents, self.origins and self.origins.take(indices))

    def sample(self, most: int) -> "Corpus":
        """The same random pairs every time, in their order here, drawn by their weights."""
        random = np.random.default_rng(0)
        if self.weights is not None:
            ends, count = np.cumsum(self.weights.clip(max=1)), min(most, len(self))
            count = min(count, math.ceil(ends[-1]))
            drawn = stratified_draw(ends, count, np.arange(count) + random.random(count))
            return replace(self, weights=None).take(np.unique(drawn))
        if len(self) <= most:
            return self
        return self.take(np.sort(random.choice(len(self), most, replace=False)))

    def fingerprint(self) -> str:
        texts = self.sources.fingerprint() + self.targets.fingerprint()
        if self.weights is None:
            return texts
        return texts + hashlib.sha256(self.weights.astype("<f4").tobytes()).hexdigest()[:8]


def stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
