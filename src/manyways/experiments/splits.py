"""A planned corpus, as training, validation and test pairs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from manyways.corpus.pairs import Corpus
from manyways.corpus.reading import read_corpus
from manyways.corpus.splitting import held_out_size, hold_out
from manyways.errors import InputError
from manyways.experiments.plan import PlannedCorpus, locate_all


@dataclass(frozen=True)
class Splits:
    train: Corpus
    valid: Corpus | None
    test: Corpus

    @classmethod
    def read(cls, planned: PlannedCorpus, plan_file: Path, weights: Mapping[str, float]) -> Self:
        """Read the splits. Those that the plan lacks are held out, the same for all runs."""

        def read(names: list[str], weights: Mapping[str, float] | None = None) -> Corpus:
            return read_corpus(locate_all(names, plan_file), **planned.languages, weights=weights)

        train = read(planned.train, weights)
        given = [planned.valid, planned.test]
        held_out = []
        if missing := given.count(None):
            size = planned.held_out or held_out_size(len(train))
            train, *held_out = hold_out(train, [size] * missing, seed=1)
        valid = None
        if planned.valid != []:
            valid = read(planned.valid) if planned.valid else held_out.pop(0)
        test = read(planned.test) if planned.test else held_out.pop(0)
        return cls(train, valid, test)

    def training_pairs(self, pairs: int | str) -> Corpus:
        """Take a random part of the training set, which holds every smaller one."""
        if not isinstance(pairs, int):
            return self.train
        if pairs > len(self.train):
            raise InputError(
                f"The plan asks for {pairs:,} pairs, and the corpus has {len(self.train):,}. "
                'Ask for fewer, or for "all".'
            )
        return self.train.take(
            np.sort(np.random.default_rng(0).permutation(len(self.train))[:pairs])
        )
