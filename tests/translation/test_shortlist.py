import numpy as np

import manyways
from manyways import Translator
from manyways.models.folder import ModelFolder
from manyways.translation import shortlist
from tests.hugging_face import load_or_skip, write_random_model
from tests.support import PAIRS

ENGLISH = [
    "The mayor thanked the fire brigade on Friday.",
    "Jennifer Garcia flew from Pennsylvania to Bangkok with 3,417 dollars.",
    "The kindergarten stays closed until spring.",
    "Nobody was injured in the accident at the airport.",
    "The monastery was destroyed in the Second World War.",
    "Mr Whitfield of Gordon Springs sells bicycles.",
    "Tourists admired the castle and its kitchens.",
    "The parliament rejected the recommendation.",
]


def allowed(folder):
    """Return the pieces of each line of the shortlist, by its source piece."""
    lines = (line.split("\t") for line in folder.shortlist_file.read_text("utf-8").splitlines())
    return {key: set(pieces.split(" ")) for key, pieces in lines}


def test_rare_words_stay_with_their_language_and_one_language_is_not_split():
    random = np.random.default_rng(0)
    rows, liking = random.normal(size=(3000, 32)), random.random(3000)
    assert shortlist._far_from_the_liked(rows, rows[:, 0]).mean() < shortlist.LEAST_SHARE_LEFT_OUT
    rows[:900, 0] += 8
    liking[:500] += 1
    is_far = shortlist._far_from_the_liked(rows, liking)
    assert is_far[:900].mean() < 0.01
    assert is_far[900:].mean() > 0.9


def test_t5_loses_other_languages_and_no_name_or_rare_word(tmp_path):
    load_or_skip("google-t5/t5-small")
    languages = {"source_language": "en", "target_language": "de"}
    path = manyways.import_model("google-t5/t5-small", **languages, out=tmp_path / "t5")
    lines = allowed(folder := ModelFolder(path))
    assert {"▁Bürgermeister", "▁Feuerwehr", "▁Kloster"} <= lines[""]
    assert len(lines[""]) < 0.7 * len(folder.vocabularies.target)
    words = [piece for piece in folder.vocabularies.source.pieces if piece.startswith("▁")]
    assert all(piece in lines[""] or piece in lines[piece] for piece in words)
    narrow = Translator(path, beam=1, threads=1).translate(ENGLISH)
    folder.shortlist_file.unlink()
    assert narrow == Translator(path, beam=1, threads=1).translate(ENGLISH)


def test_in_a_new_language_a_parents_words_are_written_only_as_copies(tmp_path, monkeypatch):
    monkeypatch.setattr(shortlist, "LEAST_VOCABULARY", 0)
    monkeypatch.setattr(shortlist, "LEAST_SHARE_LEFT_OUT", 0)
    cipher = str.maketrans("abcdefghijklmnopqrstuvwxy", "абцдефгхийклмнопщрстувшжы")
    pairs = [(source, target.lower().translate(cipher)) for source, target in PAIRS[:60]]
    options = {"source_language": "es", "target_language": "bzd", "epochs": 1, "threads": 1}
    parent, out = write_random_model("t5", tmp_path / "t5"), tmp_path / "child"
    folder = ModelFolder(manyways.train(pairs, **options, parent=parent, out=out).model)
    lines, target = allowed(folder), folder.vocabularies.target
    used = {target.pieces[n] for row in target.encode([pair[1] for pair in pairs]) for n in row}
    left_out = set(target.pieces) - lines[""]
    assert left_out
    assert not left_out & used
    assert all(piece in lines[piece] for piece in left_out)
