"""Draw screenshots of posts, and a photograph-like picture to put in them."""

import io
import textwrap
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

KINDS = ("tweet", "chat", "news", "desktop")
WORDS = "A shark is swimming down the flooded highway after the storm"


class Shot(NamedTuple):
    image: Image.Image
    box: tuple[float, float, float, float] | None
    """Where the photograph was put, as fractions."""


def textured_picture(seed=0, size=(640, 480)):
    """Coloured detail at every scale, with no two parts alike."""
    random = np.random.default_rng(seed)
    total = np.zeros((size[1], size[0], 3))
    for cell, strength in ((96, 30), (24, 22), (8, 16), (3, 10)):
        shape = (size[1] // cell + 2, size[0] // cell + 2, 3)
        layer = Image.fromarray(random.normal(128, 40, shape).clip(0, 255).astype(np.uint8))
        total += (np.asarray(layer.resize(size, Image.Resampling.BICUBIC)) - 128.0) * strength / 40
    return Image.fromarray((total + 128).clip(0, 255).astype(np.uint8))


def as_jpeg(image, quality):
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=quality)
    return Image.open(saved)


def make_screenshot(photograph, text=WORDS, *, kind="tweet", dark=False, scale=2, quality=None):
    """A post with a clock, an avatar, buttons and counters. `photograph` may be None."""
    page, card, ink, faint = (
        ("#000000", "#202c33", "#e7e9ea", "#71767b")
        if dark
        else ("#ffffff", "#d9fdd3" if kind == "chat" else "#f0f2f5", "#0f1419", "#536471")
    )
    width, height = (1280, 760) if kind == "desktop" else (390, 780)
    left, right = {"tweet": (16, 374), "chat": (84, 368), "news": (0, 390), "desktop": (350, 880)}[
        kind
    ]
    image = Image.new("RGB", (width * scale, height * scale), page)
    draw = ImageDraw.Draw(image)

    def scaled(*values):
        return [round(value * scale) for value in values]

    def write(x, y, words, size=14, colour=faint):
        draw.text(scaled(x, y), words, colour, ImageFont.load_default(size * scale))

    margin, size = max(left, 16), 22 if kind == "news" else 17
    lines = textwrap.wrap(text, int((right - margin) / size * 1.9))
    top = 150 + len(lines) * (size + 7) + 10
    bottom = top
    if photograph:
        bottom += min(400, (right - left) * photograph.height // photograph.width)

    write(20, 12, "9:41", colour=ink)
    write(width - 80, 12, "5G  87%", colour=ink)
    draw.rectangle(scaled(0, 40, width, 80), "#b80000" if kind == "news" else card)
    write(margin, 50, "Home", 16, ink)
    if kind == "chat":
        draw.rounded_rectangle(scaled(left - 6, 142, right + 6, bottom + 40), 10 * scale, card)
    if kind == "desktop":
        draw.rounded_rectangle(scaled(930, 100, 1240, 420), 16 * scale, card)
        for row, name in enumerate(("Explore", "Notifications", "Messages", "Profile")):
            draw.ellipse(scaled(90, 112 + 50 * row, 112, 134 + 50 * row), None, ink, 2 * scale)
            write(126, 112 + 50 * row, name, 19, ink)
            write(950, 120 + 70 * row, "Trending", 13)
            write(950, 140 + 70 * row, f"{12 + 7 * row}K posts", 13)
    avatar = textured_picture(99, scaled(40, 40))
    disc = Image.new("L", avatar.size)
    ImageDraw.Draw(disc).ellipse((0, 0, *avatar.size), 255)
    image.paste(avatar, scaled(margin, 94), disc)
    write(margin + 50, 94, "Storm Watch", 15, ink)
    write(margin + 50, 114, "@stormwatch")
    write(right - 70, 100, "Follow", colour=ink)
    for row, line in enumerate(lines):
        write(margin, 150 + row * (size + 7), line, size, ink)
    write(margin, bottom + 14, "10:32 PM · Oct 29, 2012 · 1.2M Views", 13)
    for column, count in enumerate(("312", "4.5K", "18K", "96")):
        x = margin + column * 72
        draw.rounded_rectangle(
            scaled(x, bottom + 54, x + 18, bottom + 70), 5 * scale, None, faint, 2 * scale
        )
        write(x + 26, bottom + 54, count, 13)

    box = None
    if photograph:
        fitted = ImageOps.fit(photograph.convert("RGB"), scaled(right - left, bottom - top))
        corners = Image.new("L", fitted.size)
        radius = 0 if kind == "news" else 12 * scale
        ImageDraw.Draw(corners).rounded_rectangle((0, 0, *fitted.size), radius, 255)
        image.paste(fitted, scaled(left, top), corners)
        box = (left / width, top / height, right / width, bottom / height)
    return Shot(as_jpeg(image, quality) if quality else image, box)


def overlap(first, second):
    """Intersection over union of two boxes."""
    width = max(0, min(first[2], second[2]) - max(first[0], second[0]))
    height = max(0, min(first[3], second[3]) - max(first[1], second[1]))
    areas = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (first, second))
    return width * height / (areas - width * height)


def make_meme(photograph, style="outlined", text="WHEN THE SHARK SEES THE OTHER SHARK"):
    """Repeated letters and icons over a photograph: `outlined`, `plain` or on a white `bar`."""
    image = photograph.convert("RGB")
    draw = ImageDraw.Draw(image)
    size = image.width // (22 if style == "plain" else 14)
    if style == "bar":
        draw.rectangle((0, 0, image.width, 4.2 * size), "white")
    draw.multiline_text(
        (size, size / 3),
        textwrap.fill(text, 20),
        {"outlined": "white", "plain": "yellow", "bar": "black"}[style],
        ImageFont.load_default(size),
        stroke_width=max(1, size // 12) if style == "outlined" else 0,
        stroke_fill="black",
    )
    for place in range(3):
        x, y = size * (1 + 2 * place), 3 * size
        draw.ellipse((x, y, x + size, y + size), "#ffcc4d", "#664500", 2)
        draw.pieslice(
            (x + size / 5, y + size / 4, x + size * 0.8, y + size * 0.85), 0, 180, "#664500"
        )
        for eye in (0.25, 0.6):
            left = x + eye * size
            draw.ellipse((left, y + size / 4, left + size / 7, y + size * 0.45), "#664500")
    return image


def make_document(size=18, paper=None):
    """A page of print; on `paper`, a picture, it looks photographed rather than captured."""
    page = Image.new("RGB", (800, 600), "white")
    text = textwrap.fill(f"{WORDS}. " * 30, 1500 // size)
    ImageDraw.Draw(page).multiline_text((30, 30), text, "black", ImageFont.load_default(size))
    return Image.blend(page, paper.convert("RGB").resize(page.size), 0.15) if paper else page
