import numpy as np

import manyways
from manyways import Translator
from manyways.models.folder import ModelFolder
from manyways.translation import shortlist
from manyways.translation.runtime import Request, RuntimeDecoder, SearchOptions, load_runtime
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


def check_that_no_batch_changes_the_next(folder):
    def decoder():
        return RuntimeDecoder(folder, load_runtime(folder, "cpu", workers=1), beam=1)

    def batch(texts, **search):
        rows = folder.vocabularies.source.encode(texts)
        return [Request(row, 25, SearchOptions(**search)) for row in rows]

    for search in ({}, {"without_digits": True}):
        used, second = decoder(), batch([f"{text} 12 of 2024." for text in ENGLISH], **search)
        used(batch([source for source, _ in PAIRS[:8]]))()
        assert used(second)() == decoder()(second)()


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
    check_that_no_batch_changes_the_next(folder)
    narrow = Translator(path, beam=1, threads=1).translate(ENGLISH)
    folder.shortlist_file.unlink()
    assert narrow == Translator(path, beam=1, threads=1).translate(ENGLISH)


def test_a_shortlist_that_would_move_the_start_piece_is_not_used(tmp_path):
    options = {"source_language": "es", "target_language": "en", "epochs": 1, "threads": 1}
    parent, out = write_random_model("t5", tmp_path / "t5"), tmp_path / "child"
    folder = ModelFolder(manyways.train(PAIRS[:60], **options, parent=parent, out=out).model)
    sides = folder.vocabularies
    assert not folder.shortlist_file.exists()
    copies = [[number] for number in range(len(sides.source))]
    shortlist.write_shortlist(folder, range(sides.target.unknown, len(sides.target)), copies)
    check_that_no_batch_changes_the_next(folder)
