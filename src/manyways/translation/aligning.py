"""`manyways.align_documents`: sentence pairs from two documents, or from two folders of them."""

from collections.abc import Iterator
from pathlib import Path

from manyways.corpus.document_pairs import (
    MIN_SCORE,
    AlignedPair,
    Alignment,
    Documents,
    aligned_documents,
    read_all_documents,
)
from manyways.corpus.folders import Contents, format_in_corpus, survey
from manyways.corpus.partners import in_order
from manyways.corpus.reading import CorpusInput, corpus_of, read_options, usable_parts
from manyways.corpus.report import FileReport, summary
from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions
from manyways.models.folder import ModelFolder
from manyways.models.hub import is_hugging_face
from manyways.progress import progress
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair, best_matches
from manyways.translation.translator import Translator


def align_documents(
    source: PathLike,
    target: PathLike,
    *,
    source_language: str,
    target_language: str,
    words: CorpusInput | None = None,
    model: PathLike | None = None,
    min_score: float = MIN_SCORE,
    encoding: str | None = None,
) -> Alignment:
    """Find the sentences of two documents, or of two folders of them, that translate each other.

    `words` is a word list or any other corpus, and `model` translates in either direction. Both are
    optional, and help the lexicon that is learnt from the documents.
    Pairs whose score is under `min_score` are left out.
    """
    if not 0 <= min_score <= 1:
        raise InputError(f"A score is a probability, so {min_score} is none. Choose from 0 to 1.")
    options = read_options(source_language, target_language, None)
    languages = options.languages
    partners, contents = _partners(Path(source), Path(target), languages, encoding)
    known = None if words is None else corpus_of(usable_parts(words, options, encoding))
    files, found = [], list[tuple[FileReport, list[AlignedPair]]]()
    for paths in partners:
        both = TextFile(paths[0], encoding), TextFile(paths[1], encoding)
        formats = {format_in_corpus(file, languages) for file in both}
        if len(formats) == 1 and formats.pop().two_files:
            found += _by_key(paths, options, encoding)
        else:
            files.append(both)
    documents = read_all_documents(files, languages, contents.guessed)
    if model is not None:
        _add_translations(model, [own for _, own in documents if own], languages)
    found += aligned_documents(documents, languages, known, min_score)
    pairs = [pair for _, own in found for pair in own]
    reports = [*(report for report, _ in found), *contents.left_out]
    if all(pair.reason for pair in pairs):
        raise InputError(
            f"No pairs were found in {source} and {target}.\n{summary(reports)}".strip()
        )
    return Alignment([p for p in pairs if not p.reason], [p for p in pairs if p.reason], reports)


def _partners(
    source: Path, target: Path, languages: LanguagePair, encoding: str | None
) -> tuple[list[tuple[Path, Path]], Contents]:
    """The files to align, and what else their folders hold."""
    for path in (source, target):
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"There is no file or folder {path}. Check the path.")
    if source.is_dir() != target.is_dir():
        raise InputError(f"Only one of {source} and {target} is a folder. Name two, or two files.")
    if not source.is_dir():
        if source.samefile(target):
            raise InputError(f"{source} is named twice. Name a document and its translation.")
        return [in_order(source, target, languages)], Contents()
    contents = survey(dict.fromkeys([source, target]), languages, encoding, are_sides=True)
    for path in contents.alone:
        contents.leave_out(path, "It has pairs already, which `corpus show` reads.")
    return [(own.path, other.path) for own, other in contents.partners], contents


def _by_key(
    paths: tuple[Path, Path], options: ReadOptions, encoding: str | None
) -> Iterator[tuple[FileReport, list[AlignedPair]]]:
    """The pairs of two catalogues or Bibles, whose keys and verses leave no doubt."""
    try:
        for file, rows in usable_parts(paths, options, encoding, quiet=True):
            yield file, [AlignedPair(r.source, r.target, 1.0, file.name, r.line) for r in rows]
    except InputError as error:
        yield FileReport(f"{paths[0]} and {paths[1]}", left_out=str(error)), []


def _add_translations(model: PathLike, documents: list[Documents], languages: LanguagePair) -> None:
    """Give the sentences of the side that the model reads its translations of them."""
    is_reverse = not is_hugging_face(model) and not best_matches(
        languages.source, [ModelFolder.open(model).languages.source]
    )
    own = languages.reversed() if is_reverse else languages
    translator = Translator(model, source_language=own.source, target_language=own.target, beam=1)
    places = [(both[is_reverse], n) for both in documents for n in range(len(both[is_reverse]))]
    translations = translator.stream([side[n].text for side, n in places])
    with progress("Translating") as show:
        for done, ((side, n), text) in enumerate(zip(places, translations, strict=True), 1):
            side[n] = side[n]._replace(translation=text)
            show(done / len(places), f"{done:,} sentences")
