"""The page in Chromium. With MANYWAYS_SCREENSHOTS set to a folder, each check leaves pictures."""

import json
import os
import re
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.support import MICRO, PAIRS, write_recipe
from tests.workbench.conftest import ENGLISH, SPANISH, Api, new_project

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
expect.set_options(timeout=60_000)
WIDE, NARROW = {"width": 1200, "height": 800}, {"width": 360, "height": 740}
ONLY_FAULTS = {"resultTypes": ["violations"]}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def visiting(browser, url):
    page, faults = browser.new_page(viewport=WIDE), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.goto(url)
    yield page
    page.close()
    assert not faults


def check(page, name):
    """The screen fits a phone, has all its words, and has no serious fault of accessibility."""
    for size in (NARROW, WIDE):
        page.set_viewport_size(size)
        if folder := os.environ.get("MANYWAYS_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}-{size['width']}.png", full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
    assert not re.search(r"undefined|NaN|\[object|\bnull\b|\bfalse\b", page.inner_text("body")), (
        name
    )
    found = Axe().run(page, options=ONLY_FAULTS).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], name


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def go(page, tab):
    page.get_by_role("navigation").get_by_role("link", name=tab).click()


def sees(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def drop(page, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("Choose files").set_input_files(file)


def field(page, number):
    return page.get_by_label(f"Translation of sentence {number}", exact=True)


def downloaded(page, name):
    with page.expect_download() as started:
        press(page, name)
    return started.value


def test_the_whole_loop(browser, workbench):
    folder, url = workbench
    with visiting(browser, url) as page:
        page.get_by_label("Translate from").fill("Spanish")
        page.get_by_label("Translate into").fill("English")
        sees(page, "Recognised as English (en)")
        check(page, "start")
        press(page, "Create the project")
        sees(page, "No translated text yet?")
        check(page, "pairs-empty")
        drop(page, "notes.pdf", "%PDF-1.4")
        expect(page.get_by_role("alert")).to_contain_text("notes.pdf is PDF")
        check(page, "pairs-failed")
        drop(
            page, "phrases.tsv", "".join(f"{source}\t{target}\n" for source, target in PAIRS[:400])
        )
        sees(page, "Found 400 pairs")
        check(page, "pairs-preview")
        press(page, "Add these pairs")
        sees(page, "Your 400 pairs")

        write_recipe(folder / "spanish-english" / "recipe.toml", MICRO | {"epochs": 6})
        page.get_by_role("link", name="Go to training").click()
        sees(page, "How long may it take?")
        check(page, "train-empty")
        press(page, "Start training")
        sees(page, "Training version 1")
        page.reload()
        sees(page, "Training version 1")
        check(page, "train-busy")
        page.get_by_role("link", name="Translate a document").click(timeout=300_000)

        sees(page, "Drop a document in Spanish")
        drop(page, "letter.txt", " ".join(source for source, _ in PAIRS[500:508]) + " Adiós.")
        expect(field(page, 9)).not_to_have_value("")
        field(page, 1).focus()
        for number, (_, target) in enumerate(PAIRS[500:507], 1):
            expect(field(page, number)).to_be_focused()
            page.keyboard.press("Control+A")
            page.keyboard.insert_text(target)
            page.keyboard.press("Enter")
        sees(page, "7 of 9 sentences confirmed")
        page.get_by_text("Download", exact=True).click()
        result = downloaded(page, "With drafts for the rest")
        assert result.suggested_filename == "letter.en.txt"
        assert (
            result.path().read_text().startswith(" ".join(target for _, target in PAIRS[500:507]))
        )

        go(page, "Improve")
        sees(page, "7 pairs are new to version 1")
        field(page, 9).fill("Goodbye.")
        press(page, "Confirm")
        sees(page, "8 pairs are new to version 1")
        press(page, "Learn the new pairs")
        page.get_by_text("Version 2 is ready, but not in use").wait_for(timeout=300_000)
        expect(page.get_by_role("img", name="Version 2 scores")).to_be_visible()
        check(page, "improve")
        assert "Adiós.\tGoodbye." in downloaded(page, "Download as text").path().read_text()
        page.get_by_role("link", name="Compare the versions").click()
        page.get_by_text("See their translations side by side").click()
        expect(page.get_by_role("columnheader", name="Version 2")).to_be_visible()
        sees(page, re.compile(r"points, p = [01]\.\d{3}"))
        check(page, "versions")
        press(page, "Use this version")
        sees(page, "Version 2 makes your drafts")
        page.get_by_role("link", name="Version 2").click()
        sees(page, "Its worst sentences")
        check(page, "report")


def test_the_editor_completes_keeps_unconfirmed_text_and_asks_when_two_tabs_differ(
    browser, trained
):
    _, api = trained
    api.post("/glossary", new={"source": "madre", "target": "mother"})
    text = f"<p>{SPANISH} Mi hermano necesita <b>un mapa</b> verde. {SPANISH}</p>"
    api.upload("/documents", {"a.html": text})
    url = f"{api.url}#{api.key}/translate/a.html"
    with visiting(browser, url) as page, visiting(browser, url) as other:
        expect(field(other, 1)).to_have_value(ENGLISH)
        field(page, 1).fill("My mother is l")
        expect(page.locator(".ghost").first).to_have_text("ooking for a map.")
        sees(page, "Similar sentences in your pairs")
        sees(page, "Other wordings")
        check(page, "editor")
        field(page, 1).press("Enter")
        sees(page, "The grey words were only a suggestion")
        field(page, 1).press("o")
        field(page, 1).press("Tab")
        expect(field(page, 1)).to_have_value("My mother is looking ")
        field(page, 1).press("Shift+Enter")
        expect(field(page, 1)).to_have_value(ENGLISH)
        field(page, 1).fill("Mum wants a map.")
        page.reload()
        sees(page, "Changed, not confirmed yet")
        field(page, 1).press("Enter")
        expect(field(page, 3)).to_have_value("Mum wants a map.")
        field(page, 2).fill("My brother needs a green map.")
        field(page, 2).press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("lacks <1> </1>")

        field(other, 3).press("Enter")
        expect(other.get_by_role("alert")).to_contain_text("Mum wants a map.")
        check(other, "editor-conflict")
        assert api.download("a.html").count(b"Mum wants") == 2
        press(other, "Save mine instead")
        sees(other, "2 of 3 sentences confirmed")
        assert api.download("a.html").count(ENGLISH.encode()) == 2

        page.route("**/confirm?", lambda route: route.abort())
        field(page, 2).fill("My brother needs <1>a green map</1>.")
        field(page, 2).press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("nothing new is being saved")
        sees(page, "Changed, not confirmed yet")


def test_pairs_and_terms_are_edited_as_text_and_a_failed_run_says_why(browser, workbench):
    folder, url = workbench
    path = new_project(folder, MARKUP, [(MARKUP, "Picture"), *PAIRS[:60]])
    with visiting(browser, f"{url}#{path.name}") as page:
        page.get_by_label("Search the pairs").fill("onerror")
        sees(page, "Found 1.")
        press(page, "Edit")
        page.get_by_label("English").fill("<b>A picture</b>")
        press(page, "Save")
        sees(page, "<b>A picture</b>")
        page.get_by_role("button", name="Remove", exact=True).click()
        sees(page, "Your 60 pairs")
        press(page, "Undo")
        sees(page, "Your 61 pairs")
        page.get_by_label("Search the pairs").fill("mapa")
        sees(page, re.compile("busca|necesita|tiene|cuesta"))
        check(page, "pairs")
        go(page, "Glossary")
        sees(page, "The glossary is empty")
        page.get_by_label("Spanish").fill("mapa")
        page.get_by_label("English").fill(MARKUP)
        page.keyboard.press("Enter")
        sees(page, "Your terms")
        check(page, "glossary")
        assert page.locator("img").count() == 0
        write_recipe(path / "recipe.toml", {"epocs": 1})
        go(page, "Train")
        press(page, "Start training")
        expect(page.get_by_role("alert")).to_contain_text("Did you mean 'epochs'?")
        check(page, "train-failed")
        press(page, "Delete version 1")
        page.get_by_role("dialog").get_by_role("button", name="Delete").click()
        sees(page, "Train a model on your 61 pairs")


def test_a_community_translates_the_page_with_it_and_it_turns_right_to_left(browser, workbench):
    folder, url = workbench
    api = Api(url, new_project(folder, "words", source="English", target="Arabic").name)
    with visiting(browser, f"{url}#{api.key}/translate") as page:
        sees(page, "There is no model yet")
        check(page, "documents-empty")
        press(page, "Translate this page's own words into Arabic")
        field(page, 1).fill("جارٍ التحميل")
        field(page, 1).press("Enter")
        expect(field(page, 2)).to_be_focused()
        for source, target in [("Glossary", "المسرد"), ("Page", "صفحة"), ("Confirm", "تأكيد")]:
            rows = api.get("/document", name="workbench-words.json", search=source, page=1)["rows"]
            row = next(row for row in rows if row["source"] == source)
            api.confirm(row["document"], row["number"], target)
        page.get_by_text("Download", exact=True).click()
        press(page, "Show this page with the confirmed words")
        expect(page.get_by_role("link", name="المسرد")).to_be_visible()
        assert page.evaluate("[document.dir, document.documentElement.lang]") == ["rtl", "ar"]
        assert page.locator("textarea").first.get_attribute("dir") == "rtl"
        check(page, "right-to-left")
    words = json.loads((folder / "page-languages" / "ar.json").read_bytes())
    assert words["confirm"] == "تأكيد"
