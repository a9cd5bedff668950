"""How a run ends: validation scores, a summary, the model card and the learning curve."""

import time
from collections.abc import Iterator
from dataclasses import replace

from manyways.corpus.pairs import Corpus
from manyways.errors import InputError
from manyways.markdown import markdown_code, markdown_text
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import is_worth_distilling, read_samples, write_pairs
from manyways.models.manifest import Change, Outcome, Sample
from manyways.models.text_profile import profile_of
from manyways.progress import counted, duration
from manyways.scoring.metrics import score
from manyways.scoring.overlap import repeated_share
from manyways.storage import write_file
from manyways.svg import Series, line_chart
from manyways.training.loop import Trained
from manyways.translation.opening import open_engine
from manyways.workflows.plan import Plan
from manyways.workflows.split import Split
from manyways.workflows.verdict import student_verdict, verdict

MOST_KEPT_PAIRS = 50_000
SAMPLES_SHOWN = 3
_ENDINGS = {
    "epochs": "the last epoch was done",
    "minutes": "the time was up",
    "plateau": "validation had stopped improving",
}


def finish(
    folder: ModelFolder,
    split: Split,
    plan: Plan,
    trained: Trained,
    stage_seconds: dict[str, float],
    threads: int,
) -> None:
    """Score the model, and write its pairs, its card and at last its outcome."""
    began, state, earlier = time.monotonic(), trained.state, plan.earlier
    profile = profile_of(folder) if folder.profile_file.exists() else None

    def translated(pairs: Corpus, model: ModelFolder = folder) -> list[str]:
        texts = open_engine(model, None, None, threads, "cpu", context=0).texts(list(pairs.sources))
        # The references are normalised, while a translation follows the corpus's habits.
        return list(map(profile.target.normalise, texts)) if profile else texts

    def change(pairs: Corpus, before: list[str], after: list[str]) -> Change:
        language = folder.languages.target
        old, new = score(list(pairs.targets), before, after, target_language=language).systems
        return Change(pairs=len(pairs), bleu=(old.bleu, new.bleu), chrf=(old.chrf, new.chrf))

    shown, translations = split.scored, translated(split.scored)
    over_copying, changes = change(shown, list(shown.sources), translations), {}
    if earlier:
        pairs = earlier.validation
        after = translations if pairs is split.scored else translated(pairs)
        changes["change"] = change(pairs, translated(pairs, earlier.model), after)
    if earlier and split.corrections:
        shown, translations = split.corrections, translated(split.corrections)
        changes["corrections"] = change(shown, translated(shown, earlier.model), translations)
    kept = replace(split.training, weights=None).sample(MOST_KEPT_PAIRS)
    if plan.request.keeps_pairs:
        write_pairs(folder, kept, split.kept, _samples(shown, translations))
    outcome = Outcome(
        stopped_by=trained.stopped_by,
        stage_seconds=stage_seconds | {"training": state.seconds - state.setup_seconds},
        training_pairs=len(split.training),
        validation_pairs=len(split.scored),
        averaged_checkpoints=trained.averaged_checkpoints,
        validation_loss=trained.validation_loss,
        bleu=over_copying.bleu[1],
        chrf=over_copying.chrf[1],
        copying=(over_copying.bleu[0], over_copying.chrf[0]),
        repeated_share=repeated_share(split.scored.sources, kept.sources),
        history=state.history,
        change=changes.get("change"),
        corrections=changes.get("corrections"),
        seconds=state.seconds + time.monotonic() - began,
    )
    write_file(folder.curve_file, _learning_curve(outcome))
    write_file(folder.card_file, _model_card(folder, outcome))
    # Last, because this is what marks the run as finished.
    folder.write_manifest(folder.manifest.model_copy(update={"outcome": outcome}))


