"""The model card that is stored with a detector."""

from verimodal.detection.manifest import Figure, Manifest
from verimodal.detection.verdicts import limits
from verimodal.features.specs import EncodedFeature


def card(manifest: Manifest) -> str:
    training = manifest.training
    encoders = {
        f"- `{one.encoder}` at `{one.revision}`"
        for one in manifest.features.values()
        if isinstance(one, EncodedFeature)
    }
    lines = [
        f"# A verimodal detector: {manifest.model}",
        "",
        "## What it cannot know",
        *(f"- {limit}" for limit in limits(manifest)),
        "",
        "## What it learned from",
        f"{training.data}: {training.posts:,} posts, {training.fakes:,} of them fake, with "
        f"{training.distinct_pictures:,} distinct pictures in {training.groups:,} independent "
        f"groups. Split: {training.split}. Seed: {training.seed}.",
        *(f"- {warning}" for warning in training.warnings),
        "",
        "## What it measured",
        manifest.figures_method or "No posts were set aside to test it.",
        *_table(manifest.figures),
        "",
        "## Verdicts",
        *_verdicts(manifest),
        "",
        "## Encoders",
        *sorted(encoders or ["None."]),
        "",
        f"Made with verimodal {manifest.made_with}.",
    ]
    return "\n".join(lines) + "\n"


def _table(figures: list[Figure]) -> list[str]:
    rows = [
        f"| {one.name} | {one.value:.3f} | "
        + ("{:.3f} to {:.3f} |".format(*one.interval) if one.interval else "|")
        for one in figures
    ]
    return ["", "| Figure | Value | 95% interval |", "|---|---|---|", *rows] if rows else []


def _verdicts(manifest: Manifest) -> list[str]:
    calibration = manifest.calibration
    fake_from = calibration.fake_from if manifest.beats_chance else None
    real_up_to = calibration.real_up_to if manifest.beats_chance and manifest.says_real else None
    return [
        f"`p_fake` assumes that {calibration.prevalence:.0%} of posts are fake. A verdict was "
        f"right on at least {calibration.precision:.0%} of the held-out posts that it covers.",
        "- `likely_fake`: " + ("never" if fake_from is None else f"`p_fake` from {fake_from:.3f}"),
        "- `likely_real`: "
        + ("never" if real_up_to is None else f"`p_fake` up to {real_up_to:.3f}"),
        "- `uncertain`: everything else",
    ]
