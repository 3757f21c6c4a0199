"""A pair of texts as token ids and segment ids. A "[SEP]" in a page is text, and cannot start a pair of its own."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from critic_mcp.documents.model import Span

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

MAX_TOKENS = 448
JSON_FILES = ("tokenizer.json",)
SENTENCEPIECE_FILES = ("sentencepiece.bpe.model",)
BYTE_PAIR_FILES = ("vocab.json", "merges.txt")
_WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class Pair:
    ids: list[int]
    segments: list[int]
    words: list[Span]
    """The words of the second text that fitted, as offsets into it."""
    tokens: list[Span]
    """For each of those words, its stretch of `ids`."""


@dataclass(frozen=True)
class Vocabulary:
    split: Callable[[str], list[int]]
    start: int
    between: tuple[int, ...]
    end: int
    second_segment: int

    def pair(self, first: str, second: str) -> Pair:
        """The two texts as one input. When they do not fit, each keeps at least half of the room, and loses its end.

        With no `first`, the model gets `second` as a text of its own.
        """
        room = MAX_TOKENS - 2 - len(self.between)
        opening = self.split(first)
        words, pieces, size = [], [], 0
        for word in _WORD.finditer(second):
            piece = self.split(word[0])[: room // 4]
            if (size := size + len(piece)) > max(room // 2, room - len(opening)):
                break
            if piece:
                words.append(word.span())
                pieces.append(piece)
        ids = [self.start, *opening[: room - sum(map(len, pieces))], *self.between * bool(first)]
        segments, tokens = [0] * len(ids), []
        for piece in pieces:
            tokens.append((len(ids), len(ids) + len(piece)))
            ids += piece
        ids.append(self.end)
        return Pair(ids, segments + [self.second_segment * bool(first)] * (len(ids) - len(segments)), words, tokens)


def read_vocabulary(folder: Path, names: tuple[str, ...]) -> Vocabulary:
    readers = {JSON_FILES: _from_json, SENTENCEPIECE_FILES: _xlm_roberta, BYTE_PAIR_FILES: _roberta}
    return readers[names](folder)


def _splitter(tokenizer: "CompiledTokenizer") -> Callable[[str], list[int]]:
    options = {"padding": None, "truncation": None, "add_special_tokens": False, "encode_special_tokens": True}
    return lambda text: tokenizer.encode(text, **options).ids  # type: ignore[arg-type]


def _from_json(folder: Path) -> Vocabulary:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(folder / JSON_FILES[0]).compile()
    start, between, end = tokenizer.encode(("", ""), padding=None, truncation=None).ids
    return Vocabulary(_splitter(tokenizer), start, (between,), end, second_segment=1)


def _roberta(folder: Path) -> Vocabulary:
    """The vocabulary of a model that has no `tokenizer.json`, made from its two lists."""
    from tokenizers import Tokenizer

    tokens, merges = ((folder / name).read_text(encoding="utf-8") for name in BYTE_PAIR_FILES)
    model = {"type": "BPE", "vocab": json.loads(tokens), "merges": [pair.split() for pair in merges.splitlines()[1:]]}
    bytewise = {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True, "use_regex": True}
    tokenizer = Tokenizer.from_str(json.dumps({"version": "1.0", "model": model, "pre_tokenizer": bytewise}))
    return Vocabulary(_splitter(tokenizer.compile()), 0, (2, 2), 2, second_segment=0)


def _xlm_roberta(folder: Path) -> Vocabulary:
    """A SentencePiece vocabulary, read by its own library, since `tokenizers` needs 300 MB for it."""
    from sentencepiece import SentencePieceProcessor

    processor, unknown = SentencePieceProcessor(model_proto=(folder / SENTENCEPIECE_FILES[0]).read_bytes()), 3

    def split(text: str) -> list[int]:
        return [piece + 1 if piece else unknown for piece in processor.encode(text)]

    return Vocabulary(split, 0, (2, 2), 2, second_segment=0)
