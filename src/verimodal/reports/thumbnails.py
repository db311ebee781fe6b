"""Small copies of posts' pictures, for reports that show examples."""

from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef
from verimodal.data.images import open_picture
from verimodal.reports.pages import picture_uri

_SIDE = 320


def thumbnail(ref: ImageRef | None) -> str | None:
    """None where there is no picture to show: a report is not lost over one file."""
    if ref is None:
        return None
    try:
        return picture_uri(open_picture(ref, at_least=_SIDE), _SIDE)
    except PictureError:
        return None
