import http.client
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from libretranslatepy import LibreTranslateAPI

from manyways import Translator
from manyways.formats.lines import clean
from manyways.server import limits
from tests.server.conftest import ASKED, ENGLISH, SPANISH
from tests.support import UNSEEN, run, serving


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
    assert reply["detectedLanguage"][0] == {
        "confidence": pytest.approx(99, abs=1),
        "language": "es",
    }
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


def test_concurrent_requests_each_get_their_own_answer(client, translator_folder):
    sources = [f"{source} <x{number}/>" for number, (source, _) in enumerate(UNSEEN)]
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(
            lambda q: client.post("translate", json=ASKED | {"q": q}).json(), sources
        )
    pairs = list(zip(replies, Translator(translator_folder).translate(sources), strict=True))
    assert all(reply["translatedText"].split()[-1] == own.split()[-1] for reply, own in pairs)
    assert sum(reply["translatedText"] == own for reply, own in pairs) > 95


def test_warnings_come_with_a_text_its_sentences_and_a_document(client):
    odd = "Mi madre busca un destornillador."
    reply = client.post("translate", json=ASKED | {"q": f"{SPANISH} {odd}", "sentences": True})
    plain, flagged = reply.json()["sentences"]
    assert (plain["warnings"], flagged["warnings"]) == ([], reply.json()["warnings"])
    (warning,) = (each for each in flagged["warnings"] if each["kind"] == "unknown_word")
    assert "destornillador" in warning["text"]
    page = client.post("translate", json=ASKED | {"q": [f"<p>{odd}</p>", "7"], "format": "html"})
    assert page.json()["warnings"] == [flagged["warnings"], []]
    files = {"file": ("a.txt", f"{SPANISH}\n{odd}\n")}
    document = client.post("translate_file", data=ASKED, files=files).json()
    assert warning | {"source": odd} in document["warnings"]
    assert document["warningCount"] == len(flagged["warnings"])


PIECES = [
    SPANISH,
    SPANISH.replace(" ", "  "),
    "¿Do\u0301nde esta\u0301?",
    "😀",
    "- ",
    "<b>",
    "«",
    "»",
]


@given(st.lists(st.sampled_from([*PIECES, "\n", " ", "\t", "\xa0"]), min_size=1, max_size=8))
def test_sentences_say_where_they_are_and_cover_every_letter(client, pieces):
    text = "".join(pieces)
    reply = client.post("translate", json=ASKED | {"q": text, "sentences": True}).json()
    for whole, side in ((text, "source"), (reply["translatedText"], "translation")):
        end, left_out = 0, ""
        for sentence in reply["sentences"]:
            start, stop = sentence[f"{side}Span"]
            assert end <= start <= stop
            assert clean(whole[start:stop]).split() == clean(sentence[side]).split()
            left_out, end = left_out + whole[end:start], stop
        assert not any(map(str.isalpha, (left_out + whole[end:]).replace("<b>", "")))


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
