"""The package as a user gets it: built, installed elsewhere, and run away from the checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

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
