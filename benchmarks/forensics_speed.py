"""Time and peak memory of all signals on a large photograph, decoding included.

python benchmarks/forensics_speed.py DATA
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from verimodal.core.post import ImageRef
from verimodal.data.images import open_picture
from verimodal.forensics.examine import examine

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from forgeries import saved


def as_jpeg_file(ref, scale):
    image = open_picture(ref)
    return saved(image.resize((image.width * scale, image.height * scale)), quality=92)


def measure(ref):
    start, cpu = time.perf_counter(), time.process_time()
    examine(ref, 0)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    return f"{seconds:.2f} s ({cpu:.2f} s of CPU), {peak:.0f} MiB"


if __name__ == "__main__":
    heic = ImageRef.from_path(Path(sys.argv[1]) / "image-formats/heic/iphone_13_pro_max.HEIC")
    # A new process for each job, so that each peak is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print("12 megapixels, HEIC:", pool.submit(measure, heic).result())
        for scale in (1, 2, 4):
            jpeg = pool.submit(as_jpeg_file, heic, scale).result()
            print(f"{12.2 * scale**2:.0f} megapixels, JPEG:", pool.submit(measure, jpeg).result())
