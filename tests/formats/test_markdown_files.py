"""Markdown and ASS as documents."""

import re

import pysubs2
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from manyways import InputError
from manyways.formats.document import Target
from manyways.formats.table import format_of, open_document
from manyways.text.languages import LanguagePair
from tests.decoders import backwards, careless, cipher, echo, rot13
from tests.formats.support import INPUTS, in_memory, through

LANGUAGES = LanguagePair("en", "fr")
PAGE = """---
title: «Water the garden»
layout: post
description: "«A short guide»"
tags: [plants]
---
import Tabs from './tabs';

# «Getting started» {#start}

«Read the» [«long guide»](guide_one.md "Title") «and the» *«short»* **«one»**,
«then run» `make all` «or press» <kbd>Enter</kbd>.[^1]

«Setting up»
---

> [!NOTE]
> «It costs» $x + y$ «for» {{ user.name }}
> «at» <https://example.org/a>.

1. [x] «Dig»\\
   «deep»
   - ![«A red tractor»](red.png)

     ```sh
     echo stay here
     ```

| «Name» | «Use» |
|:--|--:|
| `a\\|b` | «see» [«there»][ref] |

::: tip «Take care»
«Wear gloves.»
:::

!!! warning "«Sharp tools»"
    «Mind your hands.»

<p align="center">«Made with» <b>«care»</b></p>

$$
area = width times height
$$

    indented code

[^1]: «A footnote.»

[ref]: https://example.org/b "Stays"
"""
HEAD = """[Script Info]
Title: Stays

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
"""
EVENTS = (
    HEAD
    + r"""Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,Stays too
Dialogue: 0,0:00:01.00,0:00:03.00,Default,Ann,0,0,0,,{\an8}«Well, the» {\i1}«door»{\i0}\N«is open»
Dialogue: 0,0:00:02.00,0:00:04.00,Sign,,0,0,0,,{\pos(1,2)}«exit»{a remark}
Dialogue: 0,0:00:03.00,0:00:05.00,Default,Ann,0,0,0,,«for you.»
Dialogue: 0,0:00:06.00,0:00:07.00,Default,,0,0,0,,- «Yes»\N- «No»
Dialogue: 0,0:00:06.00,0:00:07.00,Default,,0,0,0,,{\p1}m 0 0 l 9 9{\p0}
"""
)


def filled(template, change=str):
    return re.sub("«(.*?)»", lambda found: change(found[1]), template)


