"""Train a small, fast, offline translator from a few thousand sentence pairs.

The names in `__all__` are the public API. Every module below this one is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0.dev0"

if TYPE_CHECKING:
    from manyways.answers.checking import AnswerChecker as AnswerChecker
    from manyways.answers.generate import AnswerGenerator as AnswerGenerator
    from manyways.answers.grading import Difference as Difference
    from manyways.answers.grading import Grade as Grade
    from manyways.answers.output import Answer as Answer
    from manyways.answers.scoring import AnswerScores as AnswerScores
    from manyways.answers.scoring import score_answers as score_answers
    from manyways.answers.train import AnswerTrainingResult as AnswerTrainingResult
    from manyways.answers.train import train_answers as train_answers
    from manyways.benchmarking.bench import bench as bench
    from manyways.benchmarking.results import BenchResult as BenchResult
    from manyways.benchmarking.results import Measurement as Measurement
    from manyways.corpus.document_pairs import AlignedPair as AlignedPair
    from manyways.corpus.document_pairs import Alignment as Alignment
    from manyways.corpus.inspection import CorpusReport as CorpusReport
    from manyways.corpus.inspection import DoubtfulPair as DoubtfulPair
    from manyways.corpus.inspection import inspect_corpus as inspect_corpus
    from manyways.corpus.opus import OpusCorpus as OpusCorpus
    from manyways.corpus.opus import search_corpora as search_corpora
    from manyways.corpus.reading import read_corpus as read_corpus
    from manyways.corpus.report import FileReport as FileReport
    from manyways.corpus.shared_translations import find_paraphrases as find_paraphrases
    from manyways.corpus.splitting import split_corpus as split_corpus
    from manyways.distillation.distill import DistillationResult as DistillationResult
    from manyways.distillation.distill import distill as distill
    from manyways.errors import InputError as InputError
    from manyways.experiments.grid import ExperimentResult as ExperimentResult
    from manyways.experiments.grid import experiment as experiment
    from manyways.paraphrasing.inspection import ParaphraserReport as ParaphraserReport
    from manyways.paraphrasing.inspection import judge_paraphraser as judge_paraphraser
    from manyways.paraphrasing.paraphrase import paraphrase as paraphrase
    from manyways.scoring.metrics import Scores as Scores
    from manyways.scoring.metrics import SystemScore as SystemScore
    from manyways.scoring.metrics import score as score
    from manyways.server.serve import serve as serve
    from manyways.summaries.extractor import train_extractor as train_extractor
    from manyways.summaries.results import Summary as Summary
    from manyways.summaries.scoring import SummaryScores as SummaryScores
    from manyways.summaries.scoring import score_summaries as score_summaries
    from manyways.summaries.train import SummaryTrainingResult as SummaryTrainingResult
    from manyways.summaries.train import train_summaries as train_summaries
    from manyways.summaries.translating import translate_summaries as translate_summaries
    from manyways.summaries.tuples import ContentScores as ContentScores
    from manyways.summaries.tuples import score_tuples as score_tuples
    from manyways.summaries.write import write_summaries as write_summaries
    from manyways.translation.aligning import align_documents as align_documents
    from manyways.translation.evaluation import Evaluation as Evaluation
    from manyways.translation.evaluation import GroupScore as GroupScore
    from manyways.translation.evaluation import ScoredSentence as ScoredSentence
    from manyways.translation.evaluation import UnknownWord as UnknownWord
    from manyways.translation.evaluation import evaluate as evaluate
    from manyways.translation.matches import CloseMatches as CloseMatches
    from manyways.translation.matches import Match as Match
    from manyways.translation.results import Translation as Translation
    from manyways.translation.selection import select_sentences as select_sentences
    from manyways.translation.translator import Translator as Translator
    from manyways.translation.warnings import TranslationWarning as TranslationWarning
    from manyways.workbench.app import run_workbench as run_workbench
    from manyways.workflows.demo import demo as demo
    from manyways.workflows.exporting import export as export
    from manyways.workflows.importing import import_model as import_model
    from manyways.workflows.train import TrainingResult as TrainingResult
    from manyways.workflows.train import train as train

# Imported on first use, so that translating never loads PyTorch.
_NAMES = {
    "answers.checking": "AnswerChecker",
    "answers.generate": "AnswerGenerator",
    "answers.grading": "Difference Grade",
    "answers.output": "Answer",
    "answers.scoring": "AnswerScores score_answers",
    "answers.train": "AnswerTrainingResult train_answers",
    "benchmarking.bench": "bench",
    "benchmarking.results": "BenchResult Measurement",
    "corpus.document_pairs": "AlignedPair Alignment",
    "corpus.inspection": "CorpusReport DoubtfulPair inspect_corpus",
    "corpus.opus": "OpusCorpus search_corpora",
    "corpus.reading": "read_corpus",
    "corpus.report": "FileReport",
    "corpus.shared_translations": "find_paraphrases",
    "corpus.splitting": "split_corpus",
    "distillation.distill": "DistillationResult distill",
    "errors": "InputError",
    "experiments.grid": "ExperimentResult experiment",
    "paraphrasing.inspection": "ParaphraserReport judge_paraphraser",
    "paraphrasing.paraphrase": "paraphrase",
    "scoring.metrics": "Scores SystemScore score",
    "server.serve": "serve",
    "summaries.extractor": "train_extractor",
    "summaries.results": "Summary",
    "summaries.scoring": "SummaryScores score_summaries",
    "summaries.train": "SummaryTrainingResult train_summaries",
    "summaries.translating": "translate_summaries",
    "summaries.tuples": "ContentScores score_tuples",
    "summaries.write": "write_summaries",
    "translation.aligning": "align_documents",
    "translation.evaluation": "Evaluation GroupScore ScoredSentence UnknownWord evaluate",
    "translation.matches": "CloseMatches Match",
    "translation.results": "Translation",
    "translation.selection": "select_sentences",
    "translation.translator": "Translator",
    "translation.warnings": "TranslationWarning",
    "workbench.app": "run_workbench",
    "workflows.demo": "demo",
    "workflows.exporting": "export",
    "workflows.importing": "import_model",
    "workflows.train": "TrainingResult train",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = list(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'manyways' has no attribute '{name}'")
        try:
            return getattr(import_module(f"manyways.{_MODULES[name]}"), name)
        except ModuleNotFoundError as error:
            raise import_module("manyways.errors").missing_package(error) from None


def __dir__() -> list[str]:
    return [*_MODULES, "__version__"]
