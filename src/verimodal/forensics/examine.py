"""Run every forensic and provenance signal on one picture."""

from verimodal.core.post import ImageRef
from verimodal.core.progress import log
from verimodal.forensics import (
    copy_move,
    credentials,
    ela,
    ela_series,
    ghosts,
    jpeg_quality,
    metadata,
    noise,
)
from verimodal.forensics.exhibit import Exhibit
from verimodal.forensics.finding import Finding, NotApplicable

# Each has a NAME and an `examine(exhibit)`. Those that can raise a flag come first.
SIGNALS = (credentials, metadata, copy_move, ela, ela_series, jpeg_quality, ghosts, noise)


def examine(ref: ImageRef, index: int) -> list[Finding]:
    """One finding for each signal, on the whole picture. `index` is its place in the post.

    Raises PictureError if the picture cannot be read at all.
    """
    exhibit = Exhibit(ref, index)
    findings = []
    for signal in SIGNALS:
        try:
            findings.append(signal.examine(exhibit))
        except NotApplicable as reason:
            findings.append(exhibit.finding(signal.NAME, f"Not applicable: {reason}."))
        except Exception as error:  # A file that trips one signal must not cost the others.
            log.warning("The %s signal failed on %s: %r", signal.NAME, ref.name, error)
            detail = "This check failed on this file, so it shows nothing either way."
            findings.append(exhibit.finding(signal.NAME, detail, facts={"error": repr(error)}))
    return findings
