"""Posts with their links given outright, for tests that need no encoder."""

import numpy as np

from verimodal.core.post import Post
from verimodal.evaluation.figures import measure
from verimodal.evaluation.groups import EVERYTHING, fake_labels
from verimodal.matching.fingerprints import Overlap
from verimodal.matching.links import Links


def linked(rows):
    """Each row is a dict: `fake`, `pictures` and `claim` (cluster numbers), and Post's fields."""
    posts, pictures, texts = [], [], []
    for number, row in enumerate(map(dict, rows)):
        pictures.append(tuple(row.pop("pictures", ())))
        texts.append(row.pop("claim", -1))
        label = {True: "fake", False: "real", None: None}[row.pop("fake", None)]
        posts.append(Post(f"p{number}", label=label, **row))
    indexes = [tuple(range(len(clusters))) for clusters in pictures]
    return posts, Links(pictures, indexes, np.array(texts, np.int64))


def evaluated(rows, *, training_fake_share=0.5, **options):
    """Measure rows that also give `p`, and may give a `verdict` and what was `seen` in training."""
    rows = [dict(row) for row in rows]
    p_fake = [row.pop("p") for row in rows]
    verdicts = [row.pop("verdict", "uncertain") for row in rows]
    seen = [row.pop("seen", "") for row in rows]
    posts, links = linked(rows)
    picture, text, event = (np.array([tie in one for one in seen], bool) for tie in EVERYTHING)
    overlap = Overlap(picture, text, event, np.where(picture, fake_labels(posts), np.nan))
    return measure(
        posts, p_fake, verdicts, links, overlap, training_fake_share=training_fake_share, **options
    )
