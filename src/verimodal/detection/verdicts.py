"""A probability in words, and what a detector cannot know."""

from verimodal.core.result import Verdict
from verimodal.detection.manifest import Manifest

NO_BETTER_THAN_CHANCE = (
    "This detector was not shown to be better than chance on held-out posts. Do not rely on it."
)
_CHECKS_NO_FACTS = (
    "It does not check facts: it compares a post's look and wording with the posts it learned from."
)


def limits(manifest: Manifest) -> list[str]:
    chance = [] if manifest.beats_chance else [NO_BETTER_THAN_CHANCE]
    return [*chance, *(manifest.limits or [_CHECKS_NO_FACTS])]


def verdict(p_fake: float, manifest: Manifest) -> tuple[Verdict, str]:
    """The verdict and its reason."""
    calibration = manifest.calibration
    if not manifest.beats_chance:
        return "uncertain", "This detector is no better than chance, so it gives no verdict."
    often = f"at least {calibration.precision:.0%} of"
    if calibration.fake_from is not None and p_fake >= calibration.fake_from:
        return "likely_fake", f"It scores in the range where {often} held-out posts were fake."
    if not manifest.says_real:
        if p_fake < max(0.5, calibration.prevalence):
            return "uncertain", "There is no visible warning sign, and the origin is unchecked."
        return "uncertain", "Any warning sign is too weak to judge by, and the origin is unchecked."
    if calibration.real_up_to is not None and p_fake <= calibration.real_up_to:
        return "likely_real", f"It scores in the range where {often} held-out posts were real."
    return "uncertain", f"At this score, no verdict was shown to be right {often} the time."
