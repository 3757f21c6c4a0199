# /// script
# dependencies = ["ctranslate2", "huggingface-hub", "sentencepiece", "torch", "transformers"]
# ///
"""Put a set of whole texts into German and French by machine: `uv run scripts/translate_texts.py IN.jsonl OUT.jsonl`.

Each source keeps one text: its shortest of some length that has an error, if any has. A sentence keeps the labels of
its original. `benchmarks.whole_texts` reads the result; give it the original's file name, in a folder of its own.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

import ctranslate2
from huggingface_hub import hf_hub_download
from sentencepiece import SentencePieceProcessor

sys.path.insert(0, str(Path(__file__).parent.parent))
from benchmarks.sentences import SENTENCE

MODEL = "google-t5/t5-small"
LANGUAGES = [("de", "German"), ("fr", "French")]


class Translator:
    def __init__(self, folder):
        ctranslate2.converters.TransformersConverter(MODEL).convert(folder, quantization="int8", force=True)
        self._model = ctranslate2.Translator(folder, compute_type="int8")
        self._pieces = SentencePieceProcessor(hf_hub_download(MODEL, "spiece.model"))

    def translate(self, text, language):
        """The translation, and each sentence's span in the original and in it. What is not prose stays as it is."""
        found = [match for match in SENTENCE.finditer(text) if len(re.findall("[A-Za-z]{2,}", match[0])) > 1]
        tasks = [f"translate English to {language}: {match[0]}" for match in found]
        pieces = [[*self._pieces.encode(task, out_type=str), "</s>"] for task in tasks]
        results = self._model.translate_batch(pieces, beam_size=1, max_decoding_length=160, max_batch_size=32)
        written, place, spans = "", 0, []
        for match, result in zip(found, results, strict=True):
            sentence = self._pieces.decode([piece for piece in result.hypotheses[0] if piece != "<unk>"])
            written += text[place : match.start()]
            spans.append((match.span(), (len(written), len(written) + len(sentence))))
            written, place = written + sentence, match.end()
        return written + text[place:], spans


def translated(row, code, language, translator):
    chosen = min(row["texts"], key=lambda item: (not item["errors"], len(item["text"]) < 200, len(item["text"])))
    text, spans = translator.translate(chosen["text"], language)
    errors = [
        {"span": new, "kind": error["kind"]}
        for (start, end), new in spans
        for error in chosen["errors"]
        if error["span"][0] < end and start < error["span"][1]
    ]
    return {
        "language": code,
        "whole": False,
        "context": translator.translate(row["context"], language)[0],
        "documents": [item | {"text": translator.translate(item["text"], language)[0]} for item in row["documents"]],
        "texts": [{"text": text, "errors": errors}],
    }


def main(source, target):
    with tempfile.TemporaryDirectory() as folder, target.open("w", encoding="utf-8") as file:
        translator = Translator(folder)
        for number, line in enumerate(source.read_text(encoding="utf-8").splitlines()):
            print(json.dumps(translated(json.loads(line), *LANGUAGES[number % 2], translator)), file=file)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
