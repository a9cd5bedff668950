"""Writes the checkpoints in this folder with the real fairseq, which needs its own environment.

    python write_checkpoints.py PAIRS.tsv

PAIRS.tsv holds pairs of the synthetic phrasebook. Each folder is named for the fairseq that wrote
it; the older two ran on PyTorch 1.4. `expected.json` holds fairseq's own log-probabilities.
"""

import functools
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import fairseq
import sentencepiece
import torch
from fairseq import checkpoint_utils

PRE_NORM = "--encoder-normalize-before --decoder-normalize-before"
GELU = "--share-decoder-input-output-embed --activation-fn gelu --no-scale-embedding"
VARIANTS = {
    "0.8.0": ("0.8.0-fused-untied", ""),
    "0.9.0": ("0.9.0-shared", f"{PRE_NORM} --share-all-embeddings"),
    "0.12.3": ("0.12.3-gelu", f"{PRE_NORM} {GELU}"),
}
if torch.__version__.startswith("2"):
    torch.load = functools.partial(torch.load, weights_only=False)
SHAPE = " ".join(
    f"--{side}-{key} {value}"
    for side in ("encoder", "decoder")
    for key, value in {
        "layers": 2,
        "embed-dim": 8,
        "ffn-embed-dim": 12,
        "attention-heads": 2,
    }.items()
)
PAIRS = [line.split("\t") for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()]


def run(command, work):
    program, *options = command.split()
    subprocess.run([str(Path(sys.executable).parent / program), *options], cwd=work, check=True)


def train(work, options):
    (work / "text").write_text("\n".join(text for pair in PAIRS for text in pair), encoding="utf-8")
    sentencepiece.SentencePieceTrainer.train(
        f"--input={work}/text --model_prefix={work}/spm --vocab_size=110 "
        "--normalization_rule_name=identity"
    )
    cutter = sentencepiece.SentencePieceProcessor(model_file=str(work / "spm.model"))
    cut = [[" ".join(cutter.encode(text, out_type=str)) for text in pair] for pair in PAIRS]
    for side, language in enumerate(("es", "en")):
        lines = "".join(pair[side] + "\n" for pair in cut)
        (work / f"train.{language}").write_text(lines, encoding="utf-8")
    joined = "--joined-dictionary" if "share-all" in options else ""
    run(f"fairseq-preprocess -s es -t en --trainpref train --validpref train {joined}", work)
    run(
        f"fairseq-train data-bin --arch transformer {SHAPE} {options} --cpu --optimizer adam "
        "--lr 0.02 --max-tokens 1000 --max-epoch 4 --no-epoch-checkpoints --num-workers 0",
        work,
    )
    return cut


def log_probabilities(work, cut):
    (model,), _, task = checkpoint_utils.load_model_ensemble_and_task(
        [str(work / "checkpoints/checkpoint_best.pt")], {"data": str(work / "data-bin")}
    )
    for pair, pieces in list(zip(PAIRS, cut))[:4]:  # noqa: B905 (Python 3.7)
        source = task.source_dictionary.encode_line(pieces[0], add_if_not_exist=False).long()
        target = task.target_dictionary.encode_line(pieces[1], add_if_not_exist=False).long()
        logits = model.eval()(source[None], torch.tensor([len(source)]), target.roll(1)[None])[0]
        found = logits[0].log_softmax(1).gather(1, target[:, None])[:, 0]
        yield {"pair": pair, "log_probabilities": [round(value, 5) for value in found.tolist()]}


name, variant = VARIANTS[fairseq.__version__]
with tempfile.TemporaryDirectory() as temporary:
    work_folder, out = Path(temporary), Path(__file__).parent / name
    expected = list(log_probabilities(work_folder, train(work_folder, variant)))
    out.mkdir(exist_ok=True)
    (out / "expected.json").write_text(json.dumps(expected) + "\n")
    for file in ("checkpoints/checkpoint_best.pt", "spm.model", "data-bin/dict.*.txt"):
        for path in work_folder.glob(file):
            shutil.copy(path, out)
