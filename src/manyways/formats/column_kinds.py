"""What the columns of a table hold, judged by a sample of their cells."""

import re
from collections import Counter
from collections.abc import Sequence

CELL_ERROR = re.compile(
    r"#(?:(?:NAME|NOM|NOMBRE|NOME|NAAM)\?|[A-Z¡/0 ]{3,12}!|N/A|N/D|NV|GETTING_DATA)|Err:5\d\d"
)
_COMMON_ENGLISH = re.compile(r"\b(the|you|and|that|with|this|what|have|are|it|of)\b", re.IGNORECASE)


def commonest_width(rows: Sequence[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(sorted(widths), key=widths.__getitem__, default=2)


def column_of(rows: Sequence[list[str]], index: int) -> list[str]:
    return [row[index] if index < len(row) else "" for row in rows]


def is_identifier(column: list[str]) -> bool:
    def is_code(cell: str) -> bool:
        if not any(map(str.isalpha, cell)):
            return True
        return cell.isascii() and " " not in cell and re.search(r"[\d_/]", cell) is not None

    return sum(map(is_code, column)) > 0.7 * len(column)


def is_numbers(column: list[str]) -> bool:
    """Whether several cells have digits and none has a letter, as with row numbers or dates."""
    has_digits = (any(map(str.isdigit, cell)) for cell in column)
    return sum(has_digits) > 1 and not any(map(str.isalpha, "".join(column)))


def _is_boilerplate(column: list[str]) -> bool:
    """Whether cells start alike or have few values, as a licence, a label or an origin does."""
    filled = list(filter(None, column))
    _, most_alike = Counter(cell[:12] for cell in filled).most_common(1)[0]
    starts_alike = most_alike > max(1, 0.8 * len(filled))
    return starts_alike or len(set(filled)) * 3 <= len(filled) or filled[0].startswith("CC-BY")


def text_columns(rows: Sequence[list[str]]) -> list[int]:
    columns = {index: column_of(rows, index) for index in range(commonest_width(rows))}
    texts = [index for index, column in columns.items() if column and not is_identifier(column)]
    varied = [index for index in texts if not _is_boilerplate(columns[index])]
    return varied if len(varied) >= 2 else texts


def seems_english(column: list[str]) -> bool:
    return sum(bool(_COMMON_ENGLISH.search(cell)) for cell in column) > max(2, len(column) / 4)


def is_word_list(rows: Sequence[list[str]], *columns: int) -> bool:
    """Whether the cells are mostly a word or two, so that a header would look like an entry."""
    cells = [cell for index in columns for cell in column_of(rows, index) if cell]
    return sum(cell.count(" ") < 2 and cell[-1].isalnum() for cell in cells) * 2 > len(cells)
