"""How often edits gave a right answer, by their rule and by what stood around them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from manyways.answers.rules import KINDS, Edit
from manyways.answers.tokens import Words
from manyways.corpus.pairs import stable_hash

ENDING = 3
_hash = lru_cache(1 << 18)(stable_hash)

# What is known of an edit, in the order of `_attributes`.
_ATTRIBUTES = (
    *("rule", "kind", "old", "new", "left", "right", "left_ending", "right_ending", "place"),
    *("first", "first_letter", "first_ending", "first_word"),
    *("second", "second_ending", "second_word"),
)
# Each is a way to group edits, from the broad to the narrow. Stored models depend on this order.
_GROUPINGS = (
    *("rule", "rule place", "rule left", "rule right", "rule left right"),
    *("rule left_ending", "rule right_ending", "rule first", "rule first_letter"),
    *("rule first_ending", "rule second_ending", "kind second place", "kind first place"),
    *("kind first_ending second_ending", "kind first_word second_word"),
    *("kind first_word left", "kind second_word left"),
    *("old new", "old", "new", "new left", "new right"),
)
_MULTIPLIERS = np.array(
    [
        [stable_hash(f"{grouping}/{name}") * (name in grouping.split()) for grouping in _GROUPINGS]
        for name in _ATTRIBUTES
    ]
)


def _attributes(words: Words, edit: Edit) -> tuple[str, ...]:
    start, end, new, kind, rule, first, second = edit
    left, right = words[start - 1] if start else "", words[end] if end < len(words) else ""
    return (
        *(rule, KINDS[kind], " ".join(words[start:end]), " ".join(new), left, right),
        *(left[-ENDING:], right[-ENDING:], f"{start <= 1}{end >= len(words) - 1}{words[-1]}"),
        *(first, first[-1:], first[-ENDING:], first.partition(" ")[0]),
        *(second, second[-ENDING:], second.partition(" ")[0]),
    )


def group_keys(edits: Sequence[tuple[Words, Edit]]) -> np.ndarray:
    """Hashes, as `[edits, groupings]`, of the groups of each edit. The first is its rule."""
    hashes = [list(map(_hash, _attributes(words, edit))) for words, edit in edits]
    return np.array(hashes, np.int64).reshape(-1, len(_ATTRIBUTES)) @ _MULTIPLIERS


def cue_keys(rule_keys: np.ndarray, cues: Sequence[str]) -> np.ndarray:
    """Hashes, as `[edits, cues]`, of each rule with each cue, such as a word of the prompt."""
    return rule_keys[:, None] * 1_000_003 + np.array(list(map(_hash, cues)), np.int64)


@dataclass(frozen=True)
class EditCounts:
    """For each sorted key: prompts tried, prompts right, and the summed log ratios of weights."""

    keys: np.ndarray
    sums: np.ndarray

    @classmethod
    def of_one_prompt(cls, keys: np.ndarray, right: np.ndarray, ratios: np.ndarray) -> "EditCounts":
        """Count one prompt's edits. However many fall in a group, they count as one."""
        distinct, places = np.unique(keys, return_inverse=True)
        sums = np.column_stack([np.bincount(places, each) for each in (None, right, ratios)])
        return cls(distinct, (sums / sums[:, :1]).astype(np.float32))

    @classmethod
    def added(cls, parts: Sequence["EditCounts"]) -> "EditCounts":
        keys, places = np.unique(np.concatenate([part.keys for part in parts]), return_inverse=True)
        columns = np.concatenate([part.sums for part in parts]).T
        sums = np.column_stack([np.bincount(places, column, len(keys)) for column in columns])
        return cls(keys, sums.astype(np.float32))

    def pruned(self) -> "EditCounts":
        """The counts without the many groups that hold only one failure, which says little."""
        kept = (self.sums[:, 0] > 1) | (self.sums[:, 1] > 0)
        return EditCounts(self.keys[kept], self.sums[kept])

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        """The three sums for each key, with zeros for one that is not here."""
        if not len(self.keys):
            return np.zeros((*keys.shape, 3), np.float32)
        # Sorted queries stay in the CPU's cache, and neighbouring sentences share most of theirs.
        distinct, back = np.unique(keys, return_inverse=True)
        places = np.searchsorted(self.keys, distinct).clip(max=len(self.keys) - 1)
        found = self.sums[places] * (self.keys[places] == distinct)[:, None]
        return found[back.reshape(keys.shape)]
