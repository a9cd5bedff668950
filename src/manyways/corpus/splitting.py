"""Held-out sets that share no sentence with the training set, or with each other."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import regex

from manyways.corpus.file_sets import finish_replacing, replacing_together
from manyways.corpus.pairs import Corpus, Texts, stable_hash
from manyways.corpus.reading import CorpusInput, corpus_files, read_corpus
from manyways.corpus.writing import write_pairs
from manyways.errors import InputError, nearest_name
from manyways.formats.output import line_writer
from manyways.progress import counted, log
from manyways.ragged import Integers
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair

_FORMATS = ("lines", "tsv", "xlsx")
_IGNORED_IN_COMPARISON = regex.compile(r"[\p{P}\s]+")


def split_corpus(
    corpus: CorpusInput,
    *,
    source_language: str,
    target_language: str,
    out: PathLike,
    valid: int | None = None,
    test: int | None = None,
    seed: int = 1,
    encoding: str | None = None,
    columns: str | None = None,
    format: Literal["lines", "tsv", "xlsx"] = "lines",
    overwrite: bool = False,
) -> dict[str, Path]:
    """Write `train`, `valid` and `test` into the folder `out`, and return each as a corpus name.

    The parts replace earlier ones together. `lines` gives a file for each language.
    """
    if format not in _FORMATS:
        raise InputError(f"A split cannot be '{format}'. {nearest_name(format, _FORMATS)}")
    languages = LanguagePair.of(source_language, target_language)
    pairs = read_corpus(
        corpus,
        source_language=source_language,
        target_language=target_language,
        encoding=encoding,
        columns=columns,
    )
    if pairs.weights is not None:
        log.warning("Each set stays in one part, but the files that are written hold no weights.")
        pairs = Corpus(pairs.sources, pairs.targets)
    sizes = [held_out_size(len(pairs)) if size is None else size for size in (valid, test)]
    if min(sizes) < 0 or sum(sizes) >= len(pairs):
        raise InputError(
            f"Cannot hold out {sizes[0]} and {sizes[1]} of {counted(len(pairs), 'pair')}. "
            "Choose a --valid and a --test that leave some for training."
        )
    # A prefix needs two languages.
    is_table = format != "lines" or languages.source == languages.target
    endings = [format.replace("lines", "tsv")] if is_table else [languages.source, languages.target]
    files = {
        name: [f"{name}.{ending}" for ending in endings] for name in ("train", "valid", "test")
    }
    all_files = [file for own in files.values() for file in own]
    finish_replacing(Path(out))
    if not overwrite and (taken := [file for file in all_files if Path(out, file).exists()]):
        raise InputError(
            f"{Path(out, taken[0])} already exists. Choose another --out, or add --overwrite."
        )
    parts = {
        name: part
        for name, part in zip(files, hold_out(pairs, sizes, seed), strict=True)
        if len(part)
    }
    sources = corpus_files(corpus)
    with replacing_together(Path(out), all_files) as folder:
        for name, part in parts.items():
            if is_table:
                write_pairs(str(folder / files[name][0]), part, languages, sources)
            else:
                for file, side in zip(files[name], (part.sources, part.targets), strict=True):
                    with line_writer(str(folder / file), *sources) as write:
                        write(side)
    for name, part in parts.items():
        log.info("%s: %s", name, counted(len(part), "pair"))
    return {name: Path(out, files[name][0] if is_table else name) for name in parts}


def held_out_size(pairs: int) -> int:
    return min(1000, max(1, pairs // 20, min(pairs // 10, 100)))


def hold_out(corpus: Corpus, sizes: Sequence[int], seed: int) -> list[Corpus]:
    """The training set, then a held-out set for each size. Related pairs stay together."""
    sources, targets = sentence_keys(corpus.sources), sentence_keys(corpus.targets)
    groups = _connected_groups(sources, targets)
    is_first_copy = _first_copies(sources, targets)
    shares = is_first_copy * corpus.uses.clip(max=1)
    group_sizes = np.bincount(groups, weights=shares).round().clip(1).astype(np.int64)
    has_copies = np.bincount(groups, weights=~is_first_copy) > 0
    untranslated = np.bincount(groups, weights=sources == targets) > 0

    # Holding out a group with copies means dropping the copies, so those groups come last.
    order = np.random.default_rng(seed).permutation(len(group_sizes))
    order = order[np.argsort(has_copies[order], kind="stable")]
    order = order[~untranslated[order]]
    part_of_group = np.zeros(len(group_sizes), np.int64)
    for part, size in enumerate(sizes, 1):
        missing = size
        for group in order[part_of_group[order] == 0]:
            if missing == 0:
                break
            if group_sizes[group] <= missing:
                part_of_group[group] = part
                missing -= group_sizes[group]
        if missing == size > 0:
            raise InputError(
                f"Cannot hold out {counted(size, 'pair')}: nearly all pairs are untranslated or "
                "share a sentence with others. Add more varied pairs, or hold out more."
            )
    if part_of_group.all():
        raise InputError(
            f"Holding out {counted(sum(sizes), 'pair')} leaves none to train on, since most are "
            "copies of each other. Add more varied pairs, or hold out fewer."
        )
    parts = part_of_group[groups]
    if dropped := int(((parts > 0) & ~is_first_copy).sum()):
        log.info("Dropped %s of held-out pairs.", counted(dropped, "duplicate"))
    kept = (parts == 0) | is_first_copy
    return [corpus.take(np.flatnonzero(kept & (parts == part))) for part in range(len(sizes) + 1)]


def without_leaks(held_out: Corpus, training: Corpus) -> Corpus:
    """A given validation set, less the pairs that would flatter the model."""
    sources, targets = sentence_keys(held_out.sources), sentence_keys(held_out.targets)
    faults = {
        "also in the training data": np.isin(sources, sentence_keys(training.sources)),
        "untranslated": sources == targets,
        "duplicate": ~_first_copies(sources, targets),
    }
    for fault, found in faults.items():
        if found.any():
            log.info("Left out of validation: %s, %s.", counted(int(found.sum()), "pair"), fault)
    return held_out.take(np.flatnonzero(~np.any(list(faults.values()), axis=0)))


def sentence_keys(texts: Texts) -> Integers:
    """A hash of each sentence, which ignores case, spaces and punctuation."""
    keys = (stable_hash(_IGNORED_IN_COMPARISON.sub("", text.casefold())) for text in texts)
    return np.fromiter(keys, np.int64, len(texts))


def _first_copies(sources: Integers, targets: Integers) -> np.ndarray:
    is_first = np.zeros(len(sources), bool)
    is_first[np.unique(sources * 1_000_003 + targets, return_index=True)[1]] = True
    return is_first


def _connected_groups(sources: Integers, targets: Integers) -> Integers:
    """A number for each pair, shared by all the pairs that a chain of common sentences links."""
    sentences, ends = np.unique(np.concatenate([sources, targets]), return_inverse=True)
    left, right = ends.reshape(2, -1)
    root = np.arange(len(sentences))
    while (root[left] != root[right]).any():
        roots = np.stack([root[left], root[right]])
        np.minimum.at(root, roots.max(0), roots.min(0))
        while (root[root] != root).any():
            root = root[root]
    return np.unique(root[left], return_inverse=True)[1]
