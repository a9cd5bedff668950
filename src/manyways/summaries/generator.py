"""What the generator, a network from our trainer, is asked to learn."""

from collections.abc import Sequence
from dataclasses import replace

from manyways.corpus.pairs import Corpus
from manyways.models.folder import ModelFolder
from manyways.progress import log
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair
from manyways.text.sentences import count_words
from manyways.training.hardware import Hardware
from manyways.workflows.parents import with_parent
from manyways.workflows.request import Request, Settings
from manyways.workflows.starting_points import Scratch

# Marks have nothing to be swapped with, and plans are not text.
_OF_MARKS: Settings = dict.fromkeys(("name_swapping", "word_swapping", "placeholders"), 0.0)
_UNGUIDED: Settings = {"guided_alignment": 0.0}
_FROM_SCRATCH: Settings = {"vocabulary_size": 1500, "label_smoothing": 0.05, "encoder_layers": 2}
# It keeps only the pieces that the examples use, since the check would refuse any other word.
_FROM_A_PARENT: Settings = {"most_pieces": 1, "piece_splitting": 0.0, "warmup_updates": 10}
_FROM_A_PARENT |= {"dropout": 0.1, "label_smoothing": 0.05, "freeze_decoder": False}
_SENTENCES_FROM_SCRATCH, _SENTENCES_FROM_A_PARENT = 48_000, 2000
_ENOUGH_WITHOUT_A_PARENT = 1500


def generator_request(
    pairs: Sequence[tuple[str, str]],
    held_out: Sequence[tuple[str, str]],
    language: str,
    settings: Settings,
) -> Request:
    """Return the request for a generator from plans to skeletons, before its start is chosen."""
    validation = Corpus.of(held_out or pairs[:10])
    languages = LanguagePair("und", language)
    settings = _OF_MARKS | settings
    return Request(languages, Corpus.of(pairs), settings, validation=validation, kind="summariser")


def with_start(
    request: Request, parent: PathLike | None, hardware: Hardware, begun: ModelFolder | None
) -> Request:
    """Choose where the generator starts, and the defaults that suit that."""
    sentences = len(request.corpus)
    if parent is None and sentences >= _ENOUGH_WITHOUT_A_PARENT:
        log.info("Training from scratch, which does as well with so many sentences, and is faster.")
    elif request.start == Scratch():
        request = with_parent(request, parent, hardware, begun)
    if isinstance(request.start, Scratch):
        epochs = max(8, min(round(_SENTENCES_FROM_SCRATCH / sentences), 40))
        return replace(request, defaults=_FROM_SCRATCH | {"epochs": epochs})
    words = sum(map(count_words, request.corpus.targets))
    length = {
        "epochs": max(6, min(round(_SENTENCES_FROM_A_PARENT / sentences), 20)),
        "batch_tokens": max(200, min(words // 100, 800)),
        "validate_every": 200,  # Each validation writes the whole network.
    }
    return replace(request, settings=_UNGUIDED | request.settings, defaults=_FROM_A_PARENT | length)
