import asyncio
import http.client
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import httpx2
import pytest

from manyways.server import limits
from manyways.server.batching import Batcher
from manyways.text.spans import joined
from manyways.translation.engine import TranslatorInput
from tests.decoders import cipher, engine_with, rot13
from tests.server.conftest import ASKED, ENGLISH, connected
from tests.support import PAIRS, serving

# The real command, with lower limits so that the tests need not wait or open thousands of files.
IMPATIENT = """
from manyways.server import limits
limits.IDLE_SECONDS, limits.MAX_CONNECTIONS, limits.MAX_WAITING = 2, 50, 4
from manyways.cli.main import main
main()
"""
# Minutes of work, even for the tests' model.
BOOK = "".join(f"{PAIRS[n % 1000][0]}\n" for n in range(50_000))


@pytest.fixture(scope="module")
def impatient(translator_folder):
    command = [sys.executable, "-c", IMPATIENT]
    with serving(translator_folder, "--beam", 32, command=command) as (_, url):
        yield url


def connect(url, start=b""):
    connection = socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), 60)
    connection.sendall(start)
    return connection


def begun(url, route, **content):
    """A connection that has sent a whole request, and has not read the reply."""
    request = httpx2.Request("POST", url + route, **content)
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request("POST", f"/{route}", request.read(), dict(request.headers))
    return closing(connection)


def upload(client):
    return client.post("translate_file", data=ASKED, files={"file": ("a.txt", ASKED["q"])})


@pytest.mark.parametrize(
    ("start", "reply"),
    [
        (b"", b""),
        (b"GET /health HTTP/1.1\r\nHo", b""),
        (b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{", b"408"),
    ],
)
def test_silent_connections_keep_nobody_out_and_time_out(impatient, start, reply):
    with ExitStack() as stack, connected(impatient) as client:
        silent = [stack.enter_context(connect(impatient, start)) for _ in range(80)]
        assert client.get("health").json() == {"status": "ok"}
        assert client.post("translate", json=ASKED).is_success
        assert silent[-1].recv(99)[9:12] == reply


def test_stalled_uploads_take_no_place_in_the_queue(url, client):
    start = b"POST /translate_file HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\n--"
    with ExitStack() as stack:
        for _ in range(2 * limits.MAX_WAITING_FILES):
            stack.enter_context(connect(url, start))
        assert upload(client).is_success


def test_large_jobs_let_small_ones_pass_and_end_when_their_clients_leave(impatient):
    book = {"data": ASKED, "files": {"file": ("book.txt", BOOK)}}
    with connected(impatient) as client:
        with ExitStack() as stack:
            for _ in range(limits.MAX_WAITING_FILES + 9):
                if upload(client).is_success:
                    stack.enter_context(begun(impatient, "translate_file", **book))
            assert client.post("translate", json=ASKED).json()["translatedText"] == ENGLISH
            assert upload(client).status_code == 429
        assert any(upload(client).is_success for _ in range(99))


def test_a_full_queue_refuses_and_recovers(impatient):
    with connected(impatient) as client:
        with ExitStack() as stack:
            for _ in range(20):
                long = ASKED | {"q": BOOK[: limits.MAX_CHARACTERS]}
                stack.enter_context(begun(impatient, "translate", json=long))
            assert client.post("translate", json=ASKED).status_code == 429
            assert client.get("health").json() == {"status": "ok"}
        assert any(client.post("translate", json=ASKED).is_success for _ in range(99))


class HeldEngine:
    """The real engine, whose first decoding waits to be let go."""

    def __init__(self):
        self.engine, self.sizes = engine_with(cipher), []
        self.busy, self.free = threading.Event(), threading.Event()
        self.decode, self.engine.decoder = self.engine.decoder, self.held

    def held(self, requests):
        self.sizes.append(len(requests))
        self.busy.set()
        self.free.wait()
        if any(len(request.source) > 20 for request in requests):
            raise MemoryError
        return self.decode(requests)


def test_what_arrives_meanwhile_is_one_batch_and_a_failure_stays_its_own():
    held = HeldEngine()
    with closing(Batcher(held.engine)) as batcher:
        batcher.submit([TranslatorInput(["ten"])])
        held.busy.wait()
        texts = ("one", "q" * 25, "two")
        one, bad, two = (batcher.submit([TranslatorInput([text])]) for text in texts)
        held.free.set()
    assert held.sizes[:2] == [1, 3]
    assert [joined(each.result()[0].best()) for each in (one, two)] == ["bar", "gjb"]
    assert isinstance(bad.exception(), MemoryError)


def test_one_long_line_is_decoded_in_turns_and_no_further_once_it_is_abandoned():
    held, line = HeldEngine(), " ".join(["Go on.", "It is not so."] * 500)
    with closing(Batcher(held.engine)) as batcher, ThreadPoolExecutor(1) as pool:
        abandoned = threading.Event()
        work = pool.submit(list, batcher.jobs([TranslatorInput([line])], abandoned))
        held.busy.wait()
        abandoned.set()
        held.free.set()
        assert work.exception()
        assert len(held.sizes) == 1
        assert held.sizes[0] < 100
        whole = batcher.translate([TranslatorInput([line])], lambda job: joined(job.best()))
        assert asyncio.run(whole) == [rot13(line)]
