"""What 8-bit encoders cost in AUC, by a linear probe on text and picture features.

Usage: python benchmarks/encoder_precision.py DATA_FOLDER

The probe is trained on one path and scored on either, in five folds that keep a picture
(Fakeddit) or an event (MediaEval) together. The first run encodes every post in both
precisions, which takes about half an hour on two cores. Later runs read the cache.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from verimodal.data.reading import ReadOptions, read
from verimodal.features.extractor import Extractor
from verimodal.features.specs import PictureFeature, TextFeature

SIGLIP = "google/siglip2-base-patch16-224"
FEATURES = {
    "BERT + Swin-T": {
        "text": TextFeature(
            kind="tokens", encoder="google-bert/bert-base-uncased", length=95, cleaning="links"
        ),
        "picture": PictureFeature(kind="regions", encoder="microsoft/swin-tiny-patch4-window7-224"),
    },
    "SigLIP 2": {
        "text": TextFeature(kind="aligned", encoder=SIGLIP, length=256, cleaning="links"),
        "picture": PictureFeature(kind="aligned", encoder=SIGLIP),
    },
}


def fakeddit(data):
    columns = {"text": "clean_title", "image": "local_image_path", "label": "2_way_label"}
    options = ReadOptions(columns=columns, fake_label="0", pictures_only=True)
    return read(data / "fakeddit-sample" / "posts.csv", options)


def mediaeval(data):
    """One post for each picture, so that each picture counts once."""
    posts = read(data / "mediaeval", ReadOptions(edition="2016", pictures_only=True))
    return list({post.images[0]: post for post in posts}.values())


def pooled_features(posts, features, precision):
    """The usable posts, and one vector for each."""
    encoded = Extractor(device="cpu", precision=precision).encode(posts, features)
    rows = [r for r in range(len(posts)) if encoded.has_text(r) and encoded.picture_digests(r)]
    pairs = [(encoded.text("text", row), encoded.pictures("picture", row)[0]) for row in rows]
    vectors = [np.concatenate([np.atleast_2d(part).mean(axis=0) for part in p]) for p in pairs]
    return encoded.subset(rows), np.array(vectors)


def report(title, exact, tuned, is_fake, groups):
    scores = np.zeros((3, len(is_fake)))
    for train, test in GroupKFold(5).split(exact, is_fake, groups):
        on_exact, on_tuned = (
            make_pipeline(StandardScaler(), LogisticRegression(C=0.003)).fit(
                vectors[train], is_fake[train]
            )
            for vectors in (exact, tuned)
        )
        for row, (probe, vectors) in enumerate(
            [(on_exact, exact), (on_tuned, tuned), (on_exact, tuned)]
        ):
            scores[row, test] = probe.predict_proba(vectors[test])[:, 1]
    aucs = [roc_auc_score(is_fake, row) for row in scores]
    shift = np.abs(scores[2] - scores[0])
    print(
        f"{title}, {len(is_fake)} posts: AUC float32 {aucs[0]:.4f}, tuned {aucs[1]:.4f}, "
        f"trained on float32 and scored tuned {aucs[2]:.4f}; p_fake moves by {shift.mean():.3f} "
        f"on average, {np.quantile(shift, 0.99):.3f} at the 99th percentile",
        flush=True,
    )


def measure(title, posts, features):
    _, exact = pooled_features(posts, features, "float32")
    usable, tuned = pooled_features(posts, features, "auto")
    is_fake = np.array([post.label == "fake" for post in usable.posts])
    groups = [p.event or usable.picture_digests(row)[0] for row, p in enumerate(usable.posts)]
    report(title, exact, tuned, is_fake, groups)


if __name__ == "__main__":
    for reader in (fakeddit, mediaeval):
        for name, pair in FEATURES.items():
            measure(f"{reader.__name__}, {name}", reader(Path(sys.argv[1])), pair)
