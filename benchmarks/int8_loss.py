"""What int8 costs a model: python -m benchmarks.int8_loss MODEL SOURCE REFERENCE."""

import shutil
import sys
import tempfile
from pathlib import Path

import manyways
from manyways.formats.lines import TextFile
from manyways.models.folder import ModelFolder
from manyways.networks.conversion import write_runtime
from manyways.networks.storage import load_network

model, source, reference = sys.argv[1:]
lines = list(TextFile(Path(source)))
with tempfile.TemporaryDirectory() as scratch:
    in_float = ModelFolder(shutil.copytree(model, Path(scratch, "model")))
    write_runtime(load_network(in_float), in_float.runtime_folder, "float32")
    outputs = [manyways.Translator(path).translate(lines) for path in (in_float.path, model)]
for name, system in zip(
    ("float32", "int8"), manyways.score(reference, *outputs).systems, strict=True
):
    print(f"{name:8} BLEU {system.bleu:.2f}, chrF {system.chrf:.2f}")
