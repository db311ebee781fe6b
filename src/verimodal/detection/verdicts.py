"""A probability in words, and what a detector cannot know."""

from verimodal.core.result import Verdict
from verimodal.detection.manifest import Manifest

NO_BETTER_THAN_CHANCE = (
    "This detector was not shown to be better than chance on held-out posts: do not rely on p_fake."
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
    fake_from, real_up_to = calibration.fake_from, calibration.real_up_to
    often = f"at least {calibration.precision:.0%}"
    if not manifest.beats_chance:
        return "uncertain", "This detector is no better than chance, so it gives no verdict."
    if fake_from is not None and p_fake >= fake_from:
        return (
            "likely_fake",
            f"Of held-out posts with p_fake from {fake_from:.2f} up, {often} were fake.",
        )
    if not manifest.says_real:
        if p_fake < max(0.5, calibration.prevalence):
            return "uncertain", "There is no visible warning sign, and the origin is unchecked."
        return (
            "uncertain",
            "Any warning signs are too weak for a verdict, and the origin is unchecked.",
        )
    if real_up_to is not None and p_fake <= real_up_to:
        return (
            "likely_real",
            f"Of held-out posts with p_fake up to {real_up_to:.2f}, {often} were real.",
        )
    return (
        "uncertain",
        f"Held-out posts support no verdict at this score that is right {often} of the time.",
    )
