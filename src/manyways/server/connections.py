"""HTTP connections that cannot be held open by saying nothing.

uvicorn times a connection out only between a reply and the next byte.
"""

import asyncio
from typing import cast

from uvicorn.protocols.http.h11_impl import H11Protocol

from manyways.server import limits


class Connection(H11Protocol):
    """Closed when idle, and at once if it is the quietest and another needs its place."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        others = cast(set[Connection], self.connections)
        if len(others) >= limits.MAX_CONNECTIONS:
            waiting = [other for other in others if not other.is_being_answered]
            if waiting:
                min(waiting, key=lambda other: other.last_heard).drop()
        super().connection_made(transport)
        self.last_heard = self.loop.time()
        self._watch()

    def data_received(self, data: bytes) -> None:
        self.last_heard = self.loop.time()
        super().data_received(data)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._timer.cancel()
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    @property
    def has_request(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    @property
    def is_being_answered(self) -> bool:
        return self.has_request and not self.cycle.more_body

    def drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()

    def _watch(self) -> None:
        unsent = self.transport.get_write_buffer_size()
        self._timer = self.loop.call_later(limits.IDLE_SECONDS, self._check, unsent)

    def _check(self, unsent: int) -> None:
        """Keep a connection that has a request under way, or whose client is reading a reply."""
        if self.has_request or self.transport.get_write_buffer_size() < unsent:
            self._watch()
        else:
            self.drop()
