"""Install manyways into the running Python for translating and serving only, without PyTorch."""

import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOR_TRAINING = ("torch", "transformers")

project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
needed = project["dependencies"] + project["optional-dependencies"]["serve"]
needed = [name for name in needed if not name.startswith(FOR_TRAINING)]
pip = [sys.executable, "-m", "pip", "install", "--quiet", *sys.argv[1:]]
subprocess.run([*pip, "--constraint", ROOT / "constraints.txt", *needed], check=True)
subprocess.run([*pip, "--no-deps", ROOT], check=True)
