"""The scripts that one would write to translate standard input with T5, as baselines for `bench`.

The arguments are METHOD MODEL PROMPT [BEAM]. Both methods decode greedily by default, in batches of
32 that are sorted by length. `ctranslate2` takes a folder that `manyways export --format
ctranslate2` wrote, and `generate` a Hugging Face name.
"""

import sys

BATCH = 32


def with_ctranslate2(model: str, lines: list[str], beam: int) -> list[str]:
    import ctranslate2  # noqa: PLC0415 (each baseline pays for its own imports only)
    import sentencepiece  # noqa: PLC0415

    pieces = sentencepiece.SentencePieceProcessor(f"{model}/source.spm")
    translator = ctranslate2.Translator(model, intra_threads=1)
    sources = pieces.encode(lines, out_type=str)
    results = translator.translate_batch(sources, beam_size=beam, max_batch_size=BATCH)
    return [pieces.decode_pieces(result.hypotheses[0]) for result in results]


def with_generate(model: str, lines: list[str], beam: int) -> list[str]:
    import transformers  # noqa: PLC0415

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(model)
    order, translations = sorted(range(len(lines)), key=lambda n: len(lines[n])), {}
    for start in range(0, len(lines), BATCH):
        batch = order[start : start + BATCH]
        inputs = tokenizer([lines[n] for n in batch], padding=True, return_tensors="pt")
        written = network.generate(**inputs, num_beams=beam, max_new_tokens=256)
        translations |= zip(
            batch, tokenizer.batch_decode(written, skip_special_tokens=True), strict=True
        )
    return [translations[number] for number in range(len(lines))]


if __name__ == "__main__":
    method, model, prompt, *beam = sys.argv[1:]
    translate = {"ctranslate2": with_ctranslate2, "generate": with_generate}[method]
    lines = [prompt + line.rstrip("\n") for line in sys.stdin]
    print(*translate(model, lines, int(beam[0]) if beam else 1), sep="\n")
