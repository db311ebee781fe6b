"""Groups of copies among many pictures, in about linear time."""

from collections.abc import Mapping
from functools import lru_cache

from verimodal.core.progress import progress
from verimodal.features.extractor import Extractor
from verimodal.matching.geometry import same_picture
from verimodal.matching.landmarks import Marker, Suspect
from verimodal.matching.memo import Memo
from verimodal.matching.pictures import View
from verimodal.matching.sketch import Sketch

SHORTLIST_COSINE = 0.45
"""Pictures whose embeddings are further apart than this are not worth verifying."""

_NEIGHBOURS = 8
_OPENED_REGARDLESS_COSINE = 0.75
_TWIN_COSINE = 0.93
_SKETCHES_KEPT = 200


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
    clusters, judge = DisjointSet(views), _Judge(extractor)
    with progress("Matching pictures", len(flat)) as advance:
        for number, (key, view) in enumerate(flat):
            is_twin = False
            # One thread, because the graph that several build differs from run to run.
            near = index.search(view.vector, _NEIGHBOURS, threads=1)
            for rank, (found, cosine) in enumerate(zip(near.keys, 1 - near.distances, strict=True)):
                other_key, other = flat[int(found)]
                if cosine < SHORTLIST_COSINE or clusters.connected(key, other_key):
                    continue
                if judge.are_copies(view, other, rank == 0 and cosine >= _OPENED_REGARDLESS_COSINE):
                    clusters.merge(key, other_key)
                    is_twin |= bool(cosine >= _TWIN_COSINE)
            if not is_twin:
                index.add(number, view.vector, threads=1)
            advance(1)
    numbers: dict[str, int] = {}
    return {key: numbers.setdefault(clusters[key], len(numbers)) for key in views}


class _Judge:
    """Opens an earlier picture again only if it is a likely copy, or its landmarks fit."""

    def __init__(self, extractor: Extractor) -> None:
        self._verdicts = Memo(
            extractor, "pairs of pictures compared", same_picture, Sketch, Suspect
        )
        self._sketch_of = lru_cache(_SKETCHES_KEPT)(Sketch.of)
        self._marker = Marker(extractor, self._sketch_of)

    def are_copies(self, view: View, earlier: View, is_likely: bool) -> bool:
        key = f"{view.digest} {earlier.digest} {is_likely}"
        return bool(self._verdicts.get(key, self._compare, view, earlier, is_likely)[0])

    def _compare(self, view: View, earlier: View, is_likely: bool) -> list[bool]:
        sketch = self._sketch_of(view.ref)
        if not is_likely:
            self._marker.marks(view)  # For later neighbours, while its keypoints are at hand.
            if not Suspect(sketch).fits(self._marker.marks(earlier)):
                return [False]
        return [same_picture(sketch, self._sketch_of(earlier.ref)) is not None]
