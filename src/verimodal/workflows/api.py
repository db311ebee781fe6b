"""The functions of the Python interface. Each imports only what it needs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verimodal.core.post import Post
from verimodal.data import reading
from verimodal.data.reading import Data, ReadOptions
from verimodal.features.extractor import Extractor
from verimodal.features.specs import Device
from verimodal.models import catalog

if TYPE_CHECKING:
    from verimodal.data.options import Labels
    from verimodal.detection.detector import Detector
    from verimodal.evaluation.findings import Audit
    from verimodal.evaluation.results import Evaluation
    from verimodal.workflows.compare.contenders import Spec
    from verimodal.workflows.compare.reporting import Report
    from verimodal.workflows.train import TrainedDetector


def read(data: Data, *, labels: "Labels" = "optional", **options: Any) -> list[Post]:
    """Read a table, a DataFrame, a folder of pictures or a public data set.

    The options are `columns`, `fake_label`, `image_root`, `edition`, `encoding`, `date_order`,
    `sheet`, `pictures_only`, `download_images` and `allow_private_addresses`.
    """
    return reading.read(data, ReadOptions.parse(options), labels=labels)


def load(
    folder: str | os.PathLike[str] | None = None,
    *,
    device: Device = "auto",
    float32: bool = False,
    cache: bool = True,
) -> "Detector":
    """Open a detector folder; without one, the built-in detector."""
    from verimodal.detection.detector import Detector

    return Detector.load(folder, _extractor(device, float32, cache))


def train(
    data: Data,
    model: str = catalog.DEFAULT_MODEL,
    *,
    device: Device = "auto",
    float32: bool = False,
    cache: bool = True,
    **options: Any,
) -> "TrainedDetector":
    """Train a detector. Its `evaluation` holds the test figures.

    The options are `split`, `folds`, `time_split`, `seed`, `precision`, `prevalence` and `budget`,
    and any of the model's settings, such as `epochs` or `text_encoder`.
    """
    from verimodal.workflows import train as workflow

    own = {name: options.pop(name) for name in workflow.TrainOptions.model_fields.keys() & options}
    return workflow.train(
        reading.read(data, labels="required"),
        model,
        options,
        workflow.TrainOptions.parse(own),
        _extractor(device, float32, cache),
    )


def evaluate(
    data: Data,
    detector: "Detector | None" = None,
    *,
    all_splits: bool = False,
    budget: float = 0.05,
) -> "Evaluation":
    """Measure a detector, by default the built-in one, on the posts that are new to it."""
    from verimodal.workflows import evaluate as workflow

    posts = reading.read(data, labels="required", needs_dates=False)
    return workflow.evaluate(detector or load(), posts, whole=all_splits, budget=budget)


def compare(
    data: Data,
    models: "Sequence[Spec]" = (),
    *,
    out: str | os.PathLike[str],
    suite: str | None = None,
    device: Device = "auto",
    float32: bool = False,
    **options: Any,
) -> "Report":
    """Train models on the same splits, and write their tables and plots to the folder `out`.

    A model is a name, or a class of your own. The options are `split`, `folds`, `split_seed`,
    `seeds`, `posts_per_picture`, `metric`, `replace_encoders`, `predictions` and `differences`,
    and any of the models' settings.
    """
    from verimodal.workflows.compare import comparing
    from verimodal.workflows.compare.options import CompareOptions

    own = {name: options.pop(name) for name in CompareOptions.model_fields.keys() & options}
    how = CompareOptions.parse({**own, "settings": own.get("settings", {}) | options})
    specs = [models] if isinstance(models, str) else models
    extractor = _extractor(device, float32, cache=True)
    folder = Path(out).expanduser()
    return comparing.compare(data, specs, suite, folder, how, ReadOptions(), extractor)


def audit(data: Data, *, device: Device = "auto") -> "Audit":
    """Look for duplicates, leaks, bad pictures and shortcuts."""
    from verimodal.evaluation.audit import audit as audit_posts
    from verimodal.matching.matcher import Matcher

    posts = reading.read(data)
    return audit_posts(posts, Matcher(Extractor(device)).link(posts))


def _extractor(device: Device, float32: bool, cache: bool) -> Extractor:
    return Extractor(device, "float32" if float32 else "auto", cache)
