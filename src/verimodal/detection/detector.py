"""A trained model with its calibration: what scores posts."""

import copy
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from PIL import Image

from verimodal.core.errors import InputError
from verimodal.core.post import ImageRef, Post
from verimodal.core.result import Result
from verimodal.data.images import open_picture
from verimodal.data.readers.screening import within_limits
from verimodal.detection import bundle, screenshots, verdicts
from verimodal.detection.evidence import add_explanation, add_signals
from verimodal.detection.inspection import Inspection
from verimodal.detection.manifest import Manifest
from verimodal.detection.usable import emptiness, text_features
from verimodal.features.encoded import EncodedPosts
from verimodal.features.extractor import Extractor
from verimodal.matching.fingerprints import Fingerprints
from verimodal.models import catalog
from verimodal.models.base import Model, ModelState
from verimodal.training.calibration import HeldOut, VerdictOptions

if TYPE_CHECKING:
    from verimodal.archive.store import Archive

Picture = str | os.PathLike[str] | bytes | Image.Image | ImageRef

BUILT_IN = Path(__file__).parents[1] / "builtin"
POSTS_PER_BATCH = 128


@dataclass(eq=False, repr=False)
class Detector:
    manifest: Manifest
    model: Model[Any]
    held_out: HeldOut
    fingerprints: Fingerprints
    extractor: Extractor

    def __repr__(self) -> str:
        return f"<Detector {self.manifest.model}, trained on {self.manifest.training.posts} posts>"

    @staticmethod
    def load(
        folder: str | os.PathLike[str] | None = None, extractor: Extractor | None = None
    ) -> "Detector":
        """Open a detector folder; without one, the built-in detector."""
        path = BUILT_IN if folder is None else Path(folder).expanduser()
        try:
            return Detector.unpack(*bundle.read(path), extractor or Extractor())
        except InputError:
            raise
        except (KeyError, TypeError, ValueError, RuntimeError):
            raise bundle.damaged(path, "its weights and features do not fit its settings") from None

    @staticmethod
    def unpack(
        manifest: Manifest, parts: dict[str, bundle.Arrays], extractor: Extractor
    ) -> "Detector":
        model = catalog.find(manifest.model).build(manifest.settings)
        model.pinned = {name: manifest.features[name] for name in model.pinned}
        model.restore(ModelState(parts["weights"], manifest.state))
        fingerprints = Fingerprints.from_arrays(parts["fingerprints"])
        return Detector(manifest, model, HeldOut(**parts["held-out"]), fingerprints, extractor)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a detector folder. It replaces an earlier detector, and nothing else."""
        bundle.write(Path(folder).expanduser(), *self.pack())

    def pack(self) -> tuple[Manifest, dict[str, bundle.Arrays]]:
        """All that is stored, or sent to another machine."""
        state = self.model.state()
        parts = {
            "weights": state.arrays,
            "held-out": asdict(self.held_out),
            "fingerprints": self.fingerprints.arrays(),
        }
        return self.manifest.model_copy(update={"state": state.values}), parts

    def adjusted(
        self,
        *,
        prevalence: float | None = None,
        precision: float | None = None,
        screenshots: bool | None = None,
    ) -> Self:
        """A copy for your own share of fakes, verdict precision, or handling of screenshots."""
        options = VerdictOptions.parse({"prevalence": prevalence, "precision": precision})
        changes: dict[str, object] = {}
        if prevalence or precision:
            changes["calibration"] = self.manifest.calibration.adjusted(self.held_out, options)
        if screenshots is not None:
            changes["reads_screenshots"] = screenshots
        twin = copy.copy(self)
        twin.manifest = self.manifest.model_copy(update=changes)
        return twin

    def describe(self) -> dict[str, Any]:
        manifest = self.manifest
        return {
            "model": manifest.model,
            "trained_on": f"{manifest.training.data}: {manifest.training.posts:,} posts",
            "limits": verdicts.limits(manifest),
            "figures": [figure.model_dump(mode="json") for figure in manifest.figures],
            "figures_method": manifest.figures_method,
            "prevalence": manifest.calibration.prevalence,
        }

    def check(
        self,
        text: str | None = None,
        image: Picture | Sequence[Picture] | None = None,
        *,
        archive: "Archive | None" = None,
    ) -> Result:
        """Score one post, with evidence. Nothing about it is stored."""
        post = single_post(text, image)
        result = self._run([post], self.extractor.without_cache(), archive, evidence=True)[0].result
        if result.error:
            raise InputError(result.error)
        return result

    def inspect(
        self, post: Post, *, archive: "Archive | None" = None, screenshots: bool | None = None
    ) -> Inspection:
        """`check`, with the pictures that a page shows."""
        detector, extractor = self.adjusted(screenshots=screenshots), self.extractor.without_cache()
        return detector._run([post], extractor, archive, evidence=True, views=True)[0]

    def predict(
        self, posts: Any, *, evidence: bool = False, archive: "Archive | None" = None
    ) -> list[Result]:
        """Score posts, a DataFrame or a path, in order. A post that fails has its `error` set."""
        from verimodal.data.reading import stream

        return [
            result
            for batch in in_batches(stream(posts, labels="ignored", needs_dates=False))
            for result in self.score(batch, evidence=evidence, archive=archive)
        ]

    def score(
        self, posts: Sequence[Post], *, evidence: bool = False, archive: "Archive | None" = None
    ) -> list[Result]:
        """Score one batch."""
        return [one.result for one in self._run(posts, self.extractor, archive, evidence=evidence)]

    def _run(
        self,
        posts: Sequence[Post],
        extractor: Extractor,
        archive: "Archive | None",
        *,
        evidence: bool,
        views: bool = False,
    ) -> list[Inspection]:
        results = [Result(id=post.id) for post in posts]
        posts = [within_limits(post) for post in posts]
        if self.manifest.reads_screenshots:
            unwrapped = screenshots.unwrap(posts, extractor)
            posts = [post for post, _ in unwrapped]
            for result, (_, found) in zip(results, unwrapped, strict=True):
                result.screenshots = found or None
        scored = [self._as_trained(post) for post in posts]
        encoded = extractor.encode(scored, self.model.pinned, announce=False)
        for row, result in enumerate(results):
            result.error = emptiness(encoded, row)
        inspections = [
            Inspection(result, post.text, []) for result, post in zip(results, posts, strict=True)
        ]
        rows = [row for row, result in enumerate(results) if not result.error]
        if not rows:
            return inspections

        calibration = self.manifest.calibration
        probabilities = calibration.probabilities(self.model.score(encoded.subset(rows)))
        for row, p_fake in zip(rows, probabilities.tolist(), strict=True):
            result, post = results[row], encoded.subset([row])
            result.p_fake = p_fake
            result.verdict, result.reason = verdicts.verdict(p_fake, self.manifest)
            result.warnings = self._warnings(post)
            if evidence:
                add_explanation(result, self.model, post, extractor, calibration.slope)
                inspections[row].pictures = add_signals(result, posts[row], views=views)
            if archive is not None:
                result.matches, result.searched = archive.search(posts[row]), len(archive)
        return inspections

    def _as_trained(self, post: Post) -> Post:
        """Without a part of which training had none: its weights were never fitted."""
        training, unseen = self.manifest.training, "This detector learned from no {0}, so {1}."
        if post.images and not training.with_picture:
            warning = unseen.format("pictures", "the post's pictures were not scored")
            return replace(post, images=(), warnings=(*post.warnings, warning))
        if post.text and not training.with_text:
            warning = unseen.format("text", "the post's text was not scored")
            return replace(post, text="", warnings=(*post.warnings, warning))
        return post

    def _warnings(self, post: EncodedPosts) -> list[str]:
        training, text = self.manifest.training, post.posts[0].text
        warnings = [*post.posts[0].warnings, *post.problems(0)]
        for feature in text_features(self.model.pinned).values() if post.has_text(0) else ():
            warnings += filter(None, [self.extractor.script_warning(feature, [text])])
        for part, present, learned in (
            ("text", post.has_text(0), training.with_text),
            ("picture", post.picture_digests(0), training.with_picture),
        ):
            if not present and learned > 0.99 * training.posts:
                warnings.append(
                    f"The post has no {part}, unlike the training posts, so trust its score less."
                )
        if not self.manifest.beats_chance:
            warnings.append(verdicts.NO_BETTER_THAN_CHANCE)
        return warnings


def single_post(text: str | None, image: Picture | Sequence[Picture] | None) -> Post:
    """A post from a caller's own values. Unlike a table's row, it fails on a bad picture."""
    is_one = isinstance(image, str | bytes | os.PathLike | Image.Image | ImageRef)
    pictures: Any = [image] if is_one else image or []
    refs = tuple(_reference(picture, number) for number, picture in enumerate(pictures, start=1))
    if not refs and not (text or "").strip():
        raise InputError("There is nothing to check. Give a text, a picture, or both.")
    for ref in refs:
        open_picture(ref, at_least=1)
    return Post("post", text or "", refs)


def _reference(picture: Picture, number: int) -> ImageRef:
    if isinstance(picture, Image.Image):
        file = io.BytesIO()
        picture.save(file, "TIFF", exif=picture.getexif())
        picture = file.getvalue()
    if isinstance(picture, bytes):
        return ImageRef(f"picture {number}", picture)
    return picture if isinstance(picture, ImageRef) else ImageRef.from_path(os.fspath(picture))


def in_batches(posts: Iterable[Post], size: int = POSTS_PER_BATCH) -> Iterator[list[Post]]:
    remaining = iter(posts)
    while batch := list(islice(remaining, size)):
        yield batch
