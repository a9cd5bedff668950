"""App catalogues as documents and as corpora."""

import json
import shutil

import polib
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from manyways import InputError, Translator, read_corpus
from manyways.formats.document import Target
from manyways.formats.lines import TextFile
from manyways.formats.rows import ReadOptions
from manyways.formats.table import by_content, format_of, open_document
from manyways.text.languages import LanguagePair
from manyways.text.spans import joined
from tests.decoders import careless, echo
from tests.formats.support import INPUTS, in_memory, through
from tests.support import SHARED_DATA, needs_real_data, run

APPS = INPUTS / "apps"
ONE_LANGUAGE = {
    "strings.xml": "android",
    "translation.json": "i18next",
    "messages.json": "webextension",
    "app_en.arb": "arb",
    "Localizable.strings": "strings",
    "main.ftl": "fluent",
    "messages.properties": "properties",
    "en.yml": "yaml",
}
ALL = ONE_LANGUAGE | {"app.ts": "qt", "Localizable.xcstrings": "xcstrings"}


def sample(name):
    return (APPS / name).read_text(encoding="utf-8")


def opened(name, content=None, target="de", existing=None, source="en"):
    file = in_memory(sample(name) if content is None else content, name)
    old = None if existing is None else in_memory(existing, name)
    return open_document(file, LanguagePair(source, target), existing=old)


def shout(segments, _):
    return [Target([p.upper() if isinstance(p, str) else p for p in own]) for own in segments]


def shouted(name, content=None, target="de", existing=None):
    return opened(name, content, target, existing).translated(shout).decode()


def texts(document):
    return [joined(unit.source) for unit in document.units if unit.is_open]


def rows(name, *contents, languages=("en", "de"), use="corpus"):
    files = [in_memory(content, name) for content in contents]
    code, options = by_content(files[0]).code, ReadOptions(LanguagePair(*languages), use=use)
    found = code.read_two_files(files, options) if files[1:] else code.read_pairs(files[0], options)
    return [row.fault or (row.source, row.target) for row in found]


@pytest.mark.parametrize("name", ALL)
def test_each_format_is_recognised(name):
    file = TextFile(APPS / name)
    assert format_of(file).name == by_content(file).name == ALL[name]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("package.json", '{"name": "atlas", "version": "1.0.2"}'),
        ("pair.json", '{"en": "Hello", "de": "Hallo"}'),
        ("pairs.json", '{"a": "Hello"}\n{"a": "Good bye"}\n'),
        ("all.json", '{"en": {"a": "Hello"}, "de": {"a": "Hallo"}}'),
        ("compose.yml", "services:\n  web:\n    image: atlas\n"),
    ],
)
def test_other_json_and_yaml_is_no_catalogue(name, content):
    with pytest.raises(InputError, match="cannot be translated"):
        format_of(in_memory(content, name))


# fmt: off
TEXTS = {
    "strings.xml": [
        "Open the map", "It's  here ", 'Don\'t say "no" to me.\nTry again…',
        "Hello <b>dear</b> %1$s, 100%% of &app; & more",
        'Read <a href="https://example.org">the guide</a> first', "%d map", "%d maps", "Small",
    ],
    "translation.json": [
        "Open the map", "Hello {{name}}, see $t(open)", "No maps", "{{count}} map",
        "{{count}} maps", "Something else", "Monday", "Café day",
    ],
    "messages.json": ["Open the map", "Hello $NAME$, pay 5$$"],
    "app_en.arb": [
        "Open the map", "It's '{name}' here", "You have one map today",
        "You have {count} maps today",
    ],
    "Localizable.strings": ["Open the map", 'Hello %@, say "no"\nto %2$lld cafés', "Good bye"],
    "main.ftl": [
        "Open the map", "Opens { -brand }", 'Hello { $name }.\nUse { "{" } here.',
        "You have no maps today", "You have one map today", "You have { $count } maps today",
        "Your name",
    ],
    "messages.properties": [
        "Open the map", "It's {0}, café", "Save", "Don't move %s", "You have no maps today",
        "You have one map today", "You have {0} maps today",
    ],
    "en.yml": [
        "Open the map", "It's %{name}", "1 map", "%{count} maps", "A long text.\nThe end.\n",
        "Help", "/help/me", "First", "Second",
    ],
    "app.ts": ["Open the map", "Hello %1", "%n map", "%n maps"],
    "Localizable.xcstrings": ["Hello %@", "%lld map", "%lld maps"],
}
# fmt: on


