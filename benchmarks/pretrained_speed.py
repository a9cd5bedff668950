"""A step of training from a parent, against Hugging Face's fine-tuning of the same parent.

Both read the same sentence pairs in turn, each with its own vocabulary. The other step is
Seq2SeqTrainer's: the model's own loss on padded batches, autocast, clipping and fused AdamW.
"""

import argparse
import time

import numpy as np
import torch
import transformers

import manyways
from manyways.ragged import Integers
from manyways.text.languages import LanguagePair
from manyways.training.batching import plan_epoch
from manyways.training.distributed import SINGLE_PROCESS
from manyways.training.guidance import with_guidance
from manyways.training.hardware import Hardware
from manyways.training.learner import Learner
from manyways.training.optimiser import Optimiser
from manyways.workflows.defaults import choose_recipe
from manyways.workflows.parents import DEFAULT_PARENT
from manyways.workflows.preparation import references_of
from manyways.workflows.request import Request
from manyways.workflows.starting_points import Needs, Parent
from manyways.workflows.teaching import examples_of

WARMUP_UPDATES = 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("source")
    parser.add_argument("target")
    parser.add_argument("--precision", choices=["float32", "bfloat16"], default="float32")
    parser.add_argument("--updates", type=int, default=8)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    hardware = Hardware.choose("cpu", arguments.threads)
    languages = LanguagePair.of(arguments.source, arguments.target)
    corpus = manyways.read_corpus(
        arguments.corpus, source_language=arguments.source, target_language=arguments.target
    )
    request, dtype = Request(languages, corpus, start=Parent(DEFAULT_PARENT)), arguments.precision
    recipe, random = choose_recipe(request, hardware), np.random.default_rng(0)
    network = request.start.network(Needs(languages, corpus, recipe, None, None))
    network.set_dropout(recipe)
    optimiser = Optimiser(network, recipe, getattr(torch, dtype))
    learner = Learner(optimiser.worker, SINGLE_PROCESS)
    references = references_of(corpus, network.vocabularies, recipe)
    examples = with_guidance(examples_of(references, recipe, None, hardware)[0], references, recipe)

    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT_PARENT)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(DEFAULT_PARENT).train()
    collate = transformers.DataCollatorForSeq2Seq(tokenizer, model)
    adam = torch.optim.AdamW(model.parameters(), 0, fused=True)

    def ours(indices: Integers) -> int:
        _, tokens = learner.backward(examples, [indices], random)
        optimiser.step(0, tokens)
        return tokens

    def usual(indices: Integers) -> int:
        pairs = references.corpus.take(indices)
        batch = collate([tokenizer(source, text_target=target) for source, target in pairs])
        with torch.autocast("cpu", torch.bfloat16, enabled=dtype == "bfloat16"):
            loss = model(**batch).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        adam.step()
        adam.zero_grad()
        return int((batch["labels"] >= 0).sum())

    totals = {ours: np.zeros(3), usual: np.zeros(3)}
    updates = plan_epoch(references.lengths, recipe.batch_tokens, random)
    with hardware.in_use():
        for number, (indices,) in enumerate(updates[: WARMUP_UPDATES + arguments.updates]):
            for step, total in totals.items():
                began, tokens = time.perf_counter(), step(indices)
                if number >= WARMUP_UPDATES:
                    total[:] += tokens, len(indices), time.perf_counter() - began
    for step, (tokens, pairs, seconds) in totals.items():
        speeds = f"{tokens / seconds:5,.0f} target pieces and {pairs / seconds:4.1f} pairs"
        print(f"{step.__name__:6}{speeds} a second")


if __name__ == "__main__":
    main()
