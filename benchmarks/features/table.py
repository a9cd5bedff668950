"""Each feature, with the same job as a command, as a call and as requests."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import httpx2

import manyways
from benchmarks.features.inputs import Inputs


@dataclass(frozen=True)
class Case:
    """What one timing works with. `made(name)` is the output of the feature of that name."""

    inputs: Inputs
    out: Path
    model: Path
    reverse: Path
    made: Callable[[str], Path]

    def __getitem__(self, name: str) -> Path:
        """Resolve a `{name}` of a command: an input file, a field, or `@` and a feature."""
        if name.startswith("@"):
            return self.made(name[1:].replace("_", " "))
        return self.inputs[name] if "." in name else getattr(self, name)

    def lines(self, name: str) -> list[str]:
        return self[name].read_text(encoding="utf-8").splitlines()


class Feature(NamedTuple):
    """A row of the benchmark. One that `is_slow` takes long however small its input is."""

    name: str
    unit: str
    sizes: tuple[int, ...]
    command: str | None
    call: Callable[[Case], object] | None
    requests: Callable[[Case, httpx2.Client], object] | None = None
    is_slow: bool = False


def _languages(source: str, target: str = "en") -> dict[str, str]:
    return {"source_language": source, "target_language": target}


SW, NL, ID = map(_languages, ("sw", "nl", "id"))
DE, HU = _languages("en", "de"), _languages("en", "hu")
BRIEF = {"epochs": 1, "threads": 1}
FIELDS = {"source": "id", "target": "en"}
TEXTS_IN_A_REQUEST = 500


def _translator(case: Case, **options: object) -> manyways.Translator:
    return manyways.Translator(case.model, threads=1, **options)


def _post_lines(case: Case, client: httpx2.Client, **fields: object) -> None:
    lines = case.lines("text.txt")
    for start in range(0, len(lines), TEXTS_IN_A_REQUEST):
        texts = lines[start : start + TEXTS_IN_A_REQUEST]
        client.post("/translate", json=FIELDS | fields | {"q": texts}).raise_for_status()


def _post_answers(case: Case, client: httpx2.Client) -> None:
    for (_, *accepted), answer in zip(
        case.inputs.sets("b"), case.lines("learner.txt"), strict=True
    ):
        fields = {"q": answer, "accepted": [own.rpartition("|")[0] for own in accepted]}
        client.post("/check", json=fields | {"target": "hu"}).raise_for_status()


def _document(title: str, ending: str) -> Feature:
    name = f"text.{ending}"

    def upload(case: Case, client: httpx2.Client) -> None:
        files = {"file": (name, case[name].read_bytes())}
        reply = client.post("/translate_file", data=FIELDS, files=files).raise_for_status()
        client.get(reply.json()["translatedFileUrl"]).raise_for_status()

    return Feature(
        f"translate, {title}", "sentences", (10, 1000),
        f"translate {{model}} {{{name}}} -o {{out}}",
        lambda c: _translator(c).translate_file(c[name], c.out), upload,
    )  # fmt: skip


def _reading(title: str, ending: str) -> Feature:
    return Feature(
        f"corpus show --keep-doubtful, {title}", "pairs", (100, 30_000),
        f"corpus show {{news.{ending}}} --from sw --to en --keep-doubtful",
        lambda c: list(manyways.read_corpus(c[f"news.{ending}"], **SW)),
    )  # fmt: skip


def _complete(case: Case) -> None:
    translator = _translator(case)
    for line in case.lines("test.tsv")[1:]:
        source, target = line.split("\t")
        translator.complete(source, target[: len(target) // 2])


def _find_matches(case: Case) -> None:
    matches = manyways.CloseMatches(pairs := list(manyways.read_corpus(case["news.tsv"], **SW)))
    for source, _ in pairs[:20]:
        matches.find(source[5:])


# fmt: off
FEATURES = [
    Feature("--version", "", (1,), "--version", None),
    _reading("TSV", "tsv"),
    _reading("xlsx", "xlsx"),
    _reading("TMX", "tmx"),
    Feature("corpus show", "pairs", (100, 10_000), "corpus show {news.tsv} --from sw --to en",
            lambda c: manyways.inspect_corpus(c["news.tsv"], **SW)),
    Feature("corpus split --format xlsx", "pairs", (100, 10_000),
            "corpus split {news.tsv} --from sw --to en --format xlsx --out {out}",
            lambda c: manyways.split_corpus(c["news.tsv"], **SW, format="xlsx", out=c.out)),
    Feature("corpus align", "sentences", (50, 1000),
            "corpus align {article.sw} {article.en} --from sw --to en",
            lambda c: manyways.align_documents(c["article.sw"], c["article.en"], **SW)),
    Feature("corpus paraphrases", "pairs", (2000, 50_000),
            "corpus paraphrases {dutch.tsv} --from nl --to en",
            lambda c: list(manyways.find_paraphrases(c["dutch.tsv"], **NL))),
    Feature("corpus select", "sentences", (100, 20_000),
            "corpus select {reverse} {english.txt} -n 50",
            lambda c: manyways.select_sentences(c.reverse, c["english.txt"], 50)),
    Feature("translate", "sentences", (10, 3000), "translate {model} {text.txt}",
            lambda c: _translator(c).translate(c.lines("text.txt")), _post_lines),
    Feature("translate --alternatives 3", "sentences", (10, 1000),
            "translate {model} {text.txt} --alternatives 3",
            lambda c: _translator(c).review(c.lines("text.txt"), alternatives=3),
            lambda c, client: _post_lines(c, client, alternatives=3)),
    Feature("translate --memory, of so many pairs", "pairs", (10, 7000),
            "translate {model} --memory {indonesian.tsv}",
            lambda c: _translator(c, memory=c["indonesian.tsv"]).translate([])),
    _document("HTML", "html"),
    _document("Word", "docx"),
    _document("Markdown", "md"),
    _document("subtitles", "srt"),
    _document("PO", "po"),
    _document("a JSON catalogue", "json"),
    _document("xlsx", "xlsx"),
    Feature("detection", "sentences", (10, 1000), None, None,
            lambda c, client: client.post(
                "/detect", json={"q": " ".join(c.lines("text.txt"))}).raise_for_status()),
    Feature("completion", "sentences", (10, 100), None, _complete),
    Feature("close matches, 20 searches", "pairs", (100, 30_000), None, _find_matches),
    Feature("evaluate", "pairs", (10, 1000), "evaluate {model} {test.tsv}",
            lambda c: manyways.evaluate(c.model, c["test.tsv"], threads=1)),
    Feature("score, two systems", "lines", (100, 20_000), "score {scored.0} {scored.1} {scored.2}",
            lambda c: manyways.score(*(c[f"scored.{n}"] for n in range(3)))),
    Feature("paraphrase", "sentences", (10, 300), "paraphrase {reverse},{model} {english.txt}",
            lambda c: manyways.paraphrase(
                f"{c.reverse},{c.model}", c.lines("english.txt"), threads=1)),
    Feature("bench", "pairs", (10, 1000),
            "bench {model} --test {test.tsv} --from id --to en --lines 0 --latency-sentences 1",
            lambda c: manyways.bench(
                [c.model], tests=[c["test.tsv"]], **ID, lines=0, latency_sentences=1)),
    Feature("export", "model", (1,), "export {model} --format transformers -o {out}",
            lambda c: manyways.export(c.model, format="transformers", out=c.out)),
    Feature("import", "model", (1,), "import google-t5/t5-small --from en --to de --out {out}",
            lambda c: manyways.import_model("google-t5/t5-small", **DE, out=c.out), is_slow=True),
    Feature("train", "pairs", (300, 10_000),
            "train {dutch.tsv} --from nl --to en --recipe {recipe.toml} --epochs 1 --out {out}",
            lambda c: manyways.train(
                c["dutch.tsv"], **NL, recipe=c["recipe.toml"], out=c.out, **BRIEF)),
    Feature("experiment", "runs", (1, 4), "experiment {plan.toml} --out {out}",
            lambda c: manyways.experiment(c["plan.toml"], out=c.out, threads=1)),
    Feature("distill", "sentences", (100, 1000),
            "distill {model} {text.txt} --from id --to en --size tiny --epochs 1 --out {out}",
            lambda c: manyways.distill(
                c.model, c["text.txt"], **ID, size="tiny", out=c.out, **BRIEF)),
    Feature("answers train", "prompts", (20, 100),
            "answers train {gold.a} --from en --to hu --recipe {recipe.toml} --epochs 1"
            " --out {out}",
            lambda c: manyways.train_answers(
                c["gold.a"], **HU, recipe=c["recipe.toml"], out=c.out, **BRIEF), is_slow=True),
    Feature("answers generate", "prompts", (2, 20),
            "answers generate {@answers_train} {given.txt} --given -o {out}",
            lambda c: manyways.AnswerGenerator(c["@answers_train"], threads=1).generate_file(
                c["given.txt"], c.out, given=True)),
    Feature("answers check", "answers", (10, 300),
            "answers check {gold.b} {learner.txt} --from en --to hu",
            lambda c: manyways.AnswerChecker(c["gold.b"], **HU).check_file(c["learner.txt"], c.out),
            _post_answers),
    Feature("answers score", "prompts", (10, 300), "answers score {gold.b} {given.txt}",
            lambda c: manyways.score_answers(c["gold.b"], c["given.txt"])),
    Feature("summaries train", "tables", (20, 100),
            "summaries train {games.valid.jsonl} --recipe {recipe.toml} --epochs 1 --out {out}",
            lambda c: manyways.train_summaries(
                c["games.valid.jsonl"], recipe=c["recipe.toml"], out=c.out, **BRIEF), is_slow=True),
    Feature("summaries write", "tables", (1, 10),
            "summaries write {@summaries_train} {games.test.jsonl}",
            lambda c: list(manyways.write_summaries(
                c["@summaries_train"], c["games.test.jsonl"], threads=1))),
    Feature("summaries translate", "tables", (1, 5),
            "summaries translate {reverse} {games.test.jsonl}",
            lambda c: list(manyways.translate_summaries(
                c.reverse, c["games.test.jsonl"], threads=1))),
    Feature("summaries extractor", "tables", (20, 100),
            "summaries extractor {games.valid.jsonl} --out {out}",
            lambda c: manyways.train_extractor(c["games.valid.jsonl"], out=c.out, threads=1),
            is_slow=True),
    Feature("summaries score", "tables", (2, 100),
            "summaries score {games.test.jsonl} {summaries.txt}",
            lambda c: manyways.score_summaries(
                c["games.test.jsonl"], c["summaries.txt"], threads=1)),
]
# fmt: on
