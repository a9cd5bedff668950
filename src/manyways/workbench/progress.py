"""How far a run has come, from the events that it writes. docs/events.md describes them."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from manyways.progress import Event


class Progress:
    def __init__(self, path: Path) -> None:
        self.path, self._bytes_read, self._lock = path, 0, threading.Lock()
        self._now: dict[str, Any] = {"stage": None, "fraction": None, "seconds_left": None}
        self._curve: dict[int, tuple[float, float]] = {}
        self._notices: dict[str, str] = {}

    def read(self) -> dict[str, Any]:
        """Take in the whole lines that are new, and sum the run up."""
        with self._lock:
            with suppress(FileNotFoundError), self.path.open("rb") as file:
                file.seek(self._bytes_read)
                for line in (line for line in file if line.endswith(b"\n")):
                    self._bytes_read += len(line)
                    with suppress(ValueError, KeyError, TypeError):  # A killed run's half line.
                        self._take(json.loads(line))
            return self._now | {
                "curve": [point for _, point in sorted(self._curve.items())],
                "notices": [{"text": text, "level": own} for text, own in self._notices.items()],
            }

    def _take(self, event: Event) -> None:
        match event["event"]:
            case "started":
                self._now |= {"stage": None, "seconds_left": None}
            case "stage" if not event["within"]:
                self._now |= {"stage": event["name"], "seconds_left": None}
            case "progress" if self._now["stage"] == "training":
                self._now |= {key: event[key] for key in ("fraction", "seconds_left")}
            case "validation":
                self._curve[event["update"]] = event["epoch"], event["loss"]
            case "notice" if not event["text"].startswith("Saved at update"):
                # Here each training is a new version, which overwrites nothing.
                self._notices[event["text"].replace(" with --overwrite", "")] = event["level"]
