"""Speed and memory of the readers: python benchmarks/reading.py DATA_FOLDER"""

import resource
import sys
import tempfile
import time
from pathlib import Path

from verimodal.core.post import ImageRef
from verimodal.core.result import Result
from verimodal.data.images import open_picture
from verimodal.data.reading import stream
from verimodal.data.result_files import ResultFile


def copy_table(rows: int, folder: Path) -> None:
    table = folder / "posts.csv"
    with table.open("w") as file:
        file.write("id,text,date\n")
        file.writelines(f"{row},{'a word ' * 30}{row},2020-04-03\n" for row in range(rows))
    started = time.perf_counter()
    output, batch = ResultFile(folder / "out.csv", job_key=str(rows), evidence=False), []
    for post in stream(table):
        batch.append(Result(id=post.id))
        if len(batch) == 1000:
            output.append(batch)
            batch = []
    written, _ = output.finish()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    seconds = time.perf_counter() - started
    print(f"{written:,} rows read and written: {seconds:.1f} s, peak {peak:.0f} MiB (on Linux)")


def decode(folder: Path) -> None:
    files, started = list(folder.glob("*/*")), time.perf_counter()
    for path in files:
        open_picture(ImageRef.from_path(path), at_least=224)
    print(f"{len(files)} pictures decoded for an encoder: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for count in (10_000, 100_000):
            copy_table(count, Path(scratch))
    decode(Path(sys.argv[1]) / "image-formats")
