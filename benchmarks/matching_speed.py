"""The time that grouping and fingerprints take on MediaEval beyond encoding, and their size.

python benchmarks/matching_speed.py DATA
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import safetensors.numpy

from verimodal.core import storage
from verimodal.data.reading import ReadOptions, read
from verimodal.features.extractor import Extractor
from verimodal.matching.matcher import Matcher


def timed(name, function, *arguments):
    start, cpu = time.perf_counter(), time.process_time()
    result = function(*arguments)
    print(f"{name}: {time.perf_counter() - start:.1f} s ({time.process_time() - cpu:.1f} s of CPU)")
    return result


def main():
    posts = read(Path(sys.argv[1]) / "mediaeval", ReadOptions(pictures_only=True))
    Matcher(Extractor()).link(posts)
    with tempfile.TemporaryDirectory() as cache:
        # A cache that holds the embeddings and none of the matcher's own results.
        for item in storage.list_items():
            if "dinov2" in item.description:
                shutil.copytree(item.folder, Path(cache) / item.section / item.folder.name)
        os.environ["VERIMODAL_CACHE"] = cache
        for run in ("first", "second"):
            matcher = Matcher(Extractor())
            links = timed(f"link, {run} run", matcher.link, posts)
            fingerprints = timed(f"fingerprint, {run} run", matcher.fingerprint, posts)
    pictures = {cluster for clusters in links.pictures for cluster in clusters}
    print(f"{len(posts):,} posts, {len(fingerprints.files)} files, {len(pictures)} pictures")
    print(f"fingerprints: {len(safetensors.numpy.save(fingerprints.arrays())) / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
