"""What HTTP adds to a check, what a running job adds, and how the server bears many clients.

python benchmarks/http_load.py DATA   # DATA holds the mediaeval folder
"""

import argparse
import itertools
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

import verimodal

WARM_UP = 3


def distinct_posts(data):
    """One post for each picture, as its text and the picture's bytes, in a fixed order."""
    texts = {p.images[0].content: p.text for p in verimodal.read(data / "mediaeval") if p.images}
    posts = [(text, path.read_bytes()) for path, text in sorted(texts.items())]
    random.Random(0).shuffle(posts)
    return posts


@contextmanager
def server(detector):
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        command = [sys.executable, "-m", "verimodal", "serve", "--port", "0"]
        command += [
            "--archive",
            Path(folder, "archive"),
            *(["--detector", detector] * bool(detector)),
        ]
        with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:
            try:
                while not (address := re.search(r"http://127\.0\.0\.1:\d+", log.read_text())):
                    if process.poll() is not None:
                        sys.exit(log.read_text())
                    time.sleep(0.1)
                with httpx.Client(base_url=address[0], timeout=300, trust_env=False) as client:
                    yield client, psutil.Process(process.pid)
            finally:
                process.terminate()


def check(client, post):
    return client.post("/v1/check", data={"text": post[0]}, files={"image": ("picture", post[1])})


def seconds(call, *arguments):
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


def checked(client, post):
    check(client, post).raise_for_status()


def overhead(client, detector, posts):
    """The two take turns on each post, so that a drift in the machine's speed hits both."""
    pairs = [(seconds(detector.check, *post), seconds(checked, client, post)) for post in posts]
    python, http = (statistics.mean(times) for times in zip(*pairs[WARM_UP:], strict=True))
    print(f"One warm check: Python {python:.3f} s, HTTP {http:.3f} s, ratio {http / python:.2f}")
    return http


def during_a_job(client, posts, pile, alone):
    files = [("image", (str(number), picture)) for number, (_, picture) in enumerate(pile)]
    job = f"/v1/jobs/{client.post('/v1/jobs', files=files).json()['id']}"
    while not client.get(job).json()["done"]:
        time.sleep(0.2)
    times = [seconds(checked, client, post) for post in posts[WARM_UP:]]
    state = client.get(job).json()
    client.delete(job)
    print(
        f"The same checks during a job ({state['done']} of {state['total']} posts scored): "
        f"{statistics.mean(times) / alone:.2f} times as long, the slowest {max(times):.2f} s"
    )


def load(client, process, posts, clients, duration):
    deadline, turns = time.monotonic() + duration, itertools.cycle(posts)
    answers = []

    def keep_checking():
        while (started := time.monotonic()) < deadline:
            answer = check(client, next(turns))
            answers.append((answer.status_code, time.monotonic() - started))
            time.sleep(int(answer.headers.get("Retry-After", 0)))

    memory, began = [], time.monotonic()
    with ThreadPoolExecutor(clients) as pool:
        workers = [pool.submit(keep_checking) for _ in range(clients)]
        while not all(worker.done() for worker in workers):
            memory.append(process.memory_info().rss / 2**20)
            time.sleep(0.25)
    for worker in workers:
        worker.result()
    waits = [wait for status, wait in answers if status == 200]
    quarters = [memory[len(memory) * n // 4 : len(memory) * (n + 1) // 4] for n in range(4)]
    print(f"{clients} clients for {duration} s: statuses {dict(Counter(s for s, _ in answers))}")
    print(
        f"  {len(waits) / (time.monotonic() - began):.2f} checks/s, "
        f"median wait {statistics.median(waits):.1f} s, longest {max(waits):.1f} s"
    )
    print("  Median MB in each quarter:", *(f"{statistics.median(part):.0f}" for part in quarters))
    print(f"  Peak {max(memory):.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--detector", help="Default: the built-in one.")
    parser.add_argument("--checks", type=int, default=15)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()
    posts = distinct_posts(options.data)
    timed = posts[: WARM_UP + options.checks]
    with server(options.detector) as (client, process):
        alone = overhead(client, verimodal.load(options.detector), timed)
        load(client, process, posts, options.clients, options.seconds)
        during_a_job(client, timed, posts, alone)


if __name__ == "__main__":
    main()
