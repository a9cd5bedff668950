"""Where a run's first weights come from: nothing, a model folder, or a pretrained network.

Each kind says what identifies it, where the other direction starts, and gives the first network.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from manyways.corpus.pairs import Corpus
from manyways.models.extension import extended_vocabularies
from manyways.models.folder import ModelFolder
from manyways.models.hub import is_hugging_face, open_model
from manyways.models.language_tags import missing_tags, retagged
from manyways.models.parent_vocabulary import Material, unigram_scores
from manyways.models.recipe import Recipe
from manyways.models.shape import Shape
from manyways.models.vocabulary import PLACEHOLDER_PIECES, Vocabularies
from manyways.networks.resizing import with_new_pieces
from manyways.networks.storage import load_network
from manyways.networks.transfer import transferred
from manyways.networks.transformer import Transformer
from manyways.paraphrasing.teacher import Teacher
from manyways.progress import counted, log
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair
from manyways.training.checkpoints import Checkpoints
from manyways.workflows.preparation import PAIRS_FOR_STATISTICS, new_network
from manyways.workflows.related import Related

_RELATED_FOR_STATISTICS = 10_000


class Needs(NamedTuple):
    """What a first network is made for. `stored` are a checkpoint's, whose weights will follow."""

    languages: LanguagePair
    corpus: Corpus
    recipe: Recipe
    teacher: Teacher | None
    stored: Vocabularies | None
    related: Sequence[Related] = ()
    words: Corpus | None = None

    def related_pairs(self, most: int) -> Corpus:
        """Sample up to `most` pairs of the related corpora, equally from each."""
        share = most // max(len(self.related), 1) + 1
        return Corpus.of(pair for each in self.related for pair in each.corpus.sample(share))

    def pairs_to_spell(self) -> Corpus:
        """Return the corpus, with few enough related pairs for the vocabulary to remain its own."""
        if not self.related:
            return self.corpus
        return Corpus.join([self.corpus, self.related_pairs(len(self.corpus) // 2)])


@dataclass(frozen=True)
class Scratch:
    name: ClassVar = "scratch"

    def identity(self) -> dict[str, Any]:
        return {}

    def reversed(self) -> "StartingPoint":
        return self

    def network(self, needs: Needs) -> Transformer:
        if stored := needs.stored:
            return Transformer(Shape.of_recipe(needs.recipe, stored.joint), stored)
        return new_network(needs.pairs_to_spell(), needs.recipe, needs.teacher)


@dataclass(frozen=True)
class Unfinished(Scratch):
    """What a run from scratch had learnt, for a new run on examples of another form."""

    model: ModelFolder

    def network(self, needs: Needs) -> Transformer:
        model, sides = self.model, self.model.vocabularies
        if weights := Checkpoints(model.checkpoint_folder).weights():
            network = Transformer(Shape.of_recipe(model.recipe, sides.joint), sides)
            network.set_weights(weights)
        elif model.weights_file.exists():
            network = load_network(model)
        else:  # It was killed during its first save.
            return super().network(needs)
        return _extended(model, network, needs)


@dataclass(frozen=True)
class Continue:
    """A model folder's network and vocabulary, and any pairs that it kept."""

    name: ClassVar = "continue"
    model: ModelFolder

    def identity(self) -> dict[str, Any]:
        return {"--init": self.model.fingerprint}

    def reversed(self) -> "StartingPoint":
        other = self.model.other_direction
        return Continue(other) if other and other.pairs_folder.is_dir() else Scratch()

    def network(self, needs: Needs) -> Transformer:
        network = load_network(self.model)
        if needs.languages.target != self.model.languages.target:
            network.shape = network.shape.replace(knows_target=False)
        return _extended(self.model, network, needs)


@dataclass(frozen=True)
class Transfer:
    """A Hugging Face model, by its name or folder, with its own vocabulary and prompt."""

    name: ClassVar = "transfer"
    model: str
    prompt: str | None = None

    def identity(self) -> dict[str, Any]:
        return {"--init": self.model, "--prompt": self.prompt}

    def reversed(self) -> "StartingPoint":
        return Scratch()

    def network(self, needs: Needs) -> Transformer:
        network = _load(self.model, needs.languages, self.prompt)
        return _extended(self.model, network, needs)


@dataclass(frozen=True)
class Parent:
    """A model folder or Hugging Face model of other languages, which gets pieces for these."""

    name: ClassVar = "transfer"
    model: ModelFolder | str

    def identity(self) -> dict[str, Any]:
        return {"--parent": self.model if isinstance(self.model, str) else self.model.fingerprint}

    def reversed(self) -> "StartingPoint":
        return self

    def network(self, needs: Needs) -> Transformer:
        parent = _load(self.model, needs.languages, prompt="")
        scores = unigram_scores(parent.vocabularies)
        # A multilingual network's own pieces serve a new language, and its tags must stay.
        if scores is None or parent.vocabularies.source.lead:
            return _extended(self.model, parent, needs)
        pairs = list(needs.corpus.sample(PAIRS_FOR_STATISTICS))
        stored = needs.stored.source if needs.stored else None
        related = list(needs.related_pairs(_RELATED_FOR_STATISTICS))
        material = Material(pairs, related, list(needs.words or ()))
        return transferred(parent, scores, material, needs.recipe, stored)


StartingPoint = Scratch | Continue | Transfer | Parent


def starting_point(
    init: PathLike | None, languages: LanguagePair, prompt: str | None
) -> StartingPoint:
    """Open what --init names. Of a folder with both directions, it takes the one asked for."""
    if init is None:
        return Scratch()
    if is_hugging_face(init):
        return Transfer(str(init), prompt)
    model = open_model(init)
    is_reversed = model.languages == languages.reversed()
    return Continue((model.other_direction if is_reversed else None) or model)


def _load(model: ModelFolder | str, languages: LanguagePair, prompt: str | None) -> Transformer:
    if isinstance(model, ModelFolder):
        return load_network(model)
    from manyways.networks.hugging_face import load_hugging_face  # noqa: PLC0415 (slow)

    return load_hugging_face(model, languages, prompt, for_training=True)


def _extended(name: object, network: Transformer, needs: Needs) -> Transformer:
    """Give a trained network the letters, language tags and placeholders that this run needs."""
    languages, recipe, new, old = needs.languages, needs.recipe, needs.stored, network.vocabularies
    if new is None:
        corpus = needs.pairs_to_spell()
        specials = missing_tags(old, languages)
        if recipe.extend_vocabulary and recipe.placeholders:
            specials += PLACEHOLDER_PIECES
        sample = corpus.sample(PAIRS_FOR_STATISTICS) if recipe.extend_vocabulary else Corpus.of([])
        new = extended_vocabularies(old, network.shares_embeddings, sample, specials)
        new = retagged(name, new, languages)
    if added := max(len(new.source) - len(old.source), len(new.target) - len(old.target)):
        log.info("Added %s that the vocabulary lacks.", counted(added, "piece"))
        return with_new_pieces(network, new, recipe.seed)
    network.vocabularies = new
    return network
