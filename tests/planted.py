"""Synthetic posts with a planted signal, and training on them with tiny encoders."""

import csv
import random

from copies import photograph
from PIL import Image

import verimodal

_WORDS = {"fake": ["shark", "hoax", "shocking", "breaking"], "real": ["official", "report", "says"]}
_TINTS = {"fake": "red", "real": "blue"}


def sentence(label, seed):
    chance = random.Random(seed)
    filler = ["".join(chance.choices("bcdfghklmnpqrstvwxz", k=4)) for _ in range(3)]
    return " ".join([*chance.choices(_WORDS[label], k=3), *filler])


def picture(label, seed):
    plain = photograph(seed)
    return Image.blend(plain, Image.new("RGB", plain.size, _TINTS[label]), 0.45)


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_table(folder, count=60, first=0):
    rows = []
    for number in range(first, first + count):
        label = ("fake", "real")[number % 2]
        picture(label, number).save(folder / f"{number}.jpg")
        text = sentence(label, number)
        rows.append({"id": f"p{number}", "text": text, "image": f"{number}.jpg", "label": label})
    return write_rows(folder / "posts.csv", rows)


def tiny_settings(model, encoders):
    if model == "aligned":
        return {"encoder": encoders["siglip"]}
    neural = {"text_encoder": encoders["bert"], "epochs": 12, "batch_size": 8}
    if model == "mcnn":
        widths = {"visual_width": 16, "hidden_width": 16}
        return {**neural, **widths, "image_encoder": encoders["resnet"], "learning_rate": 0.01}
    return {**neural, "image_encoder": encoders["swin"], "learning_rate": 0.003}


def train_tiny(data, model, encoders, **options):
    matching = {"picture_encoder": encoders["dinov2"]}
    return verimodal.train(
        data, model, matching=matching, **tiny_settings(model, encoders) | options
    )
