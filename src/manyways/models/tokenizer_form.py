"""A model's two vocabularies as one Hugging Face tokenizer, which also applies its typography."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from sentencepiece import sentencepiece_model_pb2 as proto
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from manyways.models.foreign_vocabularies import TokenizerVocabulary
from manyways.models.sentencepiece_form import as_sentencepiece
from manyways.models.vocabulary import WORD_START, Vocabularies, Vocabulary
from manyways.text.profile import TextProfile
from manyways.text.typography import FAMILIES, Typography, variants

# A noncharacter before each piece that only the target has, so that no source is cut into it.
_TARGET_ONLY = "\ufdef"
Json = dict[str, Any]


class JointTokenizer(NamedTuple):
    """A tokenizer and its `pieces`. The target's come first, with the numbers that they have."""

    tokenizer: Tokenizer
    pieces: list[str]


def as_tokenizer(sides: Vocabularies, profile: TextProfile) -> JointTokenizer:
    """Build a tokenizer that cuts sources and joins targets as the model's vocabularies do."""
    source, target = sides.source, sides.target
    stored = _tokenizer_json(getattr(source, "whole", source))
    model = stored["model"]
    scores = dict(model["vocab"])
    readable = scores.keys() & source.ids
    for left, right in reversed(model.get("merges", ())):
        if left + right in readable:  # BPE reaches a piece only by way of its parts.
            readable |= {left, right}
    pieces = list(dict.fromkeys([*target.pieces, *source.pieces, *sorted(readable)]))
    special = _special_pieces(source) | _special_pieces(target)
    added = {each["content"] for each in stored["added_tokens"]} & source.ids.keys() - special
    plain = readable | special | added
    names = [piece if piece in plain else _TARGET_ONLY + piece for piece in pieces]
    ids = {name: number for number, name in enumerate(names)}
    if model["type"] == "Unigram":
        lowest = min(scores.values())
        model["vocab"] = [[name, scores.get(name, lowest)] for name in names]
        model["unk_id"] = None if source.unknown is None else ids[source.pieces[source.unknown]]
    else:
        model["vocab"] = ids
        model["merges"] = [[a, b] for a, b in model["merges"] if {a, b, a + b} <= readable]
    bare: Json = {"added_tokens": [], "post_processor": None, "padding": None, "truncation": None}
    tokenizer = Tokenizer.from_str(json.dumps(stored | bare))
    tokenizer.add_special_tokens(sorted(special, key=ids.__getitem__))
    tokenizer.add_tokens(sorted(added, key=ids.__getitem__))
    ends = {"opening": source.opening, "end": [source.end]}
    tokenizer.post_processor = processors.TemplateProcessing(
        single=["opening", "$A", "end"],
        special_tokens=[
            {"id": name, "ids": [ids[piece] for piece in own], "tokens": own}
            for name, own in ((name, [source.pieces[n] for n in ends[name]]) for name in ends)
        ],
    )
    _add_typography(tokenizer, profile.source.typography, profile.target.typography)
    return JointTokenizer(tokenizer, pieces)


def _special_pieces(vocabulary: Vocabulary) -> set[str]:
    textless = (number for number, spelling in enumerate(vocabulary.spellings) if not spelling)
    return {vocabulary.pieces[number] for number in (*textless, *vocabulary.placeholders)}


def _tokenizer_json(vocabulary: Vocabulary) -> Json:
    """The `tokenizer.json` that cuts text as this vocabulary does, with any numbering."""
    if isinstance(vocabulary, TokenizerVocabulary):
        return json.loads(vocabulary.stored)
    model = proto.ModelProto.FromString(as_sentencepiece(vocabulary) or b"")
    scores = {each.piece: each.score for each in model.pieces}
    unknown = next(each.piece for each in model.pieces if each.type == each.UNKNOWN)
    has_bytes = model.trainer_spec.byte_fallback
    cutter: Any
    if model.trainer_spec.model_type == model.trainer_spec.BPE:
        best_first = sorted(scores, key=lambda piece: -scores[piece])
        halves = ((piece[:n], piece[n:]) for piece in best_first for n in range(1, len(piece)))
        merges = [(left, right) for left, right in halves if left in scores and right in scores]
        ids = {piece: number for number, piece in enumerate(scores)}
        cutter = models.BPE(ids, merges, unk_token=unknown, fuse_unk=True, byte_fallback=has_bytes)
    else:
        cutter = models.Unigram(list(scores.items()), list(scores).index(unknown), has_bytes)
    tokenizer, table = Tokenizer(cutter), model.normalizer_spec.precompiled_charsmap
    spaces = [normalizers.Replace(Regex(r"\s+"), " "), normalizers.Strip()]
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Precompiled(table), *spaces] if table else spaces
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    joining = [decoders.Replace(WORD_START, " "), decoders.ByteFallback(), decoders.Fuse()]
    tokenizer.decoder = decoders.Sequence([*joining, decoders.Strip(" ", 1, 0)])
    return json.loads(tokenizer.to_str())


def _add_typography(tokenizer: Tokenizer, source: Typography, target: Typography) -> None:
    alike = defaultdict(list)
    for typed, plain in source.spellings_in_a_word().items():
        if not any(variants(f"a{typed}a")):
            alike[plain].append(typed)
    shown = {
        name: source.shown.get(name) or family.plain
        for name, family in FAMILIES.items()
        if name not in source.apart
    }
    rules = {f"[{''.join(typed)}]": plain for plain, typed in alike.items()} | _rules(shown)
    reading = [normalizers.Replace(Regex(pattern), plain) for pattern, plain in rules.items()]
    # The last come first, since what a rule writes may look like a later family.
    habits = reversed(_rules(target.written).items())
    writing = [decoders.Replace(Regex(pattern), mark) for pattern, mark in habits]
    steps = [normalizers.NFC(), *reading, tokenizer.normalizer]
    tokenizer.normalizer = normalizers.Sequence([each for each in steps if each is not None])
    steps = [decoders.Replace(_TARGET_ONLY, ""), tokenizer.decoder, decoders.Fuse(), *writing]
    tokenizer.decoder = decoders.Sequence([each for each in steps if each is not None])


def _rules(spellings: Mapping[str, str]) -> dict[str, str]:
    """A pattern for each family that has a spelling. Like-named earlier ones take precedence."""
    rules, earlier = {}, defaultdict[str, str](str)
    for name, family in FAMILIES.items():
        kind = name.rpartition("_")[2]
        if spellings.get(name):
            rules[f"{earlier[kind]}(?:{family.pattern})"] = spellings[name]
        earlier[kind] += f"(?!{family.pattern})"
    return rules
