import json
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.conftest import ENGLISH, SPANISH
from tests.support import PAIRS, serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
expect.set_options(timeout=30_000)
BETTER = "My mum is after a map."
SENTENCES = [source for source, _ in PAIRS[:900]]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def visiting(browser, url, key=None):
    page, faults = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(url)
    expect(page.get_by_label("From")).to_have_value("es")
    if key:
        page.get_by_label("API key").fill(key)
    yield page
    page.close()
    assert not faults


@pytest.fixture
def page(browser, url):
    with visiting(browser, url) as opened:
        yield opened


@pytest.fixture(scope="module")
def correctable(translator_folder, reverse_folder, tmp_path_factory):
    file = tmp_path_factory.mktemp("corrections") / "fixes.jsonl"
    options = ("--corrections", file, "--api-key", "secret")
    with serving(translator_folder, reverse_folder, *options) as (_, url):
        yield url, file


@pytest.fixture
def editor(browser, correctable):
    with visiting(browser, correctable[0], "secret") as opened:
        yield opened


def translated(page, text):
    page.fill("#text", text)
    expect(page.locator("#copy")).to_be_enabled()
    return page.input_value("#translation")


def saved_by(page, file):
    before = len(file.read_text().splitlines())
    page.get_by_role("button", name="Save correction").click()
    expect(page.locator("#status")).to_contain_text("Saved")
    return [tuple(json.loads(line).values()) for line in file.read_text().splitlines()[before:]]


