import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.test_api import ENGLISH, SPANISH
from tests.support import serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, url):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    page.goto(url)
    expect(page.get_by_label("From")).to_have_value("es")
    yield page
    page.close()
    assert not faults


def test_it_translates_as_one_types_and_works_by_keyboard(page):
    page.keyboard.type(SPANISH)
    translation = page.get_by_label("Translation")
    expect(translation).to_have_value(ENGLISH)
    for key in ("Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    second = page.locator("#choices label").nth(1).inner_text()
    expect(translation).to_have_value(second)
    assert second != ENGLISH
    page.keyboard.press("ArrowUp")
    page.get_by_label("Swap the languages").press("Enter")
    expect(translation).to_have_value(SPANISH)


def test_a_correction_is_saved_and_used_at_once(browser, translator_folder, tmp_path):
    with serving(translator_folder, "--corrections", tmp_path / "fixes.jsonl") as (_, url):
        page = browser.new_page()
        page.goto(url)
        expect(page.get_by_label("From")).to_have_value("es")
        page.keyboard.type(SPANISH)
        translation = page.get_by_label("Translation")
        expect(translation).to_have_value(ENGLISH)
        translation.fill("Better words.")
        page.get_by_role("button", name="Save correction").click()
        expect(page.locator("#status")).to_contain_text("Saved")
        page.get_by_label("Text to translate").fill(f"{SPANISH} ")
        expect(page.locator("#status")).to_have_text("From the translation memory.")
        expect(translation).to_have_value("Better words.")
        page.close()


def test_a_dropped_file_comes_back(page):
    drop = """text => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "a.html"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    with page.expect_download() as waiting:
        page.evaluate(drop, f"<h1>{SPANISH}</h1>")
    assert waiting.value.suggested_filename == "a.en.html"
    assert waiting.value.path().read_text() == f"<h1>{ENGLISH}</h1>"
    page.set_input_files("#file", {"name": "a.srt", "mimeType": "text/plain", "buffer": b"Hola"})
    expect(page.locator("#file-status")).to_contain_text("has no cues")


def test_it_fits_a_phone_turns_for_arabic_and_shows_markup_as_text(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.get_by_label("Text to translate").fill(f'مرحبا {SPANISH} <img src="{"x" * 99}">')
    expect(page.locator("#choices")).to_contain_text("<img")
    expect(page.locator("#text")).to_have_css("direction", "rtl")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_it_asks_for_the_key(page, translator_folder):
    with serving(translator_folder, "--api-key", "secret") as (_, url):
        page.goto(url)
        expect(page.get_by_label("API key")).to_be_visible()
        page.get_by_label("Text to translate").fill(SPANISH)
        expect(page.locator("#status")).to_contain_text("Invalid API key")
        page.get_by_label("API key").fill("secret")
        expect(page.get_by_label("Translation")).to_have_value(ENGLISH)
