"""A corpus whose text stays on disk, so that its size is not bounded by memory."""

import hashlib
import mmap
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from manyways.ragged import Integers


class Row(NamedTuple):
    """What a reader found at one line. `fault` is set to say why it is no pair."""

    line: int
    source: str
    target: str
    fault: str | None = None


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
class Corpus:
    sources: Texts
    targets: Texts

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

    def take(self, indices: Integers) -> "Corpus":
        return Corpus(self.sources.take(indices), self.targets.take(indices))

    def sample(self, most: int) -> "Corpus":
        """The same random pairs every time, in their order here."""
        if len(self) <= most:
            return self
        return self.take(np.sort(np.random.default_rng(0).choice(len(self), most, replace=False)))

    def fingerprint(self) -> str:
        return self.sources.fingerprint() + self.targets.fingerprint()


def stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
