"""The pairs of a run that is to go on, read as they were when it began."""

from collections.abc import Mapping

from manyways.corpus.pairs import Corpus
from manyways.corpus.reading import (
    CorpusInput,
    corpus_files,
    corpus_of,
    read_corpus,
    read_options,
    usable_parts,
)
from manyways.formats.table import by_content


def read_as_begun(
    corpus: CorpusInput,
    begun_on: str | None = None,
    *,
    source_language: str,
    target_language: str,
    encoding: str | None,
    columns: str | None,
    weights: Mapping[str, float] | None = None,
) -> Corpus:
    """Read a corpus. `begun_on` is the fingerprint that an earlier start of the run recorded.

    Release 0.1.0 kept the accelerator marks and credits of PO files, so its runs keep them too.
    """
    pairs = read_corpus(
        corpus,
        source_language=source_language,
        target_language=target_language,
        encoding=encoding,
        columns=columns,
        weights=weights,
    )
    if begun_on is None or begun_on == pairs.fingerprint():
        return pairs
    files = corpus_files(corpus)
    has_po = any(found and found.name in ("po", "zip") for found in map(by_content, files))
    if not (has_po and all(file.can_be_reread for file in files)):
        return pairs
    options = read_options(source_language, target_language, columns)._replace(is_po_verbatim=True)
    earlier = corpus_of(usable_parts(corpus, options, encoding, weights, quiet=True))
    return earlier if earlier.fingerprint() == begun_on else pairs
