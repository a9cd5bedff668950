import json

import pytest

from manyways import InputError, inspect_corpus, read_corpus
from manyways.corpus.filtering import training_pairs
from manyways.text.languages import LanguagePair
from tests.support import PAIRS, run, write_pairs

LANGUAGES = {"source_language": "es", "target_language": "en"}
SPANISH, ENGLISH = zip(*PAIRS[:30], strict=True)


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        is_raw = isinstance(content, bytes)
        (folder / name).write_bytes(content if is_raw else "\n".join([*content, ""]).encode())
    return folder


def page(texts):
    return ["<html><body>", *(f"<p>{text}</p>" for text in texts), "</body></html>"]


def table(pairs):
    return ["\t".join(pair) for pair in pairs]


@pytest.fixture
def mixed(tmp_path):
    return fill(
        tmp_path / "material",
        {
            "a.tsv": table(PAIRS[100:110]),
            "more/b.jsonl": [json.dumps({"es": es, "en": en}) for es, en in PAIRS[110:115]],
            "more/tabs.txt": table(PAIRS[115:118]),
            "news.es": SPANISH[:8],
            "news.en": ENGLISH[:8],
            "story.es.html": page(SPANISH[8:]),
            "story.en.html": page(ENGLISH[8:]),
            "README.txt": ["Collected in May, and checked in June.", "Thank you, all of you."],
            "photo.png": b"\x89PNG\r\n",
            "french.tsv": ["fr\tde", "Oui\tJa"],
            "latin.csv": "es,en\nSí,Yes\n".encode("latin-1"),
            "fr.po": ['msgid "Yes"', 'msgstr "Oui"'],
            "short.es": SPANISH[:5],
            "short.en": ENGLISH[:4],
            "a.tsv.bak": table(PAIRS[200:210]),
            ".hidden.tsv": table(PAIRS[200:210]),
            "model/model.json": ["{}"],
            "model/pairs/training.tsv": table(PAIRS[200:210]),
        },
    )


def test_a_folder_gives_the_pairs_of_all_its_files_and_each_pair_knows_its_file(mixed):
    corpus = read_corpus(mixed, **LANGUAGES)
    assert sorted(corpus) == sorted(PAIRS[:30] + PAIRS[100:118])
    turned = corpus.reversed().take(range(len(corpus) - 1, -1, -1))
    own = turned.take(turned.by_file()[str(mixed / "more" / "b.jsonl")])
    assert [pair[::-1] for pair in own] == PAIRS[110:115][::-1]
    assert own.origins.lines.tolist() == [5, 4, 3, 2, 1]


def test_corpus_show_ends_with_each_file_and_the_reason_for_leaving_it_out(mixed):
    done = run("corpus", "show", ".", "--from", "es", "--to", "en", cwd=mixed)
    assert len(done.stdout.splitlines()) == 48
    report = dict(line.split(": ", 1) for line in done.stderr.splitlines())
    assert report["a.tsv"] == "10 pairs"
    assert report["story.es.html and story.en.html"] == "22 pairs"
    for name, reason in {
        "README.txt": "one language",
        "photo.png": "a picture",
        "french.tsv": "fr, de",
        "latin.csv": "--encoding",
        "short.es and short.en": "has 5 lines",
        "fr.po": "in 'fr'",
        "a.tsv.bak": "backup",
    }.items():
        assert report[name].startswith("left out")
        assert reason in report[name]
    assert report["In all"].startswith("48 pairs")


@pytest.mark.parametrize(
    "names",
    [
        ("es/story.txt", "en/story.txt"),
        ("Spanish/2020/story.txt", "English/2020/story.txt"),
        ("story_es-MX.txt", "story_en-US.txt"),
        ("es/story-es.txt", "en/story-en.txt"),
        ("spa-sparv.txt", "eng-engwebp.txt"),
        ("es-en/Books.en-es.es", "es-en/Books.en-es.en"),
        ("es/en-casa.txt", "en/en-casa.txt"),
        ("docs/es/story.txt", "docs/story.txt"),
    ],
)
def test_partners_are_found_by_their_paths(tmp_path, names):
    fill(tmp_path, {names[0]: SPANISH, names[1]: ENGLISH, "fr/story.txt": ["Oui."] * 30})
    assert list(read_corpus(tmp_path, **LANGUAGES)) == PAIRS[:30]
    backward = read_corpus(tmp_path, source_language="English", target_language="spa")
    assert list(backward.reversed()) == PAIRS[:30]


def test_a_file_without_a_label_is_taken_for_no_language_but_english(tmp_path):
    fill(tmp_path, {"es/story.txt": SPANISH, "story.txt": ENGLISH})
    with pytest.raises(InputError, match="No file in the other language"):
        read_corpus(tmp_path, source_language="es", target_language="fr")


@pytest.mark.parametrize("folders", [("old", "new"), ("es", "en"), ("guide-es", "guide")])
def test_two_folders_are_the_two_sides(tmp_path, folders):
    for folder, side in zip(folders, (SPANISH, ENGLISH), strict=True):
        fill(tmp_path / folder, {"1.txt": side[:10], "2/3.txt": side[10:], "LICENSE": ["Free."]})
    paths = [tmp_path / folder for folder in folders]
    assert list(read_corpus(paths, **LANGUAGES)) == PAIRS[:30]
    if "old" not in folders:
        assert list(read_corpus(paths[::-1], **LANGUAGES)) == PAIRS[:30]


