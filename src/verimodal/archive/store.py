"""An archive of posts seen before, to find a picture or a claim again."""

import builtins
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

from verimodal.archive import index, rows
from verimodal.archive.database import Database, Encoders, read_encoders, read_state
from verimodal.archive.entries import Added, Entry, Exported, Judgement
from verimodal.core.errors import InputError, PictureError
from verimodal.core.post import ImageRef, Post
from verimodal.core.result import Match
from verimodal.data.images import digest
from verimodal.features.extractor import Extractor
from verimodal.matching.settings import MatchSettings
from verimodal.matching.texts import claim_of

if TYPE_CHECKING:
    from verimodal.data.reading import Data

_PICTURES_REMEMBERED = 4096


class Archive:
    """A folder that threads and processes may share. What a method has returned is on the disk.

    `create` makes the archive if the folder is missing or empty. `settings` names the encoders of
    a new archive: one that exists keeps its own until `reindex`.
    """

    def __init__(
        self,
        folder: str | Path,
        *,
        create: bool = False,
        extractor: Extractor | None = None,
        settings: MatchSettings | None = None,
    ) -> None:
        self.folder = Path(folder).expanduser()
        self._extractor = extractor or Extractor()
        self._database = Database(self.folder)
        self._remembered: dict[tuple[str, str], list[Match]] = {}
        if create:
            self._database.create(_encoders_of(settings or MatchSettings()))
        with self._database.reading() as db:
            read_encoders(db)

    def __len__(self) -> int:
        with self._database.reading() as db:
            return int(db.execute("SELECT count(*) FROM posts").fetchone()[0])

    @property
    def state(self) -> str:
        """A token that changes whenever the content does."""
        with self._database.reading() as db:
            return read_state(db)

    @property
    def encoders(self) -> Encoders:
        with self._database.reading() as db:
            return read_encoders(db)

    @property
    def settings(self) -> MatchSettings:
        used = self.encoders
        return MatchSettings(picture_encoder=used.picture.encoder, claim_encoder=used.claim.encoder)

    def add(
        self, posts: "Post | Data", *, label: Judgement | None = None, note: str | None = None
    ) -> Added:
        """Keep posts, or those of a table or folder. `label` takes the place of each post's own.

        A post with the id, text, pictures, date and source of an archived one is that post: it is
        not added again, and only a label or note that it brings is taken over.
        """
        from verimodal.archive.adding import add_posts
        from verimodal.data.readers.formats.frames import is_frame
        from verimodal.data.reading import stream

        _check_label(label)
        several = [posts] if isinstance(posts, Post) else posts
        if isinstance(several, str | os.PathLike) or is_frame(several):
            several = stream(several, labels="ignored" if label else "optional")
        return add_posts(
            self._database, self._extractor, cast("Iterable[Post]", several), label, note
        )

    def decide(self, id: str, label: Judgement | None, note: str | None = None) -> None:
        """Replace a post's label and note. None clears them."""
        _check_label(label)
        change = "UPDATE posts SET label = ?, note = ? WHERE id = ?"
        with self._database.writing() as db:
            if not db.execute(change, (label, note, id)).rowcount:
                raise self.no_such_post(id)

    def remove(self, ids: str | Iterable[str]) -> int:
        """Erase posts, with the pictures that no other post has. Gives how many were there."""
        with self._database.writing() as db:
            return rows.delete_posts(db, [ids] if isinstance(ids, str) else ids)

    def get(self, id: str) -> Entry | None:
        with self._database.reading() as db:
            return next(iter(rows.read_entries(db, "WHERE id = ?", id)), None)

    def list(self, *, offset: int = 0, limit: int | None = None) -> list[Entry]:
        """Posts in the order in which they were added."""
        page = "ORDER BY number LIMIT ? OFFSET ?"
        with self._database.reading() as db:
            return rows.read_entries(db, page, -1 if limit is None else limit, offset)

    def picture(self, digest: str) -> bytes:
        """A picture's file as it was added."""
        with self._database.reading() as db:
            ref = rows.read_picture(db, digest)
        if ref is None or not isinstance(ref.content, bytes):
            raise PictureError(f"The archive {self.folder} has no picture {digest}.")
        return ref.content

    def search(self, post: Post) -> builtins.list[Match]:
        """Earlier posts with one of its pictures, then those with its claim; each best first.

        Unreadable pictures are passed over. Nothing about the post is written anywhere.
        """
        matches = []
        for position, ref in enumerate(post.images):
            with suppress(PictureError):
                found = self._search_picture(ref)
                matches += [match.model_copy(update={"picture": position}) for match in found]
        matches.sort(key=lambda match: -match.score)
        return matches + self._search_claim(claim_of(post.text))

    def export(self, out: str | Path) -> Exported:
        """Write a table that `train` reads, with the pictures. `out` is a folder or a .csv file."""
        from verimodal.archive.exporting import export

        return export(self._database, Path(out))

    def reindex(self, settings: MatchSettings | None = None) -> None:
        """Encode everything again, with other encoders or the newest revision of the same."""
        from verimodal.archive.reindexing import reindex

        reindex(self._database, self._extractor, _encoders_of(settings or self.settings))

    def no_such_post(self, id: str) -> InputError:
        return InputError(
            f"The archive {self.folder} has no post '{id}'. 'verimodal archive list' shows the ids."
        )

    def _search_picture(self, ref: ImageRef) -> builtins.list[Match]:
        with self._database.reading() as db:
            if index.is_empty(db, "views"):
                return []
            feature, key = read_encoders(db).picture, (read_state(db), digest(ref))
        # A queue holds a viral picture many times over.
        if (matches := self._remembered.get(key)) is not None:
            return matches
        from verimodal.archive.search import search_picture
        from verimodal.matching.pictures import collect_pictures

        carrier = Post("", images=(ref,))
        pictures = collect_pictures([carrier], self._extractor.without_cache(), feature)
        with self._database.reading() as db:
            if read_encoders(db).picture == feature:
                matches = [m for own in pictures.views.values() for m in search_picture(db, own)]
        if matches is None:  # It was reindexed meanwhile.
            return self._search_picture(ref)
        if len(self._remembered) >= _PICTURES_REMEMBERED:
            self._remembered.clear()
        self._remembered[key] = matches
        return matches

    def _search_claim(self, claim: str) -> builtins.list[Match]:
        with self._database.reading() as db:
            if not claim or index.is_empty(db, "claims"):
                return []
            feature = read_encoders(db).claim
        from verimodal.archive.search import search_claim

        [vector] = self._extractor.embed_texts(feature, [claim])
        with self._database.reading() as db:
            if read_encoders(db).claim == feature:
                return search_claim(db, vector)
        return self._search_claim(claim)


def _encoders_of(settings: MatchSettings) -> Encoders:
    return Encoders(picture=settings.picture_feature, claim=settings.claim_feature)


def _check_label(label: str | None) -> None:
    if label not in (None, *get_args(Judgement)):
        raise InputError(f"Unknown label '{label}'. Choose from: {', '.join(get_args(Judgement))}.")
