import itertools
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx2 as httpx
import pytest

import manyways
from manyways import InputError
from manyways.server.corrections import Corrections
from manyways.text.languages import LanguagePair
from tests.support import PAIRS, serving

PAIR = {"source": "es", "target": "en"}


def test_what_was_acknowledged_survives_a_kill_and_a_second_server(translator_folder, tmp_path):
    file, acknowledged = tmp_path / "fixes.jsonl", {}
    with (
        serving(translator_folder, "--corrections", file) as first,
        serving(translator_folder, "--corrections", file) as second,
    ):

        def correct(client_number):
            process, url = (first, second)[client_number % 2]
            with httpx.Client(base_url=url) as client, suppress(httpx.TransportError):
                for number in itertools.count():
                    text, new = f"Frase {client_number} {number}", f'"Phrase"\u2028{number} ñ'
                    assert client.post("suggest", json=PAIR | {"q": text, "s": new}).json()[
                        "success"
                    ]
                    acknowledged[text] = new.replace("\u2028", " ")
                    if number == 30:
                        process.kill()

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(correct, range(8)))
    with serving(translator_folder, "--corrections", file) as (_, url):
        reply = httpx.post(f"{url}translate", json=PAIR | {"q": list(acknowledged)}).json()
        refusals = [{"s": "a\nb"}, {"s": " "}, {"target": "es"}, {"q": "%d días"}]
        asked = PAIR | {"q": "a", "s": "b"}
        answers = [httpx.post(f"{url}suggest", json=asked | each) for each in refusals]
    assert [answer.status_code for answer in answers] == [400] * 4
    assert len(acknowledged) > 60
    assert reply["translatedText"] == list(acknowledged.values())
    assert all(reply["fromMemory"])
    corpus = manyways.read_corpus(file, source_language="es", target_language="en")
    assert acknowledged.items() <= dict(corpus).items()


@pytest.mark.parametrize("tail", ['\n{"es": "b", "e', ""])
@pytest.mark.parametrize("before_start", [True, False])
def test_a_cut_off_line_goes_and_a_whole_one_stays(tmp_path, tail, before_start):
    file = tmp_path / "fixes.jsonl"
    corrections = Corrections(file)
    file.write_text('{"es": "a", "en": "A"}' + tail)
    corrections = Corrections(file) if before_start else corrections
    corrections.add(LanguagePair("es", "en"), [("c", "C")])
    assert [saved[1:] for saved in Corrections(file).saved] == [("a", "A"), ("c", "C")]


@pytest.mark.skipif(os.name != "posix", reason="permissions work otherwise")
def test_a_file_is_for_its_owner_alone_and_an_earlier_releases_still_opens(tmp_path):
    stored = Path(__file__).parents[1] / "workflows" / "stored" / "format-1" / "corrections.jsonl"
    old, new = Path(shutil.copy(stored, tmp_path / "old.jsonl")), tmp_path / "new.jsonl"
    old.chmod(0o644)
    assert [saved[1:] for saved in Corrections(old).saved] == PAIRS[40:46]
    assert old.read_bytes() == stored.read_bytes()
    corrections = Corrections(new)
    assert new.stat().st_mode & 0o777 == old.stat().st_mode & 0o777 == 0o600
    new.unlink()
    corrections.add(LanguagePair("es", "en"), [("c", "C")])
    assert new.stat().st_mode & 0o777 == 0o600


def test_another_file_is_left_alone(tmp_path):
    (tmp_path / "notes").write_text("My notes")
    with pytest.raises(InputError, match="line 1: this is not a correction"):
        Corrections(tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "My notes"