@pytest.mark.parametrize("name", ALL)
def test_units_are_the_messages_as_their_program_shows_them(name):
    assert texts(opened(name)) == TEXTS[name]


@pytest.mark.parametrize("name", ONE_LANGUAGE)
@pytest.mark.parametrize(
    ("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\n", "utf-16")]
)
def test_a_translator_that_returns_its_input_changes_no_byte(name, newline, encoding):
    content = sample(name).replace("\n", newline).encode(encoding)
    assert through(echo, content, name, "en") == content


@pytest.mark.parametrize("name", ONE_LANGUAGE)
def test_a_translation_pairs_with_its_source(name):
    pairs = rows(name, sample(name), shouted(name))
    assert [source for source, _ in pairs] == TEXTS[name]
    assert [target.casefold() for _, target in pairs] == [text.casefold() for text in TEXTS[name]]
    assert pairs[0][1] == "OPEN THE MAP"


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("strings.xml", ['"false">org example atlas<', "<!-- keep it short -->", ">@string/open<"]),
        ("strings.xml", ['<xliff:g id="name" example="Ann">%1$s</xliff:g>', "&app; &amp; MORE"]),
        ("strings.xml", [r"IT\'S \u0020HERE\u0020<", r"<![CDATA[READ <A HREF=\"HTTPS"]),
        ("messages.json", ['"example": "Some person"', '"On a button"', "PAY 5$$"]),
        ("app_en.arb", ['"@@locale": "de"', "IT'S '{name}' HERE", "=1 {YOU HAVE ONE MAP TODAY} o"]),
        ("Localizable.strings", ['"Good bye" = "GOOD BYE";', "// keep it short"]),
        ("main.ftl", ["-brand = Atlas", ".accesskey = O", "    [one] YOU HAVE ONE MAP TODAY\n"]),
        ("messages.properties", [r"hello:IT''S {0}, CAF\u00c9", "=&SAVE", "=DON'T MOVE %s"]),
        ("en.yml", ["de:\n  open: OPEN THE MAP # keep", "&hello 'IT''S", "- :year"]),
        ("en.yml", ["about: >\n    A LONG TEXT.\n\n    THE END.\n  links:"]),
        ("app.ts", ['language="de"', '<translation type="unfinished">&amp;OPEN THE MAP<']),
    ],
)
def test_what_is_not_text_stays_and_text_is_escaped(name, kept):
    written = shouted(name)
    assert [part for part in kept if part not in written] == []


@pytest.mark.parametrize("name", sorted(ALL.keys() - {"messages.properties"}))
@pytest.mark.parametrize(
    ("target", "forms"), [("ru", {"one", "few", "many", "other"}), ("ja", {"other"})]
)
def test_plurals_get_the_targets_categories(name, target, forms):
    document = opened(name, shouted(name, target=target), target, source=target)
    units = [unit for unit in document.units if "maps" in unit.key or "%n" in unit.key]
    found = {unit.variant.rpartition(":")[2] for unit in units} - {"=0", "=1", "zero"}
    expected = {"app.ts": set("012"[: len(forms)]), "messages.json": set()}.get(name, forms)
    assert found == (set() if name == "Localizable.strings" else expected)


def test_each_plural_form_is_shown_a_number_that_selects_it():
    shown = []

    def translate(segments, _):
        shown.extend(map(joined, segments))
        return [Target([joined(own)]) for own in segments]

    written = opened("en.yml", target="ru").translated(translate)
    assert shown[:4] == ["21 maps", "22 maps", "25 maps", "1.5 maps"]
    assert set(yaml.safe_load(written)["ru"]["maps"].values()) == {"%{count} maps"}


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("target", ["ar", "ja"])
def test_a_careless_models_catalogue_can_be_read_again(name, target):
    written = through(careless, sample(name), name, target)
    keys = [{unit.key for unit in opened(name, own, target).units} for own in (None, written)]
    assert keys[0] == keys[1]


