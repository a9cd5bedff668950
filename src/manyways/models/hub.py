"""MODEL as users name it: a model folder, or a Hugging Face model, which is converted once."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

from manyways.errors import InputError
from manyways.models.folder import ModelFolder
from manyways.models.manifest import FORMAT_VERSION
from manyways.progress import log
from manyways.storage import PathLike, cache_folder
from manyways.text.languages import LanguagePair, best_matches, language_tag
from manyways.text.varieties import closest_variety


def is_hugging_face(name: PathLike) -> bool:
    """Whether this is a folder that Hugging Face wrote, or a name like `owner/model`."""
    path, text = Path(name), str(name)
    if path.exists():
        is_ours = any((path / own).exists() for own in ("model.json", "model.bin"))
        return (path / "config.json").is_file() and not is_ours
    is_name = isinstance(name, str) and not text.startswith((".", "/", "~")) and "\\" not in text
    return is_name and text.count("/") <= 1


def open_model(
    name: PathLike,
    source_language: str | None = None,
    target_language: str | None = None,
    prompt: str | None = None,
) -> ModelFolder:
    """Open a model. Languages must fit a model folder's, and choose a Hugging Face model's."""
    if is_hugging_face(name):
        if not (source_language and target_language):
            raise InputError(
                f"{name} is not a model folder. If it is a Hugging Face model, "
                "name its languages with --from and --to."
            )
        return _converted(str(name), LanguagePair.of(source_language, target_language), prompt)
    folder = ModelFolder.open(name)
    if folder.manifest.kind == "summariser":
        raise InputError(f"{folder} writes text from tables. Use it with `summaries write`.")
    reads, writes = folder.manifest.source_language, folder.manifest.target_language

    def fits(*own: str) -> bool:
        asked = zip((source_language, target_language), own, strict=True)
        return all(_is_named_by(label, tag) for label, tag in asked if label)

    if not fits(reads, writes) and fits(writes, reads) and (other := folder.other_direction):
        return other
    if not fits(reads, writes):
        raise InputError(
            f"{folder} turns {reads} into {writes}, not {source_language or reads} into "
            f"{target_language or writes}. Choose another model, or other languages."
        )
    if prompt is not None and prompt != folder.manifest.source_vocabulary.prompt:
        raise InputError(f"{folder} keeps the prompt that it was made with. Leave out --prompt.")
    return folder


def _is_named_by(label: str, tag: str) -> bool:
    """Whether `label` fits a model's language. A bare `sr` may be in any script, but not `zh`."""
    wanted = language_tag(label)
    is_bare = tag != "zh" and "-" not in tag
    return bool(closest_variety(label, [tag]) or (is_bare and best_matches(wanted, [tag])))


def _converted(name: str, languages: LanguagePair, prompt: str | None) -> ModelFolder:
    files = sorted(Path(name).resolve().iterdir()) if Path(name).is_dir() else []
    origin = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files] or name
    # A translator that was converted without a shortlist is converted again.
    extras = [] if languages.source == languages.target else ["shortlist"]
    identity = json.dumps([FORMAT_VERSION, origin, str(languages), prompt, *extras])
    path = cache_folder() / "models" / hashlib.sha256(identity.encode()).hexdigest()[:16]
    if not path.exists():
        log.info("Converting %s, once, into %s.", name, path)
        # In a process of its own, so that this one stays free of PyTorch and its memory.
        command = [sys.executable, "-m", "manyways", "import", "--out", str(path)]
        command += [f"--from={languages.source}", f"--to={languages.target}"]
        command += [] if prompt is None else [f"--prompt={prompt}"]
        done = subprocess.run(
            [*command, "--", name],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if not path.exists():  # Another process may have finished it first.
            problem = done.stderr.rpartition("Error: ")[2].strip()
            raise InputError(problem or f"Converting {name} was stopped. Free some memory.")
    return ModelFolder.open(path)
