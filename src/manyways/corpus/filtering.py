"""The pairs that training leaves out: those that are misaligned or in the wrong language."""

import numpy as np

from manyways.corpus.misalignment import MISALIGNED, probably_misaligned
from manyways.corpus.pairs import Corpus
from manyways.corpus.report import FileReport, Findings
from manyways.corpus.wrong_language import WRONG_LANGUAGE, in_wrong_language
from manyways.progress import counted, log
from manyways.text.languages import LanguagePair


def doubts_about(corpus: Corpus, languages: LanguagePair) -> dict[int, str]:
    """The index of each doubtful pair, in order, with the reason. It is the same every time."""
    is_foreign = in_wrong_language(corpus, languages)
    rest = np.flatnonzero(~is_foreign)
    doubts = dict.fromkeys(np.flatnonzero(is_foreign).tolist(), WRONG_LANGUAGE)
    doubts |= dict.fromkeys(rest[probably_misaligned(corpus.take(rest))].tolist(), MISALIGNED)
    return dict(sorted(doubts.items()))


def _without_held_out(corpus: Corpus, validation: Corpus | None) -> Corpus:
    is_held_out, files = corpus.is_held_out(), corpus.by_file()
    if validation is not None and len(files) > 1:
        given = {validation.take(own).fingerprint() for own in validation.by_file().values()}
        for name, own in files.items():
            if len(own) <= len(validation) and corpus.take(own).fingerprint() in given:
                log.info("%s is held out, since it is the validation set.", name)
                is_held_out[own] = True
    return corpus.take(np.flatnonzero(~is_held_out)) if is_held_out.any() else corpus


def without(corpus: Corpus, doubts: dict[int, str]) -> Corpus:
    return corpus.take(np.delete(np.arange(len(corpus)), list(doubts))) if doubts else corpus


def training_pairs(
    corpus: Corpus,
    languages: LanguagePair,
    keep_doubtful: bool = False,
    begun_on: object = None,
    validation: Corpus | None = None,
) -> Corpus:
    """The pairs to learn from: no held-out file's, and no doubtful ones, which are logged.

    `begun_on` is the fingerprint of the data of a run that is to go on. A run that began on all the
    pairs keeps them all. A file is held out also if it is one of the `validation` set's.
    """
    if begun_on is not None and begun_on == corpus.fingerprint():
        return corpus
    corpus = _without_held_out(corpus, validation)
    if keep_doubtful:
        return corpus
    doubts, origins = doubts_about(corpus, languages), corpus.origins
    findings: dict[str, Findings] = {}
    for index, reason in doubts.items():
        file = origins.files[origins.places[index]] if origins else FileReport("The given pairs")
        line = int(origins.lines[index]) if origins else index + 1
        findings.setdefault(file.name, Findings(file.findings.place)).note(reason, line)
    if doubts:
        log.warning(
            "Left out %s of %s as doubtful. `manyways corpus show --doubtful` prints them, and "
            "--keep-doubtful trains on them too.%s",
            *(f"{len(doubts):,}", counted(len(corpus), "pair")),
            "".join(f"\n{name}:{own}" for name, own in findings.items()),
        )
    return without(corpus, doubts)
