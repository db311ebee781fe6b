"""The tables of docs/papers.md. A stopped run continues where it was.

python benchmarks/papers.py DATA OUT [fakeddit] [mediaeval] [weibo] [ablations]
"""

import logging
import sys
from dataclasses import replace
from pathlib import Path

from aligned_accuracy import read_fakeddit

import verimodal
from verimodal.models.catalog import CATALOG

BASELINES = [name for name, entry in CATALOG.items() if entry.role == "baseline"]
EVERY_MODEL = [*BASELINES, "mcnn", "textcnn-se", "aligned"]
FUSIONS = ["e-sum", "e-con", "m-to-o", "o-to-m", "cross-a", "cross-a-c"]
ABLATIONS = [
    ["mcnn-text", "mcnn-visual", "mcnn-similarity", "mcnn-no-tampering", "mcnn"],
    ["textcnn-se-no-se-no-cnn", "textcnn-se-no-se", "textcnn-se-no-cnn", "textcnn-se"],
    *([name, *(f"{name}-cnn{widest}" for widest in "1234")] for name in ("bert", "swin")),
    [*FUSIONS, "textcnn-se"],
]
USUAL = {
    "seeds": 3,
    "bfloat16": True,
    "patience": 4,
    "replace_encoders": {"timm/vgg19.tv_in1k": "timm/vgg16.tv_in1k"},
}


def capped(name):
    """Heavy rows get one seed, and the slowest of them less work."""
    if name in FUSIONS:
        return f"{name}+seeds=1+epochs=5"
    if name == "bert-mvnn":
        return f"{name}+seeds=1+pixel_side=112"
    if name.startswith("mcnn") or name in ("mvae", "amfb"):
        return f"{name}+seeds=1"
    options = CATALOG[name].options
    if CATALOG[name].family == CATALOG["textcnn-se"].family and "learning_rate" not in options:
        # The same validation loss as at the paper's rate, in a third of the epochs.
        return f"{name}+learning_rate=5e-4"
    return name


def compare(data, models, out, **options):
    print(
        verimodal.compare(data, list(map(capped, models)), out=out, **USUAL | options), flush=True
    )


def fakeddit(data, out):
    # Again without `aligned`, so that the papers' models are tested against their baselines.
    for models in (EVERY_MODEL, EVERY_MODEL[:-1]):
        compare(read_fakeddit(data), models, out / "fakeddit", folds=3, epochs=30)


def ablations(data, out):
    for models in ABLATIONS:
        compare(read_fakeddit(data), models, out / "fakeddit", folds=3, epochs=30)


def mediaeval(data, out):
    caps = {"posts_per_picture": 5, "epochs": 10}
    posts = verimodal.read(data / "mediaeval", edition="2016", pictures_only=True)
    compare(posts, EVERY_MODEL, out / "mediaeval-events", folds=3, **caps)
    for suite in ("textcnn-se-table3", "mcnn-table2"):
        compare(data / "mediaeval", EVERY_MODEL, out / suite, suite=suite, **caps)


def weibo(data, out):
    neural = [f"bert-cnn{widest}+learning_rate=2e-4" for widest in "1234"]
    tuned = "bert+tune_text=2+tuning_rate=5e-5+learning_rate=2e-4+epochs=3+seeds=1"
    # The pictures are left out: the few that are at hand would give their labels away.
    posts = [replace(post, images=()) for post in verimodal.read(data / "weibo")]
    chinese = {"text_encoder": "google-bert/bert-base-chinese", "text_length": 95, "dropout": 0.6}
    options = USUAL | chinese | {"patience": 2, "epochs": 10}
    for last in (["aligned+seeds=1"], []):
        models = ["liwc", "bert", *neural, tuned, *last]
        print(verimodal.compare(posts, models, out=out / "weibo", **options), flush=True)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("verimodal").setLevel(logging.INFO)
    parts = {part.__name__: part for part in (fakeddit, mediaeval, weibo, ablations)}
    for name in sys.argv[3:] or parts:
        parts[name](Path(sys.argv[1]), Path(sys.argv[2]))
