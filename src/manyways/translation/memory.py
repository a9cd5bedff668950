"""Translations that are known, and come back as they are."""

from collections.abc import Sequence

from manyways.storage import PathLike
from manyways.text.languages import LanguagePair

Memory = dict[str, str]


def read_memory(names: Sequence[PathLike], languages: LanguagePair, encoding: str | None) -> Memory:
    """Of two translations of one text, the later counts."""
    from manyways.corpus.reading import read_corpus  # noqa: PLC0415 (slow to import)

    source, target = languages.source, languages.target
    return dict(
        read_corpus(names, source_language=source, target_language=target, encoding=encoding)
    )