def _samples(pairs: Corpus, translations: list[str]) -> list[Sample]:
    """Pick a few translations by length alone, so that they show the model as it is."""
    by_length = sorted(range(len(pairs)), key=lambda index: len(pairs.sources[index]))
    steps = range(1, SAMPLES_SHOWN + 1)
    shown = dict.fromkeys(by_length[len(pairs) * step // (SAMPLES_SHOWN + 2)] for step in steps)
    return [
        Sample(source=pairs.sources[n], reference=pairs.targets[n], translation=translations[n])
        for n in shown
    ]


def _learning_curve(outcome: Outcome) -> str:
    training = Series("training", [(point.epoch, point.training_loss) for point in outcome.history])
    validation = Series("validation", [(point.epoch, point.loss) for point in outcome.history])
    return line_chart("Loss for each piece (lower is better)", "epoch", [training, validation])


def outcome_of(folder: ModelFolder) -> Outcome:
    if folder.manifest.outcome is None:
        raise InputError(f"{folder} has not finished training. Run its train command again.")
    return folder.manifest.outcome


def summary(folder: ModelFolder) -> str:
    outcome = outcome_of(folder)
    samples = [
        f"  source     {sample.source}\n  reference  {sample.reference}\n"
        f"  model      {sample.translation}\n"
        for sample in read_samples(folder)
    ]
    command = "paraphrase" if _is_paraphraser(folder) else "translate"
    return "\n".join(
        [
            _training_in_words(outcome),
            *verdict(outcome, _is_paraphraser(folder)),
            "",
            *(["From the new pairs, which it was trained on:"] if outcome.corrections else []),
            *samples,
            f"Learning curve: {folder.curve_file}",
            f"Use it with: manyways {command} {folder} FILE",
            *_notes(folder),
        ]
    )


def _notes(folder: ModelFolder) -> Iterator[str]:
    if other := folder.other_direction:
        scores = f"BLEU {outcome_of(other).bleu:.1f}, chrF {outcome_of(other).chrf:.1f}"
        yield f"Add --from {other.languages.source} for the other direction: {scores}."
    if is_worth_distilling(folder):
        yield (
            f"It takes {folder.runtime_bytes / 1e6:.0f} MB. For a phone, a slow computer or a lot "
            "of text, this makes a much smaller and faster copy, at some cost in quality: "
            f"manyways distill {folder} --out SMALL"
        )
    if folder.pairs_folder.is_dir():
        yield (
            f"{folder.pairs_folder} keeps your text for retraining. To "
            f"share the model without it: manyways export {folder} --format manyways --out COPY"
        )


def _is_paraphraser(folder: ModelFolder) -> bool:
    return folder.manifest.source_language == folder.manifest.target_language


def _training_in_words(outcome: Outcome) -> str:
    epochs = f"{outcome.history[-1].epoch:.3g}"
    return (
        f"Trained on {counted(outcome.training_pairs, 'pair')} for {duration(outcome.seconds)} "
        f"({epochs} epoch{'s' * (epochs != '1')}), until {_ENDINGS[outcome.stopped_by]}."
    )


def _model_card(folder: ModelFolder, outcome: Outcome) -> str:
    manifest = folder.manifest
    origins = "\n".join(f"- {role}: {markdown_code(n)}" for role, n in manifest.origins.items())
    source, target = map(markdown_text, (manifest.source_language, manifest.target_language))
    if manifest.kind == "summariser":
        return (
            f"# Writer of summaries in {target}\n\nMade with {manifest.written_by}. "
            f"The licences of these sources may bind it:\n\n{origins}\n\n"
            "Run it with `manyways summaries write FOLDER DATA`.\n"
        )
    is_paraphraser = _is_paraphraser(folder)
    copies_a_teacher = {"teacher", "text"} <= manifest.origins.keys()
    title = (
        f"Paraphraser for {target}" if is_paraphraser else f"Translator from {source} to {target}"
    )
    paragraphs = (
        f"# {title}",
        f"Made with {manifest.written_by}. {_training_in_words(outcome)}",
        *(student_verdict(outcome) if copies_a_teacher else verdict(outcome, is_paraphraser)),
        "These scores hold for text like the training data; expect less on other text. "
        "The licences of these sources may bind the model:",
        origins,
        "Run it with `manyways translate FOLDER FILE`. `model.json` holds the full recipe.",
        f"![Learning curve]({folder.curve_file.name})\n",
    )
    return "\n\n".join(paragraphs)
