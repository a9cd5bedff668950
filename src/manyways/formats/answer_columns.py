"""Which columns of a course's table hold the prompts, the answers and a reviewer's marks."""

from collections import defaultdict
from dataclasses import dataclass, field

import regex

from manyways.errors import InputError
from manyways.formats.column_kinds import column_of, is_identifier, is_word_list
from manyways.formats.columns import HEADER_WITHIN_ROWS
from manyways.text.languages import LanguagePair, best_matches, is_surely_a_language, known_tag
from manyways.text.typography import PLAIN

Rows = list[list[str]]

_PROMPT = r"prompts?|source|src|questions?|exercises?|original|input"
_ANSWER = (
    r"answers?|translations?|alternat(?:iv)?[aes]*|alt|variants?|variations?|accepted|acceptable"
    r"|correct|solutions?|target|tgt|references?|responses?|attempts?|output|paraphrases?"
)
_ANY_TEXT = r"sentences?|texts?|phrases?|words?"
# What may stand beside those words, as in `Other answer` or `2nd translation`.
_FILLER = (
    r"main|best|preferred|model|right|other|also|additional|first|second|third|in|(?-i:[A-Z]|(?<=_)[a-z]$)"
    r"|(?:learner|student|pupil)(?:['’]?s)?"
)
_WORDS = regex.compile(
    rf"(?i)(?<!\p{{L}})(?:(?P<answer>{_ANSWER})|(?P<prompt>{_PROMPT})|(?P<text>{_ANY_TEXT})"
    rf"|{_FILLER})(?!\p{{L}})|\d+(?:st|nd|rd|th)?"
)
_EXACT_ROLES = {
    "id": regex.compile(rf"(?:{_PROMPT}|sentence|item|set)?(?:id|key|no|nr|number)"),
    "weight": regex.compile(r"(?:weight|frequency|count)\d*"),
    "keep": regex.compile(r"(?:keep|accept|approved?|ok)\d*"),
    "confidence": regex.compile("confidence"),
}
_YES = "yes y 1 true keep ok accept accepted good ✓ ✔ ☑ ✅ + sim si sí sì oui ja da tak"
_NO = "no n 0 false drop reject rejected delete wrong bad ✗ ✘ ❌ - não nao non nein nee nej nie"
MARKS = dict.fromkeys(f"{_YES} verdadeiro verdadero vero vrai wahr waar".split(), True)
MARKS |= dict.fromkeys(f"{_NO} falso faux falsch onwaar".split(), False)
# These head answers, unless their cells only say yes or no.
_JUDGEMENT = regex.compile(r"(?:is)?(?:correct|accepted|acceptable|right|valid)")
_NUMBERED = regex.compile(r"(\p{L}+)[ _#]*\d+")
ADVICE = "Head one column `prompt`, and the answers' `answer`, or `answer 1`, `answer 2` and so on."


@dataclass(frozen=True)
class AnswerColumns:
    """A table's layout. `header` is the index of its header row, or -1.

    `notes` are the headers of all other columns, and `language` is the answers', if it is stated.
    """

    header: int
    id: int | None
    prompt: int | None
    answers: list[int]
    weights: list[int] = field(default_factory=list)
    keeps: list[int] = field(default_factory=list)
    confidence: int | None = None
    notes: dict[int, str] = field(default_factory=dict)
    language: str | None = None


def find_header(rows: Rows, languages: LanguagePair | None) -> int | None:
    """The index of the row that names both the prompts and the answers."""
    for index, names in enumerate(rows[:HEADER_WITHIN_ROWS]):
        roles = _roles(names, rows[index + 1 :], languages)
        if (roles["prompt"] or roles["id"]) and roles["answer"]:
            return index
    return None


