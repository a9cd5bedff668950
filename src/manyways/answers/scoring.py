"""The metrics of the STAPLE task."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

import regex

from manyways.errors import InputError
from manyways.formats.answer_sets import (
    MOST_PIPED_BYTES,
    is_table,
    prompt_key,
    read_sets,
    warn_of_unreviewed,
)
from manyways.formats.lines import TextFile
from manyways.formats.staple import Block, has_weights, read_blocks, weighted_lines
from manyways.progress import counted, log
from manyways.storage import PathLike

_PUNCTUATION = regex.compile(r"\p{P}+")


def normal_form(answer: str) -> str:
    """Lower case without punctuation, as in the task. Spaces and accents stay as they are."""
    return _PUNCTUATION.sub("", answer.lower())


@dataclass(frozen=True)
class PromptScore:
    """One prompt's score. `missed` holds answers with their weights, the heaviest first."""

    id: str
    prompt: str
    weighted_f1: float
    missed: tuple[tuple[str, float], ...]
    wrong: tuple[str, ...]


@dataclass(frozen=True)
class AnswerScores:
    """The task's seven figures, in percent. It ranks by `weighted_macro_f1`."""

    precision: float
    recall: float
    weighted_recall: float
    micro_f1: float
    macro_f1: float
    weighted_micro_f1: float
    weighted_macro_f1: float
    prompts: tuple[PromptScore, ...]

    def as_dict(self, details: bool = False) -> dict[str, object]:
        return {key: value for key, value in asdict(self).items() if details or key != "prompts"}


def overlap(gold: Mapping[str, float], predicted: Collection[str]) -> list[float]:
    """Count the right, predicted and gold answers, then weigh the right and the gold ones."""
    right = [gold[answer] for answer in predicted if answer in gold]
    return [len(right), len(predicted), len(gold), sum(right), sum(gold.values())]


def figures(counts: Iterable[float]) -> dict[str, float]:
    """Precision, recall and F1, in percent, from an `overlap` or the sum of several."""
    right, predicted, gold, right_weight, gold_weight = counts
    ratios = (right, predicted), (right, gold), (right_weight, gold_weight)
    precision, recall, weighted = (100 * part / whole if whole else 0.0 for part, whole in ratios)
    f1, weighted_f1 = (2 * precision * r / (precision + r or 1) for r in (recall, weighted))
    recalls = {"recall": recall, "weighted_recall": weighted}
    return {"precision": precision, **recalls, "f1": f1, "weighted_f1": weighted_f1}


def score_answers(
    gold: PathLike, predicted: PathLike, *, unweighted: bool = False, encoding: str | None = None
) -> AnswerScores:
    """Score STAPLE files or tables as the task did, except that a missing prompt scores 0."""
    gold_file, predicted_file = files = [
        TextFile.named(name, encoding).rereadable(MOST_PIPED_BYTES) for name in (gold, predicted)
    ]
    sets, predictions = _matched(files)
    if not sets:
        raise InputError(f"{gold_file} has no accepted answers. Write them by their prompts.")
    _warn_of_slips(sets, predictions, predicted_file)
    counts, prompts = [], []
    for name, block in sets.items():
        answers = _gold_answers(gold_file, block, unweighted)
        lines = predictions[name].lines if name in predictions else []
        written = {normal_form(text): text for _, text in lines}
        counts.append(overlap({form: weight for form, (_, weight) in answers.items()}, written))
        missed = [answer for form, answer in answers.items() if form not in written]
        missed.sort(key=lambda answer: -answer[1])
        wrong = tuple(text for form, text in written.items() if form not in answers)
        weighted_f1 = figures(counts[-1])["weighted_f1"]
        prompts.append(PromptScore(block.id, block.prompt, weighted_f1, tuple(missed), wrong))
    total = figures(map(sum, zip(*counts, strict=True)))
    return AnswerScores(
        precision=total["precision"],
        recall=total["recall"],
        weighted_recall=total["weighted_recall"],
        micro_f1=total["f1"],
        macro_f1=sum(figures(each)["f1"] for each in counts) / len(counts),
        weighted_micro_f1=total["weighted_f1"],
        weighted_macro_f1=sum(each.weighted_f1 for each in prompts) / len(prompts),
        prompts=tuple(prompts),
    )


def _matched(files: Sequence[TextFile]) -> list[dict[str, Block]]:
    """The gold and the predicted sets by their ids or, where a table needs that, their prompts."""
    tables = list(map(is_table, files))
    blocks = [
        _table_blocks(file, is_gold) if is_own else read_blocks(file)
        for file, is_own, is_gold in zip(files, tables, (True, False), strict=True)
    ]
    sides = [[block for block in side if block.lines] for side in blocks]
    prompts = (
        [[prompt_key(block.prompt) for block in side] for side in sides] if any(tables) else []
    )
    are_distinct = prompts and all(len(set(own) - {""}) == len(own) for own in prompts)
    if are_distinct or (prompts and not all(block.id for side in sides for block in side)):
        return [dict(zip(*both, strict=True)) for both in zip(prompts, sides, strict=True)]
    return [{block.id.lower(): block for block in side} for side in sides]


def _table_blocks(file: TextFile, is_gold: bool) -> Iterator[Block]:
    """A table's sets as the task's lines. Suggestions that await review count as predicted."""
    sets = read_sets(file)
    warn_of_unreviewed(sets if is_gold else ())
    for each in sets:
        if is_gold:
            lines = [(own.line, f"{own.text}|{weight!r}") for own, weight in each.accepted()]
        else:
            lines = [(own.line, own.text) for own in each.answers if own.keep is not False]
        yield Block(each.line, each.id, each.prompt, lines)


def _gold_answers(file: TextFile, block: Block, unweighted: bool) -> dict[str, tuple[str, float]]:
    if not (unweighted or has_weights(block)):
        raise InputError(
            f"{file}, line {block.lines[0][0]}: this answer has no weight. Name the gold file "
            "first, or add --unweighted to count all answers the same."
        )
    answers = {normal_form(text): (text, weight) for _, text, weight in weighted_lines(file, block)}
    if unweighted:
        return {form: (text, 1 / len(answers)) for form, (text, _) in answers.items()}
    return answers


def _warn_of_slips(sets: dict[str, Block], predictions: dict[str, Block], file: TextFile) -> None:
    if missing := [block for name, block in sets.items() if name not in predictions]:
        prompts, name = counted(len(missing), "prompt"), missing[0].id or repr(missing[0].prompt)
        log.warning("%s has no answers for %s, such as %s: scored 0.", file, prompts, name)
    if extra := [block for name, block in predictions.items() if name not in sets]:
        prompts = counted(len(extra), "prompt")
        log.warning("%s, line %d: left out %s that the gold lacks.", file, extra[0].line, prompts)
    if weighted := next(filter(has_weights, predictions.values()), None):
        log.warning(
            "%s, line %d: weights count as text here, as in the task. Remove them.",
            *(file, weighted.lines[0][0]),
        )
    if _is_composed(sets) != _is_composed(predictions):
        log.warning(
            "Only one of the files has its accents composed (NFC), and the task's scoring tells "
            "the two forms apart. Save both the same way."
        )


def _is_composed(blocks: dict[str, Block]) -> bool:
    texts = (text for block in blocks.values() for _, text in block.lines)
    return all(unicodedata.is_normalized("NFC", text) for text in texts)
