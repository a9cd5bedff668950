"""How to install and start each tool on the workload.

All get residual dropout only, label smoothing of 0.1, Adam, and tied target embeddings.
"""

import os
import re
import subprocess
import sys
import venv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from benchmarks.training_speed import workload as shape
from benchmarks.training_speed.workload import Workload
from manyways.storage import cache_folder

HERE = Path(__file__).parent
_COUNTED = re.compile(r"^tokens (\d+)")


@dataclass(frozen=True)
class Tool:
    """`tokens` finds the real target tokens in the line that the tool prints for each update."""

    name: str
    command: list[str]
    tokens: re.Pattern[str]


def _environment(name: str, *installs: list[str]) -> Path:
    folder = cache_folder() / "peers" / name
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not (folder / ".installed").exists():
        venv.create(folder, with_pip=True)
        for arguments in installs:
            install = [programs / "python", "-m", "pip", "install", "--quiet", *arguments]
            subprocess.run(install, check=True, stdout=sys.stderr)
        (folder / ".installed").touch()
    return programs


def manyways(work: Workload, folder: Path, threads: int) -> Tool:
    sources, targets = work.token_counts()
    # Our batch size counts each pair's longer side.
    batch_tokens = (
        shape.TARGET_TOKENS_IN_A_BATCH * np.maximum(sources, targets).sum() / targets.sum()
    )
    recipe = f"""
        encoder_layers = {shape.LAYERS}
        decoder_layers = {shape.LAYERS}
        width = {shape.WIDTH}
        feed_forward_width = {shape.FEED_FORWARD_WIDTH}
        heads = {shape.HEADS}
        vocabulary_size = {shape.VOCABULARY_SIZE}
        joint_vocabulary = false
        dropout = {shape.DROPOUT}
        name_swapping = 0
        optimiser = "adamw"
        learning_rate = 0.0005
        batch_tokens = {round(batch_tokens)}
    """
    (folder / "recipe.toml").write_text(recipe)
    (folder / "pairs.tsv").write_text("".join(f"{s}\t{t}\n" for s, t in work.corpus), "utf-8")
    options = f"pairs.tsv --from sw --to en --out ours --recipe recipe.toml --threads {threads}"
    driver = [sys.executable, str(HERE / "drive_manyways.py")]
    return Tool("manyways", [*driver, "train", *options.split(), "--device", "cpu"], _COUNTED)


def sockeye(work: Workload, folder: Path, threads: int) -> Tool:
    """Its thread count comes from OMP_NUM_THREADS. It has no bfloat16 training on a CPU."""
    torch_version = torch.__version__.partition("+")[0]
    programs = _environment(
        "sockeye",
        [f"torch=={torch_version}", "numpy==1.26.*", "pyyaml", "sacrebleu", "packaging"],
        ["--no-deps", "sockeye==3.1.34"],
    )
    options = f"""
        --source source --target target --validation-source source --validation-target target
        --output sockeye --use-cpu --max-updates 1000 --checkpoint-interval 1000
        --decode-and-evaluate 0 --num-layers {shape.LAYERS}
        --transformer-model-size {shape.WIDTH} --num-embed {shape.WIDTH}
        --transformer-feed-forward-num-hidden {shape.FEED_FORWARD_WIDTH}
        --transformer-attention-heads {shape.HEADS} --weight-tying-type trg_softmax
        --transformer-dropout-prepost {shape.DROPOUT} --transformer-dropout-attention 0
        --transformer-dropout-act 0 --label-smoothing 0.1 --optimizer adam
        --batch-type word --batch-size {shape.TARGET_TOKENS_IN_A_BATCH}
        --batch-sentences-multiple-of 1 --bucket-width 4 --max-seq-len {shape.LONGEST_SENTENCE}
    """
    driver = [str(programs / "python"), str(HERE / "drive_sockeye.py")]
    return Tool("Sockeye", [*driver, *options.split()], _COUNTED)


def marian(work: Workload, folder: Path, threads: int) -> Tool:
    programs = _environment("marian", ["pymarian==1.12.42"])
    options = f"""
        --train-sets source target --vocabs source.yml target.yml --model marian.npz
        --cpu-threads {threads} --sync-sgd --workspace 3000 --type transformer
        --enc-depth {shape.LAYERS} --dec-depth {shape.LAYERS} --dim-emb {shape.WIDTH}
        --transformer-dim-ffn {shape.FEED_FORWARD_WIDTH} --transformer-heads {shape.HEADS}
        --transformer-ffn-activation relu --transformer-preprocess n --transformer-postprocess da
        --transformer-postprocess-top n --tied-embeddings --transformer-dropout {shape.DROPOUT}
        --label-smoothing 0.1 --optimizer adam --max-length {shape.LONGEST_SENTENCE}
        --mini-batch-words {shape.TARGET_TOKENS_IN_A_BATCH} --maxi-batch 1000 --maxi-batch-sort trg
        --cost-type ce-sum --disp-freq 1 --disp-label-counts --after-batches 1000 --seed 1
    """
    command = [str(programs / "pymarian"), *options.split()]
    return Tool("Marian", command, re.compile(r"Cost \S+ \* ([\d,]+)"))
