"""The report that ends a writer's training: what it learnt from, a sample, and a verdict."""

from collections import Counter
from collections.abc import Sequence

from manyways.models.folder import ModelFolder
from manyways.progress import counted
from manyways.summaries.flags import listed
from manyways.summaries.material import Reading
from manyways.summaries.results import Summary
from manyways.summaries.stored import rejected_file

_SAMPLES, _REJECTED_SHOWN = 3, 5
_GOOD_COVERAGE, _FAIR_COVERAGE, _MOST_FLAGGED = 0.85, 0.4, 0.25


def rejections(readings: Sequence[Reading]) -> list[str]:
    """Return a line for one rejected sentence of each of the commonest reasons."""
    rejected = [each for reading in readings for each in reading.rejected]
    firsts = {each.reason: each for each in reversed(rejected)}
    reasons = Counter(each.reason for each in rejected).most_common(_REJECTED_SHOWN)
    return [f"  {firsts[reason]}" for reason, _ in reasons]


def kept_share(readings: Sequence[Reading]) -> str:
    kept = sum(len(each.examples) for each in readings)
    return f"{kept:,} of {counted(kept + sum(len(each.rejected) for each in readings), 'sentence')}"


def report(
    folder: ModelFolder,
    training: Sequence[Reading],
    held_out: Sequence[Reading],
    summaries: Sequence[Summary],
) -> str:
    """Describe a writer by its `summaries` of the tables that were `held_out`."""
    every = [*training, *held_out]
    lines = [
        f"Trained on {counted(len(training), 'table')}, and held out {len(held_out)}. "
        f"{kept_share(every)} keep to their tables."
    ]
    if shown := rejections(every):
        lines += [f"The others are in {rejected_file(folder)}. For example:", *shown]
    fields = {field for each in training for e in each.table.entities for field in e.fields}
    told = {item.field for each in training for example in each.examples for item in example.plan}
    if unwritten := fields - told:
        lines.append(f"No sentence that was kept gives a value of: {listed(unwritten)}.")
    pairs = sorted(zip(held_out, summaries, strict=True), key=lambda pair: not pair[1].warnings)
    for reading, summary in pairs[: _SAMPLES if len(pairs[0][1].text) < 500 else 1]:
        theirs = " ".join(reading.table.summary(reading.table.language))
        lines += ["", f"Held-out table {summary.id}", f"  Yours:   {theirs}"]
        lines.append(f"  Written: {summary.text}")
        lines += [f"  Warning: {warning.text}" for warning in summary.warnings]
    return "\n".join([*lines, "", _verdict(held_out, summaries)])


def _verdict(held_out: Sequence[Reading], summaries: Sequence[Summary]) -> str:
    found = wanted = 0
    for reading, summary in zip(held_out, summaries, strict=True):
        theirs = {reading.table.cell(item) for plan in reading.plans for item in plan if item.field}
        found += len(theirs.intersection(c for each in summary.sentences for c in each.cells))
        wanted += len(theirs)
    flagged, coverage = sum(bool(each.warnings) for each in summaries), found / max(wanted, 1)
    rejected = sum(len(each.rejected) for each in held_out)
    if flagged > _MOST_FLAGGED * len(summaries) or coverage < _FAIR_COVERAGE:
        verdict = "Not ready. Add examples, or put into the tables what their texts say."
    elif flagged or coverage < _GOOD_COVERAGE or rejected > len(held_out) / 2:
        verdict = "Usable as a draft. It says less than your texts, or other things."
    else:
        verdict = "Good on tables like these."
    return (
        f"Verdict: {verdict} Of {counted(len(summaries), 'held-out text')}, {flagged} had a "
        f"warning. They state {found:,} of the {counted(wanted, 'cell')} that yours state. Names "
        "and numbers are copied from the table, but the words around them are learnt, so read "
        "some texts before you use them."
    )
