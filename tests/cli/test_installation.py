"""The package as a user gets it: built, installed elsewhere, and run away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import httpx2
from libretranslatepy import LibreTranslateAPI

from tests.support import serving

ROOT = Path(__file__).parents[2]


def test_the_demo_runs_from_an_installed_wheel(tmp_path):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT], check=True
    )
    subprocess.run(
        [*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")], check=True
    )
    assert (site / "manyways" / "py.typed").exists()
    assert (site / "manyways" / "experiments" / "report.html").exists()

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site), "HF_HUB_OFFLINE": "1"}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, encoding="utf-8")

    assert python("-c", "import manyways; print(manyways.__file__)").startswith(str(site))
    report = python("-m", "manyways", "demo", "--threads", "1")
    scores = dict(re.findall(r"^(plain|smrt) +([\d.]+) ±", report, re.MULTILINE))
    assert float(scores["plain"]) > 50
    assert float(scores["smrt"]) > 50
    assert "synthetic" in report
    assert re.search("smrt is .* plain|disagree", report)


def test_the_dockerfiles_steps_give_a_server_without_torch(translator_folder, tmp_path):
    venv.create(tmp_path / "venv", with_pip=True)
    python = str(tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python")
    for line in (ROOT / "Dockerfile").read_text().splitlines():
        step, *words = line.replace(" /manyways", f" {tmp_path}/manyways").split() or [""]
        for name in words[:-1] if step == "COPY" else ():
            Path(words[-1]).mkdir(exist_ok=True, parents=True)
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, words[-1], dirs_exist_ok=True)
            else:
                shutil.copy(ROOT / name, words[-1])
        if step == "RUN":
            subprocess.run([python, *words[1:], "--no-compile"], check=True)

    command = [python, "-I", "-m", "manyways"]
    with serving(translator_folder, command=command) as (_, url):
        assert (
            LibreTranslateAPI(url).translate("Mi madre busca un mapa.", "es", "en").endswith("map.")
        )
        assert "Drop a document" in httpx2.get(url, trust_env=False).text
    arguments = ["train", "x", "--from", "es", "--to", "en", "--out", tmp_path / "m"]
    training = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
    assert (training.returncode, "needs the package torch" in training.stderr) == (1, True)
