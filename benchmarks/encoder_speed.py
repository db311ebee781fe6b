"""The tuned CPU path against a plain batched float32 transformers loop, on distinct posts.

Usage: python benchmarks/encoder_speed.py DATA_FOLDER [POSTS]

Both sides decode, tokenise and encode the same Fakeddit posts. Loading is left out.
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
import transformers as hf
from encoder_precision import FEATURES, fakeddit
from PIL import Image

from verimodal.features.extractor import Extractor

BATCH = 16


def plain_loop(text, picture):
    """Give a function from posts to their arrays, written as transformers' own examples are."""
    siglip = text.kind == "aligned"
    tokenizer = hf.AutoTokenizer.from_pretrained(text.encoder)
    processor = hf.AutoImageProcessor.from_pretrained(picture.encoder, backend="pil")
    reader = (hf.SiglipTextModel if siglip else hf.AutoModel).from_pretrained(text.encoder)
    viewer = (hf.SiglipVisionModel if siglip else hf.AutoModel).from_pretrained(picture.encoder)
    field = "pooler_output" if siglip else "last_hidden_state"
    options = {"padding": "max_length" if siglip else True, "max_length": 64}

    @torch.inference_mode()
    def encode(posts):
        texts, pictures = [], []
        for start in range(0, len(posts), BATCH):
            batch = posts[start : start + BATCH]
            words = [post.text.lower() for post in batch]
            ids = tokenizer(words, truncation=True, return_tensors="pt", **options)
            texts += list(reader(**ids)[field].numpy())
            opened = [Image.open(post.images[0].content).convert("RGB") for post in batch]
            pictures += list(viewer(**processor(opened, return_tensors="pt"))[field].numpy())
        return texts, pictures

    return encode


def cosine(tuned, plain):
    tuned = tuned.ravel()
    plain = plain.ravel()[: tuned.size]  # without the padding
    return tuned @ plain / np.linalg.norm(tuned) / np.linalg.norm(plain)


def timed(function, posts):
    function(posts[:2])
    start = time.perf_counter()
    result = function(posts)
    return result, 1000 * (time.perf_counter() - start) / len(posts)


def compare(name, features, posts):
    extractor = Extractor(device="cpu", cache=False)
    encoded, tuned_ms = timed(lambda some: extractor.encode(some, features), posts)
    (texts, pictures), plain_ms = timed(plain_loop(features["text"], features["picture"]), posts)
    rows = range(len(posts))
    of_texts = np.mean([cosine(encoded.text("text", row), texts[row]) for row in rows])
    of_pictures = np.mean([cosine(encoded.pictures("picture", r)[0], pictures[r]) for r in rows])
    print(
        f"{name}: tuned {tuned_ms:.0f} ms a post, plain {plain_ms:.0f} ms, "
        f"{plain_ms / tuned_ms:.1f}x; cosine of texts {of_texts:.4f}, of pictures {of_pictures:.4f}"
    )


if __name__ == "__main__":
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 48
    chosen = fakeddit(Path(sys.argv[1]))[:count]
    for title, pair in FEATURES.items():
        compare(title, pair, chosen)
