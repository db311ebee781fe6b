"""Synthetic posts with a planted signal, and training on them with tiny encoders."""

import csv
import random

from copies import photograph
from PIL import Image

import verimodal
from verimodal.models.catalog import find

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


def tiny_encoder_names(encoders):
    """The tiny encoder that stands in for each default one."""
    return {
        "google-bert/bert-base-uncased": encoders["bert"],
        "google-bert/bert-base-chinese": encoders["bert"],
        "google/siglip2-base-patch16-224": encoders["siglip"],
        "HuggingFaceTB/SmolVLM-256M-Instruct": encoders["captioner"],
        "microsoft/resnet-50": encoders["resnet"],
        "microsoft/swin-tiny-patch4-window7-224": encoders["swin"],
        "timm/vgg19.tv_in1k": encoders["vgg"],
    }


def tiny_settings(model, encoders):
    usual, names = dict(find(model).settings()), tiny_encoder_names(encoders)
    small = {
        **{"epochs": 12, "batch_size": 8, "learning_rate": 0.003, "trees": 30},
        **{"visual_width": 16, "hidden_width": 16, "picture_width": 32, "feed_forward": 32},
        "pixel_side": 16,
    }
    if model.startswith("mcnn") or model == "visual":
        small["learning_rate"] = 0.01
    elif model in ("bert", "swin", "textcnn-se-no-se-no-cnn"):
        small["learning_rate"] = 0.1
    tiny = {name: names[value] for name, value in usual.items() if value in names}
    return tiny | {name: value for name, value in small.items() if name in usual}


def train_tiny(data, model, encoders, **options):
    matching = {"picture_encoder": encoders["dinov2"]}
    return verimodal.train(
        data, model, matching=matching, **tiny_settings(model, encoders) | options
    )
