"""What SMRT costs on one core: sampling a bank, and an epoch of each mode against a plain one.

The modes take the same batches in turn, so a change in the machine's speed hits them alike.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import torch

import manyways
from manyways.paraphrasing.bank import open_bank
from manyways.paraphrasing.teacher import open_teacher
from manyways.text.languages import LanguagePair
from manyways.training.batching import plan_epoch
from manyways.training.distributed import SINGLE_PROCESS
from manyways.training.guidance import with_guidance
from manyways.training.hardware import Hardware
from manyways.training.learner import Learner
from manyways.training.optimiser import Optimiser
from manyways.workflows.defaults import choose_recipe
from manyways.workflows.preparation import new_network, references_of
from manyways.workflows.request import Request
from manyways.workflows.teaching import examples_of

WARMUP_UPDATES = 5
# The exact mode is so slow that it takes only every tenth batch.
EXACT_EVERY = 10


def measure(run: Request, hardware: Hardware) -> None:
    runs = {"plain": replace(run, teacher=None), "bank": run}
    runs["exact"] = replace(run, settings={"smrt": "exact"})
    recipe = choose_recipe(run, hardware)
    network = new_network(run.corpus, recipe, None)
    references = references_of(run.corpus, network.vocabularies, recipe)
    examples = {
        mode: with_guidance(
            examples_of(references, choose_recipe(own, hardware), own.teacher, hardware)[0],
            references,
            recipe,
        )
        for mode, own in runs.items()
    }
    network.set_dropout(recipe)
    optimiser = Optimiser(network, recipe, getattr(torch, recipe.precision))
    learner, random = Learner(optimiser.worker, SINGLE_PROCESS), np.random.default_rng(0)

    def update(mode: str, batches: list[np.ndarray]) -> float:
        began = time.perf_counter()
        optimiser.step(1e-4, learner.backward(examples[mode], batches, random)[1])
        return time.perf_counter() - began

    plan = plan_epoch(references.lengths, recipe.batch_tokens, random)
    for batches in plan[:WARMUP_UPDATES]:
        update("bank", batches)
    seconds, plain_seconds = Counter[str](), Counter[str]()
    for number, batches in enumerate(plan):
        plain = update("plain", batches)
        for mode in ("bank",) if number % EXACT_EVERY else ("bank", "exact"):
            seconds[mode] += update(mode, batches)
            plain_seconds[mode] += plain
    print(f"A plain epoch takes {plain_seconds['bank']:.1f} s.")
    for mode in seconds:
        print(
            f"In the {mode} mode it takes {seconds[mode] / plain_seconds[mode]:.2f} times as long."
        )
    bank = open_bank(run.teacher, references.corpus.targets, recipe, hardware)
    pieces, cost = len(bank.positions), bank.sampling_seconds
    print(f"The bank's {pieces:,} pieces took {cost:.0f} s, or {pieces / cost:,.0f} a second.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("language", help="the source language; the target is English")
    parser.add_argument("paraphraser")
    arguments = parser.parse_args()
    languages, hardware = LanguagePair.of(arguments.language, "en"), Hardware.choose("cpu", 1)
    corpus = manyways.read_corpus(
        arguments.corpus, source_language=languages.source, target_language="en"
    )
    teacher = open_teacher(arguments.paraphraser, "en")
    with hardware.in_use():
        measure(Request(languages, corpus, teacher=teacher), hardware)


main()
