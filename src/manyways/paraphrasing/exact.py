"""The published mode: a fresh path at every use, with the teacher's whole distribution."""

import numpy as np
import torch

from manyways.corpus.pairs import Texts
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.networks.storage import load_network
from manyways.paraphrasing.paths import Paths, can_paraphrase, path_limit
from manyways.ragged import Integers, Ragged
from manyways.training.objective import Targets


class ExactPaths:
    def __init__(
        self, teacher: ModelFolder, references: Texts, recipe: Recipe, device: torch.device
    ) -> None:
        self.network = load_network(teacher).to(device).eval()
        self.vocabularies, self.references = teacher.vocabularies, references
        self.top_k = min(recipe.smrt_top_k, len(self.vocabularies.target))
        self.temperature = recipe.smrt_temperature
        source = self.vocabularies.source
        self.available = np.array(
            [
                can_paraphrase(source, text, pieces, teacher.recipe.longest_sentence // 2)
                for chunk in references.chunks()
                for text, pieces in zip(chunk, source.encode(chunk), strict=True)
            ]
        )

    @torch.no_grad()
    def draw(self, indices: Integers, random: np.random.Generator) -> Paths:
        references = self.vocabularies.source.encode(list(self.references.take(indices)))
        device, target = self.network.device, self.vocabularies.target
        generator = torch.Generator(device).manual_seed(int(random.integers(2**62)))
        decoding = self.network.start_decoding(Ragged.of(references))
        limits = torch.tensor([path_limit(reference) for reference in references], device=device)
        rows = torch.arange(len(references), device=device)
        tokens = torch.full_like(rows, target.start)
        steps: list[tuple[torch.Tensor, torch.Tensor, torch.Tensor]] = []
        while len(rows):
            logits = self.network.logits(decoding.step(tokens))
            distributions = logits.softmax(1)
            tokens = self._sample(logits, generator, may_end=bool(steps))
            steps.append((rows, tokens, distributions))
            going_on = ((tokens != target.end) & (limits[rows] > len(steps))).nonzero()[:, 0]
            if 0 < len(going_on) < len(rows):
                decoding.keep(going_on)
            rows, tokens = rows[going_on], tokens[going_on]
        rows, tokens, distributions = (torch.cat(column) for column in zip(*steps, strict=True))
        steps.clear()
        by_path = rows.argsort(stable=True)
        paths = Ragged(tokens[by_path].cpu().numpy(), rows.bincount().cpu().numpy())
        return Paths(paths, Targets(None, distributions[by_path]))

    def _sample(
        self, logits: torch.Tensor, generator: torch.Generator, may_end: bool
    ) -> torch.Tensor:
        target = self.vocabularies.target
        if target.unknown is not None:
            logits[:, target.unknown] = -torch.inf
        if not may_end:
            logits[:, target.end] = -torch.inf
        top_logits, top_pieces = logits.topk(self.top_k)
        choice = (top_logits / self.temperature).softmax(1).multinomial(1, generator=generator)
        return top_pieces.gather(1, choice)[:, 0]
