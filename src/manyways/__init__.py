"""Train a small, fast, offline translator from a few thousand sentence pairs.

The names in `__all__` are the public API. Every module below this one is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from manyways.answers.generate import AnswerGenerator
    from manyways.answers.output import Answer
    from manyways.answers.scoring import AnswerScores, score_answers
    from manyways.answers.train import AnswerTrainingResult, train_answers
    from manyways.benchmarking.bench import bench
    from manyways.benchmarking.results import BenchResult, Measurement
    from manyways.corpus.opus import OpusCorpus, search_corpora
    from manyways.corpus.reading import read_corpus
    from manyways.corpus.shared_translations import find_paraphrases
    from manyways.corpus.splitting import split_corpus
    from manyways.distillation.distill import DistillationResult, distill
    from manyways.errors import InputError
    from manyways.experiments.grid import ExperimentResult, experiment
    from manyways.models.export import export
    from manyways.paraphrasing.inspection import ParaphraserReport, judge_paraphraser
    from manyways.paraphrasing.paraphrase import paraphrase
    from manyways.scoring.metrics import Scores, SystemScore, score
    from manyways.server.serve import serve
    from manyways.summaries.extractor import train_extractor
    from manyways.summaries.results import Summary
    from manyways.summaries.scoring import SummaryScores, score_summaries
    from manyways.summaries.train import SummaryTrainingResult, train_summaries
    from manyways.summaries.translating import translate_summaries
    from manyways.summaries.tuples import ContentScores, score_tuples
    from manyways.summaries.write import write_summaries
    from manyways.translation.results import Translation
    from manyways.translation.translator import Translator
    from manyways.workflows.demo import demo
    from manyways.workflows.importing import import_model
    from manyways.workflows.train import TrainingResult, train

__all__ = [
    "Answer",
    "AnswerGenerator",
    "AnswerScores",
    "AnswerTrainingResult",
    "BenchResult",
    "ContentScores",
    "DistillationResult",
    "ExperimentResult",
    "InputError",
    "Measurement",
    "OpusCorpus",
    "ParaphraserReport",
    "Scores",
    "Summary",
    "SummaryScores",
    "SummaryTrainingResult",
    "SystemScore",
    "TrainingResult",
    "Translation",
    "Translator",
    "bench",
    "demo",
    "distill",
    "experiment",
    "export",
    "find_paraphrases",
    "import_model",
    "judge_paraphraser",
    "paraphrase",
    "read_corpus",
    "score",
    "score_answers",
    "score_summaries",
    "score_tuples",
    "search_corpora",
    "serve",
    "split_corpus",
    "train",
    "train_answers",
    "train_extractor",
    "train_summaries",
    "translate_summaries",
    "write_summaries",
]

# Imported on first use, so that translating never loads PyTorch.
_MODULES = {
    "ContentScores": "summaries.tuples",
    "score_tuples": "summaries.tuples",
    "SummaryScores": "summaries.scoring",
    "score_summaries": "summaries.scoring",
    "train_extractor": "summaries.extractor",
    "Summary": "summaries.results",
    "translate_summaries": "summaries.translating",
    "write_summaries": "summaries.write",
    "SummaryTrainingResult": "summaries.train",
    "train_summaries": "summaries.train",
    "AnswerTrainingResult": "answers.train",
    "train_answers": "answers.train",
    "AnswerScores": "answers.scoring",
    "score_answers": "answers.scoring",
    "Answer": "answers.output",
    "AnswerGenerator": "answers.generate",
    "BenchResult": "benchmarking.results",
    "Measurement": "benchmarking.results",
    "bench": "benchmarking.bench",
    "DistillationResult": "distillation.distill",
    "distill": "distillation.distill",
    "export": "models.export",
    "serve": "server.serve",
    "ExperimentResult": "experiments.grid",
    "experiment": "experiments.grid",
    "import_model": "workflows.importing",
    "ParaphraserReport": "paraphrasing.inspection",
    "judge_paraphraser": "paraphrasing.inspection",
    "find_paraphrases": "corpus.shared_translations",
    "OpusCorpus": "corpus.opus",
    "search_corpora": "corpus.opus",
    "InputError": "errors",
    "Scores": "scoring.metrics",
    "SystemScore": "scoring.metrics",
    "TrainingResult": "workflows.train",
    "Translation": "translation.results",
    "Translator": "translation.translator",
    "demo": "workflows.demo",
    "paraphrase": "paraphrasing.paraphrase",
    "read_corpus": "corpus.reading",
    "score": "scoring.metrics",
    "split_corpus": "corpus.splitting",
    "train": "workflows.train",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'manyways' has no attribute '{name}'")
        try:
            return getattr(import_module(f"manyways.{_MODULES[name]}"), name)
        except ModuleNotFoundError as error:
            raise import_module("manyways.errors").missing_package(error) from None


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
