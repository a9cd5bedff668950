"""Foreign names are only header values here. Every request goes to a server on loopback."""

import gzip
import io
import json
import re
import shlex
import stat
import zipfile

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st

import manyways
from manyways.text.languages import LanguagePair
from manyways.workbench import material
from manyways.workbench.documents import EditedDocument
from manyways.workbench.files import free_name
from manyways.workbench.held_out import HeldOut
from manyways.workbench.versions import Version
from manyways.workbench.words import CATALOGUE, PAGE, RefusalError
from manyways.workbench.words import ENGLISH as WORDS
from manyways.workbench.workspace import Workspace
from tests.support import PAIRS, UNSEEN
from tests.workbench.conftest import ENGLISH, LANGUAGES, SPANISH, Api, new_project

TABLE = "".join(f"{source}\t{target}\n" for source, target in PAIRS[:60])


def stored(folder, source="es", target="en"):
    return list(manyways.read_corpus(folder, source_language=source, target_language=target))


def test_pairs_count_only_once_added_and_the_commands_read_them(project):
    path, api = project
    preview = api.upload("/material", {"my pairs.tsv": TABLE})
    assert (preview["pairs"], api.get()["pairs"]) == (60, 0)
    assert preview["sample"][-1]["source"] == PAIRS[59][0]
    assert "/" not in preview["report"]
    assert api.post("/material/add", key=preview["key"]) == {"added": 60}
    again = api.upload("/material", {"copy.tsv": TABLE})
    assert (again["known"], api.post("/material/add", key=again["key"])["added"]) == (60, 0)
    api.upload("/documents", {"a.txt": "Hola, amigo."})
    api.confirm("a.txt", 1, '"Hi", friend.', only_here=True)
    assert sorted(stored(path / "pairs")) == sorted(
        [*PAIRS[:60], ("Hola, amigo.", '"Hi", friend.')]
    )
    assert stat.S_IMODE(path.stat().st_mode) == 0o700
    export = api.send("GET", "/pairs/export", params={"format": "xlsx"})
    (path / "copy.xlsx").write_bytes(export.content)
    assert sorted(stored(path / "copy.xlsx")) == sorted(stored(path / "pairs"))
    api.post("/material/remove", origin="my pairs")
    assert api.get()["pairs"] == 1


def test_a_language_without_a_code_works(workbench):
    folder, url = workbench
    path = new_project(folder, "", source="sw", target="Lower Mistvale")
    api = Api(url, path.name)
    assert api.get()["name"] == "Swahili – Lower Mistvale"
    api.post("/glossary", new={"source": "maji", "target": "ʼulu"})
    assert stored(path / "glossary.jsonl", "sw", "Lower Mistvale") == [("maji", "ʼulu")]


def test_two_documents_are_aligned_and_can_be_swapped(project):
    _, api = project
    spanish, english = (" ".join(side) for side in zip(*PAIRS[:40], strict=True))
    assert api.upload("/material", {"a.txt": spanish})["values"]["needs"] == ["partner"]
    preview = api.upload("/material", {"b.html": f"<p>{english}</p>", "a.txt": spanish})
    assert preview["report"].startswith("b.html and a.txt")
    api.post("/material/add", key=preview["key"], swapped=True)
    found = {(row["source"], row["target"]) for row in api.get("/pairs")["rows"]}
    assert len(found & set(PAIRS)) >= max(30, 0.9 * len(found))


def test_a_folder_keeps_the_names_that_tell_its_languages(project):
    _, api = project
    files = {"/app/values-es/strings.xml": "Abrir", "/app/values-en/strings.xml": "Open"}
    files = {
        name: f'<resources><string name="a">{text}</string></resources>'
        for name, text in files.items()
    }
    files["/app/../../x.pdf"] = "%PDF-"
    preview = api.upload("/material", files)
    assert [(pair["source"], pair["target"]) for pair in preview["sample"]] == [("Abrir", "Open")]
    assert preview["has_losses"]
    assert "app/untitled/untitled/x.pdf: left out" in preview["report"]


def test_a_file_of_terms_adds_those_that_the_glossary_lacks(project):
    _, api = project
    api.post("/glossary", new={"source": "mapa", "target": "chart"})
    table = "es,en,note\nmapa,map,\nagua,water,to drink\nagua,rain,\n"
    preview = api.upload("/material", {"terms.csv": table}, as_terms=True)
    assert api.post("/material/add", key=preview["key"]) == {"added": 1}
    assert [row["target"] for row in api.get("/glossary")["rows"]] == ["water", "chart"]
    assert api.get()["pairs"] == 0


