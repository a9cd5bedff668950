"""Foreign names are only header values here. Every request goes to a server on loopback."""

import pytest

from manyways import InputError
from manyways.server.access import Access
from tests.server.conftest import ASKED, ENGLISH, connected
from tests.support import serving, write_pairs

SECRET = {"q": "Diagnóstico", "source": "es", "target": "en"}


@pytest.fixture(scope="module")
def private(translator_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    memory = write_pairs(folder / "memory.tsv", [("Diagnóstico", "Private words")])
    files = ("--memory", memory, "--corrections", folder / "fixes.jsonl")
    allowed = ("--allow-origin", "https://App.example:443/", "--allow-host", "proxy.example")
    with serving(translator_folder, *files, *allowed) as (_, url), connected(url) as client:
        yield client, folder / "fixes.jsonl"


@pytest.mark.parametrize(
    ("headers", "advice"),
    [
        ({"Origin": "https://other.example"}, "--allow-origin https://other.example"),
        ({"Origin": "null"}, "--allow-origin"),
        ({"Origin": "http://127.0.0.1:1"}, "--allow-origin"),
        ({"Origin": "https://app.example.other.example"}, "--allow-origin"),
        ({"Host": "other.example", "Origin": "http://other.example"}, "--allow-host other.example"),
        ({"Host": "localhost.other.example:80"}, "--allow-host"),
        ({"Host": "[oops"}, "--allow-host"),
    ],
)
def test_another_site_can_neither_read_a_memory_nor_forge_a_correction(private, headers, advice):
    client, corrections = private
    upload = {"file": ("a.txt", SECRET["q"])}
    for reply in (
        client.post("translate", json=SECRET, headers=headers),
        client.post("translate_file", data=SECRET, files=upload, headers=headers),
        client.post("suggest", data=SECRET | {"s": "Forged"}, headers=headers),
    ):
        assert reply.status_code == 403
        assert advice in reply.json()["error"]
    assert corrections.read_text() == ""


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Host": "localhost:8080", "Origin": "http://localhost:8080"},
        {"Host": "[::1]:5000", "Origin": "http://[::1]:5000"},
        {"Host": "proxy.example", "Origin": "https://proxy.example"},
        {"Origin": "https://app.example"},
    ],
)
def test_programs_its_own_page_and_allowed_sites_get_the_memory(private, headers):
    reply = private[0].post("translate", json=SECRET, headers=headers)
    assert reply.json()["translatedText"] == "Private words"


def test_without_private_text_any_page_may_translate_but_only_by_an_own_name(client):
    reply = client.post("translate", json=ASKED, headers={"Origin": "https://other.example"})
    assert reply.json()["translatedText"] == ENGLISH
    assert reply.headers["access-control-allow-origin"] == "*"
    assert client.get("languages", headers={"Host": "other.example"}).status_code == 403


def test_the_key_lets_another_site_in(translator_folder, tmp_path):
    options = ("--api-key", "secret", "--corrections", tmp_path / "fixes.jsonl")
    with serving(translator_folder, *options) as (_, url), connected(url) as client:
        client.headers["Origin"] = "https://other.example"
        assert client.post("suggest", json=ASKED | {"s": "New"}).status_code == 403
        assert client.post("suggest", json=ASKED | {"s": "New", "api_key": "secret "}).is_success


def test_a_server_for_the_network_answers_programs_by_any_name_and_pages_by_its_own():
    refusal = Access("0.0.0.0", ["0.0.0.0"], [], is_private=True).refusal
    assert refusal("manyways:5000", None) is None
    assert refusal("192.0.2.7:5000", "http://192.0.2.7:5000") is None
    assert "--allow-host" in refusal("other.example:5000", "http://other.example:5000")
    with pytest.raises(InputError, match="--allow-origin takes"):
        Access("127.0.0.1", [], ["example.org"], is_private=True)
