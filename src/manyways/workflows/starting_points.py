"""Where a run's first weights come from: nothing, a model folder, or a pretrained network.

Each kind says what identifies it, where the other direction starts, and gives the first network.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

from manyways.corpus.pairs import Corpus
from manyways.models.extension import extended_vocabularies
from manyways.models.folder import ModelFolder
from manyways.models.hub import is_hugging_face, open_model
from manyways.models.recipe import Recipe
from manyways.models.shape import Shape
from manyways.models.vocabulary import Vocabularies
from manyways.networks.resizing import with_new_pieces
from manyways.networks.storage import load_network
from manyways.networks.transformer import Transformer
from manyways.paraphrasing.teacher import Teacher
from manyways.progress import counted, log
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair
from manyways.workflows.preparation import PAIRS_FOR_STATISTICS, new_network

# The network, and whether it has gained pieces that its embeddings have yet to learn.
FirstNetwork = tuple[Transformer, bool]


@dataclass(frozen=True)
class Scratch:
    name: ClassVar = "scratch"

    def identity(self) -> dict[str, Any]:
        return {}

    def reversed(self) -> "StartingPoint":
        return self

    def network(
        self, corpus: Corpus, recipe: Recipe, teacher: Teacher | None, stored: Vocabularies | None
    ) -> FirstNetwork:
        """Make the network. `stored` are those of a checkpoint that will replace its weights."""
        if stored:
            return Transformer(Shape.of_recipe(recipe, stored.joint), stored), False
        return new_network(corpus, recipe, teacher), False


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

    def network(
        self, corpus: Corpus, recipe: Recipe, teacher: Teacher | None, stored: Vocabularies | None
    ) -> FirstNetwork:
        return _extended(load_network(self.model), corpus, recipe, stored)


@dataclass(frozen=True)
class Transfer:
    """A Hugging Face model, by its name or folder."""

    name: ClassVar = "transfer"
    model: str
    languages: LanguagePair
    prompt: str | None = None

    def identity(self) -> dict[str, Any]:
        return {"--init": self.model, "--prompt": self.prompt}

    def reversed(self) -> "StartingPoint":
        return Scratch()

    def network(
        self, corpus: Corpus, recipe: Recipe, teacher: Teacher | None, stored: Vocabularies | None
    ) -> FirstNetwork:
        from manyways.networks.hugging_face import load_hugging_face  # noqa: PLC0415 (slow)

        network = load_hugging_face(self.model, self.languages, self.prompt)
        return _extended(network, corpus, recipe, stored)


StartingPoint = Scratch | Continue | Transfer


def starting_point(
    init: PathLike | None, languages: LanguagePair, prompt: str | None
) -> StartingPoint:
    """Open what --init names. Of a folder with both directions, it takes the one asked for."""
    if init is None:
        return Scratch()
    if is_hugging_face(init):
        return Transfer(str(init), languages, prompt)
    model = open_model(init)
    is_reversed = model.languages == languages.reversed()
    return Continue((model.other_direction if is_reversed else None) or model)


def _extended(
    network: Transformer, corpus: Corpus, recipe: Recipe, stored: Vocabularies | None
) -> FirstNetwork:
    old = network.vocabularies
    new = stored or old
    if recipe.extend_vocabulary and not stored:
        sample = corpus.sample(PAIRS_FOR_STATISTICS)
        new = extended_vocabularies(old, network.shares_embeddings, sample)
    if added := max(len(new.source) - len(old.source), len(new.target) - len(old.target)):
        log.info("Added %s for letters that the vocabulary lacks.", counted(added, "piece"))
        network = with_new_pieces(network, new, recipe.seed)
    return network, added > 0
