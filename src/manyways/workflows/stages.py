"""The stages of a run, each of which goes on where an interruption left it."""

import math
import time
from contextlib import suppress
from dataclasses import replace

import numpy as np

from manyways.corpus.pairs import Corpus
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.networks.storage import begin_folder
from manyways.networks.transformer import Transformer
from manyways.progress import counted, log
from manyways.storage import remove
from manyways.training.checkpoints import Checkpoints
from manyways.training.context import InContext
from manyways.training.examples import Examples, References
from manyways.training.guidance import with_guidance
from manyways.training.loop import Trainer
from manyways.training.mixture import Both, drawn
from manyways.workflows import back_translation, claiming, defaults, preparation, report, two_ways
from manyways.workflows.earlier_pairs import earlier_pairs, keep_pairs
from manyways.workflows.paraphrased_text import chosen_paraphrases
from manyways.workflows.run import Run
from manyways.workflows.teaching import Teaching

# The share of a --minutes budget by which the stages before training itself must be over.
PREPARING_SHARE = 0.5
BACK_TRANSLATING_SHARE = 0.4


def complete(run: Run, folder: ModelFolder, overwrite: bool, started: float) -> None:
    """The caller holds the folder's lock. The budget counts from `started`."""
    resuming = run.processes.on_main(
        lambda: claiming.holds_this_run(folder, run.request(), overwrite)
    )
    if resuming and folder.manifest.outcome:
        log.info("This run is already finished. Its model is in %s.", folder)
    else:
        with run.hardware.in_use():
            _train(run, folder, resuming, started)
    run.processes.on_main(lambda: remove(folder.checkpoint_folder))


def complete_before_part(
    run: Run, folder: ModelFolder, role: str, overwrite: bool, started: float
) -> bool:
    """For a model that gets a part once it is trained. Returns whether that is still to be made."""
    # An interrupted command must go on when repeated, even if it has --overwrite in it.
    with suppress(InputError):
        overwrite &= folder.manifest.request != run.request() or role in folder.manifest.parts
    complete(run, folder, overwrite, started)
    return role not in folder.manifest.parts


def _train(run: Run, folder: ModelFolder, resuming: bool, started: float) -> None:
    processes, earlier = run.processes, earlier_pairs(run)
    is_correcting = earlier is not None and earlier.is_corrected
    recipe = processes.on_main(
        lambda: folder.recipe if resuming else defaults.choose_recipe(run, is_correcting)
    )
    corpus, held_out, scored = preparation.pairs_for(run, recipe, earlier)
    has_trained = resuming and Checkpoints(folder.checkpoint_folder).read_state() is not None
    network, has_new_pieces = preparation.first_network(
        run, corpus, recipe, folder if has_trained else None
    )
    if has_new_pieces and "freeze_embeddings" not in run.settings:
        recipe = recipe.model_copy(update={"freeze_embeddings": False})
    preparation.warn_of_unknown_letters(corpus, network.vocabularies)
    references = preparation.references_of(corpus, network.vocabularies, recipe)
    validation = preparation.references_of(held_out, network.vocabularies, recipe)

    def deadline(share: float) -> float:
        if recipe.minutes is None:
            return math.inf
        return started if has_trained else started + 60 * recipe.minutes * share

    teaching = Teaching(run, recipe)
    teaching.check(references)
    sentences = back_translation.chosen_sentences(run, recipe, references.corpus, held_out)
    is_two_way = recipe.two_way_network and run.can_learn_two_ways and network.vocabularies.joint
    back_translates = run.trains_a_back_translator or recipe.back_translate_paraphrases
    has_own_reverse = back_translates or (run.both_directions and not is_two_way)
    if not resuming:
        processes.on_main(
            lambda: _begin_folder(folder, run, recipe, network, references, has_own_reverse)
        )
    stage_seconds, synthetic = {}, None
    if has_own_reverse:
        _complete_reverse(run, folder, corpus, held_out)
    translated_by = deadline(BACK_TRANSLATING_SHARE)
    if recipe.back_translate_paraphrases:
        sentences = chosen_paraphrases(run, folder, references.corpus, held_out, translated_by)
        translated_by = deadline(PREPARING_SHARE)
    if sentences is not None:
        synthetic, stage_seconds["back-translation"] = back_translation.translate_back(
            run, folder, sentences, translated_by
        )
    examples = _examples(teaching, references, synthetic, deadline(PREPARING_SHARE))
    checks: Examples = validation
    if is_two_way:
        back = Teaching(replace(run, languages=run.languages.reversed()), recipe)
        backward = two_ways.reversed_references(references)
        examples = Both(examples, _examples(back, backward, None, deadline(PREPARING_SHARE)))
        checks = Both(checks, two_ways.reversed_references(validation))
        teaching.sampling_seconds = max(teaching.sampling_seconds, back.sampling_seconds)
    if recipe.context:
        examples = InContext(examples, network.vocabularies, recipe)
        checks = InContext(checks, network.vocabularies, recipe)
    if teaching.sampling_seconds:
        stage_seconds["sampling"] = teaching.sampling_seconds
    log.info(
        "Training %s parameters on %s%s, with %s in %s.",
        f"{sum(weight.numel() for weight in network.parameters()):,}",
        *(counted(len(references.corpus), "pair"), " in both directions" * is_two_way),
        *(run.hardware, recipe.precision),
    )
    network = network.to(run.hardware.device)
    trained = Trainer(network, examples, checks, folder, processes, started).run()
    kept = earlier.validation if earlier and not run.given_validation else held_out
    data = references.corpus, kept, validation.corpus if scored is held_out else scored

    def finish(model: ModelFolder, training: Corpus, kept: Corpus, scored: Corpus) -> None:
        if run.keeps_pairs:
            keep_pairs(model, training, kept)
        threads = run.hardware.threads
        report.finish(model, trained, training, scored, stage_seconds, threads, earlier)

    def finish_reverse() -> None:
        reverse = two_ways.write_reverse(run, network, references, folder)
        finish(reverse, *(part.reversed() for part in data))
        folder.add_part(folder.reverse_folder.name)

    if is_two_way:
        processes.on_main(finish_reverse)
    processes.on_main(lambda: finish(folder, *data))