def test_it_translates_as_one_types_and_works_by_keyboard(page):
    page.keyboard.type(SPANISH)
    translation = page.get_by_label("Translation")
    expect(translation).to_have_value(ENGLISH)
    second = page.locator("#choices label").nth(1).inner_text()
    for key in ("Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    expect(translation).to_have_value(second)
    assert second != ENGLISH
    page.keyboard.press("ArrowUp")
    page.get_by_label("Swap the languages").press("Enter")
    expect(translation).to_have_value(SPANISH)


def test_a_typed_correction_is_never_lost_unasked(editor):
    translation, aside = editor.locator("#translation"), editor.locator("#aside")

    def is_in_place(start=BETTER):
        expect(editor.locator("#copy")).to_be_enabled()
        assert translation.input_value().startswith(start)
        expect(aside).to_be_hidden()

    translated(editor, SPANISH)
    translation.fill(BETTER)
    translated(editor, f"{SPANISH} {SENTENCES[0]}")
    is_in_place(f"{BETTER} ")
    translated(editor, "Mi madre busca un libro.")
    expect(aside).to_contain_text(BETTER)
    translated(editor, SPANISH)
    is_in_place()
    editor.select_option("#source", "en")
    expect(aside).to_contain_text(BETTER)
    editor.select_option("#source", "es")
    editor.get_by_label("API key").fill("wrong")
    expect(editor.locator("#status")).to_contain_text("not this server's key")
    editor.get_by_label("API key").fill("secret")
    is_in_place()
    editor.reload()
    is_in_place()
    editor.get_by_role("link", name="API").click()
    editor.go_back()
    is_in_place()
    editor.locator("#choices input").nth(1).check()
    expect(aside).to_contain_text(BETTER)
    with editor.expect_event("dialog") as asked:
        editor.reload()
    assert asked.value.type == "beforeunload"
    aside.get_by_role("button", name="Discard").click()
    expect(aside).to_be_hidden()


def test_a_translation_that_arrives_leaves_the_typing_and_the_caret_alone(editor):
    translated(editor, SPANISH)
    editor.route("**/translate", lambda _route: None)  # It waits until the route is removed.
    with editor.expect_request(lambda sent: "sentences" in (sent.post_data or "")):
        editor.fill("#text", f"{SENTENCES[1]} {SPANISH}")
    editor.focus("#translation")
    editor.keyboard.press("End")
    editor.keyboard.type(" She is ")
    editor.unroute("**/translate")
    expect(editor.locator("#copy")).to_be_enabled()
    editor.keyboard.type("lost.")
    assert editor.input_value("#translation").endswith(f" {ENGLISH} She is lost.")


def test_only_the_changed_sentence_is_stored_and_it_applies_wherever_it_occurs(editor, correctable):
    paragraphs = [" ".join(SENTENCES[start : start + 50]) for start in (100, 150, 200)]
    assert min(map(len, paragraphs)) > 1000
    source = SENTENCES[170]
    machine = translated(editor, source)
    whole = translated(editor, "\n\n".join(paragraphs))
    place = whole.index(machine, whole.index("\n"))
    editor.fill("#translation", f"{whole[:place]}Truly {whole[place:]}")
    assert saved_by(editor, correctable[1]) == [(source, f"Truly {machine}")]
    assert translated(editor, f"- {SPANISH} {source}") == f"- {ENGLISH} Truly {machine}"
    expect(editor.locator("#status")).to_be_empty()
    translated(editor, source)
    expect(editor.locator("#status")).to_have_text("From the translation memory.")


def test_a_pasted_translation_is_shared_out_among_the_sentences(editor, correctable):
    one, two, three, four, five, six, seven = SENTENCES[300:307]
    translated(editor, f"{six} {seven}")
    editor.fill("#translation", "Sixth. Seventh?")
    assert saved_by(editor, correctable[1]) == [(six, "Sixth."), (seven, "Seventh?")]
    kept = translated(editor, two)
    translated(editor, f"😀 {one}  {two} {three}\n{four} {five}")
    editor.fill("#translation", f"😀 First. {kept} Third.\nBoth in one.")
    stored = saved_by(editor, correctable[1])
    assert [new.lstrip("😀 ") for _, new in stored] == ["First.", "Third.", "Both in one."]
    assert [text.lstrip("😀 ") for text, _ in stored] == [one, three, f"{four} {five}"]
    expect(editor.locator("#translation")).to_have_value(f"😀 First. {kept} Third.\nBoth in one.")


def test_what_is_shown_and_copied_belongs_to_the_text_and_languages(page):
    def shows(text, source, translation):
        expect(page.locator("#text")).to_have_value(text)
        expect(page.locator("#translation")).to_have_value(translation)
        assert page.input_value("#source") == source

    translated(page, SENTENCES[0])
    at_once = "([text, swaps]) => { %s; while (swaps--) document.querySelector('#swap').click() }"
    typing = "const box = document.querySelector('#text'); box.value = text; box.oninput()"
    page.evaluate(at_once % typing, [SPANISH, 1])
    shows(ENGLISH, "en", SPANISH)
    page.evaluate(at_once % typing, [ENGLISH.lower(), 2])
    expect(page.locator("#copy")).to_be_enabled()
    assert (page.input_value("#text"), page.input_value("#source")) == (ENGLISH.lower(), "en")
    translated(page, SPANISH)
    page.select_option("#source", "es")
    page.click("#copy")
    expect(page.locator("#status")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == ENGLISH
    page.fill("#text", SENTENCES[0])
    assert page.inner_text("#status") == ""


def test_a_long_text_has_wordings_for_the_sentence_at_the_cursor_and_its_boxes_grow(page):
    start = " ".join(SENTENCES[:60])
    whole = translated(page, f"{start} {SPANISH}")
    expect(page.locator("#sentence")).to_have_text(SPANISH)
    second = page.locator("#choices label").nth(1)
    second.click()
    expect(page.locator("#translation")).to_have_value(whole[: -len(ENGLISH)] + second.inner_text())
    page.click("#translation", position={"x": 20, "y": 20})
    expect(page.locator("#sentence")).to_have_text(SENTENCES[0])
    expect(page.locator("#sentence")).to_be_in_viewport()
    for box in ("#text", "#translation"):
        assert page.locator(box).evaluate("box => box.scrollHeight <= box.clientHeight")


def test_a_sentences_warnings_are_in_view(page):
    translated(page, f"{SPANISH} Mi madre busca un destornillador.")
    expect(page.locator("#warnings q").first).to_have_text("Mi madre busca un destornillador.")
    expect(page.locator("#warnings li span").first).to_contain_text("destornillador")
    translated(page, SPANISH)
    expect(page.locator("#warnings")).to_be_hidden()


def test_each_dropped_file_gets_its_result_or_its_reason(page):
    drop = """files => {
        const dataTransfer = new DataTransfer();
        for (const [name, bytes] of files) {
            dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        }
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    catalogue = 'msgid ""\nmsgstr "Language: de\\n"\n\nmsgid "Un destornillador."\nmsgstr ""\n'
    files = {
        "a.html": f"<h1>{SPANISH}</h1>".encode(),
        "photo.png": b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01\xff\xfe",
        "old.txt": "Él está aquí.".encode("cp1252"),
        "a.srt": b"Hola",
        "de.po": catalogue.encode(),
    }
    with page.expect_download() as waiting:
        page.evaluate(drop, [[name, list(content)] for name, content in files.items()])
    assert waiting.value.suggested_filename == "a.en.html"
    assert waiting.value.path().read_text() == f"<h1>{ENGLISH}</h1>"
    results = page.locator("#file-status > li")
    expect(results).to_contain_text(["is ready", "picture", "as UTF-8.", "no cues", "into de"])
    expect(results.last.locator("details li").first).to_contain_text("destornillador")
    expect(results.first).to_be_in_viewport()
    assert "--" not in page.inner_text("#file-status")


def test_it_fits_a_phone_turns_for_arabic_and_shows_markup_as_text(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.get_by_label("Text to translate").fill(f'مرحبا <img src="{"x" * 99}"> {SPANISH}')
    expect(page.locator("#choices")).to_contain_text("<img")
    expect(page.locator("#text")).to_have_css("direction", "rtl")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_it_asks_for_the_key_trims_it_and_remembers_it(browser, correctable):
    with visiting(browser, correctable[0]) as page:
        expect(page.get_by_label("API key")).to_be_focused()
        page.fill("#text", SPANISH)
        expect(page.locator("#status")).to_have_text("Enter this server's key above.")
        page.get_by_label("API key").fill(" secret ")
        expect(page.locator("#translation")).to_have_value(ENGLISH)
        page.reload()
        expect(page.locator("#translation")).to_have_value(ENGLISH)


def test_the_choice_of_languages_stays_and_may_be_detection(page):
    page.select_option("#source", label="Detect language")
    page.select_option("#target", "es")
    assert translated(page, ENGLISH) == SPANISH
    page.click("#copy")
    page.reload()
    expect(page.locator("#status")).to_have_text("This seems to be English.")
    assert (page.input_value("#source"), page.input_value("#target")) == ("auto", "es")


def test_after_any_typing_a_new_draft_of_the_same_text_shows_what_was_typed(page):
    text = f"- {SPANISH} {SENTENCES[0]}\n\n«{SENTENCES[1]}» {SPANISH} 😀\n"
    typing = """async text => {
        const { Draft, corrections } = await import("./page/draft.js");
        const asked = { source: "es", target: "en" };
        const body = JSON.stringify({ ...asked, q: text, sentences: true });
        const reply = await (await fetch("translate", { method: "POST", body })).json();
        const words = (value) => value.replace(/[^A-Za-z]/g, "");
        let seed = 1;
        const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
        for (let round = 0; round < 300; round++) {
            corrections.clear();
            const draft = new Draft(text, asked, reply);
            for (let step = 0; step < 6; step++) {
                const old = draft.value, at = below(old.length + 1);
                const typed = ["", "x", " ", "\\n", "So. ", "Yes. No.", old.slice(0, 40)][below(7)];
                const value = old.slice(0, at) + typed + old.slice(at + [0, 1, 30, 999][below(4)]);
                draft.type(value, at + typed.length);
                if (draft.value !== value) return [value, draft.value];
            }
            const again = new Draft(text, asked, reply).value;
            if (words(again) !== words(draft.value)) return [draft.value, again];
        }
        corrections.clear();
    }"""
    assert page.evaluate(typing, text) is None
