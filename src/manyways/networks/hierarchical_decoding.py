"""Beam search with hierarchical attention, which the runtime cannot do."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence

import torch

from manyways.models.folder import ModelFolder
from manyways.networks.decoding import CachedDecoding
from manyways.networks.hierarchical import ContextBatch, HierarchicalTransformer
from manyways.networks.storage import load_network
from manyways.ragged import Ragged
from manyways.translation.context import LONGEST_CONTEXT, predecessors
from manyways.translation.runtime import BATCH_PIECES, Hypothesis, Request, similar_lengths


class HierarchicalDecoder:
    """A sentence needs the translations before it, so all documents advance in step."""

    def __init__(
        self, folder: ModelFolder, beam: int, patience: int, context: int, threads: int
    ) -> None:
        network = load_network(folder)
        if not isinstance(network, HierarchicalTransformer):
            raise folder.damaged("it has no hierarchical attention")
        self.network, self.sides = network.eval(), folder.vocabularies
        self.beam, self.context, self.threads = beam, context, threads
        self.patience = patience
        self.length_penalty, self.lock = folder.manifest.decoding.length_penalty, threading.Lock()

    def __call__(self, requests: Sequence[Request]) -> Callable[[], list[list[Hypothesis]]]:
        return lambda: self._decode(requests)

    def _decode(self, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        before, waves, depth = list(predecessors(requests, self.context)), defaultdict(list), 0
        for number in range(len(requests)):
            depth = depth + 1 if before[number] else 0
            waves[depth].append(number)
        done: dict[int, list[Hypothesis]] = {}
        start, end = self.sides.target.start, self.sides.target.end
        with self.lock, torch.no_grad():
            torch.set_num_threads(self.threads)
            for wave in waves.values():
                lengths = [len(requests[number].source) for number in wave]
                for batch in similar_lengths(lengths, BATCH_PIECES // 2):
                    own = [wave[place] for place in batch]
                    sources = [[requests[n].source for n in before[each]] for each in own]
                    targets = [[[*done[n][0].pieces, end] for n in before[each]] for each in own]
                    earlier = ContextBatch.of(sources, targets, start, LONGEST_CONTEXT)
                    found = self._search([requests[number] for number in own], earlier)
                    done.update(zip(own, found, strict=True))
        return [done[number] for number in range(len(requests))]

    def _search(self, requests: list[Request], earlier: ContextBatch) -> list[list[Hypothesis]]:
        network, target = self.network, self.sides.target
        beam = max(self.beam, *(request.search.nbest for request in requests))
        source = Ragged.of([request.source for request in requests])
        of_sources, of_targets = network.states_of(earlier)
        packed = network.pack(source)
        encoded = network.encoded_in_context(network.encode(packed), source, of_sources)
        decoding = CachedDecoding(network, packed, encoded)
        memory = network.context_decoder.remember(of_targets)
        owners = torch.arange(len(requests))
        decoding.keep(owners.repeat_interleave(beam))
        scores = torch.tensor([0.0] + [-math.inf] * (beam - 1)).repeat(len(requests), 1)
        written = torch.full((len(requests) * beam, 1), target.start)
        limits = torch.tensor([request.most_pieces for request in requests])
        ended: list[list[tuple[float, list[int]]]] = [[] for _ in requests]
        is_not_end = torch.arange(len(target)) != target.end
        while len(owners):
            states = decoding.step(written[:, -1]).unflatten(0, (-1, beam))
            steps = network.logits(network.context_decoder(states, memory)).log_softmax(-1)
            steps[..., target.unknown] = -math.inf
            is_full = limits[owners] < written.shape[1]
            steps[is_full] = steps[is_full].masked_fill(is_not_end, -math.inf)
            best, places = (scores[..., None] + steps).flatten(1).topk(2 * beam)
            rows = places // len(target) + torch.arange(len(owners))[:, None] * beam
            pieces = places % len(target)
            for row, rank in (pieces[:, :beam] == target.end).nonzero().tolist():
                if (score := float(best[row, rank])) > -math.inf:
                    ended[owners[row]].append((score, written[rows[row, rank], 1:].tolist()))
            scores, kept = best.masked_fill(pieces == target.end, -math.inf).topk(beam)
            counts = torch.tensor([len(ended[owner]) for owner in owners.tolist()])
            going = (counts < beam * (self.patience if beam > 1 else 1)) & ~is_full
            rows, pieces = (each.gather(1, kept)[going].flatten() for each in (rows, pieces))
            owners, scores, memory = owners[going], scores[going], memory.of_rows(going)
            written = torch.cat([written[rows], pieces[:, None]], 1)
            decoding.keep(rows)
        return list(map(self._ranked, ended, requests))

    def _ranked(self, ended: list[tuple[float, list[int]]], request: Request) -> list[Hypothesis]:
        ended.sort(key=lambda each: -each[0] / (len(each[1]) + 1) ** self.length_penalty)
        return [
            Hypothesis(pieces, math.exp(score / (len(pieces) + 1)))
            for score, pieces in ended[
                : max(request.search.nbest, self.beam) if request.search.nbest else 1
            ]
        ]
