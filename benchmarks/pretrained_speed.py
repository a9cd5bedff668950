"""Fine-tuning speed of a Hugging Face network: `train`'s step against the model's own loss."""

import argparse
import time

import numpy as np
import torch
import transformers

import manyways
from manyways.models.recipe import Recipe
from manyways.networks.hugging_face import load_hugging_face
from manyways.ragged import Integers, Ragged
from manyways.text.languages import LanguagePair
from manyways.training.batching import plan_epoch
from manyways.training.distributed import SINGLE_PROCESS
from manyways.training.hardware import Hardware
from manyways.training.learner import Learner
from manyways.training.optimiser import Optimiser
from manyways.workflows.preparation import references_of
from manyways.workflows.presets import PRETRAINED

WARMUP_UPDATES = 3


def padded(sequences: Ragged) -> tuple[torch.Tensor, torch.Tensor]:
    real = np.arange(sequences.lengths.max()) < sequences.lengths[:, None]
    tokens = np.zeros(real.shape, np.int64)
    tokens[real] = sequences.tokens
    return torch.from_numpy(tokens), torch.from_numpy(real)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="English paraphrases")
    parser.add_argument("--model", default="google/flan-t5-small")
    parser.add_argument("--updates", type=int, default=10)
    arguments, recipe = parser.parse_args(), Recipe(**PRETRAINED)
    corpus = manyways.read_corpus(arguments.corpus, source_language="en", target_language="en")
    network = load_hugging_face(arguments.model, LanguagePair("en", "en"))
    optimiser, learner = Optimiser(network, recipe, torch.float32), Learner(network, SINGLE_PROCESS)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(arguments.model, dropout_rate=0.0)
    for embeddings in (model.get_input_embeddings(), model.get_output_embeddings()):
        embeddings.requires_grad_(False)
    adam = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], 0)
    references, random = (
        references_of(corpus, network.vocabularies, recipe),
        np.random.default_rng(0),
    )

    def ours(indices: Integers) -> int:
        _, tokens = learner.backward(references, [indices], random)
        optimiser.step(0, tokens)
        return tokens

    def usual(indices: Integers) -> int:
        batch = references.batch(indices, random)
        tokens, real = padded(batch.source)
        targets = Ragged(batch.targets[0].pieces[:, 0].numpy(), batch.prefix.lengths)
        labels, labelled = padded(targets)
        model(tokens, real, labels=labels.masked_fill(~labelled, -100)).loss.backward()
        adam.step()
        adam.zero_grad()
        return len(targets.tokens)

    totals = {ours: np.zeros(2), usual: np.zeros(2)}
    updates = plan_epoch(references.lengths, recipe.batch_tokens, random)
    with Hardware.choose("cpu", 1).in_use():
        for number, (indices,) in enumerate(updates[: WARMUP_UPDATES + arguments.updates]):
            for step in totals:
                began, tokens = time.process_time(), step(indices)
                totals[step] += np.array([tokens, time.process_time() - began]) * (
                    number >= WARMUP_UPDATES
                )
    for step, (tokens, seconds) in totals.items():
        print(f"{step.__name__:6}{tokens / seconds:5,.0f} target tokens a second")


if __name__ == "__main__":
    main()
