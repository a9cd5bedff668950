"""A version of a project's model: the child process that trains it, and its scores."""

import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import psutil

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import is_worth_distilling
from manyways.progress import log
from manyways.server.running import without_options
from manyways.storage import flush_folder, new_folder
from manyways.text.languages import LanguagePair
from manyways.translation.evaluation import evaluate
from manyways.translation.translator import Translator
from manyways.workbench.files import read_record, save, save_record
from manyways.workbench.held_out import HeldOut
from manyways.workbench.pairs import Pair, PairFile, json_lines
from manyways.workbench.progress import Progress

# -P keeps the working folder, which holds the user's files, off the path of modules.
COMMAND = [sys.executable, "-P", "-m", "manyways"]
RECIPE = "recipe.toml"
SECONDS_TO_STOP = 60
_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_SAMPLES, _SAMPLES = 0.25, 20, 3

State = Literal["training", "stopping", "testing", "stopped", "failed", "ready"]


class Version:
    """A folder of `versions/`. It has its own copy of the pairs, so that its run can go on."""

    def __init__(self, folder: Path, test: HeldOut, threads: int | None) -> None:
        self.folder, self.number, self.model = folder, int(folder.name), folder / "model"
        self.languages, self._test, self._threads = test.languages, test, threads
        self._record_file, self._log = folder / "version.json", folder / "log.txt"
        self._evaluation_file = folder / "evaluation.json"
        self.record = read_record(self._record_file, "created", "minutes", "base", "pairs")
        self.progress = Progress(folder / "events.jsonl")
        self.samples: list[dict[str, str]] = []
        self._activity: State | None = None
        self._process = self._running_process()
        if not self.is_ready and (self._process or self._is_trained()):
            self._watch()

    @staticmethod
    def write(
        folder: Path,
        languages: LanguagePair,
        files: Mapping[str, Sequence[Pair]],
        recipe: Path,
        record: Mapping[str, Any],
    ) -> None:
        """Make the folder of a version that has not begun."""
        with new_folder(folder) as staging:
            for name, pairs in files.items():
                if pairs:
                    save(staging / f"{name}.jsonl", json_lines(pairs, languages))
            if recipe.exists():
                shutil.copy(recipe, staging / RECIPE)
            save_record(staging / "version.json", {"created": round(time.time()), **record})
        flush_folder(folder.parent)

    @property
    def is_ready(self) -> bool:
        return self._evaluation_file.exists()

    @property
    def is_busy(self) -> bool:
        return self._activity is not None

    @property
    def state(self) -> State:
        activity = self._activity
        return "ready" if self.is_ready else activity or ("failed" if self.error else "stopped")

    @property
    def error(self) -> str | None:
        """Why the last run failed. Its log also has the errors that come before any event."""
        lines = self._log.read_text("utf-8", "replace").splitlines() if self._log.exists() else []
        for number, line in reversed(list(enumerate(lines))):
            if line.startswith("Error: "):
                return without_options("\n".join(lines[number:]).removeprefix("Error: "))
            if line.startswith("Traceback") and lines[-1] != "KeyboardInterrupt":
                return lines[-1]
        return None

    @cached_property
    def evaluation(self) -> dict[str, Any]:
        return read_record(self._evaluation_file, "chrf", "sentences")

    @cached_property
    def distill_command(self) -> str | None:
        """The command that makes a small copy of the finished model, if that is worth it."""
        arguments = ["manyways", "distill", str(self.model.absolute()), "--out", "small-model"]
        quoted = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        with suppress(InputError, OSError):
            return quoted(arguments) if is_worth_distilling(ModelFolder(self.model)) else None
        return None

    @cached_property
    def learnt(self) -> frozenset[tuple[str, str]]:
        """The pairs that the project had for training when this version began."""
        files = (PairFile(self.folder / f"{n}.jsonl", self.languages) for n in ("pairs", "words"))
        return frozenset(pair[:2] for file in files for pair in file.read())

    def start(self) -> None:
        """Begin the run, or go on with it. The process outlives the page, and a killed server."""
        base, minutes = self.record["base"], self.record["minutes"]
        options = {
            "--from": self.languages.source,
            "--to": self.languages.target,
            "--out": self.model.name,
            "--events": self.progress.path.name,
            "--minutes": minutes,
            "--threads": self._threads,
            "--init": base and Path("..", str(base), self.model.name),
            "--words": not base and (self.folder / "words.jsonl").exists() and "words.jsonl",
            "--recipe": (self.folder / RECIPE).exists() and RECIPE,
        }
        # The preview showed the doubtful pairs, and each confirmed one is meant to be learnt.
        arguments = ["train", "new.jsonl" if base else "pairs.jsonl", "--keep-doubtful"]
        arguments += [f"{option}={value}" for option, value in options.items() if value]
        with self._log.open("wb") as output:
            self._process = psutil.Popen(
                [*COMMAND, *arguments],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._watch()
        with suppress(psutil.Error):  # The editor must stay quick while it runs.
            self._process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))

    def stop(self) -> None:
        """Ask the run to save and end."""
        if self._process and self._activity == "training":
            self._activity = "stopping"
            with suppress(psutil.Error):
                self._process.terminate()

    def close(self) -> None:
        self.stop()
        if self.is_busy:
            log.info("Saving the training of version %d. The page can resume it.", self.number)
            self._watcher.join(SECONDS_TO_STOP)

    def _running_process(self) -> psutil.Process | None:
        """Find the run that an earlier server began, which works in this folder."""
        if self.is_ready:
            return None
        events = f"--events={self.progress.path.name}"
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if events in process.cmdline() and self.folder.samefile(process.cwd()):
                    return process
        return None

    def _is_trained(self) -> bool:
        with suppress(InputError):
            return ModelFolder(self.model).manifest.outcome is not None
        return False

    def _watch(self) -> None:
        self._activity = "training" if self._process else "testing"
        self._watcher = threading.Thread(target=self._follow, daemon=True)
        self._watcher.start()

    def _follow(self) -> None:
        """Wait for the run, and then score its model on the test set."""
        try:
            code = self._wait(self._process) if self._process else 0
            if self._is_trained():
                self._activity = "testing"
                result = evaluate(self.model, self._test.folder, threads=self._threads)
                save_record(self._evaluation_file, result.as_dict())
            elif (code or 0) < 0 and self._activity == "training":
                raise InputError("The system ended the training, perhaps for lack of memory.")
        except (InputError, OSError, RuntimeError) as error:
            with self._log.open("a", encoding="utf-8") as output:
                print(f"\nError: {error}", file=output)
        finally:
            self._process = self._activity = None

    def _wait(self, process: psutil.Process) -> int | None:
        """Wait for a process's exit code. Meanwhile, try each model that it publishes."""
        seen, last_tried = 0, float("-inf")
        while True:
            with suppress(psutil.TimeoutExpired):
                return process.wait(_SECONDS_BETWEEN_LOOKS)
            with suppress(psutil.NoSuchProcess):
                # Only its parent can clear away an ended process, and that may be long gone.
                if process.status() == psutil.STATUS_ZOMBIE and not isinstance(
                    process, psutil.Popen
                ):
                    return None
            validations = len(self.progress.read()["curve"])
            is_due = time.monotonic() - last_tried > _SECONDS_BETWEEN_SAMPLES
            if validations > seen and is_due and self._take_samples():
                seen, last_tried = validations, time.monotonic()

    def _take_samples(self) -> bool:
        """Translate a few test sentences, which are chosen by length alone."""
        pairs = sorted(self._test.pairs, key=lambda pair: len(pair.source))
        steps = range(1, _SAMPLES + 1) if pairs else ()
        pairs = list(dict.fromkeys(pairs[len(pairs) * n // (_SAMPLES + 2)] for n in steps))
        try:
            texts = Translator(self.model, threads=1).translate([pair.source for pair in pairs])
        except (InputError, OSError, RuntimeError):  # The run is just writing the model.
            return False
        self.samples = [
            {"source": pair.source, "reference": pair.target, "translation": text}
            for pair, text in zip(pairs, texts, strict=True)
        ]
        return True
