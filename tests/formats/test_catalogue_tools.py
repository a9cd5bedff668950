"""Translated catalogues, as each format's own tool reads them. A missing tool skips its test."""

import json
import re
import shutil
import subprocess

import pytest

from manyways.formats.catalogues.qt_plurals import numerus_forms
from manyways.formats.document import Target
from manyways.formats.table import open_document
from manyways.text.languages import LanguagePair
from tests.decoders import careless
from tests.formats.support import INPUTS, in_memory, through

AWKWARD = '@L\'été  "5" \\ #1: <a> = ŵ\nyes '
MANIFEST = '<manifest package="org.example.atlas"/>'
JAVA = """public class Show { public static void main(String[] a) throws Exception {
    var own = new java.util.PropertyResourceBundle(new java.io.FileInputStream(a[0]));
    var out = new java.io.PrintStream(System.out, true, "UTF-8");
    for (var key : new String[] {"hello", "maps"})
        out.println(java.text.MessageFormat.format(own.getString(key), 5));
    out.print(own.getString("open"));
}}"""


def tool(name, *arguments):
    path = shutil.which(name, path="/usr/lib/qt6/bin") or shutil.which(name)
    if not path:
        pytest.skip(f"{name} is not installed")
    done = subprocess.run([path, *arguments], capture_output=True, encoding="utf-8", check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def written(name, path, target="ru"):
    """Write a sample whose first message is `AWKWARD`, and whose others gain an apostrophe."""
    content = (INPUTS / "apps" / name).read_bytes()
    document = open_document(in_memory(content, name), LanguagePair("en", target))
    targets = {
        unit: Target([AWKWARD] if unit.text == "Open the map" else ["l'a ", *unit.source])
        for unit in document.units
        if unit.is_open
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(document.write(targets))
    return path


def test_aapt_compiles_androids_strings(tmp_path):
    source = (INPUTS / "apps" / "strings.xml").read_bytes()
    written("strings.xml", tmp_path / "res/values/strings.xml")
    (tmp_path / "res/values-ar").mkdir()
    (tmp_path / "res/values-ar/strings.xml").write_bytes(through(careless, source, "a.xml", "ar"))
    (tmp_path / "manifest.xml").write_text(MANIFEST)
    compiled, package = tmp_path / "res.zip", tmp_path / "a.apk"
    tool("aapt2", "compile", "--dir", tmp_path / "res", "-o", compiled)
    tool("aapt2", "link", "--manifest", tmp_path / "manifest.xml", "-o", package, compiled)
    shown = re.sub(r"\n +", "\n", tool("aapt2", "dump", "resources", package))
    assert f'"{AWKWARD}"' in shown
    assert 'few="l\'a %d maps"' in shown


def test_java_formats_properties(tmp_path):
    (tmp_path / "Show.java").write_text(JAVA)
    tool("javac", "--version")
    shown = tool("java", tmp_path / "Show.java", written("messages.properties", tmp_path / "a"))
    assert shown == f"l'a It's 5, café\nl’a You have 5 maps today\n{AWKWARD}"


def test_ruby_loads_rails_yaml(tmp_path):
    script = "print YAML.unsafe_load_file(ARGV[0]).to_json"
    path = written("en.yml", tmp_path / "a.yml", "no")
    texts = json.loads(tool("ruby", "-ryaml", "-rjson", "-e", script, path))["no"]
    assert (texts["open"], texts["again"]) == (AWKWARD, "l'a It's %{name}")
    assert texts["about"] == "l'a A long text.\nThe end.\n"


def test_gnustep_parses_apples_strings(tmp_path):
    path = written("Localizable.strings", tmp_path / "a.strings")
    # It reads text as Unicode only after a byte order mark.
    path.write_text(path.read_text(encoding="utf-8"), encoding="utf-16")
    if not shutil.which("sfparse"):
        pytest.skip("sfparse is not installed")
    done = subprocess.run(["sfparse", path], capture_output=True, text=True, check=True)
    assert "seems ok (3 entries)" in done.stdout + done.stderr


@pytest.mark.parametrize("language", ["ru", "cy", "tr", "ga", "fr", "ar", "lv"])
def test_qt_takes_as_many_plural_forms_as_are_written(tmp_path, language):
    path = written("app.ts", tmp_path / "a.ts", language)
    assert "3 unfinished" in tool("lrelease", path, "-qm", tmp_path / "a.qm")
    tool("lconvert", path, "-o", tmp_path / "a.po")
    count = len(numerus_forms(language))
    assert f"nplurals={count};" in (tmp_path / "a.po").read_text(encoding="utf-8")
    assert path.read_text(encoding="utf-8").count("<numerusform>") == count
