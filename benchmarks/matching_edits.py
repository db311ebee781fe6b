"""Seven ways in which a picture changes on its way round the web, each at a random strength."""

import io
import random

from PIL import Image, ImageDraw, ImageFont, ImageOps

WORDS = "breaking storm city share now police river photo today people crowd live look".split()  # noqa: SIM905


def jpeg(picture, quality):
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality)
    return file.getvalue()


def recompress(picture, chance):
    """To 40-70% of the size (at least 150 px), and JPEG quality 20-40."""
    scale = max(chance.uniform(0.4, 0.7), min(150 / max(picture.size), 1))
    small = ImageOps.scale(picture, scale)
    return Image.open(io.BytesIO(jpeg(small, chance.randint(20, 40))))


def crop(picture, chance):
    """Keep 60-85% of each side, anywhere."""
    width, height = (round(side * chance.uniform(0.6, 0.85)) for side in picture.size)
    left, top = chance.randint(0, picture.width - width), chance.randint(0, picture.height - height)
    return picture.crop((left, top, left + width, top + height))


def mirror(picture, chance):
    return ImageOps.mirror(picture)


def grey(picture, chance):
    return picture.convert("L").convert("RGB")


def caption(picture, chance):
    """A bar of 15-30% of the height, added above the picture or laid over its foot."""
    bar = round(picture.height * chance.uniform(0.15, 0.3))
    added = chance.random() < 0.5
    canvas = ImageOps.expand(picture, (0, bar if added else 0, 0, 0))
    top = 0 if added else picture.height - bar
    paper, ink = chance.choice([("white", "black"), ("black", "white"), ("darkred", "white")])
    draw = ImageDraw.Draw(canvas)
    draw.rectangle((0, top, canvas.width, top + bar), fill=paper)
    font = ImageFont.load_default(max(bar * 0.36, 6))
    draw.text((bar // 6, top + bar // 12), _lines(chance, 2, 4).upper(), fill=ink, font=font)
    return canvas


def turn(picture, chance):
    """By 3 to 8 degrees, either way."""
    angle = chance.uniform(3, 8) * chance.choice([-1, 1])
    return picture.rotate(angle, Image.Resampling.BICUBIC)


def screenshot(picture, chance):
    """A post on a phone or a desktop, light or dark."""
    paper, ink = chance.choice([("white", "#0f1419"), ("#15202b", "#f7f9f9")])
    size, left, room = chance.choice(
        [((750, 1334), 40, (670, 640)), ((1280, 900), 380, (520, 440))]
    )
    canvas = Image.new("RGB", size, paper)
    draw, font = ImageDraw.Draw(canvas), ImageFont.load_default(24)
    draw.rectangle((0, 0, size[0], 60), fill="#1d9bf0")
    draw.text((20, 16), "9:41     Post", fill="white", font=font)
    if left > 200:
        draw.text((60, 100), _lines(chance, 8, 1), fill=ink, font=font, spacing=30)
        draw.text((960, 100), _lines(chance, 10, 3), fill="grey", font=font, spacing=24)
    draw.ellipse((left, 84, left + 64, 148), fill="#8899a6")
    draw.text((left + 80, 88), "Daily Desk\n@dailydesk", fill=ink, font=font)
    draw.text((left, 170), _lines(chance, 3, 6), fill=ink, font=font, spacing=8)
    photograph = ImageOps.contain(picture, room)
    canvas.paste(photograph, (left, 290))
    below = 310 + photograph.height
    draw.text((left, below), "1,204 Reposts    3,877 Likes", fill="grey", font=font)
    draw.line((left, below + 44, left + room[0], below + 44), fill="grey")
    draw.text((left, below + 60), _lines(chance, 3, 6), fill=ink, font=font, spacing=8)
    return canvas


EDITS = {
    edit.__name__: edit for edit in (recompress, crop, mirror, grey, caption, turn, screenshot)
}


def edited(picture, edit, seed):
    """The JPEG file of an edit. One seed gives every picture the same caption or frame."""
    return jpeg(EDITS[edit](picture, random.Random(f"{edit} {seed}")), 85)


def _lines(chance, lines, words):
    return "\n".join(" ".join(chance.choices(WORDS, k=words)) for _ in range(lines))
