"""A pair of texts as token ids and segment ids. A "[SEP]" in a page is text, and cannot start a pair of its own."""

from collections.abc import Callable
from pathlib import Path

MAX_TOKENS = 320
SENTENCEPIECE_FILE = "sentencepiece.bpe.model"
PairEncoder = Callable[[str, str], tuple[list[int], list[int]]]


def pair_encoder(file: Path) -> PairEncoder:
    return _xlm_roberta(file) if file.name == SENTENCEPIECE_FILE else _from_json(file)


def _from_json(file: Path) -> PairEncoder:
    from tokenizers import Tokenizer, Truncation

    tokenizer, limit = Tokenizer.from_file(file).compile(), Truncation(MAX_TOKENS)

    def encode(first: str, second: str) -> tuple[list[int], list[int]]:
        encoding = tokenizer.encode((first, second), padding=None, truncation=limit, encode_special_tokens=True)
        return encoding.ids, encoding.type_ids

    return encode


def _xlm_roberta(file: Path) -> PairEncoder:
    """`tokenizers` needs 300 MB for this vocabulary, which would take the multilingual set past 1.5 GB."""
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=file.read_bytes())
    start, end, unknown = 0, 2, 3

    def encode(first: str, second: str) -> tuple[list[int], list[int]]:
        query, text = (
            [piece + 1 if piece else unknown for piece in processor.encode(part)] for part in (first, second)
        )
        ids = [*[start, *query[: MAX_TOKENS // 2], end, end, *text][: MAX_TOKENS - 1], end]
        return ids, [0] * len(ids)

    return encode
