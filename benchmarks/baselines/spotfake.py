"""FaKnow's SpotFake: seconds a post to train and to score. Runs in FaKnow's own environment.

python spotfake.py POSTS.json
"""

import json
import runpy
import sys
import time
from functools import partial
from pathlib import Path

import faknow
import torch
from faknow.data.dataset.multi_modal import MultiModalDataset
from faknow.data.process.text_process import TokenizerFromPreTrained
from faknow.model.content_based.multi_modal.spotfake import SpotFake
from torchvision import models

BERT, TEXT_LENGTH, BATCH = "google-bert/bert-base-uncased", 33, 8

# Importing faknow.run would build its other models, and download their encoders.
script = Path(faknow.__file__).parent / "run/content_based/multimodal/run_spotfake.py"
recipe = runpy.run_path(str(script))
text_preprocessing, transform_spotfake = recipe["text_preprocessing"], recipe["transform_spotfake"]

# Random weights take as long as trained ones, and need no download.
untrained_vgg = partial(models.vgg19, weights=None)
models.vgg19 = lambda pretrained: untrained_vgg()

tokenizer = TokenizerFromPreTrained(TEXT_LENGTH, BERT, text_preprocessing)
posts = MultiModalDataset(sys.argv[1], ["post_text"], tokenizer, ["image_id"], transform_spotfake)
model = SpotFake(pre_trained_bert_name=BERT)
optimizer = torch.optim.AdamW(model.parameters(), 3e-5)


def train(batch):
    optimizer.zero_grad()
    model.train().calculate_loss(batch).backward()
    optimizer.step()


@torch.no_grad()
def score(batch):
    model.eval().predict(batch)


def seconds_a_post(step):
    batches = iter(torch.utils.data.DataLoader(posts, BATCH))
    step(next(batches))
    start = time.perf_counter()
    for batch in batches:
        step(batch)
    return (time.perf_counter() - start) / (len(posts) - BATCH)


print(json.dumps({"train": seconds_a_post(train), "score": seconds_a_post(score)}))
