"""How a run ends: validation scores, a summary, the model card and the learning curve."""

import time
from collections.abc import Iterator

from manyways.corpus.pairs import Corpus
from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.manifest import Change, Outcome, Sample
from manyways.progress import counted, duration
from manyways.scoring.metrics import score
from manyways.scoring.verdicts import quality_in_words
from manyways.storage import write_file
from manyways.svg import Series, line_chart
from manyways.training.loop import Trained
from manyways.translation.opening import open_engine
from manyways.workflows.earlier_pairs import EarlierPairs

SAMPLES_SHOWN = 3
_ENDINGS = {
    "epochs": "the last epoch was done",
    "minutes": "the time was up",
    "plateau": "validation had stopped improving",
}


def finish(
    folder: ModelFolder,
    trained: Trained,
    training: Corpus,
    validation: Corpus,
    stage_seconds: dict[str, float],
    threads: int,
    earlier: EarlierPairs | None,
) -> None:
    began, state = time.monotonic(), trained.state
    sources, references = list(validation.sources), list(validation.targets)
    translations = _translated(folder, sources, threads)
    language = folder.manifest.target_language
    (scores,) = score(references, translations, target_language=language).systems
    # Picked by length alone, so that they show the model as it is.
    by_length = sorted(range(len(sources)), key=lambda index: len(sources[index]))
    steps = range(1, SAMPLES_SHOWN + 1)
    shown = dict.fromkeys(by_length[len(sources) * step // (SAMPLES_SHOWN + 2)] for step in steps)
    outcome = Outcome(
        stopped_by=trained.stopped_by,
        seconds=state.seconds + time.monotonic() - began,
        stage_seconds=stage_seconds | {"training": state.seconds - state.setup_seconds},
        training_pairs=len(training),
        validation_pairs=len(validation),
        averaged_checkpoints=trained.averaged_checkpoints,
        validation_loss=trained.validation_loss,
        bleu=scores.bleu,
        chrf=scores.chrf,
        samples=[
            Sample(source=sources[n], reference=references[n], translation=translations[n])
            for n in shown
        ],
        history=state.history,
        change=earlier and _change(earlier, folder, threads),
    )
    write_file(folder.curve_file, _learning_curve(outcome))
    write_file(folder.card_file, _model_card(folder, outcome))
    # Last, because this is what marks the run as finished.
    folder.write_manifest(folder.manifest.model_copy(update={"outcome": outcome}))


def _translated(folder: ModelFolder, sources: list[str], threads: int) -> list[str]:
    return open_engine(folder, None, None, threads, "cpu", context=0).texts(sources)


def _change(earlier: EarlierPairs, folder: ModelFolder, threads: int) -> Change:
    sources, references = list(earlier.validation.sources), list(earlier.validation.targets)
    outputs = (_translated(model, sources, threads) for model in (earlier.model, folder))
    old, new = score(references, *outputs, target_language=folder.languages.target).systems
    return Change(pairs=len(sources), bleu=(old.bleu, new.bleu), chrf=(old.chrf, new.chrf))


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
        for sample in outcome.samples
    ]
    command = "paraphrase" if _is_paraphraser(folder) else "translate"
    return "\n".join(
        [
            _training_in_words(outcome),
            _scores_in_words(folder, outcome),
            "",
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
    if folder.pairs_folder.is_dir():
        yield f"{folder.pairs_folder} keeps your text, for retraining. Mind that if you share it."


def _is_paraphraser(folder: ModelFolder) -> bool:
    return folder.manifest.source_language == folder.manifest.target_language


def _training_in_words(outcome: Outcome) -> str:
    epochs = f"{outcome.history[-1].epoch:.3g}"
    return (
        f"Trained on {counted(outcome.training_pairs, 'pair')} for {duration(outcome.seconds)} "
        f"({epochs} epoch{'s' * (epochs != '1')}), until {_ENDINGS[outcome.stopped_by]}."
    )


def _scores_in_words(folder: ModelFolder, outcome: Outcome) -> str:
    meaning = quality_in_words(outcome.bleu, outcome.chrf)
    if _is_paraphraser(folder) and outcome.chrf >= 30:
        meaning = "A paraphraser can score well by copying, so judge it by `paraphrase --report`."
    if outcome.validation_pairs < 100:
        meaning += " With so few validation pairs, the scores are rough."
    if change := outcome.change:
        meaning += (
            f"\nOn {counted(change.pairs, 'earlier validation pair')}, before and after: BLEU "
            f"{change.bleu[0]:.1f} and {change.bleu[1]:.1f}, chrF {change.chrf[0]:.1f} and "
            f"{change.chrf[1]:.1f}."
        )
    pairs = counted(outcome.validation_pairs, "pair")
    return f"Validation, on {pairs}: BLEU {outcome.bleu:.1f}, chrF {outcome.chrf:.1f}.\n{meaning}"


def _model_card(folder: ModelFolder, outcome: Outcome) -> str:
    manifest = folder.manifest
    origins = "\n".join(f"- {role}: `{name}`" for role, name in manifest.origins.items())
    if manifest.kind == "summariser":
        return (
            f"# Writer of summaries in {manifest.target_language}\n\nMade with "
            f"{manifest.written_by}. The licences of these sources may bind it:\n\n{origins}\n\n"
            "Run it with `manyways summaries write FOLDER DATA`.\n"
        )
    title = f"Translator from {manifest.source_language} to {manifest.target_language}"
    if _is_paraphraser(folder):
        title = f"Paraphraser for {manifest.target_language}"
    return (
        f"# {title}\n\nMade with {manifest.written_by}. {_training_in_words(outcome)}\n\n"
        f"{_scores_in_words(folder, outcome)}\n\n"
        "These scores hold for text like the training data; expect less on other text. "
        f"The licences of these sources may bind the model:\n\n{origins}\n\n"
        "Run it with `manyways translate FOLDER FILE`. `model.json` holds the full recipe.\n\n"
        f"![Learning curve]({folder.curve_file.name})\n"
    )
