import json

import pytest

import manyways
from manyways import Translator, UnknownWord, evaluate
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import read_pairs
from tests.support import UNSEEN, run, write_pairs

STRANGE = [
    ("Ayer Ouagadougou vendió tambores.", "Yesterday Ouagadougou sold drums."),
    ("Nadie quiere tambores rotos ni flautas viejas.", "Nobody wants broken drums or old flutes."),
]


@pytest.fixture(scope="module")
def trained(translator_folder):
    return list(read_pairs(ModelFolder(translator_folder)))[:40]


def test_the_scores_are_those_of_translating_and_scoring(translator_folder, tmp_path):
    files = [write_pairs(tmp_path / n, p) for n, p in (("a.tsv", UNSEEN[:30]), ("b.tsv", STRANGE))]
    result = json.loads(run("evaluate", translator_folder, *files, "--json").stdout)
    sources, references = zip(*UNSEEN[:30], *STRANGE, strict=True)
    translations = [sentence["translation"] for sentence in result["sentences"]]
    (system,) = manyways.score(references, translations).systems
    assert translations[:30] == Translator(translator_folder).translate(sources[:30])
    assert (result["bleu"], result["chrf"], result["pairs"]) == (system.bleu, system.chrf, 32)
    good, bad = result["by_file"]
    assert (good["pairs"], bad["pairs"], bad["name"]) == (30, 2, str(files[1]))
    assert bad["chrf"] < 40 < 80 < good["chrf"]
    assert sum(group["pairs"] for group in result["by_length"]) == 32
    assert {each["source"] for each in result["worst"][:2]} == {source for source, _ in STRANGE}


def test_the_report_names_what_the_model_lacks(translator_folder):
    result = evaluate(translator_folder, STRANGE)
    assert result.unknown_words[0] == UnknownWord("tambores", 2)
    assert "ouagadougou" not in {each.word for each in result.unknown_words}
    assert (result.band, result.unknown_share > 0.5) == ("unusable", True)
    for text in ("Not usable yet", "tambores (2)", STRANGE[1][1], "A speaker must check"):
        assert text in str(result)


def test_pairs_that_were_trained_on_do_not_count_however_they_are_typed(translator_folder, trained):
    (a, b), (c, d) = trained[:2]
    leaks = [*trained, (a.upper(), b), (a.replace(" ", "\xa0")[:-1], b), (f"{a} {c}", f"{b} {d}")]
    clean, mixed = (evaluate(translator_folder, pairs) for pairs in (STRANGE, leaks + STRANGE))
    assert (mixed.chrf, mixed.pairs, mixed.trained_on) == (clean.chrf, 2, 43)
    assert "Left out: 43 pairs" in str(mixed)


@pytest.mark.parametrize("kind", [None, "manyways"])
def test_the_training_pairs_earn_no_praise(translator_folder, trained, tmp_path, kind):
    model = translator_folder
    if kind:  # It keeps no pairs to compare with.
        model = manyways.export(model, format=kind, out=tmp_path / "copy")
    result = evaluate(model, trained)
    assert (result.bleu > 90, result.band) == (True, "doubtful")
    assert "Good on text" not in str(result)
    assert ("keeps none of" if kind else "trained on all of these pairs") in str(result)
