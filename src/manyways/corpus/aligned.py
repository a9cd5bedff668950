"""Two files whose lines translate each other."""

import re
from array import array
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import numpy as np

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.rows import Row
from manyways.progress import log
from manyways.text.languages import LanguagePair, best_matches

_PLAIN_ENDING = re.compile(r"(\.txt)?(\.gz)?$", re.IGNORECASE)
_SLIP_WINDOW = 40
# The share of a corpus's lines that may be empty on one side only.
_EMPTY_SIDES = 0.05
# How far the log lengths of lines that translate each other may differ on average.
_MOST_MISFIT = 0.25


def files_of_prefix(prefix: Path) -> list[Path]:
    siblings = sorted(prefix.parent.iterdir()) if prefix.parent.is_dir() else []
    return [path for path in siblings if path.name.startswith(_start(prefix)) and path.is_file()]


def _start(prefix: Path) -> str:
    return prefix.name.removesuffix(".") + "."


def files_for_prefix(prefix: Path, languages: LanguagePair) -> tuple[Path, Path]:
    start, files = _start(prefix), files_of_prefix(prefix)
    if not files:
        raise InputError(
            f"There is no file {prefix}, nor a pair {prefix}.{languages.source} and "
            f"{prefix}.{languages.target}. Name a file of pairs, a folder, or the prefix of two "
            "text files."
        )
    labels = [_PLAIN_ENDING.sub("", path.name.removeprefix(start)) for path in files]

    def file_for(language: str) -> Path:
        matches = [files[index] for index in best_matches(language, labels)]
        if not matches:
            raise InputError(
                f"{prefix} has no file for '{language}'. It has: {', '.join(labels)}. "
                "Choose --from and --to among these."
            )
        if len(matches) > 1:
            raise InputError(
                f"{' and '.join(map(str, matches))} are all in '{language}'. "
                "Name the two files that you mean in place of their prefix."
            )
        return matches[0]

    if languages.source != languages.target:
        source, target = file_for(languages.source), file_for(languages.target)
        if source != target:
            return source, target
    raise InputError(
        f"{prefix} is a prefix, and --from and --to name the same language, so both sides would "
        "be one file. Put the pairs in the two columns of a TSV file."
    )


def files_named_for(first: Path, second: Path, languages: LanguagePair) -> tuple[Path, Path] | None:
    """The two as source and target, if they are named like `train.id` or `english.txt`."""
    if not (first.is_file() and second.is_file()):
        return None
    stems = [_PLAIN_ENDING.sub("", path.name) for path in (first, second)]
    for separators in (r"\.", r"[._-]"):
        labels = [re.split(separators, stem)[-1] for stem in stems]
        sides = best_matches(languages.source, labels), best_matches(languages.target, labels)
        if sides in (([0], [1]), ([1], [0])):
            return (first, second) if sides[0] == [0] else (second, first)
    return None


def document_ids_beside(source: Path) -> TextFile | None:
    """The file of document ids, if there is one, as `train.docids` is beside `train.en`."""
    path = source.with_name(Path(_PLAIN_ENDING.sub("", source.name)).stem + ".docids")
    return TextFile(path) if path.is_file() else None


def read_aligned(
    source_file: TextFile, target_file: TextFile, ids_file: TextFile | None = None
) -> Iterator[Row]:
    """A row for each line. Ids part documents or, without those, lines blank on both sides."""
    lengths, ids, document = (array("i"), array("i")), iter(ids_file or ()), ""
    for number, sides in enumerate(zip_longest(source_file, target_file), 1):
        for side_lengths, text in zip(lengths, sides, strict=True):
            if text is not None:
                side_lengths.append(len(text.strip()))
        is_blank, name = not any(text and text.strip() for text in sides), next(ids, None)
        if ids_file and name is None and not is_blank:
            raise ids_misfit(ids_file, source_file)
        document = (name or "").strip() if ids_file else str(number) if is_blank else document
        yield Row(number, sides[0] or "", sides[1] or "", document=document)
    if ids_file and any(map(str.strip, ids)):
        raise ids_misfit(ids_file, source_file)

    source, target = (np.trim_zeros(np.array(side, np.float32), "b") for side in lengths)
    slip = _first_slip(source, target)
    where = f" They seem to fall out of step near line {slip:,}." if slip else ""
    # Blank lines at the end may be padding or empty sides. They must not hide a missing line.
    if len(source) != len(target) and (slip or len(lengths[0]) != len(lengths[1])):
        raise InputError(
            f"{source_file} has {len(source)} lines but {target_file} has {len(target)}."
            f"{where} Each line must translate the same line of the other file."
        )
    if slip:
        log.warning("Check %s against %s.%s", source_file, target_file, where)


def are_in_step(source_file: TextFile, target_file: TextFile) -> bool:
    """Whether two texts show that they translate each other line by line, as documents need not."""
    source, target = (
        np.trim_zeros(np.fromiter((len(line.strip()) for line in file), np.float32), "b")
        for file in (source_file, target_file)
    )
    if len(source) != len(target) or _first_slip(source, target):
        return False
    if ((source == 0) != (target == 0)).sum() > _EMPTY_SIDES * len(source):
        return False
    ratios = np.log((source + 5) / (target + 5))[source * target > 0]
    return bool(len(ratios) and np.abs(ratios - np.median(ratios)).mean() <= _MOST_MISFIT)


def ids_misfit(ids: TextFile, text: TextFile) -> InputError:
    return InputError(f"{ids} and {text} differ in length. Give a document id for each line.")


def _first_slip(source: np.ndarray, target: np.ndarray) -> int | None:
    """The first stretch whose line lengths agree only when one side is moved by a line or two."""
    windows = (min(len(source), len(target)) - 2) // _SLIP_WINDOW
    if windows < 1:
        return None

    def standardised(lengths: np.ndarray, shift: int) -> np.ndarray:
        rows = np.log1p(lengths[shift : shift + windows * _SLIP_WINDOW]).reshape(windows, -1)
        return (rows - rows.mean(1, keepdims=True)) / (rows.std(1, keepdims=True) + 1e-3)

    def correlation(source_shift: int, target_shift: int) -> np.ndarray:
        return (standardised(source, source_shift) * standardised(target, target_shift)).mean(1)

    shifted = np.max([correlation(*shifts) for shifts in ((0, 1), (1, 0), (0, 2), (2, 0))], axis=0)
    slipped = np.flatnonzero((shifted > 0.7) & (shifted - correlation(0, 0) > 0.4))
    return int(slipped[0]) * _SLIP_WINDOW + 1 if len(slipped) else None