@pytest.mark.parametrize("name", ALL)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.text("ab \n\t'\"\\#:=<>[]*.@?!-,é😀\u2028", min_size=1).filter(lambda t: "a" in t))
def test_any_text_is_read_back_as_it_was_written(name, text):
    document = opened(name, target="fr")
    unit = next(unit for unit in document.units if unit.text == "Open the map")
    again = opened(name, document.write({unit: Target([text])}), "fr")
    (found,) = (own for own in again.units if (own.key, own.variant) == (unit.key, unit.variant))
    read = found.target.replace("&", "") if again.is_bilingual else joined(found.source)
    assert read == text or (name in ("messages.properties", "app_en.arb") and "''" in text)


EXISTING = {
    "strings.xml": '<resources>\n  <!-- Mine -->\n  <string name="open">Meins</string>\n'
    '  <string name="quoted"></string>\n  <string name="own">Eigen</string>\n</resources>\n',
    "translation.json": '{\n\t"own": "Eigen",\n\t"open": "Meins",\n\t"menu": {"hello": ""}\n}',
    "messages.json": '{"own": {"message": "Eigen"}, "open": {"message": "Meins"}}',
    "app_en.arb": '{\n  "@@locale": "de",\n  "open": "Meins",\n  "own": "Eigen"\n}\n',
    "Localizable.strings": '"own" = "Eigen";\n/* Mine */\n"open" = "Meins"; // Mine',
    "main.ftl": "own = Eigen\n# Mine\nopen = Meins",
    "messages.properties": "# Mine\nopen=Meins\nown=Eigen\nplain=\n",
    "en.yml": "de:\n    open: Meins # Mine\n    maps:\n        other:\n    links:\n    own: Ja\n",
    "app.ts": '<TS language="de"><context><name>Window</name>\n<message><source>&amp;Open the map'
    "</source><translation>Meins</translation></message></context></TS>",
}


@pytest.mark.parametrize("name", EXISTING)
def test_only_what_an_existing_translation_lacks_is_added(name):
    document = opened(name, existing=EXISTING[name])
    assert texts(document) == TEXTS[name][1:]
    written = document.translated(shout).decode()
    letters = iter(written)
    assert all(letter in letters for letter in EXISTING[name])
    assert "org example atlas" not in written
    assert texts(opened(name, existing=written)) == []
    assert shouted(name, existing=written) == written
    if name in ONE_LANGUAGE:
        fresh = rows(name, sample(name), shouted(name))
        expected = [("Open the map", "Meins"), *fresh[1:]]
        assert str(rows(name, sample(name), written)) == str(expected).replace(
            " &app; & M", " Atlas & M"
        )


@pytest.mark.parametrize(
    ("name", "existing"),
    [
        ("strings.xml", "<resources>\n  <!-- Mine -->\n</resources>"),
        ("strings.xml", "<resources/>"),
        ("main.ftl", "# Mine\n"),
        ("messages.properties", "# Mine"),
        ("Localizable.strings", "// Mine"),
        ("translation.json", "{}"),
        ("en.yml", "de:\n"),
        ("app_en.arb", ""),
    ],
)
def test_an_existing_translation_may_have_no_messages(name, existing):
    written = shouted(name, existing=existing)
    assert texts(opened(name, existing=written)) == []
    assert ("Mine" in written) == ("Mine" in existing)


@pytest.mark.parametrize(
    ("name", "content", "target", "expected"),
    [
        ("a.properties", "a=#1 cat;#1 cats", "de", "a=#1 CAT;#1 CATS"),
        ("a.json", '{"a": "cat | {n} cats"}', "de", '{"a": "CAT | {n} CATS"}'),
        ("a.json", '{"a_one": "x", "a_other": "y"}', "ja", '{"a_other": "Y"}'),
        ("a.json", '{"a_other": "y", "a_one": "x"}', "ja", '{"a_other": "Y"}'),
        (
            "a.json",
            '{"a": "{n, selectordinal, one {#st} two {#nd} few {#rd} other {#th}}"}',
            "de",
            '{"a": "{n, selectordinal, other {#TH}}"}',
        ),
        ("a.json", '{"a": "\'{n, plural,\' #"}', "de", '{"a": "\'{n, plural,\' #"}'),
    ],
)
def test_other_ways_to_write_plurals(name, content, target, expected):
    assert shouted(name, content, target) == expected


