"""BERT and Swin-T in a plain batched float32 loop: seconds a post, once they are loaded.

python plain_loop.py POSTS.json
"""

import json
import sys
import time
from pathlib import Path

import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

BERT, SWIN, BATCH = "google-bert/bert-base-uncased", "microsoft/swin-tiny-patch4-window7-224", 16

posts = json.loads(Path(sys.argv[1]).read_text())
tokenizer = AutoTokenizer.from_pretrained(BERT)
processor = AutoImageProcessor.from_pretrained(SWIN, backend="pil")
bert, swin = AutoModel.from_pretrained(BERT), AutoModel.from_pretrained(SWIN)


@torch.inference_mode()
def encode(batch):
    texts = [post["post_text"] for post in batch]
    pictures = [Image.open(post["image_id"]).convert("RGB") for post in batch]
    bert(**tokenizer(texts, padding=True, truncation=True, max_length=33, return_tensors="pt"))
    swin(**processor(pictures, return_tensors="pt"))


encode(posts[:2])
start = time.perf_counter()
for first in range(0, len(posts), BATCH):
    encode(posts[first : first + BATCH])
print((time.perf_counter() - start) / len(posts))
