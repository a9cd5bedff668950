"""The front matter of a Markdown file, in YAML or TOML. Only what readers see is translated."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

import yaml

from manyways.formats.document import Targets, Unit
from manyways.formats.passages import Passage, Placed
from manyways.text.spans import Segment, joined

_KEYS = re.compile(
    r"(?i)(?:sub|link|short|nav|seo)?[_-]?title|description|summary|excerpt|abstract|tagline"
    r"|sidebar_label"
)
_FRONT_MATTER = re.compile(
    r"""\s*+(?:---[ \t]*+[\r\n]++(?P<yaml>(?=\s*+(?:\#|["']?[\w.$-]++["']?\ *+:)).*?)(?:---|\.\.\.)
    |\+\+\+[ \t]*+[\r\n]++(?P<toml>.*?)\+\+\+)(?<=[\r\n]...)[ \t]*+(?![^\r\n])""",
    re.VERBOSE | re.DOTALL,
)
_TOML_TEXT = re.compile(r"""(?m)^(\w+) *= *("(?:[^"\\\n]|\\.)*+"(?!")|'[^'\n]*+'(?!'))|^\[""")


def front_matter(text: str) -> tuple[int, list[Placed]]:
    """Where the front matter ends, and its titles and descriptions."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return 0, []
    kind = "yaml" if found["yaml"] is not None else "toml"
    stretches = []
    # What does not parse may be a template, and stays as it is.
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        for key, value, start, end in (_in_yaml if kind == "yaml" else _in_toml)(found[kind]):
            original = found[kind][start:end].rstrip()
            if _KEYS.fullmatch(key) and original and not re.search("[\ud800-\udfff]", value):
                is_bare = kind == "yaml" and original[0] not in "\"'"
                unit = Unit([" ".join(value.split())], key)
                passage = Passage(unit, original, _plain if is_bare else _quoted)
                place = found.start(kind) + start
                stretches.append(Placed(place, place + len(original), passage))
    return found.end(), stretches


def _in_yaml(source: str) -> Iterator[tuple[str, str, int, int]]:
    root = yaml.compose(source, yaml.SafeLoader)
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        start, end = value.start_mark.index, value.end_mark.index
        is_text = isinstance(value, yaml.ScalarNode) and value.tag.endswith(":str")
        # An anchor's text is used in other places too.
        if is_text and source[start : start + 1] not in "&!" and start >= key.end_mark.index:
            yield str(key.value), value.value, start, end


def _in_toml(source: str) -> Iterator[tuple[str, str, int, int]]:
    for found in _TOML_TEXT.finditer(source):
        if not found[1]:
            break
        yield found[1], tomllib.loads(f"text = {found[2]}")["text"], *found.span(2)


def _quoted(segment: Segment, targets: Targets) -> str:
    return json.dumps(joined(segment), ensure_ascii=False)


def _plain(segment: Segment, targets: Targets) -> str:
    """A YAML value, in quotation marks only if it would be read otherwise without."""
    text = joined(segment)
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        if text[:1].isalnum() and yaml.safe_load(f"key: {text}") == {"key": text}:
            return text
    return _quoted(segment, targets)