def test_a_new_alias_refers_to_the_existing_translation():
    source = "en:\n  a: &a Cat\n  b: &b\n    c: Dog\n  d: *a\n  e:\n    <<: *b\n"
    written = shouted("en.yml", source, existing="de:\n  a: Katze\n  b:\n    c: Hund\n")
    dog = {"c": "Hund"}
    assert yaml.safe_load(written)["de"] == {"a": "Katze", "b": dog, "d": "Katze", "e": dog}


def test_a_template_completes_a_po_file():
    template = 'msgid "Open"\nmsgstr ""\n\nmsgid "Close"\nmsgstr ""\n'
    written = shouted("a.pot", template, existing='msgid "Open"\nmsgstr "Meins"\n')
    assert '"Open"\nmsgstr "Meins"\n\n#, fuzzy\nmsgid "Close"\nmsgstr "CLOSE"' in written


@pytest.mark.parametrize("name", ["en.yml", "app_en.arb", "app.ts"])
def test_an_existing_translation_into_another_language_is_refused(name):
    with pytest.raises(InputError, match="is in 'de', but the model translates into fr"):
        opened(name, target="fr", existing=EXISTING[name])


def test_a_typed_translation_is_written_unless_its_program_could_not_fill_it(capsys):
    document = opened("strings.xml", existing=EXISTING["strings.xml"])
    styled, page, quoted = (
        next(unit for unit in document.units if unit.key == key)
        for key in ("styled", "page", "quoted")
    )
    targets = {styled: "<b>%1$s</b> hat 5% < 6", page: "Lies %2$d", quoted: "@Ann"}
    written = document.write({unit: Target([text]) for unit, text in targets.items()}).decode()
    assert '"styled"><b>%1$s</b> hat 5%% &lt; 6<' in written
    assert r'"quoted">\@Ann<' in written
    assert ('"page"' in written, '"wrapped"' in written) == (False, False)
    assert "1 message (page) stay untranslated" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["app.ts", "Localizable.xcstrings", "a.po"])
def test_drafts_give_no_pairs_until_they_are_confirmed(name):
    content = 'msgid "Hello %@"\nmsgstr ""\n' if name == "a.po" else sample(name)
    for is_confirmed in (False, True):
        document = opened(name, content, "fr")
        targets = document.targets(shout).items()
        written = document.write({u: t._replace(is_confirmed=is_confirmed) for u, t in targets})
        found = [row for row in rows(name, written, languages=("en", "fr")) if "HELLO" in row[1]]
        assert len(found) == is_confirmed


def test_a_string_catalogue_gets_the_language_with_its_arguments():
    strings = json.loads(shouted("Localizable.xcstrings", target="cs"))["strings"]
    seen = strings["seen"]["localizations"]
    assert list(seen) == ["cs", "de", "en"]
    assert seen["cs"]["stringUnit"] == {"state": "needs_review", "value": "SEEN %#@towns@"}
    towns = seen["cs"]["substitutions"]["towns"]
    assert (towns["argNum"], len(towns["variations"]["plural"])) == (1, 4)
    assert strings["Atlas"] == {"shouldTranslate": False}


def test_files_that_state_their_languages_may_come_in_either_order():
    english, german = "en:\n  a: Cat\n  b: Dog\n", "de:\n  a: Katze\n"
    assert rows("a.yml", german, english) == [("Cat", "Katze"), "the message has no translation"]
    with pytest.raises(InputError, match="It has: en, de"):
        rows("a.yml", english, german, languages=("en", "fr"))


def test_lists_of_other_lengths_and_copied_sentences_give_no_pairs():
    english = '{"a": "Please try it again", "b": ["One", "Two"], "c": "OK"}'
    found = rows("a.json", english, english.replace('"One", "Two"', '"Zwei"'))
    assert [isinstance(row, str) for row in found] == [True, True, True, False]


def test_a_corpus_has_no_accelerators_but_a_memory_does():
    content = 'msgid "Save _As"\nmsgstr "保存(_A)"\n\nmsgid "_Open"\nmsgstr "Ö_ffnen"\n'
    assert rows("a.po", content) == [("Save As", "保存"), ("Open", "Öffnen")]
    assert rows("a.po", content, use="memory")[1] == ("_Open", "Ö_ffnen")


