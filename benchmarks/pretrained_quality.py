"""The time to the best validation chrF of Hugging Face's Seq2SeqTrainer, from the same parent.

Each tool has one core, the same pairs and the same precision. Times are CPU seconds. The trainer's
leave out its loading and its evaluations, and ours are of whole runs. Needs `accelerate`.
"""

import argparse
import tempfile
import time
from typing import Any

import torch
import transformers

import manyways
from manyways.corpus.pairs import Corpus
from manyways.text.languages import english_name
from manyways.training.hardware import Hardware
from manyways.workflows.parents import DEFAULT_PARENT

BEAM, BATCH, RATE, EPOCHS_BETWEEN_SCORES = 4, 32, 1e-3, 4


def chrf(valid: Corpus, translations: list[str]) -> float:
    return manyways.score(list(valid.targets), translations).systems[0].chrf


def usual(pairs: Corpus, valid: Corpus, prompt: str, epochs: int) -> tuple[float, float]:
    """Fine-tune as Hugging Face's guide does. Return the best chrF, and the seconds to it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT_PARENT)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(DEFAULT_PARENT)
    scores: list[tuple[float, float]] = []

    def translated(sources: list[str]) -> list[str]:
        batch = tokenizer([prompt + text for text in sources], padding=True, return_tensors="pt")
        longest = 2 * batch.input_ids.shape[1]
        written = model.generate(**batch, num_beams=BEAM, max_new_tokens=longest)
        return list(tokenizer.batch_decode(written, skip_special_tokens=True))

    class Scoring(transformers.TrainerCallback):
        spent = began = 0.0

        def on_epoch_begin(self, *_: Any, **__: Any) -> None:
            self.began = time.process_time()

        def on_epoch_end(self, _: Any, state: Any, *__: Any, **___: Any) -> None:
            self.spent += time.process_time() - self.began
            if round(state.epoch) % EPOCHS_BETWEEN_SCORES == 0:
                model.eval()
                texts = [
                    text for chunk in valid.sources.chunks(BATCH) for text in translated(chunk)
                ]
                scores.append((chrf(valid, texts), self.spent))
                report("Seq2SeqTrainer", round(state.epoch), *scores[-1])

    with tempfile.TemporaryDirectory() as folder:
        settings = transformers.Seq2SeqTrainingArguments(
            folder,
            per_device_train_batch_size=BATCH,
            learning_rate=RATE,
            num_train_epochs=epochs,
            bf16=Hardware.choose("cpu", 1).has_bfloat16,
            use_cpu=True,
            save_strategy="no",
            logging_strategy="no",
            disable_tqdm=True,
        )
        transformers.Seq2SeqTrainer(
            model,
            settings,
            transformers.DataCollatorForSeq2Seq(tokenizer, model),
            [tokenizer(prompt + source, text_target=target) for source, target in pairs],
            callbacks=[Scoring()],
        ).train()
    return max(scores)


def report(tool: str, epochs: int, score: float, seconds: float) -> None:
    print(f"{tool:15}{epochs:3} epochs  chrF {score:.1f}  {seconds:5.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "valid", "source", "target"):
        parser.add_argument(name)
    parser.add_argument("--pairs", type=int, default=2000)
    parser.add_argument("--epochs", type=int, default=16)
    arguments = parser.parse_args()
    languages = {"source_language": arguments.source, "target_language": arguments.target}
    pairs = manyways.read_corpus(arguments.train, **languages).sample(arguments.pairs)
    valid = manyways.read_corpus(arguments.valid, **languages).sample(200)
    torch.set_num_threads(1)
    prompt = f"translate {english_name(arguments.source)} to {english_name(arguments.target)}: "
    best, their_seconds = usual(pairs, valid, prompt, arguments.epochs)
    for epochs in (1, 2, 3, 5, 8):
        with tempfile.TemporaryDirectory() as out:
            began = time.process_time()
            manyways.train(pairs, **languages, valid=valid, out=out, epochs=epochs, threads=1)
            seconds = time.process_time() - began
            score = chrf(valid, manyways.Translator(out, threads=1).translate(valid.sources))
        report("manyways", epochs, score, seconds)
        if score >= best:
            print(f"{their_seconds / seconds:.1f} times as fast to chrF {best:.1f}")
            break


if __name__ == "__main__":
    main()
