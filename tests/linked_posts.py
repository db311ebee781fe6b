"""Posts with their links given outright, for tests that need no encoder."""

import numpy as np

from verimodal.core.post import Post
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
