"""Every command, the Python interface and each baseline, side by side, with peak memory.

    python benchmarks/speed.py DATA [--faknow PYTHON]

DATA holds the folders mediaeval and fakeddit-sample. Without --faknow, FaKnow is installed into a
temporary environment. The encoders must have been downloaded. It takes about 15 minutes.
A command's peak memory is never reported below this script's own.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import venv
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from encoder_precision import fakeddit

import verimodal

BASELINES = Path(__file__).parent / "baselines"
DISTINCT_POSTS, SPOTFAKE_POSTS, EPOCHS = 160, 40, 10
FAKNOW = ("faknow==0.0.3", "torchvision", "torch_geometric")
WARM_PYTHON = """
import sys, time, verimodal
detector = verimodal.load(*sys.argv[2:], cache=False)
posts = verimodal.read(sys.argv[1])
detector.predict(posts[:2])
start = time.perf_counter()
detector.predict(posts)
middle = time.perf_counter()
for post in posts[:5]:
    detector.check(post.text, post.images)
print((middle - start) / len(posts), (time.perf_counter() - middle) / 5)
"""


@dataclass
class Run:
    seconds: float
    out: str
    notices: list[tuple[float, str]]

    def time_of(self, words):
        return next(moment for moment, line in self.notices if words in line)


def run(title, *command):
    with tempfile.TemporaryFile("w+") as out:
        start = time.perf_counter()
        process = subprocess.Popen(map(str, command), stdout=out, stderr=subprocess.PIPE, text=True)
        notices = [(time.perf_counter() - start, line) for line in process.stderr]
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"{title} failed:\n" + "".join(line for _, line in notices))
        print(f"{title:<58}{seconds:8.2f} s{usage.ru_maxrss / 1e6:7.2f} GB", flush=True)
        out.seek(0)
        return Run(seconds, out.read(), notices)


def ours(title, *arguments):
    return run(title, sys.executable, "-m", "verimodal", *arguments)


def compare(title, our_seconds, their_seconds):
    ratio = their_seconds / our_seconds
    print(f"==> {title}: {our_seconds:.3f} s against {their_seconds:.3f} s, {ratio:.1f}x")


def as_table(posts):
    with Path("posts.csv").open("w", newline="", encoding="utf-8") as file:
        rows = ([post.text, post.images[0].content] for post in posts)
        csv.writer(file).writerows([["text", "image"], *rows])
    return "posts.csv"


def as_json(posts):
    rows = [
        {"post_text": p.text, "image_id": str(p.images[0].content), "label": int(p.label == "fake")}
        for p in posts
    ]
    Path("posts.json").write_text(json.dumps(rows))
    return "posts.json"


def plain_loop(title, posts):
    return float(run(title, sys.executable, BASELINES / "plain_loop.py", as_json(posts)).out)


def install_faknow():
    venv.create("faknow", with_pip=True)
    install = ["faknow/bin/pip", "install", "--quiet", *FAKNOW]
    subprocess.run(install, check=True)
    return "faknow/bin/python"


def training(folder, faknow):
    """Gives SpotFake's seconds to score a post."""
    posts = verimodal.read(folder, pictures_only=True)
    sample = random.Random(0).sample(posts, 96)
    script = BASELINES / "spotfake.py"
    done = run("SpotFake, a sample", faknow, script, as_json(sample[:SPOTFAKE_POSTS]))
    spotfake = json.loads(done.out.splitlines()[-1])
    encoding = plain_loop("Plain loop, a sample of MediaEval", sample) * len(posts)

    command = ["train", folder, "--model", "textcnn-se", "--json", "--out"]
    first = ours("train textcnn-se, empty cache", *command, "textcnn-se", "--epochs", EPOCHS)
    figures = json.loads(first.out)
    print("   ", {name: figures[name] for name in ("posts", "accuracy", "auc", "per_picture")})
    head = first.time_of(f"Epoch {EPOCHS}:") - first.time_of("posts to train on")
    print(f"    The head took {head:.0f} s.")
    training_posts = sum(post.split == "train" for post in posts)
    compare("Train, SpotFake", first.seconds, spotfake["train"] * training_posts * EPOCHS)
    compare("Train, encoding every post once", first.seconds, encoding + head)
    again = ours("train textcnn-se again, one epoch", *command, "again", "--epochs", 1)
    print("".join(f"    {line}" for _, line in again.notices if "to encode" in line), end="")
    ours("evaluate, cached", "evaluate", folder, "--detector", "textcnn-se")
    ours("audit, cached", "audit", folder)
    return spotfake["score"]


def scoring(posts, spotfake):
    plain = plain_loop(f"Plain loop, {len(posts)} distinct posts", posts)
    table = as_table(posts)
    ours(
        "The first check, which prepares SigLIP", "check", "--text", "A", "--image", picture(posts)
    )
    for name, folder, rival, theirs in (
        ("textcnn-se", ["textcnn-se"], "the plain loop", plain),
        ("aligned", [], "SpotFake", spotfake),
    ):
        options = ["--out", "scores.csv", *(f"--detector={one}" for one in folder)]
        whole = ours(f"predict {name}, {len(posts)} distinct posts", "predict", table, *options)
        done = run(f"Python, {name}", sys.executable, "-c", WARM_PYTHON, table, *folder)
        a_post, a_check = map(float, done.out.split())
        compare(f"Score a post with {name}, {rival}", a_post, theirs)
        compare("The same with our start-up counted", whole.seconds / len(posts), theirs)
        print(f"    A warm check with evidence takes {a_check:.2f} s.")


def checking(posts):
    our_runs, their_runs = [], []
    for post in posts[:3]:
        text, image = post.text, picture([post])
        our_runs.append(ours("check", "check", "--text", text, "--image", image).seconds)
        script = BASELINES / "plain_check.py"
        their_runs.append(run("Plain script", sys.executable, script, text, image).seconds)
    compare("One check in a new process", median(our_runs), median(their_runs))


def other_commands(posts):
    for rows in (10_000, 100_000):
        table = as_table(islice(cycle(posts), rows))
        ours(f"predict, {rows:,} rows of cached posts", "predict", table, "--out", "scores.csv")
    ours("archive add, 32 posts", "archive", "add", as_table(posts[:32]), "--archive", "archive")
    ours("archive search", "archive", "search", "--image", picture(posts), "--archive", "archive")
    for command in ("models", "cache info", "--help"):
        ours(command, *command.split())


def picture(posts):
    return posts[0].images[0].content


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).absolute())
    parser.add_argument("--faknow", type=lambda path: Path(path).absolute())
    arguments = parser.parse_args()
    by_picture = {post.images[0].content.read_bytes(): post for post in fakeddit(arguments.data)}
    distinct = random.Random(0).sample(list(by_picture.values()), DISTINCT_POSTS)
    del by_picture
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["VERIMODAL_CACHE"] = str(Path(folder, "cache"))
        spotfake = training(arguments.data / "mediaeval", arguments.faknow or install_faknow())
        scoring(distinct, spotfake)
        checking(distinct)
        other_commands(distinct)


if __name__ == "__main__":
    main()
