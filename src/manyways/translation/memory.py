"""Translations that are known, and come back as they are."""

from collections.abc import Iterable, Sequence

from manyways.corpus.languages import LanguagePair
from manyways.storage import PathLike

Memory = dict[str, str]


def read_memory(
    names: PathLike | Sequence[PathLike], languages: LanguagePair, encoding: str | None
) -> Memory:
    """Of two translations of one text, the later counts."""
    from manyways.corpus.reading import read_corpus  # noqa: PLC0415 (slow to import)

    pairs: Iterable[tuple[str, str]] = read_corpus(
        names, source_language=languages.source, target_language=languages.target, encoding=encoding
    )
    return dict(pairs)
