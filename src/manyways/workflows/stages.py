"""The work of each stage in the training of one network."""

import math
import time
from dataclasses import dataclass, field

import torch

from manyways.corpus.pairs import Corpus, Texts
from manyways.models.folder import ModelFolder
from manyways.models.text_profile import write_profile
from manyways.networks.hierarchical import with_context_attention
from manyways.networks.storage import begin_folder
from manyways.paraphrasing.teacher import Teacher
from manyways.progress import counted, log
from manyways.storage import private_folder
from manyways.training.checkpoints import Checkpoints
from manyways.training.context import InContext
from manyways.training.distributed import ProcessGroup
from manyways.training.examples import Examples, References
from manyways.training.guidance import with_guidance
from manyways.training.hardware import Hardware, release_freed_memory
from manyways.training.loop import Trainer
from manyways.training.mixture import Both, drawn
from manyways.training.soft_targets import WithSoftTargets
from manyways.workflows import back_translation, out_folder, preparation, report, teaching, two_ways
from manyways.workflows.normalising import normalised_pairs
from manyways.workflows.plan import Plan
from manyways.workflows.related import TAGS
from manyways.workflows.request import base_origin
from manyways.workflows.split import split_pairs
from manyways.workflows.starting_points import Continue, Needs, Parent


@dataclass
class Training:
    """What the stages hand on to each other. `ends_by` is a share of --minutes from `started`."""

    plan: Plan
    folder: ModelFolder
    hardware: Hardware
    processes: ProcessGroup
    started: float
    resumes: bool
    learns_words: bool
    # Target-language text to back-translate, and then its pairs.
    sentences: Texts | None = None
    synthetic: Corpus | None = None
    examples: Examples | None = None
    seconds: dict[str, float] = field(default_factory=dict)

    def prepare(self) -> None:
        """Split the pairs, make the first network and begin the folder. Bad input stops here."""
        request, recipe, folder = self.plan.request, self.plan.recipe, self.folder
        self.split = split = split_pairs(request, recipe, self.plan.earlier)
        checkpoints = Checkpoints(folder.checkpoint_folder)
        self.has_checkpoint = self.resumes and checkpoints.read_state() is not None
        stored = folder.vocabularies if self.has_checkpoint else None
        related = (each.without(split.watched).without(split.scored) for each in request.related)
        self.related = [each for each in related if len(each.corpus)]
        teacher, words = request.target_teacher, request.words
        network = self.plan.start.network(
            Needs(request.languages, split.training, recipe, teacher, stored, self.related, words)
        )
        torch.manual_seed(recipe.seed)
        self.network = with_context_attention(network, recipe.hierarchical_context)
        self.recipe, vocabularies = recipe, network.vocabularies
        preparation.warn_of_gaps(split.training, vocabularies, recipe)
        self.references = preparation.references_of(split.training, vocabularies, recipe)
        self.validation = preparation.references_of(split.watched, vocabularies, recipe)
        teaching.check_teacher(request, self.references.corpus)
        self.sentences = back_translation.chosen_sentences(
            request, recipe, self.references.corpus, split.watched
        )
        self.profile = request.profile
        # A profile that was given, or stored, knows its words already.
        if self.profile and self.learns_words:
            own = [each.corpus for each in self.related if each.languages == request.languages]
            known = Corpus.join([self.references.corpus, *own]) if own else self.references.corpus
            self.profile = self.profile.with_words(known, request.languages)
        if not self.resumes:
            self.processes.on_main(self._begin_folder)

    def _begin_folder(self) -> None:
        request, start, folder = self.plan.request, self.plan.start, self.folder
        earlier = start.model.manifest.lengths if isinstance(start, Continue) else None
        corpus, network = self.references.corpus, self.network
        lengths = preparation.measure_lengths(corpus, network.vocabularies, earlier)
        begun_as = start.model if isinstance(start, Continue | Parent) else None
        origins = base_origin(begun_as) if isinstance(begun_as, ModelFolder) else {}
        origins |= request.origins
        parts = {"reverse": folder.reverse_folder.name} if self.plan.has("reverse model") else {}
        about = {"request": request.identity(), "origins": origins, "kind": request.kind}
        out_folder.clear(folder)
        begin_folder(folder, network, request.languages, self.recipe, lengths, parts=parts, **about)
        if self.profile:
            write_profile(folder, self.profile)
        if parts:
            private_folder(folder.checkpoint_folder)  # From here on there is work to lose.

    def _deadline(self, ends_by: float) -> float:
        """Once there is a checkpoint, the examples must stay as they are."""
        if self.recipe.minutes is None:
            return math.inf
        return self.started + (0 if self.has_checkpoint else 60 * self.recipe.minutes * ends_by)

    def choose_paraphrases(self, ends_by: float) -> None:
        if teacher := self.plan.request.target_teacher:
            pairs = self.references.corpus, self.split.watched
            self.sentences = back_translation.chosen_paraphrases(
                teacher, self.folder, *pairs, self.hardware, self._deadline(ends_by), self.processes
            )

    def back_translate(self, ends_by: float) -> None:
        if self.sentences is not None:
            machine = self.hardware, self._deadline(ends_by), self.processes
            synthetic, self.seconds["back-translation"] = back_translation.translate_back(
                self.sentences, self.plan.request.back_translator, self.folder, *machine
            )
            self.synthetic = normalised_pairs(synthetic, self.profile)

    def make_examples(self, ends_by: float = 0.0) -> Examples:
        """Join all that the network learns from, after sampling any paraphrases that it needs."""
        references, recipe, deadline = self.references, self.recipe, self._deadline(ends_by)
        teacher = self.plan.request.target_teacher
        if self.synthetic is None:
            examples = self._taught(references, teacher, deadline)
        else:
            # Sampling for the true references leaves half of the time for the monolingual text.
            examples = self._taught(references, teacher, (time.monotonic() + deadline) / 2)
            extra = self._tagged(self.synthetic, back_translation.TAG)
            uses = references.corpus.epoch_size / len(extra.corpus)
            # A paraphrase is not worth rewording.
            own = None if recipe.back_translate_paraphrases else teacher
            synthetic = self._taught(extra, own, deadline, uses)
            examples = Both(examples, drawn(synthetic, len(examples.lengths)))
        examples = with_guidance(examples, references, recipe)
        if self.plan.is_two_way:
            backward = two_ways.reversed_references(references)
            back = self._taught(backward, None if teacher else self.plan.request.teacher, deadline)
            examples = Both(examples, with_guidance(back, backward, recipe))
        if soft := self.plan.request.soft_targets:
            student = self.network.to(self.hardware.device)
            examples = WithSoftTargets(examples, soft, student, recipe.precision)
        self.examples = examples
        return examples

    def _with_related(self, examples: Examples) -> Examples:
        """Add a fresh draw of each related corpus to every epoch."""
        most = self.recipe.related_ratio * self.references.corpus.epoch_size / len(self.related)
        for each, tag in zip(self.related, TAGS, strict=False):
            references = self._tagged(each.corpus, tag)
            own = with_guidance(self._taught(references, None, math.inf), references, self.recipe)
            count = min(math.ceil(most), len(own.lengths))
            pairs = counted(count, "pair")
            log.info(
                "Mixing in %s from %s an epoch, until the last stretch.", pairs, each.languages
            )
            examples = Both(examples, drawn(own, count))
        return examples

    def _tagged(self, corpus: Corpus, tag: str) -> References:
        return preparation.tagged_references(corpus, tag, self.network.vocabularies, self.recipe)

    def _taught(
        self, references: References, teacher: Teacher | None, deadline: float, uses: float = 1.0
    ) -> Examples:
        examples, seconds = teaching.examples_of(
            references, self.recipe, teacher, self.hardware, deadline, self.processes, uses
        )
        if seconds:
            self.seconds["sampling"] = self.seconds.get("sampling", 0) + seconds
        return examples

    def train(self) -> None:
        network, recipe = self.network.to(self.hardware.device), self.recipe
        examples = self.make_examples() if self.examples is None else self.examples
        checks: Examples = self.validation
        if self.plan.is_two_way:
            checks = Both(checks, two_ways.reversed_references(self.validation))
        opening = self._with_related(examples) if self.related else None
        if recipe.context:
            opening = opening and InContext(opening, network.vocabularies, recipe)
            examples = InContext(examples, network.vocabularies, recipe)
            checks = InContext(checks, network.vocabularies, recipe)
        log.info(
            "Training %s parameters on %s%s, with %s in %s.",
            f"{sum(weight.numel() for weight in network.parameters()):,}",
            counted(len(self.references.corpus), "pair"),
            *(" in both directions" * self.plan.is_two_way, self.hardware, recipe.precision),
        )
        run = self.folder, self.processes, self.started
        self.trained = Trainer(network, examples, checks, *run, opening).run()
        release_freed_memory()

    def score(self) -> None:
        """Score the model and write its report, which marks the run as finished."""
        split, folder = self.split, self.folder
        scored = self.validation.corpus if split.scored is split.watched else split.scored
        split = split._replace(training=self.references.corpus, scored=scored)
        rest = self.plan, self.trained, self.seconds, self.hardware.threads
        if self.plan.is_two_way:
            reverse = two_ways.write_reverse(self.network, self.references, folder)
            if self.profile:
                write_profile(reverse, self.profile.reversed())
            report.finish(reverse, split.reversed(), *rest)
            folder.add_part(folder.reverse_folder.name)
        report.finish(folder, split, *rest)
