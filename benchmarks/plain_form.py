"""The fast trainer against its plain form, from the same weights and on the same batches.

The plain form pads, and uses PyTorch's own attention, dropout and loss.
"""

import argparse
import copy
import time
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

import manyways
from manyways.models.recipe import Recipe
from manyways.networks.positions import sinusoids
from manyways.networks.transformer import Transformer
from manyways.ragged import Ragged
from manyways.training.batching import plan_epoch
from manyways.training.distributed import SINGLE_PROCESS
from manyways.training.examples import Batch, References
from manyways.training.hardware import Hardware
from manyways.training.learner import Learner
from manyways.training.optimiser import Optimiser
from manyways.workflows.preparation import new_network, references_of

RECIPE = Recipe(dropout=0.3)
PADDING = -100


def padded(sequences: Ragged) -> Tensor:
    rows = list(map(torch.tensor, sequences.lists()))
    return pad_sequence(rows, batch_first=True, padding_value=PADDING)


def plain_loss(network: Transformer, batch: Batch) -> Tensor:
    source, prefix = padded(batch.source), padded(batch.prefix)
    mask = (source != PADDING)[:, None, None]

    def drop(values: Tensor) -> Tensor:
        return functional.dropout(values, RECIPE.dropout)

    def attend(module: torch.nn.Module, parts: tuple[Tensor, ...], causal: bool) -> Tensor:
        heads = [part.unflatten(2, (RECIPE.heads, -1)).transpose(1, 2) for part in parts]
        options = {"is_causal": True} if causal else {"attn_mask": mask}
        mixed = functional.scaled_dot_product_attention(*heads, **options)
        return drop(module.output(mixed.transpose(1, 2).flatten(2)))

    def stack(layers: torch.nn.ModuleList, tokens: Tensor, memory: Tensor | None) -> Tensor:
        embedded = network.target_embeddings(tokens.clamp(min=0)) * RECIPE.width**0.5
        x = drop(embedded + sinusoids(tokens.shape[1], network.shape))
        for layer in layers:
            own, feed = layer.self_attention, layer.feed_forward
            x = x + attend(own, own.query_key_value(own.norm(x)).chunk(3, 2), memory is not None)
            if memory is not None:
                cross = layer.cross_attention
                parts = cross.query(cross.norm(x)), *cross.key_value(memory).chunk(2, 2)
                x = x + attend(cross, parts, causal=False)
            x = x + drop(feed.contract(feed.expand(feed.norm(x)).relu()))
        return x

    memory = network.encoder_norm(stack(network.encoder, source, None))
    logits = network.logits(network.decoder_norm(stack(network.decoder, prefix, memory)))
    targets = padded(Ragged(batch.targets[0].pieces[:, 0].numpy(), batch.prefix.lengths))
    return functional.cross_entropy(
        logits.flatten(0, 1),
        targets.flatten(),
        reduction="sum",
        label_smoothing=RECIPE.label_smoothing,
    )


def compare(fast: Transformer, training: References, validation: References, epochs: int) -> None:
    networks = {"fast": fast, "plain": copy.deepcopy(fast)}
    optimisers = {form: Optimiser(own, RECIPE, torch.float32) for form, own in networks.items()}
    random, seconds = np.random.default_rng(0), dict.fromkeys(networks, 0.0)
    plan = [
        b for _ in range(epochs) for b in plan_epoch(training.lengths, RECIPE.batch_tokens, random)
    ]
    for update, batches in enumerate(plan):
        rate = RECIPE.learning_rate * min((update + 1) / 20, 1, 2 * (1 - update / len(plan)))
        for form, network in networks.items():
            began = time.perf_counter()
            if form == "fast":
                _, tokens = Learner(network, SINGLE_PROCESS).backward(training, batches, random)
            else:
                plain_loss(network, training.batch(batches[0], random)).backward()
            optimisers[form].step(rate, tokens)
            seconds[form] += time.perf_counter() - began
    for form, network in networks.items():
        loss = Learner(network, SINGLE_PROCESS).mean_loss(validation)
        print(
            f"{form:6}validation loss {loss:.3f} after {len(plan)} updates in {seconds[form]:.0f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="with train and valid files")
    parser.add_argument("language", help="the source language; the target is English")
    parser.add_argument("--epochs", type=int, default=2)
    arguments = parser.parse_args()
    languages = {"source_language": arguments.language, "target_language": "en"}
    train, valid = (
        manyways.read_corpus(f"{arguments.folder}/{part}", **languages)
        for part in ("train", "valid")
    )
    with Hardware.choose("cpu", 1).in_use():
        network = new_network(train, RECIPE, None)
        network.set_dropout(RECIPE)
        training, validation = (
            references_of(part, network.vocabularies, RECIPE) for part in (train, valid)
        )
        compare(
            network,
            replace(training, smoothing=RECIPE.label_smoothing),
            validation,
            arguments.epochs,
        )


main()