def test_a_file_in_an_old_encoding_asks_for_it(project):
    _, api = project
    files = {"old.tsv": TABLE.encode("windows-1252")}
    refusal = api.upload("/material", files)
    assert refusal["values"]["needs"] == ["encoding"]
    assert "old.tsv, line" in refusal["error"]
    assert "--" not in refusal["error"]
    assert api.upload("/material", files, encoding="windows-1252")["pairs"] == 60


def test_a_packed_upload_has_a_limit(monkeypatch):
    monkeypatch.setattr(material, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(RefusalError, match="over the limit"):
        material.read_material([("a.tsv.gz", gzip.compress(b"a\tb\n" * 300_000))], LANGUAGES)


def test_a_search_ignores_case_and_accents_and_sees_changes_on_disk(trained):
    path, api = trained
    assert api.get("/pairs", search="DONDE")["total"] == sum("Dónde" in s for s, _ in PAIRS[:300])
    last = api.get("/pairs", page=99)
    assert (last["page"], last["rows"][-1]["source"]) == (6, PAIRS[299][0])
    file = path / "pairs" / "phrases" / "0001.jsonl"
    file.write_text(file.read_text() + '{"es": "Ñandú", "en": "Rhea"}\n')
    assert api.get("/pairs", search="nandu")["rows"][0]["target"] == "Rhea"
    file.write_text(file.read_text() + "oops\n")
    assert "0001.jsonl, line 302" in api.send("GET", "/pairs").json()["error"]


def test_a_second_tab_overwrites_nothing_unasked(trained):
    _, api = trained
    old = api.get("/pairs")["rows"][0]
    api.post("/pairs", file=old["file"], old=old, new=old | {"target": "First tab"})
    api.post("/pairs", 409, file=old["file"], old=old, new=old | {"target": "Second tab"})
    api.post("/pairs", 409, file=old["file"], old=old)
    assert api.get("/pairs")["rows"][0]["target"] == "First tab"
    api.post("/glossary", new={"source": "mapa", "target": "chart"})
    api.post("/glossary", 409, new={"source": "mapa", "target": "plan"})
    api.upload("/documents", {"a.txt": SPANISH})
    api.confirm("a.txt", 1, "One.")
    api.confirm("a.txt", 1, "One.")  # As when the answer to a request is lost.
    assert api.confirm("a.txt", 1, "Two.", status=409)["values"] == {"current": "One."}
    api.confirm("a.txt", 1, "Two.", seen="One.")
    assert [row["target"] for row in api.get("/pairs")["rows"][:2]] == ["Two.", "First tab"]


def test_confirmations_reach_repeats_and_training_while_drafts_do_not(trained):
    _, api = trained
    text = f"Hola. {SPANISH}\n\nHola. Hola.\n{UNSEEN[0][0]}\n"
    api.upload("/documents", {"a.txt": text})
    assert api.download("a.txt").decode() == text
    assert ENGLISH in api.download("a.txt", drafts=True).decode()
    assert api.get("/versions/new-pairs")["new"] == 0
    assert api.confirm("a.txt", 1, "Hello.")["done"] == 3
    api.confirm("a.txt", 4, "Hi.", seen="Hello.", only_here=True)
    api.confirm("a.txt", 5, "A test sentence.")
    assert api.download("a.txt").decode() == f"Hello. {SPANISH}\n\nHello. Hi.\nA test sentence.\n"
    assert api.get("/versions/new-pairs")["new"] == 2
    assert api.confirm("a.txt", 3, None, seen="Hello.")["done"] == 2


def test_drafts_follow_the_glossary_and_the_pairs(trained):
    _, api = trained
    api.upload("/documents", {"a.txt": f"Mi hermano busca un mapa verde. {PAIRS[0][0]}"})
    api.post("/glossary", new={"source": "mapa", "target": "Zyxwv"})
    places = [{"document": "a.txt", "number": number} for number in (1, 2)]
    made, known = api.post("/drafts", places=places)["drafts"]
    assert "Zyxwv" in made["text"]
    assert made["warnings"][0] == {"kind": "unknown_word", "text": "Training never saw “verde”."}
    assert (known["text"], known["is_from_pairs"]) == (PAIRS[0][1], True)
    found = api.post("/sentence/help", **places[0])
    assert found["terms"][0]["target"] == "Zyxwv"
    assert "busca" in found["matches"][0]["source"]
    assert [row["number"] for row in api.get("/suggestions")["rows"]] == [1]


def test_a_large_model_comes_with_the_command_that_distils_it(trained, monkeypatch):
    path, api = trained
    assert api.get()["versions"][0]["distill"] is None
    monkeypatch.setattr("manyways.models.kept_pairs._FEWEST_TO_DISTIL", 0)
    monkeypatch.setattr("manyways.models.folder._LARGE_BYTES", 0)
    version = Version(path / "versions" / "1", HeldOut(path / "test", LANGUAGES), 1)
    assert shlex.split(version.distill_command)[:3] == ["manyways", "distill", str(version.model)]


def test_the_exported_model_translates_and_holds_no_pairs(trained, tmp_path):
    path, api = trained
    reply = api.send("GET", "/versions/1/export", params={"format": "manyways"})
    zipfile.ZipFile(io.BytesIO(reply.content)).extractall(tmp_path)
    assert manyways.Translator(tmp_path / f"{path.name}-1").translate(SPANISH) == ENGLISH
    assert not list(tmp_path.rglob("pairs"))
    api.post("/versions/1/delete", 409)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "other.example"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_can_neither_read_nor_write(project, headers):
    path, api = project
    term = {"new": {"source": "a", "target": "b"}}
    assert api.send("GET", "/pairs", headers=headers).status_code == 403
    assert api.send("POST", "/glossary", json=term, headers=headers).status_code == 403
    assert not (path / "glossary.jsonl").exists()


def test_names_cannot_leave_the_project(project):
    path, api = project
    for name in ("../../out.txt", "..\\..\\out.txt", str(path.parent / "out.txt")):
        api.upload("/documents", {name: "Hola."})
    found = sorted(str(each.relative_to(path)) for each in path.parent.rglob("out*.txt"))
    assert found == ["documents/out (2).txt", "documents/out (3).txt", "documents/out.txt"]
    assert api.send("GET", "/document", params={"name": "../project.json"}).status_code == 404
    api.post("/documents/remove", 404, name="..")
    api.post("/material/remove", 404, origin="../documents")
    assert api.post("/pairs", file="../x.jsonl", new={"source": "a", "target": "b"}) == {
        "file": "confirmed/0001.jsonl"
    }
    assert httpx2.get(f"{api.url}api/projects/%2e%2e", trust_env=False).status_code == 404
    api.post("/glossary", 413, new={"source": "a" * (1 << 20), "target": "b"})


@given(st.text(), st.booleans())
def test_any_name_becomes_one_visible_file(name, is_long):
    first = free_name(name * (1 + 200 * is_long))
    assert not re.search(r"^\.|[/\\\0]", first)
    assert 0 < len(first.encode()) < 200
    assert free_name(first, [first]).casefold() != first.casefold()


def test_a_later_format_and_a_second_workbench_are_refused(project):
    path, api = project
    api.get()
    with pytest.raises(RefusalError, match="Another workbench"):
        Workspace(path, 1).project(path.name)
    settings = path / "project.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"format_version": 2}))
    assert "Upgrade" in Workspace(path, 1).projects()[0]["error"]
    settings.unlink()


def test_the_catalogue_has_every_word_that_is_asked_for_and_no_other():
    code = "".join(file.read_text() for file in [*PAGE.glob("*.js"), *PAGE.parent.glob("*.py")])
    keys = {re.sub("_(one|other)$", "", key) for key in WORDS}
    asked = set(re.findall(r'\bt\("(\w+)"', code))
    asked |= {f"error_{key}" for key in re.findall(r'(?:Refusal|Conflict)Error\("(\w+)"', code)}
    assert asked <= keys
    assert not EditedDocument.read(CATALOGUE, LanguagePair("en", "ar")).notices
    families = tuple(re.findall(r"\bt\(`(\w+)\$", code))
    literal = {key for key in keys if f'"{key}"' in code or f'"{key[6:]}"' in code}
    assert {key for key in keys - literal if not key.startswith(families)} == set()
