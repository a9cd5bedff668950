"""Our counting and resampling against sacreBLEU's, to the last digit."""

from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from manyways import score
from manyways.formats.lines import clean
from manyways.scoring import bootstrap, statistics
from manyways.scoring.metrics import bleu, chrf, sentence_chrfs
from tests.support import PHRASES

# Few enough that n-grams repeat and match, and with something for each rule of the tokenizers.
PIECES = [*"aab   ..,-10$'é中文😀\xa0\n", "the ", "cat ", "&amp;", "&quot;", "<skipped>", "²"]
LINE = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
WORDS = st.lists(st.sampled_from(["a", "b", "cd", "e."]), max_size=9).map(" ".join)


@st.composite
def corpora(draw, line=LINE):
    count = draw(st.integers(1, 6))
    texts = st.lists(st.lists(line, min_size=count, max_size=count), min_size=1, max_size=3)
    return draw(texts), draw(texts)


def with_gaps(references):
    return [references[0], *([line or None for line in lines] for lines in references[1:])]


@pytest.mark.parametrize("name", ["13a", "zh", "char", "chrF"])
@given(corpus=corpora() | corpora(WORDS), batch=st.sampled_from([1, 40, 50_000]))
def test_each_lines_statistics_are_sacrebleus(name, corpus, batch):
    references, outputs = corpus
    ours = statistics.Chrf() if name == "chrF" else statistics.Bleu(name)
    theirs = CHRF() if name == "chrF" else BLEU(tokenize=name)
    with patch.object(statistics, "_BATCH_CHARACTERS", batch):
        counted = ours.statistics(references, outputs).tolist()
    assert counted == [theirs._extract_corpus_statistics(o, with_gaps(references)) for o in outputs]
    assert ours.signature(references) == str(theirs.get_signature())


def assert_same_as_the_paired_test(references, outputs):
    ours = score(references[0], *outputs, more_references=references[1:])
    systems = [(str(number), lines) for number, lines in enumerate(outputs)]
    metrics = {"BLEU": BLEU(), "chrF": CHRF()}
    signatures, results = PairedTest(systems, metrics, with_gaps(references), "bs")()
    assert [ours.bleu_signature, ours.chrf_signature] == list(map(str, signatures.values()))
    figures = {
        "BLEU": [(own.bleu, own.bleu_margin, own.p_value) for own in ours.systems],
        "chrF2": [(own.chrf, own.chrf_margin, own.chrf_p_value) for own in ours.systems],
    }
    for name, own in figures.items():
        first, *others = results[name]
        assert own == [
            (first.score, float(first.ci), None),
            *((r.score, float(r.ci), 1 if r.score == first.score else r.p_value) for r in others),
        ]


@settings(max_examples=12)
@given(corpora(WORDS).filter(lambda corpus: corpus[0][0][-1]))
def test_scores_margins_and_p_values_are_sacrebleus(corpus):
    assert_same_as_the_paired_test(*corpus)


def test_resamples_that_are_drawn_in_parts_follow_sacrebleus_seed(monkeypatch):
    monkeypatch.setenv("SACREBLEU_SEED", "7")
    monkeypatch.setattr(bootstrap, "_DRAWS_AT_ONCE", 700)
    reference, other = ([phrase.english[n] for phrase in PHRASES[:101]] for n in (0, -1))
    assert_same_as_the_paired_test([reference], [other, reference[:3] + other[3:]])


@given(st.lists(st.tuples(WORDS, LINE.map(clean) | WORDS), min_size=1, max_size=5))
def test_the_scores_without_resampling_are_sacrebleus(pairs):
    references, output = zip(*pairs, strict=True)
    assert bleu(references, output, "en") == BLEU().corpus_score(output, [references]).score
    assert chrf(references, output) == CHRF().corpus_score(output, [references]).score
    assert sentence_chrfs(references, output) == [
        CHRF().sentence_score(line, [reference]).score for reference, line in pairs
    ]
