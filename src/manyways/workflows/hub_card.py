"""A model card for the Hugging Face hub: what the model is, its scores and its licences."""

import json
import re
from contextlib import suppress
from pathlib import Path

from manyways.markdown import markdown_code, markdown_text
from manyways.models.manifest import ANCESTOR_ROLES, Manifest
from manyways.progress import counted
from manyways.scoring.verdicts import CAUTION
from manyways.text.languages import base_language
from manyways.text.varieties import variety_name
from manyways.workflows.verdict import student_verdict, verdict

# As their makers' cards state them, for when no copy of the card is on this machine.
_LICENCES = {
    r"google/(flan-t5|mt5|byt5)-\w+|google-t5/t5-\w+": "apache-2.0",
    r"facebook/m2m100_.+": "mit",
    r"facebook/nllb-200-.+": "cc-by-nc-4.0",
}
_USAGE = """```python
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

name = "."  # This folder, or its name on the hub.
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForSeq2SeqLM.from_pretrained(name)
written = model.generate(**tokenizer([input("A sentence: ")], return_tensors="pt", padding=True))
print(tokenizer.batch_decode(written, skip_special_tokens=True)[0])
```"""


def hub_card(manifest: Manifest) -> str:
    """Write the card. It quotes none of the user's text, and leaves the licence to the user."""
    tags, outcome = (manifest.source_language, manifest.target_language), manifest.outcome
    names = (manifest.origins[role] for role in ANCESTOR_ROLES if role in manifest.origins)
    parent = next(names, None) if manifest.pretrained else None
    is_on_the_hub = bool(parent and re.fullmatch(r"[\w.-]+/[\w.-]+", parent))
    languages = [code for tag in tags if re.fullmatch("[a-z]{2,3}", code := base_language(tag))]
    metadata = {
        "library_name": "transformers",
        "pipeline_tag": "translation",
        "tags": ["translation", "manyways"],
        "language": list(dict.fromkeys(languages)),
        "base_model": parent if is_on_the_hub else None,
        "metrics": ["bleu", "chrf"] if outcome else None,
    }
    source, target = (markdown_text(variety_name(tag)) for tag in tags)
    if outcome is None:
        scores = ["This model has not been scored.", CAUTION]
    elif "teacher" in manifest.origins:
        scores = student_verdict(outcome)
    else:
        scores = verdict(outcome, is_paraphraser=tags[0] == tags[1])
    trained = f" It was trained on {counted(outcome.training_pairs, 'pair')}." if outcome else ""
    paragraphs = [
        # JSON is also YAML.
        "\n".join(["---", *(f"{k}: {json.dumps(v)}" for k, v in metadata.items() if v), "---"]),
        f"# Translator from {source} to {target}",
        f"Made with {manifest.written_by}.{trained}",
        "## Use",
        "It needs transformers 5 or later. Give it one sentence at a time.",
        _USAGE,
        "## Scores",
        *scores,
        "manyways measures scores with its checks that numbers, names and format fields come "
        "through. transformers makes no such checks.",
        "## Licence",
        _ancestry(parent, is_on_the_hub, manifest.pretrained),
        "The licences of all its sources may bind the model:",
        "\n".join(f"- {role}: {markdown_code(name)}" for role, name in manifest.origins.items()),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _ancestry(parent: str | None, is_on_the_hub: bool, is_pretrained: bool) -> str:
    if not is_pretrained:
        return "It has no pretrained parent from Hugging Face."
    name = markdown_code(parent) if parent else "a pretrained model"
    if licence := parent and is_on_the_hub and _licence_of(parent):
        return f"It derives from {name}, whose licence is {markdown_code(licence)}."
    return (
        f"It derives from {name}, whose licence is not on record here. Look it up before sharing."
    )


def _licence_of(name: str) -> str | None:
    """The licence in the downloaded copy of a model's card, or else its known one."""
    from huggingface_hub import ModelCard, try_to_load_from_cache  # noqa: PLC0415 (slow)

    with suppress(OSError, ValueError):
        card = try_to_load_from_cache(name, "README.md")
        if isinstance(card, str) and (licence := ModelCard.load(Path(card)).data.get("license")):
            return licence if isinstance(licence, str) else ", ".join(licence)
    return next((own for names, own in _LICENCES.items() if re.fullmatch(names, name)), None)