def _complete_reverse(run: Run, folder: ModelFolder, corpus: Corpus, held_out: Corpus) -> None:
    reverse, began = ModelFolder(folder.reverse_folder), time.monotonic()
    log.info("First the model from %s to %s.", run.languages.target, run.languages.source)
    without_words = corpus.take(np.arange(len(corpus) - len(run.words or ())))
    with run.processes.held_by_main(claiming.claim(reverse)):
        complete(back_translation.reverse_run(run, without_words, held_out), reverse, False, began)


def _examples(
    teaching: Teaching, references: References, synthetic: Corpus | None, deadline: float
) -> Examples:
    run, recipe = teaching.run, teaching.recipe
    if synthetic is None:
        return with_guidance(teaching.examples(references, deadline), references, recipe)
    # Sampling for the true references leaves half of the time for the monolingual text.
    examples = teaching.examples(references, (time.monotonic() + deadline) / 2)
    extra = _synthetic_references(synthetic, references, recipe)
    uses = references.corpus.epoch_size / len(extra.corpus)
    # Neither a made-up source nor a paraphrase is worth rewording.
    is_reworded = run.teaches_targets and not recipe.back_translate_paraphrases
    own = teaching if is_reworded else Teaching(replace(run, teacher=None), recipe)
    made_up = drawn(own.examples(extra, deadline, uses), len(examples.lengths))
    return with_guidance(Both(examples, made_up), references, recipe)


def _synthetic_references(synthetic: Corpus, real: References, recipe: Recipe) -> References:
    references = preparation.references_of(synthetic, real.vocabularies, recipe)
    source = real.vocabularies.source
    if (tag := source.ids.get(back_translation.TAG)) is None:
        return references
    tagged = source.with_prefix(source.prompt, (tag, *source.lead))
    return replace(references, vocabularies=replace(real.vocabularies, source=tagged))


def _begin_folder(
    folder: ModelFolder,
    run: Run,
    recipe: Recipe,
    network: Transformer,
    references: References,
    has_own_reverse: bool,
) -> None:
    earlier = run.initial_model.manifest.lengths if run.initial_model else None
    lengths = preparation.measure_lengths(references.corpus, network.vocabularies, earlier)
    parts = {"reverse": folder.reverse_folder.name} if has_own_reverse else {}
    claiming.clear(folder)
    provenance = {"request": run.request(), "origins": run.origins, "parts": parts}
    begin_folder(folder, network, run.languages, recipe, lengths, kind=run.kind, **provenance)
    if parts:
        folder.checkpoint_folder.mkdir()  # From here on there is work to lose.