def find_columns(name: str, rows: Rows, languages: LanguagePair | None) -> AnswerColumns:
    """Read the layout from the first rows of a table, by their header or else by position."""
    header = find_header(rows, languages)
    if header is None:
        header = next((n for n, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)
    width = max(map(len, rows))
    names, body = (rows[header] + [""] * width)[:width], rows[header + 1 :]
    roles = _roles(names, body, languages)
    has_ids = any(is_identifier(column_of(body, column)) for column in roles["id"])
    if not (has_ids or any(roles[role] for role in ("prompt", "answer", "language"))):
        return _by_position(name, rows[header:])
    if roles["language"] and not (roles["prompt"] and roles["answer"]):
        wanted = f"{languages.source} and {languages.target}" if languages else "two languages"
        raise InputError(
            f"{name} does not have columns for just {wanted}. It has: "
            f"{', '.join(filter(None, names))}. Choose among them with --from and --to."
        )
    named = {column for columns in roles.values() for column in columns}
    others = [column for column in _text_columns(body) if column not in named]
    prompts, answers = roles["prompt"], roles["answer"]
    if not prompts and len(before := [n for n in others if n < min(answers, default=0)]) == 1:
        prompts = [] if roles["id"] else before
    others = [column for column in others if column not in prompts]
    if not answers and (len(others) == 1 or not any(names[column] for column in others)):
        answers = [column for column in others if not _is_a_note(names[column])]
    elif not answers:
        raise InputError(f"{name} does not say which of its columns hold answers. {ADVICE}")
    if not (prompts or roles["id"] or width == 1):
        raise InputError(f"{name} does not say which of its columns holds the prompts. {ADVICE}")
    # A header often stands over only the first of several answers.
    for column in range(width):
        if column - 1 in answers and not names[column] and column not in (*prompts, *answers):
            answers = sorted([*answers, column])
    weights = roles["weight"] if len(roles["weight"]) == len(answers) else []
    keeps = roles["keep"] * len(answers) if len(roles["keep"]) == 1 else roles["keep"]
    if keeps and len(keeps) != len(answers):
        raise InputError(f"{name} needs one column `keep`, or one for each answer. Add the others.")
    used = {*roles["id"][:1], *prompts[:1], *answers, *weights, *keeps, *roles["confidence"]}
    stated = (_label(names[column]) for column in answers)
    return AnswerColumns(
        header,
        id=next(iter(roles["id"]), None),
        prompt=next(iter(prompts), None),
        answers=answers,
        weights=weights,
        keeps=keeps,
        confidence=next(iter(roles["confidence"]), None),
        notes={n: title for n, title in enumerate(names) if title and n not in used},
        language=next((known_tag(label) for label in stated if is_surely_a_language(label)), None),
    )


def mark_of(cell: str) -> str:
    """A reviewer's mark, as `MARKS` spells it."""
    return PLAIN.normalise(cell).lower().strip(" .!\ufe0f")


def _is_a_note(name: str) -> bool:
    return bool(regex.search("(?i)note|comment|hint|lesson|unit|level|topic|tag|categor", name))


def _label(name: str) -> str:
    """What is left of a header without its role and number, such as a language's name."""
    if is_surely_a_language(name):
        return name
    rest = _WORDS.sub("", name).replace("()", "").strip(" _-:.,#")
    return rest[1:-1] if rest.startswith("(") else rest


def _kind(name: str) -> str:
    """Whether a header speaks of an answer, a prompt or just text."""
    found = {word.lastgroup for word in _WORDS.finditer(name)}
    return next((kind for kind in ("answer", "prompt", "text") if kind in found), "")


def _roles(names: list[str], body: Rows, languages: LanguagePair | None) -> dict[str, list[int]]:
    """The columns of each role, the surest first. `language` has those of unwanted languages."""
    roles: dict[str, list[int]] = defaultdict(list)
    labels, kinds, stems = [""] * len(names), {}, defaultdict(list)
    for column, name in enumerate(names):
        plain = regex.sub(r"[\W_]", "", name.lower())
        role = next((role for role, own in _EXACT_ROLES.items() if own.fullmatch(plain)), None)
        if _JUDGEMENT.fullmatch(plain):
            marks = set(map(mark_of, column_of(body, column))) - {""}
            role = "keep" if marks and marks <= {*MARKS, "x"} else None
        if role and not (role == "id" and _names_a_language(name, names, column_of(body, column))):
            roles[role].append(column)
            continue
        labels[column], kinds[column] = _label(name), _kind(name)
        if numbered := _NUMBERED.fullmatch(name):
            stems[numbered[1]].append(column)
    sources, targets = _language_columns(labels, kinds, body, languages)
    bare = [column for column in kinds if not labels[column]]
    prompts = [*sources, *(n for kind in ("prompt", "text") for n in bare if kinds[n] == kind)]
    # `Exercise` may head the exercises' numbers.
    ids = [n for n in prompts if is_identifier(list(filter(None, column_of(body, n))))]
    roles["id"] += ids if len(prompts) > len(ids) else []
    roles["prompt"] = [column for column in prompts if column not in roles["id"]]
    roles["answer"] = sorted([*targets, *(column for column in bare if kinds[column] == "answer")])
    # Headers such as `Resposta 1` and `Resposta 2` are answers in any language.
    series = [own for stem, own in stems.items() if len(own) > 1 and not _is_a_note(stem)]
    if len(series) == 1 and not roles["answer"]:
        roles["answer"] = [column for column in series[0] if column not in prompts]
    spoken = [column for column, label in enumerate(labels) if is_surely_a_language(label)]
    if len(spoken) > 1 or (spoken and any(roles.values())):
        roles["language"] = [column for column in spoken if column not in (*sources, *targets)]
    return roles


def _names_a_language(name: str, names: list[str], cells: list[str]) -> bool:
    """Whether a column headed `id` or `no` holds Indonesian or Norwegian."""
    is_text = len(names) == 2 or not is_word_list([[cell] for cell in cells], 0)
    has_partner = any(other != name and is_surely_a_language(other) for other in names)
    return is_surely_a_language(name) and has_partner and is_text and not is_identifier(cells)


def _language_columns(
    labels: list[str], kinds: dict[int, str], body: Rows, languages: LanguagePair | None
) -> tuple[list[int], list[int]]:
    """The columns of the prompts' language and of the answers'."""
    if languages:
        sources, targets = (
            [n for n in best_matches(tag, labels) if _is_a_name(labels[n], tag)]
            for tag in (languages.source, languages.target)
        )
        if sources == targets:
            return sources[:1], targets[1:]
        return sources[:1], [column for column in targets if column not in sources]
    found = defaultdict(list)
    for column, label in enumerate(labels):
        if is_surely_a_language(label):
            found[known_tag(label)].append(column)
    groups = sorted(found.values(), key=lambda own: len(own) > 1 or kinds[own[0]] == "answer")
    if len(groups) == 2:
        # Prompts repeat for each of their answers.
        first, second = (len(set(column_of(body, own[0]))) for own in groups)
        is_reversed = len(groups[1]) == 1 and 1 < second < 0.8 * first
        return groups[is_reversed][:1], groups[not is_reversed]
    if len(groups) != 1:
        return [], []
    (own,) = groups
    follows_prompts = any(
        kinds[n] in ("prompt", "text") and not labels[n] for n in kinds if n < own[0]
    )
    has_answers = any(kinds[n] == "answer" and not labels[n] for n in kinds)
    is_target = len(own) > 1 or kinds[own[0]] == "answer" or (follows_prompts and not has_answers)
    return ([], own) if is_target else (own, [])


def _is_a_name(label: str, tag: str) -> bool:
    """Whether a cell names its language, and is not a word such as `Hi` that is also a code."""
    return len(label) > len("eng") or label.lower() == tag.lower() or is_surely_a_language(label)


def _text_columns(rows: Rows) -> list[int]:
    width = max(map(len, rows), default=0)
    columns = (list(filter(None, column_of(rows, n))) for n in range(width))
    return [n for n, cells in enumerate(columns) if cells and not is_identifier(cells)]


def _by_position(name: str, rows: Rows) -> AnswerColumns:
    """Without a header, any ids come first, then the prompts, and all other text is answers."""
    texts = _text_columns(rows)
    is_labels = not any(" " in cell or not cell[-1].isalpha() for cell in rows[0] if cell)
    if len(texts) > 2 and is_labels and not is_word_list(rows[1:] or rows, *texts):
        raise InputError(
            f"{name} has the header '{', '.join(rows[0])}', which is unclear. {ADVICE}"
        )
    has_ids = 0 not in texts and any(column_of(rows, 0))
    if has_ids and len(texts) < 2:
        return AnswerColumns(-1, 0, texts[0] if texts else None, [])
    return AnswerColumns(-1, 0 if has_ids else None, texts[0] if texts else None, texts[1:])
