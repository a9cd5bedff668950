"""From references to training examples: varied at each use, and paraphrased by any teacher."""

import math
from dataclasses import dataclass, replace

from manyways.corpus.pairs import Texts
from manyways.errors import InputError
from manyways.models.recipe import Recipe
from manyways.paraphrasing.bank import open_bank
from manyways.paraphrasing.exact import ExactPaths
from manyways.paraphrasing.paths import PathSource
from manyways.paraphrasing.smrt import SimulatedReferences
from manyways.paraphrasing.sources import SourceParaphrases
from manyways.progress import counted, log
from manyways.training.examples import Examples, References
from manyways.training.mixture import Weighted
from manyways.training.name_swapping import NameSwapper
from manyways.workflows.run import Run


@dataclass
class Teaching:
    run: Run
    recipe: Recipe
    sampling_seconds: float = 0.0

    def _texts(self, references: References) -> Texts:
        return references.corpus.targets if self.run.teaches_targets else references.corpus.sources

    def check(self, references: References) -> None:
        teacher, chunks = self.run.teacher, self._texts(references).chunks()
        if teacher and not any(any(teacher.can_paraphrase(chunk)) for chunk in chunks):
            raise InputError(
                f"{teacher} cannot spell any of the references. "
                "Train a paraphraser from a vocabulary that has their letters."
            )

    def examples(self, references: References, deadline: float, uses: float = 1.0) -> Examples:
        """`uses` is how often an epoch takes each reference. Fewer uses need fewer paths."""
        corpus = references.corpus
        examples = self._once_each(references, deadline, uses * corpus.epoch_size / len(corpus))
        return examples if corpus.weights is None else Weighted(examples, corpus.weights)

    def _once_each(self, references: References, deadline: float, uses: float) -> Examples:
        run, recipe, texts = self.run, self.recipe, self._texts(references)
        swapper = (
            NameSwapper(references.corpus, recipe.name_swapping) if recipe.name_swapping else None
        )
        references = replace(references, smoothing=recipe.label_smoothing, swapper=swapper)
        if run.teacher is None or not (run.teaches_targets or recipe.source_paraphrases):
            return references
        paths: PathSource
        if recipe.smrt == "exact":
            paths = ExactPaths(run.teacher, texts, recipe, run.hardware)
        else:
            fewer = recipe.model_copy(
                update={"smrt_paths": math.ceil(recipe.smrt_paths * min(uses, 1))}
            )
            paths = bank = open_bank(
                run.teacher, texts, fewer, run.hardware, deadline, run.processes
            )
            self.sampling_seconds += bank.sampling_seconds
        if missing := int((~paths.available).sum()):
            log.info(
                "%s will not be paraphrased. That happens when the paraphraser lacks a letter, "
                "when a reference is very long, and when sampling has used up its share of "
                "--minutes.",
                counted(missing, "reference"),
            )
        if not run.teaches_targets:
            others = SourceParaphrases(paths, run.teacher.vocabulary, recipe.source_paraphrases)
            return replace(references, other_sources=others)
        return SimulatedReferences(references, paths, run.teacher.vocabulary, recipe)
