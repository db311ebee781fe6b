import numpy as np
import pytest
from forgeries import saved
from PIL import Image
from screenshots import as_jpeg, textured_picture

from verimodal.forensics import ghosts, jpeg_quality, noise
from verimodal.forensics.ela import error_levels
from verimodal.forensics.ela_series import svd_series
from verimodal.forensics.exhibit import Exhibit
from verimodal.forensics.finding import NotApplicable


def grainy(size=(320, 240), sigma=6):
    pixels = np.asarray(textured_picture(size=size), float)
    pixels += np.random.default_rng(1).normal(0, sigma, (*pixels.shape[:2], 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def with_corner_of(image, other):
    """The top left quarter comes from `other`."""
    image = image.convert("RGB")
    image.paste(other.crop((0, 0, image.width // 2, image.height // 2)))
    return image


def quarters(values):
    rows, columns = values.shape[0] // 2, values.shape[1] // 2
    return values[: 2 * rows, : 2 * columns].reshape(2, rows, 2, columns).mean(axis=(1, 3)).ravel()


def test_error_levels_are_the_difference_from_quality_90_times_16():
    image = grainy()
    difference = np.abs(np.asarray(image, int) - np.asarray(as_jpeg(image, 90), int))
    assert np.array_equal(error_levels(image), np.minimum(16 * difference, 255))


def test_error_levels_light_up_a_part_that_was_never_compressed():
    levels = error_levels(with_corner_of(as_jpeg(grainy(), 90), grainy()))
    pasted, *rest = quarters(np.asarray(levels).mean(axis=2))
    assert pasted > 3 * max(rest)


def test_each_svd_round_keeps_seven_tenths_of_the_rank():
    series = svd_series(grainy((120, 100), 20), 3)
    ranks = [np.linalg.matrix_rank(np.asarray(each, float)[..., 0], tol=12) for each in series]
    assert ranks == [70, 49, 34]


@pytest.mark.parametrize("quality", [10, 50, 75, 92, 100])
def test_the_quality_of_a_standard_table_is_exact(quality):
    signal = jpeg_quality.examine(Exhibit(saved(grainy(), quality=quality), 0)).signal
    assert signal.facts == {"quality": quality, "standard_table": True}


def test_another_table_gives_an_estimate():
    signal = jpeg_quality.examine(Exhibit(saved(grainy(), qtables="web_high"), 0)).signal
    assert not signal.facts["standard_table"]
    assert "about" in signal.detail


@pytest.mark.parametrize("size", [(320, 240), (1600, 1200)], ids=["whole", "sampled"])
def test_a_ghost_shows_where_and_at_what_quality_a_part_was_saved(size):
    image = grainy(size)
    forged = saved(with_corner_of(image, as_jpeg(image, 60)), quality=92)
    quality, dips = ghosts.ghost_map(Exhibit(forged, 0))
    pasted, *rest = quarters(dips)
    assert quality == 60
    assert pasted > 0.5
    assert max(rest) < 0


def test_a_smooth_picture_saved_once_has_no_ghost():
    smooth = grainy((16, 12)).resize((640, 480), Image.Resampling.BICUBIC)
    assert ghosts.examine(Exhibit(saved(smooth, quality=92), 0)).signal.facts["quality"] is None


def test_ghosts_do_not_apply_after_a_coarse_save():
    with pytest.raises(NotApplicable, match="coarse"):
        ghosts.examine(Exhibit(saved(grainy(), quality=25), 0))


@pytest.mark.parametrize(("orientation", "quarter"), [(1, 0), (2, 1), (3, 3), (6, 1), (8, 2)])
def test_noise_is_measured_where_it_lies_in_the_upright_picture(orientation, quarter):
    exif = Image.Exif()
    exif[274] = orientation
    forged = saved(with_corner_of(grainy(sigma=2), grainy(sigma=10)), quality=100, exif=exif)
    levels = quarters(noise.noise_levels(Exhibit(forged, 0)))
    assert levels[quarter] == pytest.approx(10, abs=1)
    assert np.delete(levels, quarter) == pytest.approx(2, abs=0.7)
