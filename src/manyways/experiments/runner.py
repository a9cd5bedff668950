"""Training and testing one run of a plan."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from manyways import __version__
from manyways.corpus.monolingual import read_monolingual
from manyways.corpus.pairs import Corpus, Texts
from manyways.corpus.reading import read_corpus
from manyways.errors import InputError
from manyways.experiments.plan import Method, Plan, PlannedModel, RunId, locate, locate_all
from manyways.experiments.results import Result, read_result, write_result
from manyways.experiments.splits import Splits
from manyways.machine import thread_count
from manyways.models.folder import ModelFolder
from manyways.models.hub import open_model
from manyways.progress import log
from manyways.storage import folder_lock
from manyways.text.spans import joined
from manyways.training.hardware import release_freed_memory
from manyways.translation.engine import TranslatorInput
from manyways.translation.opening import open_engine
from manyways.workflows.machine_translations import new_sentences
from manyways.workflows.related import Related, read_related
from manyways.workflows.report import outcome_of
from manyways.workflows.train import train

_MODEL_OPTIONS = ("paraphraser", "parent", "init", "back_translator", "model")


@dataclass
class Runner:
    plan: Plan
    plan_file: Path
    out: Path
    threads: int | None
    device: str
    overwrite: bool
    _data: dict[str, Splits] = field(default_factory=dict)
    _mono: dict[str, Texts] = field(default_factory=dict)
    _also: dict[str, list[Related]] = field(default_factory=dict)
    _trained: set[str] = field(default_factory=set)

    def data(self, corpus: str, method: str | None = None) -> Splits:
        weights = self._weights(self.plan.methods[method]) if method else {}
        if (key := f"{corpus} {weights}") not in self._data:
            self._data[key] = Splits.read(self.plan.corpora[corpus], self.plan_file, weights)
        return self._data[key]

    def _monolingual(self, corpus: str) -> Texts:
        """Read the monolingual text, less the test references that it would teach."""
        if corpus not in self._mono:
            text = read_monolingual(self._files(self.plan.corpora[corpus].mono), None)
            self._mono[corpus] = new_sentences(text, self.data(corpus).test.targets)
        return self._mono[corpus]

    def _related(self, corpus: str) -> list[Related]:
        """Read the related corpora, less the pairs that have a test sentence."""
        if corpus not in self._also:
            planned, data = self.plan.corpora[corpus], self.data(corpus)
            languages = planned.source_language, planned.target_language
            main = data.training_pairs("all")
            related = read_related(self._files(planned.also), main, languages, read_corpus)
            self._also[corpus] = [each.without(data.test) for each in related]
        return self._also[corpus]

    def _words(self, corpus: str) -> Corpus:
        planned = self.plan.corpora[corpus]
        return read_corpus(self._files(planned.words), **planned.languages)

    def _weights(self, table: Method | PlannedModel) -> dict[str, float]:
        return {locate(name, self.plan_file): weight for name, weight in table.weights.items()}

    def result(self, run_id: RunId) -> Result | None:
        """Read a run's result, or None if it is not done or is to be overwritten."""
        result = read_result(self.out / str(run_id))
        if result is None or result.definition == self._definition(run_id):
            return result
        if self.overwrite:
            return None
        raise InputError(
            f"{self.out / str(run_id)} holds a run with other data or settings than the plan's. "
            "Give the method another name, or add --overwrite to train it again."
        )

    def run(self, run_id: RunId, within: tuple[str, ...] = ()) -> bool:
        """Train and test a run, unless it is done or taken. Runs `within` need it, and wait."""
        folder = self.out / str(run_id)
        with folder_lock(folder, wait=bool(within)) as held:
            if not held or self.result(run_id):
                return False
            options = self._options(self.plan.methods[run_id.method], (*within, str(run_id)))
            log.info("\n%s", run_id)
            write_result(folder, self._train_and_test(run_id, options))
        release_freed_memory()
        return True

    def _train_and_test(self, run_id: RunId, options: dict[str, Any]) -> Result:
        corpus, method = self.plan.corpora[run_id.corpus], self.plan.methods[run_id.method]
        data, languages = self.data(run_id.corpus, run_id.method), corpus.languages
        pairs, outcome = data.training_pairs(run_id.pairs), None
        if method.model:
            model = open_model(options["model"], **languages, prompt=method.prompt)
        else:
            model = ModelFolder(self.out / str(run_id) / "model")
            mono = self._monolingual(run_id.corpus) if method.mono else None
            options |= {"valid": data.valid, "mono": mono, "seed": run_id.seed}
            related = self._related(run_id.corpus) if method.also else []
            words = self._words(run_id.corpus) if method.words else None
            if method.also == "joined":
                others = (each.without(data.valid) if data.valid else each for each in related)
                pairs, related = Corpus.join([pairs, *(each.corpus for each in others)]), []
            train(pairs, out=model.path, also=related, words=words, **languages, **options)
            outcome = outcome_of(model)
        engine = open_engine(model, None, None, self.threads, "cpu")
        lines = zip(data.test.sources, data.test.follows().tolist(), strict=True)
        jobs = engine.start([TranslatorInput([text], follows=follows) for text, follows in lines])()
        return Result(
            version=__version__,
            definition=self._definition(run_id),
            training_pairs=len(data.training_pairs(run_id.pairs)),
            epochs=outcome.history[-1].epoch if outcome else 0,
            threads=thread_count(self.threads),
            stage_seconds=outcome.stage_seconds if outcome else {},
            validation_bleu=outcome.bleu if outcome else None,
            translations=[joined(job.best()) for job in jobs],
        )

    def _options(self, table: Method | PlannedModel, within: tuple[str, ...]) -> dict[str, Any]:
        options = table.model_dump(
            include=set(Method.model_fields) - {"mono", "also", "words", "weights"},
            exclude_none=True,
        )
        for key in options.keys() & _MODEL_OPTIONS:
            options[key] = ",".join(self._model(name, within) for name in options[key].split(","))
        return dict(options, threads=self.threads, device=self.device, overwrite=self.overwrite)

    def _model(self, name: str, within: tuple[str, ...]) -> str:
        """Resolve a name: a model or a run of the plan, a folder, or a Hugging Face name."""
        if name in within:
            raise InputError(f"In {self.plan_file}, {name} needs itself. Name another model.")
        if run_id := self.plan.run_named(name):
            self.run(run_id, within)
            if given := self.plan.methods[run_id.method].model:
                return self._model(given, (*within, name))
            return str(self.out / name / "model")
        if name not in self.plan.models:
            path = locate(name, self.plan_file)
            return path if Path(path).exists() or name[:1] in "$~./" else name
        planned, folder = self.plan.models[name], ModelFolder(self.out / f"{name}.shared" / "model")
        if name in self._trained:
            return str(folder)
        train_it = partial(
            train,
            self._files(planned.train),
            **planned.languages,
            valid=self._files(planned.valid) or None,
            out=folder.path,
            weights=self._weights(planned),
            **self._options(planned, (*within, name)),
        )
        with folder_lock(folder.path.parent, wait=True):
            try:
                train_it(overwrite=False)  # A model that the plan has not changed is kept.
            except InputError:
                if not self.overwrite:
                    raise
                train_it(overwrite=True)
        self._trained.add(name)
        return str(folder)

    def _files(self, names: list[str] | None) -> list[str]:
        return locate_all(names, self.plan_file)

    def _definition(self, run_id: RunId, within: tuple[RunId, ...] = ()) -> dict[str, Any]:
        data, method = self.data(run_id.corpus), self.plan.methods[run_id.method]
        parts = data.training_pairs(run_id.pairs), data.valid, data.test
        fingerprints = [part.fingerprint() for part in parts if part]
        if method.mono:
            fingerprints.append(self._monolingual(run_id.corpus).fingerprint())
        if method.also:
            fingerprints += [each.corpus.fingerprint() for each in self._related(run_id.corpus)]
        if method.words:
            fingerprints.append(self._words(run_id.corpus).fingerprint())
        names = ",".join(getattr(method, key) or "" for key in _MODEL_OPTIONS).split(",")
        tables = {name: self.plan.models[name] for name in names if name in self.plan.models}
        models = {name: table.model_dump(exclude_defaults=True) for name, table in tables.items()}
        for run in filter(None, map(self.plan.run_named, names)):
            if run not in within:
                models[str(run)] = self._definition(run, (*within, run_id))
        own = method.model_dump(exclude_defaults=True)
        return {"data": fingerprints, "method": own, "models": models}
