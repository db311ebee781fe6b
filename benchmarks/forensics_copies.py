"""Copy-move beyond CASIA: news photographs as they are, with a part cloned, and with lettering.

python benchmarks/forensics_copies.py DATA

Uses the half of MediaEval's real pictures that played no part in choosing settings.
"""

import sys
import zlib
from multiprocessing import Pool
from pathlib import Path

from verimodal.core.post import ImageRef
from verimodal.data.images import open_picture
from verimodal.forensics import copy_move
from verimodal.forensics.exhibit import Exhibit, shrink

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from forgeries import EDITS, clone, saved
from screenshots import KINDS, make_meme, make_screenshot

EDITED = 20


def is_flagged(path, change, number):
    ref = ImageRef.from_path(path)
    if change != "untouched":
        image = shrink(open_picture(ref), 800)
        if change == "meme":
            image = make_meme(image, ("outlined", "plain", "bar")[number % 3])
        elif change == "screenshot":
            image = make_screenshot(image, kind=KINDS[number % 4], dark=number % 3 == 0).image
        else:
            image = clone(image, change)
        ref = saved(image, quality=85)
    exhibit = Exhibit(ref, 0)
    text_alone = exhibit.layout and not exhibit.layout.photograph
    return not text_alone and copy_move.examine(exhibit).signal.flagged


if __name__ == "__main__":
    found = Path(sys.argv[1]).glob("mediaeval/mediaeval2016/devset/*Images/*/reals/*")
    paths = [path for path in sorted(found) if zlib.crc32(path.name.encode()) % 2]
    with Pool() as pool:
        for change in ("untouched", *EDITS, "meme", "screenshot"):
            jobs = [(path, change, number) for number, path in enumerate(paths)]
            flags = pool.starmap(is_flagged, jobs)
            names = [path.name for path, flag in zip(paths, flags, strict=True) if flag]
            print(
                f"{change}: {len(names)} of {len(paths)} flagged",
                *(() if change in EDITS else names),
            )
            if change == "untouched":
                clean = [path for path, flag in zip(paths, flags, strict=True) if not flag]
                paths = clean[:: len(clean) // EDITED][:EDITED]
