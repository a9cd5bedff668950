"""From references to training examples: varied at each use, and paraphrased by any teacher."""

import math
from dataclasses import replace

from manyways.corpus.pairs import Corpus
from manyways.errors import InputError
from manyways.models.recipe import Recipe
from manyways.paraphrasing.bank import open_bank
from manyways.paraphrasing.exact import ExactPaths
from manyways.paraphrasing.paths import PathSource
from manyways.paraphrasing.smrt import SimulatedReferences
from manyways.paraphrasing.teacher import Teacher
from manyways.progress import counted, log
from manyways.training.distributed import SINGLE_PROCESS, ProcessGroup
from manyways.training.examples import Examples, References
from manyways.training.hardware import Hardware
from manyways.training.mixture import Weighted
from manyways.training.multiple_references import MultipleReferences
from manyways.training.name_swapping import NameSwapper
from manyways.workflows.request import Request


def check_teacher(request: Request, corpus: Corpus) -> None:
    teacher, texts = request.teacher, corpus.targets if request.target_teacher else corpus.sources
    if teacher and not any(any(teacher.can_paraphrase(chunk)) for chunk in texts.chunks()):
        raise InputError(
            f"{teacher} cannot spell any of the references. "
            "Train a paraphraser from a vocabulary that has their letters."
        )


def examples_of(
    references: References,
    recipe: Recipe,
    teacher: Teacher | None,
    hardware: Hardware,
    deadline: float = math.inf,
    processes: ProcessGroup = SINGLE_PROCESS,
    uses: float = 1.0,
) -> tuple[Examples, float]:
    """Return the examples, and the seconds that sampling their paraphrases took.

    `uses` is how often an epoch takes each reference. Fewer uses need fewer paths.
    """
    corpus, seconds = references.corpus, 0.0
    swapper = NameSwapper(corpus, recipe.name_swapping) if recipe.name_swapping else None
    references = replace(references, smoothing=recipe.label_smoothing, swapper=swapper)
    examples: Examples = references
    if teacher:
        paths: PathSource
        if recipe.smrt == "exact":
            paths = ExactPaths(teacher, corpus.targets, recipe, hardware)
        else:
            count = math.ceil(recipe.smrt_paths * min(uses * corpus.epoch_size / len(corpus), 1))
            fewer = recipe.model_copy(update={"smrt_paths": count})
            paths = bank = open_bank(teacher, corpus.targets, fewer, hardware, deadline, processes)
            seconds = bank.sampling_seconds
        if missing := int((~paths.available).sum()):
            log.info(
                "%s will not be paraphrased. That happens when the paraphraser lacks a letter, "
                "when a reference is very long, and when sampling has used up its share of "
                "--minutes.",
                counted(missing, "reference"),
            )
        examples = SimulatedReferences(references, paths, teacher.vocabulary, recipe)
    elif corpus.weights is not None:
        examples = MultipleReferences(references)
    return examples if corpus.weights is None else Weighted(examples, corpus.weights), seconds
