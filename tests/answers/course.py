"""A small model-written course, and the tables that its author might keep it in."""

import csv

import openpyxl

from manyways.formats.answer_sets import read_sets
from manyways.formats.lines import TextFile

COURSE = {
    "I open the window.": ["Eu abro a janela.", "Abro a janela."],
    "Yes, she has an apple.": [
        "Sim, ela tem uma maçã.",
        "Sim, tem uma maçã.",
        "É, ela tem uma maçã.",
    ],
    "Do you like coffee?": ["Você gosta de café?"],
}
LONG = [[prompt, answer] for prompt, answers in COURSE.items() for answer in answers]
WIDE = [[prompt, *answers, *[""] * (3 - len(answers))] for prompt, answers in COURSE.items()]


def accepted(path, languages=None):
    sets = read_sets(TextFile(path), languages)
    return {own.prompt: [answer.text for answer, _ in own.accepted()] for own in sets}


def write_table(path, rows, delimiter=","):
    if path.suffix == ".xlsx":
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append([cell or None for cell in row])
        workbook.save(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def read_table(path):
    if path.suffix == ".xlsx":
        rows = openpyxl.load_workbook(path).active.values
        return [["" if cell is None else cell for cell in row] for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))
