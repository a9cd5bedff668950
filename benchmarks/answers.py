"""Answer sets on the STAPLE data, with and without each part. It goes on where it stopped."""

import argparse
import time
from pathlib import Path

import manyways
from manyways.markdown import markdown_table

# What is trained on, the gold that is tested on, and the AWS translations of its prompts.
LANGUAGES = {
    "pt": ("ab", "dev.en_pt.2020-02-20.gold.txt", "dev.en_pt.aws_baseline.pred.txt"),
    "hu": ("a", "trainpart-b.en_hu.gold.txt", "train.en_hu.aws_baseline.pred.txt"),
    "ko": ("a", "trainpart-b.en_ko.gold.txt", "train.en_ko.aws_baseline.pred.txt"),
}
MODELS = ["default", "no-weights", "bitext"]
GIVEN = {"given": True}
# The model, whether it filters, and the options of `generate_file`.
ROWS = {
    "From the prompt and the AWS translation": ("default", True, GIVEN),
    "The same, `--no-filter`": ("default", False, GIVEN),
    "`--paraphrase-only`": ("default", True, {"paraphrase_only": True}),
    "From the prompt alone": ("default", True, {}),
    "From both, trained with `--no-weights`": ("no-weights", True, GIVEN),
    "From both, trained with `--bitext`": ("bitext", True, GIVEN),
    "From the prompt alone, trained with `--bitext`": ("bitext", True, {}),
    "The same, with `--no-filter`": ("bitext", False, {}),
}


def blocks(path: Path) -> dict[str, str]:
    texts = path.read_text(encoding="utf-8").strip().split("\n\n")
    return {text.partition("|")[0]: text for text in texts}


def trained(data: Path, language: str, variant: str, out: Path, threads: int) -> Path:
    bitext = None
    if variant == "bitext":
        bitext = out / "one-translation.tsv"
        lines = (data / "train.en_pt.one-translation.txt").read_text(encoding="utf-8")
        bitext.write_text(lines.replace("|", "\t"), encoding="utf-8")
    return manyways.train_answers(
        [data / f"trainpart-{part}.en_{language}.gold.txt" for part in LANGUAGES[language][0]],
        source_language="en",
        target_language=language,
        out=out / f"{language}-{variant}",
        bitext=bitext,
        weights=variant != "no-weights",
        threads=threads,
    ).model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("staple", type=Path, help="the folder with en_pt, en_hu and en_ko")
    parser.add_argument("out", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--languages", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    arguments = parser.parse_args()
    out, threads = arguments.out, arguments.threads
    out.mkdir(parents=True, exist_ok=True)
    table = []
    for number, title in enumerate(["The AWS translation", *ROWS]):
        if number and ROWS[title][0] not in arguments.models:
            continue
        table.append([title])
        for language in arguments.languages:
            _, gold, aws = LANGUAGES[language]
            data = arguments.staple / f"en_{language}"
            given, output = out / f"{language}-0.txt", out / f"{language}-{number}.txt"
            if number == 0:
                found = blocks(data / aws)
                given.write_text("\n\n".join(map(found.get, blocks(data / gold))), encoding="utf-8")
            elif ROWS[title][0] == "bitext" and language != "pt":
                table[-1].append("")
                continue
            elif not output.exists():
                variant, filtered, options = ROWS[title]
                model, began = trained(data, language, variant, out, threads), time.process_time()
                generator = manyways.AnswerGenerator(model, filtered=filtered, threads=threads)
                generator.generate_file(given, output, **options)
                print(f"{language}, {title}: {time.process_time() - began:.0f} s of CPU time")
            score = manyways.score_answers(data / gold, output).weighted_macro_f1
            table[-1].append(f"{score:.2f}")
        print(markdown_table(["", *arguments.languages], table), flush=True)


if __name__ == "__main__":
    main()
