import http.client
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import httpx2
import pytest
from libretranslatepy import LibreTranslateAPI

from manyways import Translator
from manyways.server import limits
from manyways.server.batching import Batcher
from manyways.text.spans import joined
from manyways.translation.engine import TranslatorInput
from tests.decoders import cipher, engine_with
from tests.support import UNSEEN, run, serving

SPANISH, ENGLISH = "Mi madre busca un mapa.", "My mother is looking for a map."
ASKED = {"q": SPANISH, "source": "es", "target": "en"}


@pytest.fixture
def client(url):
    with httpx2.Client(base_url=url, trust_env=False, timeout=60) as opened:
        yield opened


def test_the_real_client_works(url):
    client = LibreTranslateAPI(url)
    assert client.translate(SPANISH, "es", "en") == ENGLISH
    assert client.translate(ENGLISH, "auto", "es") == SPANISH
    assert [client.detect(text)[0]["language"] for text in (SPANISH, ENGLISH)] == ["es", "en"]
    assert client.languages()[0] == {"code": "es", "name": "Spanish", "targets": ["en"]}


def test_a_list_makes_every_field_a_list(client):
    asked = ASKED | {"q": [SPANISH, ""], "source": "auto", "alternatives": 2}
    reply = client.post("translate", json=asked).json()
    assert reply["translatedText"] == [ENGLISH, ""]
    assert [len(each) for each in reply["alternatives"]] == [2, 0]
    assert reply["detectedLanguage"][0] == {"confidence": 100, "language": "es"}
    assert client.post("translate", json=ASKED).json() == {"translatedText": ENGLISH}


def test_html_keeps_its_markup_and_gets_no_alternatives(client):
    asked = ASKED | {"q": f"<p title=''>{SPANISH}</p>", "format": "html", "alternatives": "1"}
    reply = client.post("translate", data=asked | {"source": "es-MX"}).json()
    assert reply == {"translatedText": f"<p title=''>{ENGLISH}</p>", "alternatives": []}


@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({"q": ""}, 400, "q is empty"),
        ({"q": {"a": 1}}, 400, "Invalid request: q"),
        ({"target": None}, 400, "Invalid request: target"),
        ({"target": "cy"}, 400, "Choose from: es, en"),
        ({"format": "pdf"}, 400, "format"),
        ({"alternatives": limits.MAX_ALTERNATIVES + 1}, 400, "alternatives"),
        ({"q": ["a"] * (limits.MAX_TEXTS + 1)}, 400, "1,000 texts"),
        ({"q": "a" * (limits.MAX_CHARACTERS + 1)}, 400, "50,000 characters"),
        ({"padding": "a" * limits.MAX_BODY_BYTES}, 413, "1 MB"),
    ],
)
def test_a_bad_request_gets_its_cause(client, changes, status, message):
    reply = client.post("translate", json=ASKED | changes)
    assert reply.status_code == status
    assert message in reply.json()["error"]


@pytest.mark.parametrize("body", [b"", b"{", b"[" * 9999, b'{"q": "\\ud800"}', b"\xff"], ids=len)
def test_a_broken_body_is_the_clients_error(client, body):
    assert client.post("translate", content=body).status_code == 400


