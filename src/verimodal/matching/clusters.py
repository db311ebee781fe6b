"""Groups of copies among many pictures, in about linear time."""

from collections.abc import Mapping
from functools import lru_cache

from verimodal.core.post import ImageRef
from verimodal.core.progress import progress
from verimodal.features.extractor import Extractor
from verimodal.matching.geometry import same_picture
from verimodal.matching.memo import Memo
from verimodal.matching.pictures import View
from verimodal.matching.sketch import Sketch

SHORTLIST_COSINE = 0.45
"""Pictures whose embeddings are further apart than this are not worth verifying."""

_NEIGHBOURS = 4
_TWIN_COSINE = 0.93
_SKETCHES_KEPT = 300


def cluster_pictures(views: Mapping[str, list[View]], extractor: Extractor) -> dict[str, int]:
    """A number for each digest, shared by copies.

    Each picture is verified against its few nearest predecessors. A near twin of one of them stays
    out of the index, where a thousand twins would hide every other neighbour.
    """
    if not views:
        return {}
    from scipy.cluster.hierarchy import DisjointSet
    from usearch.index import Index

    flat = [(key, view) for key, own in views.items() for view in own]
    index = Index(ndim=len(flat[0][1].vector), metric="cos", dtype="f32")
    clusters = DisjointSet(views)
    verdicts = Memo(extractor, "pairs of pictures compared", same_picture, Sketch)
    sketch_of = lru_cache(_SKETCHES_KEPT)(Sketch.of)

    def verify(first: ImageRef, second: ImageRef) -> list[bool]:
        return [same_picture(sketch_of(first), sketch_of(second)) is not None]

    with progress("Matching pictures", len(flat)) as advance:
        for number, (key, view) in enumerate(flat):
            is_twin = False
            # One thread, because the graph that several build differs from run to run.
            for found, distance in index.search(view.vector, _NEIGHBOURS, threads=1).to_list():
                other_key, other = flat[found]
                if 1 - distance < SHORTLIST_COSINE or clusters.connected(key, other_key):
                    continue
                if verdicts.get(view.digest + other.digest, verify, view.ref, other.ref)[0]:
                    clusters.merge(key, other_key)
                    is_twin |= 1 - distance >= _TWIN_COSINE
            if not is_twin:
                index.add(number, view.vector, threads=1)
            advance(1)
    numbers: dict[str, int] = {}
    return {key: numbers.setdefault(clusters[key], len(numbers)) for key in views}
