"""Context by joining sentences (Tiedemann and Scherrer 2017), which the runtime can decode."""

from collections.abc import Callable, Iterator, Sequence

from manyways.models.vocabulary import Vocabulary
from manyways.translation.runtime import Decoder, Hypothesis, Request

LONGEST_CONTEXT = 80


def with_context(source: list[int], earlier: Sequence[list[int]], side: Vocabulary) -> list[int]:
    """A sentence and then the earlier ones, the nearest first, so that it keeps its positions."""
    separator, opening = side.ids.get("<separator>", side.end), len(side.opening)
    tails = ([separator, *each[opening:-1][:LONGEST_CONTEXT]] for each in earlier)
    return [*source, *(piece for tail in tails for piece in tail)]


def predecessors(requests: Sequence[Request], most: int) -> Iterator[range]:
    """For each request, those before it in its document, the nearest first."""
    first = 0
    for number, request in enumerate(requests):
        first = first if request.follows else number
        yield range(number - 1, max(first, number - most) - 1, -1)


class JoiningDecoder:
    def __init__(self, decoder: Decoder, side: Vocabulary, context: int) -> None:
        self.decoder, self.side, self.context = decoder, side, context

    def __call__(self, requests: Sequence[Request]) -> Callable[[], list[list[Hypothesis]]]:
        joined = [
            request._replace(
                source=with_context(request.source, [requests[n].source for n in before], self.side)
            )
            for request, before in zip(requests, predecessors(requests, self.context), strict=True)
        ]
        return self.decoder(joined)