def structure(markdown):
    """The blocks in order, each with its links, code and styles in any order."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    return [
        (token.type, token.level, token.content if token.type in ("fence", "code_block") else "")
        if token.type != "inline"
        else sorted(
            (own.type, str(own.attrs), own.content if own.type == "code_inline" else "")
            for own in token.children
            if own.type in ("link_open", "image", "code_inline")
        )
        for token in tokens
    ]


def written(markdown, *texts):
    """The file with these texts in place of the strings of its first unit."""
    document = open_document(in_memory(markdown, "a.md"), LANGUAGES)
    unit, new = document.units[0], iter(texts)
    segment = [next(new) if isinstance(part, str) else part for part in unit.source]
    return document.write({unit: Target(segment)}).decode()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "template"), [("a.md", PAGE), ("a.ass", EVENTS)], ids=["md", "ass"]
)
def test_only_the_text_changes(name, template, line_end):
    template = "\ufeff" + template.replace("\n", line_end)
    assert through(echo, filled(template), name).decode() == filled(template)
    assert through(cipher, filled(template), name).decode() == filled(template, rot13)


@pytest.mark.parametrize("rewrite", [backwards, careless])
def test_any_model_leaves_markdowns_structure(rewrite):
    page = filled(PAGE).split("---\n", 2)[2].partition("[^1]:")[0] + "[ref]: b\n"
    assert structure(through(rewrite, page, "a.md").decode()) == structure(page)


@given(st.lists(st.sampled_from([*"*_`[]()<>#|\\!&-=~:$ ", "a", "1.", "&amp;", "<b>"]), min_size=1))
def test_a_translation_is_never_read_as_syntax(parts):
    text = "".join(parts).strip() or "a"
    for page in ("one\n", "# one\n", "| one |\n|-|\n", "- > one\n"):
        tokens = (
            MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(written(page, text))
        )
        (inline,) = (token for token in tokens if token.type == "inline")
        assert [(own.type, own.content) for own in inline.children] == [("text", text)]


@pytest.mark.parametrize(
    ("page", "texts", "expected"),
    [
        ("a **b** c", ["他说", "“好”", "了"], "他说<strong>“好”</strong>了"),
        ("[guide]\n\n[guide]: a.md", ["mode"], "[mode][guide]\n\n[guide]: a.md"),
        ("a \\{b\\} &lt; c", ["x {y} < z"], "x \\{y\\} &lt; z"),
        ('[a]({{< ref "b" >}}) [c][d]', ["x", " ", "y"], '[x]({{< ref "b" >}}) [y][d]'),
        ("> a\n> b", ["x", "- y"], "> x\n> \\- y"),
        ("a\nb\nc", ["x", "", "y"], "x\ny"),
        ("a *b* c", ["x ", "", "y"], "x y"),
        (
            "+++\ntitle = 'a'\n[b]\ntitle = 'c'\n+++",
            ['"x"'],
            '+++\ntitle = "\\"x\\""\n[b]\ntitle = \'c\'\n+++',
        ),
    ],
)
def test_markdown_is_written_so_that_it_reads_back(page, texts, expected):
    assert written(page, *texts) == expected


@pytest.mark.parametrize("value", ["a", "'a'", ">\n  a\n  b"])
@pytest.mark.parametrize("text", ["Note: this", "no", "12", 'a "b" #c', "plain"])
def test_front_matter_stays_yaml(value, text):
    page = written(f"---\ntitle: {value}\ndraft: true\n---\n", text)
    assert yaml.safe_load(page.strip("-\n")) == {"title": text, "draft": True}


def test_subtitles_have_their_times_and_a_sentence_goes_on_in_its_own_voice():
    units = open_document(in_memory(filled(EVENTS), "a.ssa"), LANGUAGES).units
    assert [(unit.text, unit.times) for unit in units] == [
        ("Well, the door is open for you.", (1, 5)),
        ("exit", (2, 4)),
        ("Yes No", (6, 7)),
    ]
    cues = "1\n00:00:01,500 --> 00:00:02,000\r\nWe go\n\n2\n00:00:02,000 --> 00:01:00,000\nhome.\n"
    (unit,) = open_document(in_memory(cues, "a.srt"), LANGUAGES).units
    assert (unit.times, through(echo, cues, "a.srt").decode()) == ((1.5, 60), cues)


@pytest.mark.parametrize("rewrite", [backwards, careless])
def test_any_model_leaves_each_line_of_ass_its_times_and_some_text(rewrite):
    texts = filled(EVENTS), through(rewrite, filled(EVENTS), "a.ass").decode()
    before, after = (pysubs2.SSAFile.from_string(text, "ass") for text in texts)
    for old, new in zip(before, after, strict=True):
        assert (new.start, new.end, new.style, new.name) == (
            old.start,
            old.end,
            old.style,
            old.name,
        )
        assert bool(new.plaintext) == bool(old.plaintext)
    assert after[1].text.startswith(r"{\an8}")


@pytest.mark.parametrize("name", ["markdown.en.md", "ass.en.ass"])
def test_a_renamed_file_is_known_by_its_content(name):
    assert name.startswith(format_of(in_memory((INPUTS / name).read_bytes(), "a.txt")).name)


def test_a_broken_line_of_ass_is_refused():
    with pytest.raises(InputError, match="line 6: this Dialogue lacks its times or its text"):
        through(echo, HEAD + "Dialogue: Hello\n", "a.ass")
