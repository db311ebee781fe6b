"""Pictures as an encoder takes them: whole, square, and never cropped."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from verimodal.core.post import ImageRef
from verimodal.data.images import open_picture
from verimodal.features.sources import Source

DECODED_SIDE = 448
"""Large pictures are decoded at a reduced size, but not below twice the encoders' usual side."""


def open_for_encoding(ref: ImageRef) -> Image.Image:
    """Decode a picture as `Extractor.encode` does for every kind of feature but `ela`."""
    return open_picture(ref, at_least=DECODED_SIDE)


@dataclass(frozen=True)
class Preprocessing:
    """What travels with an encoder's weights in preprocessor_config.json."""

    side: int
    resample: Image.Resampling
    mean: NDArray[np.float32]
    deviation: NDArray[np.float32]

    @classmethod
    def of(cls, source: Source) -> "Preprocessing":
        timm = source.read_json("config.json").get("pretrained_cfg")
        file = "config.json" if timm else "preprocessor_config.json"
        try:
            config = _from_timm(timm) if timm else source.read_json(file)
            size = config.get("max_image_size") or config.get("crop_size") or config["size"]
            side = next(iter(size.values())) if isinstance(size, dict) else size
            return cls(
                int(side),
                Image.Resampling(config.get("resample", Image.Resampling.BICUBIC)),
                255 * np.array(config["image_mean"], np.float32).reshape(3, 1, 1),
                255 * np.array(config["image_std"], np.float32).reshape(3, 1, 1),
            )
        except (KeyError, StopIteration, TypeError, ValueError) as error:
            raise source.damaged(file, repr(error)) from None

    def __call__(self, picture: Image.Image) -> NDArray[np.float32]:
        """Give (3, side, side)."""
        colour = picture if picture.mode == "RGB" else picture.convert("RGB")
        pixels = np.asarray(colour.resize((self.side, self.side), self.resample))
        return (
            pixels.transpose(2, 0, 1).astype(np.float32, order="C") - self.mean
        ) / self.deviation


def _from_timm(config: dict[str, Any]) -> dict[str, Any]:
    return {
        "size": config["input_size"][-1],
        "resample": Image.Resampling[config["interpolation"].upper()],
        "image_mean": config["mean"],
        "image_std": config["std"],
    }
