from itertools import islice

import manyways
from manyways.models.folder import ModelFolder
from manyways.networks.conversion import write_runtime
from manyways.networks.storage import load_network
from tests.support import SHARED_DATA, needs_real_data, write_pairs

TATOEBA = SHARED_DATA / "bitext" / "tatoeba-id-en"
LANGUAGES = {"source_language": "id", "target_language": "en"}


@needs_real_data
def test_a_model_learns_from_a_slice_of_tatoeba_and_int8_keeps_it(tmp_path):
    pairs = islice(manyways.read_corpus(TATOEBA / "train", **LANGUAGES), 4000)
    corpus = write_pairs(tmp_path / "slice.tsv", pairs)
    model = manyways.train(
        corpus, **LANGUAGES, out=tmp_path / "model", epochs=4, threads=1, parent="none"
    ).model
    sources, references = zip(*manyways.read_corpus(TATOEBA / "test", **LANGUAGES), strict=True)
    int8 = manyways.Translator(model).translate(sources)
    folder = ModelFolder(model)
    write_runtime(load_network(folder), folder.runtime_folder, "float32")
    float32 = manyways.Translator(model).translate(sources)

    # The same sentences against the wrong references show what fluency alone would score.
    scores = manyways.score(references, int8, float32, int8[::-1]).systems
    assert scores[0].bleu > max(7, 5 * scores[2].bleu)
    assert scores[0].chrf > scores[2].chrf + 10
    assert abs(scores[0].bleu - scores[1].bleu) < 0.5
