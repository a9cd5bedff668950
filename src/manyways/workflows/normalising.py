"""Giving all the text of a run the form that its text profile asks for."""

from collections.abc import Iterable
from dataclasses import replace

from manyways.corpus.pairs import Corpus, Texts
from manyways.models.folder import ModelFolder
from manyways.models.text_profile import profile_of
from manyways.text.languages import base_language
from manyways.text.profile import Side, TextProfile
from manyways.workflows.request import Request
from manyways.workflows.starting_points import Continue


def normalised(request: Request, begun: ModelFolder | None) -> Request:
    """Learn the request's profile, unless it or its `begun` run has one, and apply it.

    A run that was begun without a profile goes on with its text as it was.
    """
    if request.kind == "summariser" or (begun and not begun.profile_file.exists()):
        return replace(request, profile=None)
    profile = profile_of(begun) if begun else request.profile
    profile = profile or TextProfile.learn(request.corpus, _earlier_profile(request))
    validation, words, monolingual = request.validation, request.words, request.monolingual
    return replace(
        request,
        corpus=normalised_pairs(request.corpus, profile),
        validation=validation and normalised_pairs(validation, profile),
        words=words and normalised_pairs(words, profile),
        related=tuple(
            replace(each, corpus=normalised_pairs(each.corpus, profile)) for each in request.related
        ),
        monolingual=monolingual and normalised_texts(monolingual, profile.target),
        profile=profile,
        stated_identity=request.identity(),
    )


def _earlier_profile(request: Request) -> TextProfile | None:
    """What the model that is continued knows of the run's languages."""
    if not isinstance(request.start, Continue):
        return None
    old, languages = profile_of(request.start.model), request.start.model.languages
    wanted = request.languages
    return TextProfile(
        old.source if base_language(languages.source) == base_language(wanted.source) else Side(),
        old.target if base_language(languages.target) == base_language(wanted.target) else Side(),
    )


def normalised_texts(texts: Iterable[str], side: Side) -> Texts:
    return Texts.of(side.normalise(text) or text for text in texts)


def normalised_pairs(corpus: Corpus, profile: TextProfile | None) -> Corpus:
    if profile is None:
        return corpus
    if documents := corpus.documents:
        whole = Corpus.of(profile.normalised(Corpus(documents.sources, documents.targets)))
        documents = replace(documents, sources=whole.sources, targets=whole.targets)
    pairs = Corpus.of(profile.normalised(corpus))
    return replace(pairs, weights=corpus.weights, documents=documents)
