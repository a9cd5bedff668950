import json
import random
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyways import InputError, align_documents, read_corpus
from manyways.corpus import lattice
from manyways.corpus.link_model import Sentence
from manyways.corpus.sentence_alignment import link_sentences
from manyways.corpus.subtitle_times import on_one_clock
from tests.support import PAIRS, SHARED_DATA, needs_real_data, run, write_pairs

LANGUAGES = {"source_language": "es", "target_language": "en"}


def write(folder, spanish, english, ending=".txt"):
    folder.mkdir(exist_ok=True)
    paths = [folder / f"first{ending}", folder / f"second{ending}"]
    for path, side in zip(paths, (spanish, english), strict=True):
        path.write_text("\n".join([*side, ""]), encoding="utf-8")
    return paths


def aligned(paths, **options):
    return [pair[:2] for pair in align_documents(*paths, **LANGUAGES | options).pairs]


def f1(found, gold):
    return 2 * len(set(found) & set(gold)) / (len(found) + len(gold))


def sides(pairs):
    return [[pair[side] for pair in pairs if pair[side]] for side in (0, 1)]


def with_gaps(pairs, every):
    return [
        (es * (n % every != 0), en * (n % every != every // 2)) for n, (es, en) in enumerate(pairs)
    ]


def test_the_chances_of_links_are_those_of_all_paths_counted_one_by_one():
    shapes, size, skip = np.array([(1, 0), (1, 1), (1, 2), (2, 1)]), (3, 4), 0.2
    band = lattice.Band(np.array([0, 0, 1, 2]), np.array([3, 4, 5, 5]))
    cells = {cell: n for n, cell in enumerate(zip(*band.cells(), strict=True))}
    scores = np.random.default_rng(0).normal(size=(4, len(cells))).astype(np.float32)

    def paths(i, j, may_skip):
        if (i, j) == size:
            yield 1.0, []
        for count in range(1, 5):
            passage = lattice.PASSAGE_BEGINS * lattice.PASSAGE_GOES_ON**count
            if may_skip and (i, j + count) in cells:
                own = passage + skip**count
                yield from ((own * w, rest) for w, rest in paths(i, j + count, False))
            if all((i + step + 1, j) in cells for step in range(count)):
                yield from ((passage * w, rest) for w, rest in paths(i + count, j, True))
        for kind, (a, b) in enumerate(shapes):
            if (cell := cells.get((i + a, j + b))) is not None:
                own = np.exp(scores[kind, cell])
                yield from ((own * w, [(kind, cell), *r]) for w, r in paths(i + a, j + b, True))

    expected, every = np.zeros(scores.shape), list(paths(0, 0, True))
    every.append((0.02 * lattice.PASSAGE_GOES_ON ** sum(size), []))
    for weight, links in every:
        for link in links:
            expected[link] += weight / sum(w for w, _ in every)
    found = lattice.link_chances(band, shapes, scores, np.log(skip), np.log(0.02))
    assert found == pytest.approx(expected, abs=1e-5)


@given(*[st.lists(st.text("aB1 .?語", min_size=1, max_size=12), min_size=1, max_size=6)] * 2)
def test_any_texts_give_links_in_order_whose_chances_are_probabilities(source, target):
    (links,) = link_sentences([([*map(Sentence, source)], [*map(Sentence, target)])])
    path = links.best_path()
    assert (path.starts[1:] >= path.ends[:-1]).all()
    assert (links.starts >= 0).all()
    for number in range(len(source)):
        covers = (links.starts[:, 0] <= number) & (number < links.ends[:, 0])
        assert links.chances[covers].sum() <= 1.001


def test_merged_sentences_and_missing_passages_are_found(tmp_path):
    spanish, english = sides(PAIRS[:200])
    english[20:22] = [" ".join(english[20:22])]
    spanish[150:153] = [" ".join(spanish[150:153])]
    alignment = align_documents(
        *write(tmp_path, spanish[:60] + spanish[90:], english[:-10]), **LANGUAGES
    )
    merged = [tuple(map(" ".join, sides(PAIRS[a:b]))) for a, b in ((20, 22), (150, 153))]
    gold = [*PAIRS[:20], merged[0], *PAIRS[22:60], *PAIRS[90:150], merged[1], *PAIRS[153:190]]
    assert [pair[:2] for pair in alignment.pairs] == gold
    lacking = [("", en, "only in the target") for _, en in PAIRS[60:90]]
    lacking += [(es, "", "only in the source") for es, _ in PAIRS[190:200]]
    assert [(pair.source, pair.target, pair.reason) for pair in alignment.left_out] == lacking


@pytest.mark.parametrize("gap", [slice(0, 400), slice(300, 700)])
def test_a_passage_that_is_longer_than_the_band_is_wide_is_passed(tmp_path, gap):
    spanish, english = sides(PAIRS[:1000])
    gold = PAIRS[:1000]
    del english[gap], gold[gap]
    assert f1(aligned(write(tmp_path, spanish, english)), gold) > 0.98


def test_paragraphs_are_cut_into_sentences_in_two_formats_and_when_wrapped(tmp_path):
    spanish, english = (
        [" ".join(s[n : n + 4]) for n in range(0, 40, 4)] for s in sides(PAIRS[:40])
    )
    wrapped = [line for text in spanish for line in (*textwrap.wrap(text, 50), "")]
    paths = write(tmp_path, wrapped, ["<html><body>", *(f"<p><b>{p}</b></p>" for p in english)])
    assert aligned([paths[0], paths[1].rename(tmp_path / "second.html")]) == PAIRS[:40]


def subtitles(cues):
    def stamp(seconds):
        return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}".replace(".", ",")

    return [f"{n}\n{stamp(a)} --> {stamp(b)}\n{text}\n" for n, (a, b, text) in enumerate(cues, 1)]


@pytest.mark.parametrize(("rate", "delay"), [(1, 0.1), (25 / 23.976, 12.5)])
def test_subtitles_are_paired_by_their_times_where_their_words_tell_little(tmp_path, rate, delay):
    chance, cues, now = random.Random(0), ([], []), 0
    words = [
        [
            "".join(chance.choices(letters, k=length)).title() + "."
            for letters in ("abdefg", "mnoprs")
        ]
        for length in chance.choices(range(6, 40), k=150)
    ]
    for spanish, english in (pairs := with_gaps(words, 9)):
        start, now = now + chance.uniform(0.1, 3), now + chance.uniform(4, 6)
        cues[0].extend([(start, now, spanish)] * bool(spanish))
        cues[1].extend([(rate * start + delay, rate * now + delay, english)] * bool(english))
    assert aligned(write(tmp_path, *map(subtitles, cues), ".srt")) == list(filter(all, pairs))


def test_subtitles_without_full_stops_are_not_run_together_and_speakers_lose_their_dashes(tmp_path):
    english = [
        "The door is open.",
        "Go home.",
        "- Why?\n- It is late.",
        "I would like...",
        "...tea.",
    ]
    japanese = ["ドアが開いている", "家に帰れ", "―なぜ\n―もう遅い", "私が欲しいのは…", "…お茶"]
    files = [
        subtitles(
            (start + delay, start + delay + 2, text)
            for start, text in zip((1, 3.4, 7, 9.5, 12), side, strict=True)
        )
        for side, delay in ((english, 0), (japanese, 0.2))
    ]
    assert aligned(write(tmp_path, *files, ".srt"), source_language="en", target_language="ja") == [
        ("The door is open.", "ドアが開いている"),
        ("Go home.", "家に帰れ"),
        ("Why?", "なぜ"),
        ("It is late.", "もう遅い"),
        ("I would like... ...tea.", "私が欲しいのは……お茶"),
    ]


def test_marks_that_are_typed_first_in_right_to_left_subtitles_end_their_lines(tmp_path):
    sides = ["Watch out!", "Follow me, now."], ["!انتبه", "،اتبعني\n.الآن"]
    files = [subtitles([(1, 2, first), (5, 7, second)]) for first, second in sides]
    pairs = aligned(write(tmp_path, *files, ".srt"), source_language="en", target_language="ar")
    assert [arabic for _, arabic in pairs] == ["انتبه!", "اتبعني، الآن."]


def test_a_delay_is_found_from_one_sure_link_and_times_that_fit_by_chance_are_not_used():
    times = np.cumsum(np.random.default_rng(0).uniform(2, 9, 12))[:, None] + [0, 1]
    assert on_one_clock(times, times + 20, np.array([[3, 3]])) == pytest.approx(times + 20)
    dense = [
        np.cumsum(np.random.default_rng(n).uniform(1, 2, 99))[:, None] + [0, 1] for n in (1, 2)
    ]
    assert on_one_clock(*dense, np.zeros((0, 2), int)) is None


def test_a_word_list_or_a_model_of_either_direction_helps(tmp_path, translator_folder):
    pairs = with_gaps(PAIRS[1300:1324], 4)
    paths, gold = write(tmp_path, *sides(pairs)), list(filter(all, pairs))
    alone = f1(aligned(paths), gold)
    assert f1(aligned(paths, words=PAIRS[:300]), gold) > max(alone, 0.9)
    assert f1(aligned(paths, model=translator_folder), gold) > max(alone, 0.9)
    back = aligned(paths[::-1], source_language="en", target_language="es", model=translator_folder)
    assert f1([pair[::-1] for pair in back], gold) > max(alone, 0.9)


def test_a_word_in_a_name_that_looks_like_a_language_does_not_swap_the_sides(tmp_path):
    source, target = write(tmp_path, *sides(PAIRS[:10]))
    assert aligned([source.rename(tmp_path / "un-día-en-casa.txt"), target]) == PAIRS[:10]


def test_the_command_aligns_two_folders_and_writes_what_reads_back(tmp_path):
    for folder, side in zip(("a", "b"), sides(PAIRS[:60]), strict=True):
        write(tmp_path / folder, side[:25], side[25:])
    write_pairs(tmp_path / "a" / "pairs.tsv", PAIRS[60:70])
    (tmp_path / "b" / "extra.txt").write_text("Nothing translates this.")
    command = ["corpus", "align", "a", "b", "--from", "es", "--to", "en"]
    done = run(*command, "-o", "out.tsv", cwd=tmp_path)
    assert list(read_corpus(tmp_path / "out.tsv", **LANGUAGES)) == PAIRS[:60]
    assert "extra.txt: left out" in done.stderr
    records = [
        json.loads(line) for line in run(*command, "--json", cwd=tmp_path).stdout.splitlines()
    ]
    assert [(own["source"], own["target"]) for own in records] == PAIRS[:60]
    assert all(0.5 <= own["score"] <= 1 for own in records)
    assert "overwrite the input" in run(*command, "-o", "a/first.txt", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.txt", b"\n\n", "has no text"),
        ("b.txt", "Sí.".encode("latin-1"), "line 1: .*--encoding"),
        ("b.pdf", b"%PDF-1.4", "is PDF"),
        ("b.tsv", b"Hola\tHello\n", "has pairs already"),
        ("first.txt", None, "named twice"),
        ("missing.txt", None, "There is no file"),
        (".", None, "is a folder"),
    ],
)
def test_what_cannot_be_aligned_is_explained(tmp_path, name, content, message):
    source, _ = write(tmp_path, *sides(PAIRS[:5]))
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        aligned([source, tmp_path / name])


@needs_real_data
def test_real_documents_give_their_pairs_and_unrelated_ones_give_none(tmp_path):
    languages = {"source_language": "lug", "target_language": "en"}
    news = list(read_corpus(SHARED_DATA / "mafand/lug-en/valid", **languages))
    pairs = with_gaps(news[:300], 10)
    assert f1(aligned(write(tmp_path, *sides(pairs)), **languages), [*filter(all, pairs)]) > 0.85
    with pytest.raises(InputError, match="No sentence of one seems to translate"):
        aligned(write(tmp_path, sides(news[:150])[0], sides(news[800:950])[1]), **languages)
