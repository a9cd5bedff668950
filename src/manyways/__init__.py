"""Train a small, fast, offline translator from a few thousand sentence pairs.

The names in `__all__` are the public API. Every module below this one is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from manyways.corpus.reading import read_corpus
    from manyways.corpus.splitting import split_corpus
    from manyways.errors import InputError
    from manyways.paraphrasing.paraphrase import paraphrase
    from manyways.scoring.metrics import Scores, SystemScore, score
    from manyways.translation.translator import Translator
    from manyways.workflows.demo import demo
    from manyways.workflows.train import TrainingResult, train

__all__ = [
    "InputError",
    "Scores",
    "SystemScore",
    "TrainingResult",
    "Translator",
    "demo",
    "paraphrase",
    "read_corpus",
    "score",
    "split_corpus",
    "train",
]

# Imported on first use, so that translating never loads PyTorch.
_MODULES = {
    "InputError": "errors",
    "Scores": "scoring.metrics",
    "SystemScore": "scoring.metrics",
    "TrainingResult": "workflows.train",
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
        return getattr(import_module(f"manyways.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
