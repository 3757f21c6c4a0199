"""The plain baseline: BM25's top three passages, and the strongest entailment or contradiction over 0.5.

It runs in an environment of its own, because `transformers` needs an older `tokenizers` than the
product does. It reads claims with their passages as JSON lines, and writes one verdict a line.
"""

import json
import sys

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, dtype=torch.float32).eval()
    for line in sys.stdin:
        claim, passages = json.loads(line)
        strengths = [(0.5, "unverifiable")]
        for passage in passages:  # One at a time is faster on a CPU than a padded batch.
            with torch.inference_mode():
                pair = tokenizer(passage, claim, truncation="only_first", max_length=512, return_tensors="pt")
                entailment, _, contradiction = model(**pair).logits[0].softmax(-1).tolist()
            strengths += [(entailment, "verified"), (contradiction, "contradicted")]
        print(max(strengths)[1], flush=True)


if __name__ == "__main__":
    main()
