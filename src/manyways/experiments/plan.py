"""An experiment's plan: which corpora, sizes, methods and seeds to try."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from manyways.corpus.opus import SCHEME
from manyways.errors import InputError, nearest_name
from manyways.models.recipe import Count, Positive, Size, check_settings
from manyways.models.toml_file import TomlFile

# Names become folders.
Name = Annotated[str, Field(pattern=r"^\w[\w+-]*$")]
_as_list = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Files = Annotated[list[str], _as_list, Field(min_length=1)]
Seeds = Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], _as_list, Field(min_length=1)]
Amount = Count | Literal["all"]
Metric = Literal["bleu", "chrf"]
# What a corpus may have beside its pairs, for the methods that have the same key.
_FURTHER_DATA = {
    "mono": "back-translates",
    "also": "learns from another corpus",
    "words": "reads words",
}


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class _Options(_Table):
    """The options of `train`. `paraphraser`, `parent` and `init` may name models or runs."""

    paraphraser: str | None = None
    smrt: Literal["bank", "exact"] | None = None
    parent: str | None = None
    init: str | None = None
    prompt: str | None = None
    both_directions: bool | None = None
    context: Count | None = None
    context_method: Literal["joined", "hierarchical"] | None = None
    weights: dict[str, Positive] = {}
    size: Size | None = None
    epochs: Count | None = None
    minutes: Positive | None = None
    recipe: dict[str, Any] = {}


class Method(_Options):
    """A way to train, or a `model` to test as it is. That and `back_translator` may be runs."""

    mono: bool = False
    also: Literal["apart", "joined"] | None = None
    words: bool = False
    back_translator: str | None = None
    model: str | None = None


class _Bitext(_Table):
    train: Files
    source_language: str = Field(alias="from")
    target_language: str = Field(alias="to")

    @property
    def languages(self) -> dict[str, Any]:
        return self.model_dump(include={"source_language", "target_language"})


class PlannedModel(_Options, _Bitext):
    """A model that runs need, such as a teacher. It is trained when one first needs it."""

    valid: Files | None = None


class PlannedCorpus(_Bitext):
    # An empty list leaves validation to `train`.
    valid: Annotated[list[str], _as_list] | None = None
    test: Files | None = None
    held_out: Count | None = None
    mono: Files | None = None
    also: Files | None = None
    words: Files | None = None
    pairs: Annotated[list[Amount], _as_list, Field(min_length=1)] = ["all"]
    methods: Annotated[list[Name], Field(min_length=1)] | None = None
    seeds: Seeds | None = None


@dataclass(frozen=True)
class RunId:
    corpus: str
    pairs: int | str
    method: str
    seed: int

    def __str__(self) -> str:
        return f"{self.corpus}/{self.pairs}/{self.method}/{self.seed}"


class Plan(_Table):
    title: str = "Experiment"
    metric: Metric = "bleu"
    seeds: Seeds = [1]
    models: dict[Name, PlannedModel] = {}
    corpora: Annotated[dict[Name, PlannedCorpus], Field(min_length=1)]
    methods: Annotated[dict[Name, Method], Field(min_length=1)]

    def methods_of(self, corpus: str) -> list[str]:
        """List a corpus's methods. The first is the baseline."""
        return list(dict.fromkeys(self.corpora[corpus].methods or self.methods))

    def seeds_of(self, corpus: str) -> list[int]:
        return list(dict.fromkeys(self.corpora[corpus].seeds or self.seeds))

    def runs(self) -> Iterator[RunId]:
        """List the runs, in an order that finishes one comparison before it starts the next."""
        for name, corpus in self.corpora.items():
            for pairs in dict.fromkeys(corpus.pairs):
                for seed in self.seeds_of(name):
                    yield from (
                        RunId(name, pairs, method, seed) for method in self.methods_of(name)
                    )

    def run_named(self, name: str) -> RunId | None:
        return next((run_id for run_id in self.runs() if str(run_id) == name), None)


def read_plan(path: Path) -> Plan:
    """Read and check a plan. All mistakes are reported before anything is trained."""
    file = TomlFile(path)
    try:
        plan = Plan.model_validate(file.content)
    except ValidationError as failure:
        raise InputError("\n".join(_describe(file, error) for error in failure.errors())) from None
    tables: dict[str, Any] = {"methods": plan.methods, "models": plan.models}
    for section, entries in tables.items():
        for name, entry in entries.items():
            places = {key: file.place(section, name, "recipe", key) for key in entry.recipe}
            check_settings(entry.recipe, places)
    for name, own in plan.methods.items():
        if own.back_translator and not own.mono:
            place = file.place("methods", name, "back_translator")
            raise InputError(f"{place}: {name} has no text to translate. Add mono = true.")
        if own.model and (others := sorted(own.model_fields_set - {"model", "prompt"})):
            raise InputError(
                f"{file.place('methods', name, others[0])}: {name} tests a model as it is, so "
                f"{others[0]} has no effect. Leave it out, or write init in place of model."
            )
    for name, corpus in plan.corpora.items():
        for method in plan.methods_of(name):
            if method not in plan.methods:
                place = file.place("corpora", name, "methods")
                advice = nearest_name(method, plan.methods)
                raise InputError(f"{place}: there is no [methods.{method}]. {advice}")
            for key, use in _FURTHER_DATA.items():
                if getattr(plan.methods[method], key) and not getattr(corpus, key):
                    raise InputError(
                        f"{file.place('corpora', name)}: {method} {use}. Give this corpus "
                        f'{key} = "FILE", or a list of methods without that one.'
                    )
    return plan


def _describe(file: TomlFile, error: Any) -> str:
    keys = [str(key) for key in error["loc"]]
    if error["type"] == "missing":
        return f"{file.place(*keys)}: {'.'.join(keys)} is missing. Add it."
    if error["type"] != "extra_forbidden":
        return f"{file.place(*keys)}: {error['input']!r} is not allowed here. {error['msg']}."
    tables: dict[str, Any] = {"models": PlannedModel, "corpora": PlannedCorpus, "methods": Method}
    fields = (tables[keys[0]] if keys[1:] else Plan).model_fields
    known = [field.alias or name for name, field in fields.items()]
    return f"{file.place(*keys)}: '{keys[-1]}' is not a key here. {nearest_name(keys[-1], known)}"


def locate(name: str, plan_file: Path) -> str:
    """A file that a plan names, with `$VARIABLES` and `~` filled in, from the plan's folder."""
    expanded = os.path.expandvars(name)
    if unset := re.search(r"\$\{?(\w+)", expanded):
        raise InputError(f"{plan_file} uses ${unset[1]}. Set that environment variable.")
    return name if name.startswith(SCHEME) else str(plan_file.parent / Path(expanded).expanduser())


def locate_all(names: list[str] | None, plan_file: Path) -> list[str]:
    return [locate(name, plan_file) for name in names or ()]
