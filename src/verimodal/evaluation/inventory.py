"""The posts under audit, indexed by the pictures and texts that they share."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress

from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef, Post
from verimodal.data.images import PictureInfo, describe_picture
from verimodal.evaluation.findings import Case
from verimodal.evaluation.groups import Ties
from verimodal.matching.links import Links


class Inventory:
    def __init__(self, posts: Sequence[Post], links: Links) -> None:
        self.posts = posts
        self.links = links
        self.ties = Ties(posts, links)
        self.rows_of_picture: dict[int, list[int]] = defaultdict(list)
        self.rows_of_text: dict[int, list[int]] = defaultdict(list)
        self._headers: dict[object, PictureInfo | None] = {}
        for row in range(len(posts)):
            for cluster in dict.fromkeys(links.pictures[row]):
                self.rows_of_picture[cluster].append(row)
            if links.texts[row] >= 0:
                self.rows_of_text[int(links.texts[row])].append(row)

    def first_picture(self, row: int) -> ImageRef | None:
        indexes = self.links.picture_indexes[row]
        return self.posts[row].images[indexes[0]] if indexes else None

    def commonest_file(self, cluster: int, rows: Sequence[int]) -> ImageRef:
        """The copy of a picture that most of these posts carry."""
        links = self.links
        return Counter(
            self.posts[row].images[links.picture_indexes[row][links.pictures[row].index(cluster)]]
            for row in rows
        ).most_common(1)[0][0]

    def header(self, ref: ImageRef) -> PictureInfo | None:
        if ref.content not in self._headers:
            self._headers[ref.content] = None
            with suppress(PictureError):
                self._headers[ref.content] = describe_picture(ref)
        return self._headers[ref.content]

    def case(self, detail: str, rows: Sequence[int], cluster: int | None = None) -> Case:
        ref = None if cluster is None else self.commonest_file(cluster, rows)
        return Case.of(detail, [self.posts[row] for row in rows], ref)

    def tally(self, rows: Sequence[int]) -> str:
        """Such as '3 fake, 1 real'."""
        labels = Counter(self.posts[row].label or "unlabelled" for row in rows)
        return ", ".join(f"{count:,} {label}" for label, count in sorted(labels.items()))
