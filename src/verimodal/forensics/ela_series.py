"""Error levels after repeated SVD compression, as in figure 4 of the MCNN paper."""

import numpy as np
from PIL import Image, ImageDraw

from verimodal.forensics.ela import error_levels
from verimodal.forensics.exhibit import Exhibit, shrink
from verimodal.forensics.finding import Finding

NAME = "ela_series"
RATE = 0.7
_PANEL_SIDE = 384


def svd_series(image: Image.Image, rounds: int) -> list[Image.Image]:
    """The picture after each round. A round keeps `RATE` of the singular values still left."""
    channels = np.asarray(image, np.float32).transpose(2, 0, 1)
    left, values, right = np.linalg.svd(channels, full_matrices=False)
    series = []
    for done in range(1, rounds + 1):
        rank = max(1, round(values.shape[1] * RATE**done))
        kept = (left[:, :, :rank] * values[:, None, :rank]) @ right[:, :rank]
        series.append(Image.fromarray(kept.transpose(1, 2, 0).round().clip(0, 255).astype("uint8")))
    return series


def examine(exhibit: Exhibit) -> Finding:
    small = shrink(exhibit.preview, _PANEL_SIDE)
    sheet = Image.new("RGB", (2 * small.width, 2 * small.height))
    for rounds, stage in enumerate([small, *svd_series(small, 3)]):
        panel = error_levels(stage)
        draw = ImageDraw.Draw(panel)
        draw.rectangle((0, 0, small.width - 1, small.height - 1), outline="grey")
        draw.text((6, 4), f"SVD x{rounds}", font_size=14, stroke_width=2, stroke_fill="black")
        sheet.paste(panel, (rounds % 2 * small.width, rounds // 2 * small.height))
    return exhibit.finding(
        NAME,
        "Four error-level maps of a small copy, compressed zero to three times. They show how "
        "recompression alone changes such a map, not whether the picture was edited.",
        facts={"rate": RATE, "rounds": 3},
        overlay=sheet,
    )
