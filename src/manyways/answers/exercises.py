"""Reading the input of `answers generate`."""

from collections.abc import Iterator
from dataclasses import dataclass

from manyways.errors import InputError
from manyways.formats.lines import TextFile, clean
from manyways.formats.rows import ReadOptions
from manyways.formats.staple import is_staple, read_blocks, weighted_lines
from manyways.formats.table import read_rows
from manyways.progress import counted, log
from manyways.text.languages import LanguagePair

_MOST_BYTES = 1 << 28


@dataclass(frozen=True)
class Exercise:
    """A prompt, one translation of it, or both. What is not there is empty."""

    id: str
    prompt: str
    given: str


def read_exercises(
    file: TextFile, languages: LanguagePair, given: bool, paraphrase_only: bool
) -> list[Exercise]:
    file = file.rereadable(_MOST_BYTES)
    if is_staple(file):
        return list(_from_staple(file, given or paraphrase_only))
    if given:
        rows = (r for r in read_rows(file, ReadOptions(languages)) if r.source or not r.fault)
        texts = ((clean(row.source), "" if row.fault else clean(row.target)) for row in rows)
    else:
        texts = (("", line) if paraphrase_only else (line, "") for line in map(clean, file))
    return [Exercise(f"prompt_{number}", *pair) for number, pair in enumerate(texts, 1)]


def _from_staple(file: TextFile, with_translations: bool) -> Iterator[Exercise]:
    counts = []
    for block in read_blocks(file):
        answers = list(weighted_lines(file, block)) if with_translations else []
        counts.append(len(answers))
        best = max(answers, key=lambda answer: answer[2])[1] if answers else ""
        yield Exercise(block.id, clean(block.prompt), clean(best))
    if with_translations and not any(counts):
        raise InputError(f"{file} has no translations. Put one under each prompt, or give none.")
    if several := sum(count > 1 for count in counts):
        log.warning(
            "%s: %s had several translations; one is used.", file, counted(several, "prompt")
        )