def test_catalogues_and_pages_find_their_partners_also_when_a_glob_names_them(tmp_path):
    for tag, side in (("es", SPANISH), ("en", ENGLISH)):
        keys = [f"key{number} = {text}" for number, text in enumerate(side[:20])]
        files = {"a.properties": keys[:10], "b.properties": keys[10:], "c.html": page(side[20:])}
        fill(tmp_path / tag, files)
    for corpus in (tmp_path, sorted(tmp_path.glob("*/*"))):
        assert list(read_corpus(corpus, **LANGUAGES)) == PAIRS[:30]


def test_a_folder_that_is_named_for_a_third_language_is_refused(tmp_path):
    fill(tmp_path, {"es/a.txt": SPANISH, "fr/a.txt": ENGLISH})
    with pytest.raises(InputError, match="says that it is in 'fr'"):
        read_corpus([tmp_path / "es", tmp_path / "fr"], **LANGUAGES)


def test_two_folders_of_pairs_are_joined(tmp_path):
    for folder, own in (("a", slice(10)), ("b", slice(10, 30))):
        files = {"x.es": SPANISH[own], "x.en": ENGLISH[own], "x.fr": [folder] * 10}
        fill(tmp_path / folder, files)
    assert list(read_corpus([tmp_path / "a", tmp_path / "b"], **LANGUAGES)) == PAIRS[:30]


def test_texts_that_are_equally_long_by_chance_are_aligned_and_not_paired_by_line(tmp_path):
    spanish = [line for text in SPANISH for line in (text, "")]
    english = ["", *(line for text in ENGLISH for line in (text, ""))]
    fill(
        tmp_path,
        {
            "es.txt": [SPANISH[0], "", "", *spanish[2:]],
            "en.txt": [*english[:4], "", *english[4:-3], english[-2]],
        },
    )
    assert list(read_corpus(tmp_path, **LANGUAGES)) == PAIRS[:30]


def test_training_never_learns_from_a_folders_test_set(tmp_path):
    for name, own in (("train", PAIRS[:20]), ("test", PAIRS[20:25]), ("blood-test", PAIRS[25:30])):
        write_pairs(tmp_path / f"{name}.tsv", own)
    corpus = read_corpus(tmp_path, **LANGUAGES)
    assert len(corpus) == 30
    assert list(training_pairs(corpus, LanguagePair("es", "en"))) == PAIRS[25:30] + PAIRS[:20]
    assert "test.tsv: 5 pairs, held out" in str(inspect_corpus(tmp_path, **LANGUAGES))


def test_training_never_learns_from_the_file_that_is_its_validation_set(tmp_path):
    write_pairs(tmp_path / "stories.tsv", PAIRS[:20])
    validation = read_corpus(write_pairs(tmp_path / "spare.tsv", PAIRS[20:30]), **LANGUAGES)
    corpus = read_corpus(tmp_path, **LANGUAGES)
    assert (
        list(training_pairs(corpus, LanguagePair("es", "en"), validation=validation)) == PAIRS[:20]
    )


def test_a_prefix_comes_before_a_folder_of_its_name(tmp_path):
    fill(tmp_path, {"a.es": SPANISH, "a.en": ENGLISH, "a/b.tsv": table(PAIRS[50:60])})
    assert list(read_corpus(tmp_path / "a", **LANGUAGES)) == PAIRS[:30]


def test_an_empty_folder_is_refused_and_no_file_of_a_folder_is_overwritten(mixed, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="holds no file"):
        read_corpus(tmp_path / "empty", **LANGUAGES)
    done = run("corpus", "show", mixed, "--from", "es", "--to", "en", "-o", mixed / "a.tsv")
    assert "would overwrite the input" in done.stderr


@pytest.mark.parametrize("ending", [".txt", ".html"])
def test_short_unrelated_documents_give_no_pairs(tmp_path, ending):
    spanish = [
        "Sí.",
        "La reunión del consejo se aplaza hasta que vuelva la presidenta.",
        "Gracias.",
    ]
    spanish += ["Traigan todos los papeles que les pedimos la semana pasada.", "Adiós."]
    english = ["Boil the rice in plenty of salted water until it is soft.", "Drain it."]
    english += ["Fry the onions slowly, and then add them to the rice.", "Stir.", "Serve it hot."]
    files = {f"es/a{ending}": spanish, f"en/a{ending}": english}
    fill(tmp_path, {name: page(own) if ending == ".html" else own for name, own in files.items()})
    with pytest.raises(InputError, match="No sentence of one seems"):
        read_corpus([tmp_path / "es", tmp_path / "en"], **LANGUAGES)


def test_documents_of_unlike_names_must_be_long_enough_to_show_that_they_are_partners(tmp_path):
    folders = [tmp_path / "es", tmp_path / "en"]
    fill(tmp_path, {"es/aviso.txt": SPANISH[:2], "en/recipe.txt": ENGLISH[5:7]})
    with pytest.raises(InputError, match="name the two alike"):
        read_corpus(folders, **LANGUAGES)
    fill(tmp_path, {"es/aviso.txt": SPANISH, "en/recipe.txt": ENGLISH})
    assert list(read_corpus(folders, **LANGUAGES)) == PAIRS[:30]
