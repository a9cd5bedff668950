"""One network that learns both directions, which help each other on a small corpus.

The reverse direction's decoder starts from a tag. Its folder gets a copy of the network in which
that tag and the start piece have changed places, so it is a model like any other.
"""

import copy
from dataclasses import replace

import torch

from manyways.models.folder import ModelFolder
from manyways.models.vocabulary import Vocabularies
from manyways.networks.storage import begin_folder, publish_network
from manyways.networks.transformer import Transformer
from manyways.training.examples import References
from manyways.workflows.preparation import measure_lengths

TAG = "<tag1>"


def reversed_references(references: References) -> References:
    tagged = copy.copy(references.vocabularies.target)
    tagged.start = tagged.ids[TAG]
    corpus = references.corpus.reversed()
    return replace(references, corpus=corpus, vocabularies=Vocabularies(tagged, tagged))


def write_reverse(
    network: Transformer, references: References, forward: ModelFolder
) -> ModelFolder:
    """Write the reverse model's folder. `references` are the forward direction's."""
    vocabulary, reverse = network.vocabularies.target, ModelFolder(forward.reverse_folder)
    mirrored, rows = copy.deepcopy(network), [vocabulary.start, vocabulary.ids[TAG]]
    table = mirrored.get_parameter("target_embeddings.weight")
    with torch.no_grad():
        table[rows] = table[rows[::-1]]
    lengths = measure_lengths(references.corpus.reversed(), network.vocabularies, None)
    provenance = {"request": forward.manifest.request, "origins": forward.manifest.origins}
    languages = forward.languages.reversed()
    reverse.path.mkdir(exist_ok=True)
    begin_folder(reverse, mirrored, languages, forward.recipe, lengths, **provenance)
    publish_network(mirrored, reverse)
    return reverse
