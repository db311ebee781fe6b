"""Measure the forensic signals on CASIA 1, after saving every picture again alike.

python benchmarks/forensics.py DATA [QUALITY]

Thresholds come from one half and figures from the other. A photograph and every forgery made
from it are in the same half.
"""

import sys
import zlib
from dataclasses import dataclass
from multiprocessing import Pool
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from sklearn.metrics import roc_auc_score

from verimodal.forensics import copy_move, credentials, ela, ghosts, jpeg_quality, metadata, noise
from verimodal.forensics.exhibit import Exhibit, block_means

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from forgeries import saved

FALSE_ALARMS = 0.01
"""The share of the tuning half's authentic pictures that a threshold may flag."""
KINDS = {"S": "copy-move", "D": "spliced"}


@dataclass
class Case:
    kind: str
    tuning: bool
    mask: np.ndarray | None
    scores: dict[str, float]
    maps: dict[str, np.ndarray]
    flagged: bool


def measure(path, quality):
    parts = path.stem.split("_")
    kind, source = (
        ("authentic", parts[1] + parts[2]) if parts[0] == "Au" else (KINDS[parts[1]], parts[4])
    )
    exhibit = Exhibit(saved(Image.open(path).convert("RGB"), quality=quality), 0)

    levels = np.asarray(ela.error_levels(exhibit.image), np.float32).mean(axis=2)
    maps = {
        "ela": cv2.blur(block_means(levels), (3, 3)),
        "jpeg_ghosts": ghosts.ghost_map(exhibit)[1],
        "noise": noise.octaves_from_typical(noise.noise_levels(exhibit)),
    }
    # A pasted part may be brighter or darker on a map, so its distance from the median counts.
    maps = {name: np.abs(values - np.median(values)) for name, values in maps.items()}
    scores = {name: float(np.quantile(values, 0.98)) for name, values in maps.items()}
    scores["jpeg_quality"] = jpeg_quality.examine(exhibit).signal.facts["quality"]

    copies = copy_move.find_copies(exhibit.image)
    scores["copy_move"] = max((copy.score for copy in copies), default=0)
    maps["copy_move"] = np.zeros(exhibit.image.size[::-1], np.uint8)
    for copy in copies:
        for outline in copy.outlines if copy.score >= copy_move.THRESHOLD else ():
            cv2.fillPoly(maps["copy_move"], [outline], 1)
    flagged = scores["copy_move"] >= copy_move.THRESHOLD or any(
        signal.examine(exhibit).signal.flagged for signal in (metadata, credentials)
    )
    mask = None
    if kind != "authentic":
        mask = (
            np.asarray(Image.open(path.parents[1] / "masks" / f"{path.stem}.png").convert("L"))
            > 127
        )
    return Case(kind, zlib.crc32(source.encode()) % 2 == 0, mask, scores, maps, flagged)


def pixel_f1(cases, name, threshold):
    """The mean over pictures. A forgery that is missed counts as 0."""
    scores = []
    for case in cases:
        marked = cv2.resize(case.maps[name].astype(np.float32), case.mask.shape[::-1]) > threshold
        scores.append(2 * (marked & case.mask).sum() / max(1, marked.sum() + case.mask.sum()))
    return np.mean(scores)


def report(cases):
    tuning = [case for case in cases if case.tuning]
    held = {
        kind: [case for case in cases if not case.tuning and case.kind == kind]
        for kind in ("authentic", *KINDS.values())
    }
    for name in cases[0].scores:
        authentic = [case.scores[name] for case in tuning if case.kind == "authentic"]
        threshold = np.quantile(authentic, 1 - FALSE_ALARMS, method="higher")
        print(f"{name}: the tuning half gives the threshold {threshold:.2f}")
        level = 0.5
        if name == "copy_move":
            threshold = copy_move.THRESHOLD
        elif name in cases[0].maps:
            forged = [case for case in tuning if case.mask is not None]
            values = np.concatenate([case.maps[name].ravel() for case in forged])
            levels = np.quantile(values, [0.5, 0.6, 0.7, 0.8, 0.9, 0.95])
            level = levels[np.argmax([pixel_f1(forged, name, level) for level in levels])]
        for kind, group in held.items():
            line = (
                f"  {kind}: {sum(case.scores[name] > threshold for case in group)} of {len(group)}"
            )
            if kind != "authentic":
                both = group + held["authentic"]
                auc = roc_auc_score(
                    [case.kind == kind for case in both], [case.scores[name] for case in both]
                )
                line += f", AUC {auc:.2f}"
                if name in cases[0].maps:
                    line += f", pixel F1 {pixel_f1(group, name, level):.2f}"
            print(line)
    for kind, group in held.items():
        print(f"all signals, {kind}: {sum(case.flagged for case in group)} of {len(group)} flagged")
        if kind != "authentic":
            print(f"  pixel F1 of marking everything: {pixel_f1(group, 'ela', -1):.2f}")


if __name__ == "__main__":
    paths = sorted(Path(sys.argv[1]).glob("casia1/[at]*/*.jpg"))
    quality = int(sys.argv[2]) if len(sys.argv) > 2 else 85
    with Pool() as pool:
        report(pool.starmap(measure, [(path, quality) for path in paths]))