def test_a_body_of_unstated_length_is_bounded_too(client):
    chunks = (b" " * 65_536 for _ in range(limits.MAX_BODY_BYTES // 65_536 + 1))
    assert client.post("translate", content=chunks).status_code == 413


def test_a_full_queue_refuses_and_recovers(translator_folder):
    with serving(translator_folder) as (_, url), ExitStack() as stack:
        client = stack.enter_context(httpx2.Client(base_url=url, trust_env=False))
        with ExitStack() as slow_clients:
            for _ in range(limits.MAX_WAITING):
                slow = slow_clients.enter_context(
                    closing(http.client.HTTPConnection(urlsplit(url).netloc))
                )
                slow.request("POST", "/translate", headers={"Content-Length": "9"})
            assert any(client.post("translate", json=ASKED).status_code == 429 for _ in range(99))
            assert client.get("health").json() == {"status": "ok"}
        assert any(client.post("translate", json=ASKED).is_success for _ in range(999))


def test_concurrent_requests_each_get_their_own_answer(client, translator_folder):
    sources = [f"{source} <x{number}/>" for number, (source, _) in enumerate(UNSEEN)]
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(
            lambda q: client.post("translate", json=ASKED | {"q": q}).json(), sources
        )
    pairs = list(zip(replies, Translator(translator_folder).translate(sources), strict=True))
    assert all(reply["translatedText"].split()[-1] == own.split()[-1] for reply, own in pairs)
    assert sum(reply["translatedText"] == own for reply, own in pairs) > 95


def test_what_arrives_meanwhile_is_one_batch_and_a_failure_stays_its_own():
    engine, sizes, busy, free = engine_with(cipher), [], threading.Event(), threading.Event()
    decode = engine.decoder

    def held(requests):
        sizes.append(len(requests))
        busy.set()
        free.wait()
        if any(len(request.source) > 20 for request in requests):
            raise MemoryError
        return decode(requests)

    engine.decoder = held
    with closing(Batcher(engine)) as batcher:
        batcher.submit([TranslatorInput(["ten"])])
        busy.wait()
        one, bad, two = (
            batcher.submit([TranslatorInput([text])]) for text in ("one", "q" * 25, "two")
        )
        free.set()
    assert sizes[:2] == [1, 3]
    assert [joined(each.result()[0].best()) for each in (one, two)] == ["bar", "gjb"]
    assert isinstance(bad.exception(), MemoryError)


def test_a_file_comes_back_as_a_download(client):
    def upload(name, content):
        return client.post("translate_file", data=ASKED, files={"file": (name, content)})

    address = upload("../día.txt", f"{SPANISH}\n\n".encode()).json()["translatedFileUrl"]
    download = client.get(address)
    assert download.text == f"{ENGLISH}\n\n"
    assert download.headers["content-disposition"].endswith("''d%C3%ADa.en.txt")
    assert client.get(address + "x").status_code == 404
    assert "a.srt has no cues" in upload("a.srt", b"Hola").json()["error"]
    assert "tags and lines" in upload("a.html", b"<b>" * (limits.MAX_FILE_TAGS + 1)).json()["error"]
    assert upload("a.txt", b"a" * limits.MAX_FILE_BYTES).status_code == 413


def test_the_api_describes_itself(client):
    body = client.get("openapi.json").json()["paths"]["/translate"]["post"]["requestBody"]
    assert body["content"]["application/json"]["schema"]["required"] == ["q", "source", "target"]
    assert "translatedText" in client.get("docs").text
    assert client.get("frontend/settings").json()["charLimit"] == limits.MAX_CHARACTERS
    assert client.post("suggest", data=ASKED).status_code == 403


def test_a_key_is_needed_once_it_is_set(translator_folder):
    with serving(translator_folder, "--api-key", "señal") as (_, url):
        assert url.startswith("http://127.0.0.1:")
        assert LibreTranslateAPI(url, "señal").translate(SPANISH, "es", "en") == ENGLISH
        for route in ("translate", "detect", "translate_file"):
            asked = ASKED | {"api_key": "x", "file": "x"}
            assert httpx2.post(url + route, data=asked, trust_env=False).status_code == 403


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_request_under_way_is_answered_before_the_server_ends(translator_folder, stop):
    with serving(translator_folder) as (process, url):
        body = httpx2.Request("POST", url, json=ASKED).content
        with closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
            connection.request("POST", "/translate", body[:9], {"Content-Length": str(len(body))})
            httpx2.get(url + "health", trust_env=False)
            process.send_signal(stop)
            connection.send(body[9:])
            assert ENGLISH in connection.getresponse().read().decode()
        assert process.wait() == 0


def test_a_taken_port_and_a_doubled_model_are_explained(url, translator_folder):
    taken = run("serve", translator_folder, "--port", urlsplit(url).port)
    doubled = run("serve", translator_folder, translator_folder, "--port", 0)
    assert (taken.returncode, doubled.returncode) == (1, 1)
    assert "Choose another --port" in taken.stderr
    assert "second model from es to en" in doubled.stderr