def test_a_compiled_catalogue_is_a_corpus(tmp_path):
    content = 'msgid ""\nmsgstr "Language: de\\n"\n\nmsgctxt "menu"\nmsgid "Cat"\nmsgstr "Katze"\n'
    polib.pofile(content).save_as_mofile(tmp_path / "a.mo")
    pairs = read_corpus(tmp_path / "a.mo", source_language="de", target_language="en")
    assert list(pairs) == [("Katze", "Cat")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"a": "One",\n"b" "Two"}'),
        ("a.strings", '"a" = "One";\n"b" = "Two"\n'),
        ("a.ftl", "a = One\nb = { Two\n"),
        ("a.properties", "a=One\nb=c:\\users\n"),
        ("en.yml", "en:\n  b: Two: three\n"),
        ("a.xml", "<resources>\n<string>&</string></resources>"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(name, content):
    with pytest.raises(InputError, match=f"{name}, line 2: "):
        opened(name, content)


def test_a_legacy_properties_file_keeps_its_encoding():
    file = TextFile(None, "latin-1", "a.properties", "# café\na=One\n".encode("latin-1"))
    document = open_document(file, LanguagePair("en", "ru"))
    written = document.write({document.units[0]: Target(["я"])})
    assert written == "# café\na=\\u044f\n".encode("latin-1")


def test_the_command_completes_an_apps_own_file_and_never_replaces_it(reverse_folder, tmp_path):
    (folder := tmp_path / "values-es").mkdir()
    own = folder / "strings.xml"
    own.write_text(EXISTING["strings.xml"])
    shutil.copy(own, tmp_path / "old.xml")
    done = run("translate", reverse_folder, APPS / "strings.xml", "-o", own)
    assert "kept 1 translation" in done.stderr
    assert ">Meins<" in own.read_text()
    assert 'name="maps"' in own.read_text()
    translator = Translator(reverse_folder)
    translator.translate_file(
        APPS / "strings.xml", tmp_path / "a.xml", existing=tmp_path / "old.xml"
    )
    assert (tmp_path / "a.xml").read_bytes() == own.read_bytes()
    with pytest.raises(InputError, match="Leave out --existing"):
        translator.translate_file(INPUTS / "lang.en.html", tmp_path / "a.html", existing=own)


# fmt: off
REAL = [
    ("android/values/strings.xml", "android/values-eu/strings.xml", "eu", 840),
    ("i18next/en.client.json", "i18next/eu.client.json", "eu", 2400),
    ("webextension/_locales/en/messages.json", "webextension/_locales/cy/messages.json", "cy", 125),
    ("arb/intl_en.arb", "arb/intl_cy.arb", "cy", 790),
    ("apple/Base.lproj/Sparkle.strings", "apple/ca.lproj/Sparkle.strings", "ca", 20),
    ("fluent/en-US/send.ftl", "fluent/cy/send.ftl", "cy", 110),
    ("properties/strings.properties", "properties/strings_sw.properties", "sw", 340),
    ("yaml/en.yml", "yaml/cy.yml", "cy", 100),
    ("qt/libfm-qt.ts", "qt/libfm-qt_kab.ts", "kab", 310),
]
# fmt: on


@needs_real_data
@pytest.mark.parametrize(("source", "target", "language", "least"), REAL)
def test_real_catalogues_give_pairs_and_are_completed(source, target, language, least):
    contents = [(SHARED_DATA / "formats" / name).read_bytes() for name in (source, target)]
    is_qt = source.endswith(".ts")
    found = rows(source, *contents[is_qt:], languages=("en", language))
    assert sum(isinstance(row, tuple) for row in found) >= least
    same = opened(source, contents[is_qt], language if is_qt else "en")
    assert same.translated(lambda segments, _: list(map(Target, segments))) == contents[is_qt]
    completed = shouted(source, contents[0], language, contents[1])
    assert texts(opened(source, contents[0], language, completed)) == []


def test_a_key_of_xcodes_is_its_own_source_only_if_it_is_in_words():
    keys = ["settings.title", "ok_button", "okButton", "Settings", "Open the map.", "iCloud"]
    content = json.dumps({"sourceLanguage": "en", "strings": {key: {} for key in keys}})
    assert [unit.text for unit in opened("a.xcstrings", content, "fr").units] == keys[3:]
