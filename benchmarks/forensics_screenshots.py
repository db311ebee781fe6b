"""How well screenshots are cropped and read, and how seldom a photograph is taken for one.

python benchmarks/forensics_screenshots.py DATA

Needs Playwright with a Chromium on the PATH, and the `ocr` extra. Pages are local HTML.
"""

import base64
import difflib
import io
import itertools
import shutil
import statistics
import sys
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from verimodal.core.errors import PictureError
from verimodal.core.post import ImageRef
from verimodal.data.images import open_picture
from verimodal.forensics.ocr import read_words
from verimodal.forensics.screenshot import read_layout

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from screenshots import as_jpeg, overlap

ORDINARY = {
    "Flickr8k": "flickr8k/images/*",
    "CASIA": "casia1/[at]*/*",
    "Fakeddit": "fakeddit-sample/fakeddit_images/*",
    "MediaEval": "mediaeval/mediaeval2016/devset/*Images/**/*.*",
}
TEXTS = (
    "BREAKING: water is pouring into the subway at 86th Street right now. Stay home! #sandy",
    "They don't want you to see this picture, taken 20 minutes before the evacuation began",
    "突发：市中心的地铁站已经被洪水淹没，请大家不要出门，互相转告",
)
STYLE = """<meta charset=utf-8><style>body{{margin:0;font:16px/1.35 'Liberation Sans',sans-serif;
background:{page};color:{ink}}} small{{color:#808890}} #p{{width:100%;max-height:380px;
display:block;
object-fit:cover}} .a{{width:40px;height:40px;border-radius:50%;float:left;margin-right:9px}}
header,footer{{display:flex;justify-content:space-between;padding:10px 16px}}
nav p{{font-size:20px}}
main{{max-width:560px;flex:1}} nav{{width:240px;padding:20px}}
@media(max-width:600px){{nav{{display:none}}}}
</style><header><b>9:41</b><span>▂▄▆ 5G 87%</span></header>
<div style="display:flex;justify-content:center">
<nav><p>⌂ Home<p>☆ Explore<p>✉ Messages</nav><main>"""
AUTHOR = "<img class=a src={src}><b>Storm Watch</b><br><small>@stormwatch · 2h</small>"
BUTTONS = "<footer><small>♡ 18K</small><small>↻ 4,512</small><small>Share</small></footer>"
PAGES = {
    "tweet": f"""<div style="padding:14px;border:1px solid #8884">{AUTHOR}<p>{{text}}</p>
    <img id=p src={{src}} style="border-radius:16px"><p><small>10:32 PM · Oct 29, 2012 · 1.2M Views
    </small>{BUTTONS}</div>""",
    "feed": f"""<div style="background:{{card}};box-shadow:0 1px 4px #0005;border-radius:8px">
    <div style="padding:12px">{AUTHOR}<p>{{text}}</div><img id=p src={{src}}>{BUTTONS}</div>""",
    "chat": """<header style="background:#075e54;color:white">← Family</header>
    <div style="height:700px;padding:14px;
    background:radial-gradient(#8883 2px,{card} 3px) 0 0/26px 26px">
    <p style="background:{page};width:40%;padding:8px;border-radius:8px">
    Any news? <small>10:30</small>
    <div style="background:{bubble};margin-left:22%;padding:4px;border-radius:8px">
    <img id=p src={src} style="border-radius:6px"><p style="margin:6px">{text}</p>
    <small>10:32 ✓✓</small></div></div>""",
    "news": """<header style="background:#b80000;color:white;font-size:26px"><b>NEWS</b>☰</header>
    <h2 style="font-family:'Liberation Serif';margin:14px">{text}</h2>
    <p><small>29 October 2012</small>
    </p><img id=p src={src}><p><small>Share</small>""",
}
THEMES = (
    {"page": "#fff", "card": "#efeae2", "bubble": "#d9fdd3", "ink": "#0f1419"},
    {"page": "#000", "card": "#16181c", "bubble": "#005c4b", "ink": "#e7e9ea"},
    {"page": "#15202b", "card": "#1e2732", "bubble": "#2b5278", "ink": "#fff"},
)
SCREENS = ((390, 844, 3), (360, 740, 2), (1366, 768, 1))


def find_photograph(image):
    layout = read_layout(image)
    return layout and layout.photograph


def capture(data):
    """Yield screenshots of news photographs, each with the photograph's box and the text."""
    paths = sorted(data.glob("mediaeval/mediaeval2016/devset/*Images/*/reals/*.jpg"))
    photographs = (path for path in paths[1::2] if not read_layout(Image.open(path)))
    cases = itertools.count()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for width, height, scale in SCREENS:
            viewport = {"width": width, "height": height}
            page = browser.new_page(viewport=viewport, device_scale_factor=scale, offline=True)
            for (kind, body), theme in itertools.product(PAGES.items(), THEMES):
                case = next(cases)
                text = TEXTS[(case + case // 3) % 3]
                src = (
                    "data:image/jpeg;base64,"
                    + base64.b64encode(next(photographs).read_bytes()).decode()
                )
                html = (
                    STYLE + body + "</main><nav><p>Trending<p><small>12K posts</small></nav></div>"
                )
                page.set_content(html.format(text=text, src=src, **theme))
                x, y, wide, high = page.locator("#p").bounding_box().values()
                box = (x / width, y / height, (x + wide) / width, min(1, (y + high) / height))
                yield kind, Image.open(io.BytesIO(page.screenshot())).convert("RGB"), box, text


def measure_screenshots(shots):
    copies = {
        "as captured": lambda image: image,
        "JPEG 75": lambda image: as_jpeg(image, 75),
        "half size, JPEG 50": lambda image: as_jpeg(image.reduce(2), 50),
    }
    for name, copy in copies.items():
        found = [(find_photograph(copy(image)), box) for _, image, box, _ in shots]
        scores = [overlap(guess, box) if guess else 0 for guess, box in found]
        print(
            f"{name}: {sum(score >= 0.8 for score in scores)} of {len(scores)} cropped with IoU "
            f">= 0.8, median IoU {statistics.median(scores):.2f}"
        )
    likeness, seconds = [], []
    for _, image, _, text in shots[::5]:
        image = as_jpeg(image, 75)
        box, start = find_photograph(image), time.perf_counter()
        likeness.append(difflib.SequenceMatcher(None, text, read_words(image, box)).ratio())
        seconds.append(time.perf_counter() - start)
    print(
        f"words: mean likeness to the post's text {statistics.mean(likeness):.2f} over "
        f"{len(likeness)}, median {statistics.median(seconds):.1f} s"
    )


def measure_ordinary(data):
    for name, pattern in ORDINARY.items():
        layouts, seconds = [], []
        for path in sorted(data.glob(pattern)):
            try:
                image = open_picture(ImageRef.from_path(path))
            except PictureError:
                continue
            start = time.perf_counter()
            layouts.append(read_layout(image))
            seconds.append(time.perf_counter() - start)
        cropped = sum(bool(layout and layout.photograph) for layout in layouts)
        print(
            f"{name}: of {len(layouts)}, {cropped} cropped and "
            f"{sum(map(bool, layouts)) - cropped} taken for text alone; "
            f"mean {statistics.mean(seconds) * 1000:.1f} ms"
        )


if __name__ == "__main__":
    measure_screenshots(list(capture(Path(sys.argv[1]))))
    measure_ordinary(Path(sys.argv[1]))
