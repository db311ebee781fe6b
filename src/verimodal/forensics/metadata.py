"""What EXIF, XMP and PNG text say about a picture: when, where, and with what it was made."""

import html
import math
import re
from datetime import datetime
from typing import Any

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from pydantic import JsonValue

from verimodal.data.images import open_raw
from verimodal.forensics.exhibit import Exhibit
from verimodal.forensics.finding import Finding
from verimodal.forensics.generated import is_ai_source_type

NAME = "metadata"

_EDITORS = re.compile(
    r"photoshop|lightroom|gimp|affinity|pixelmator|paint\.net|paint ?shop|photopea|picsart"
    r"|snapseed|facetune|faceapp|canva\b|capture one|darktable|luminar|krita|meitu|imagemagick",
    re.IGNORECASE,
)
_GENERATORS = re.compile(
    r"midjourney|dall.?e\b|stable.?diffusion|adobe firefly|novelai|comfyui|invokeai|ideogram",
    re.IGNORECASE,
)
# What Stable Diffusion's front ends write into a PNG's text or a JPEG's comment.
_GENERATOR_SETTINGS = re.compile(r'Steps: \d+, Sampler: |"class_type": ?"|"sui_image_params"')
_LONGEST_VALUE = 200


def read_facts(image: Image.Image) -> dict[str, JsonValue]:
    """The facts of a file as stored. One that the file does not give is None."""
    exif = image.getexif()
    shot = exif.get_ifd(IFD.Exif)
    packet = image.info.get("xmp", b"")
    xmp = packet.decode(errors="replace") if isinstance(packet, bytes) else str(packet)

    named = [exif.get(Base.Software), image.info.get("Software")]
    named += _xmp_values(xmp, "CreatorTool") + _xmp_values(xmp, "softwareAgent")
    software = list(dict.fromkeys(filter(None, map(_text, named))))[:20]
    make, model = _text(exif.get(Base.Make)), _text(exif.get(Base.Model))
    # Most models repeat the make's first word.
    if make and model.lower().startswith(make.split()[0].lower()):
        make = ""
    latitude, longitude = _position(exif.get_ifd(IFD.GPSInfo))
    ai_tag = _ai_tag(image, xmp, software, shot.get(Base.UserComment))
    return {
        "captured": _date(
            _text(shot.get(Base.DateTimeOriginal)), _text(shot.get(Base.OffsetTimeOriginal))
        )
        or _xmp_date(xmp, "DateTimeOriginal")
        or _xmp_date(xmp, "DateCreated"),
        "modified": _date(_text(exif.get(Base.DateTime)), _text(shot.get(Base.OffsetTime)))
        or _xmp_date(xmp, "ModifyDate"),
        "camera": f"{make} {model}".strip() or None,
        "software": [*software] or None,
        "editor": next(filter(_EDITORS.search, software), None),
        "latitude": latitude,
        "longitude": longitude,
        "declares_ai": ai_tag is not None,
        "ai_tag": ai_tag,
    }


def examine(exhibit: Exhibit) -> Finding:
    facts = read_facts(open_raw(exhibit.ref))
    phrases = {
        "ai_tag": "made with generative AI ({ai_tag})",
        "captured": "taken on {captured}",
        "camera": "camera {camera}",
        "latitude": "at latitude {latitude}, longitude {longitude}",
        "editor": "saved with the editor {editor}",
        "modified": "last changed on {modified}",
    }
    if facts["modified"] == facts["captured"]:
        del phrases["modified"]
    shown = facts | {key: str(facts[key]).replace("T", " ") for key in ("captured", "modified")}
    said = [phrase.format(**shown) for key, phrase in phrases.items() if facts[key] is not None]
    if isinstance(facts["software"], list) and not facts["editor"]:
        said.append(f"software {facts['software'][0]}")
    if not said:
        return exhibit.finding(
            NAME,
            "The file gives no date, camera, place or software. Most platforms remove these, "
            "so this shows nothing.",
            facts=facts,
        )
    caution = ", and honest pictures pass through editors too" if facts["editor"] else ""
    return exhibit.finding(
        NAME,
        f"The file says: {'; '.join(said)}. Anyone can rewrite such tags{caution}.",
        flagged=bool(facts["declares_ai"]),
        facts=facts,
    )


def _ai_tag(image: Image.Image, xmp: str, software: list[str], comment: object) -> str | None:
    for source_type in _xmp_values(xmp, "DigitalSourceType"):
        if is_ai_source_type(source_type):
            return _text(source_type.rpartition("/")[2])
    # China's labelling rules put an AIGC record in XMP or in the PNG's text.
    if "AIGC" in image.info or _xmp_values(xmp, "AIGC"):
        return "AIGC label"
    notes = (comment, image.info.get("parameters"), image.info.get("prompt"))
    if any(_GENERATOR_SETTINGS.search(_text(note, None)) for note in notes):
        return "a generator's settings"
    return next(filter(_GENERATORS.search, software), None)


def _text(value: object, longest: int | None = _LONGEST_VALUE) -> str:
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value or "")
    return "".join(filter(str.isprintable, text[:longest])).strip()


def _xmp_values(xmp: str, name: str) -> list[str]:
    """A simple property, as an attribute or an element. No XML parser meets a stranger's file."""
    pattern = rf""":{name}(?:\s+rdf:resource)?\s*(?:=\s*["']([^"']*)|>([^<]*))"""
    values = (attribute or element for attribute, element in re.findall(pattern, xmp))
    return [html.unescape(value.strip()) for value in values if value.strip()]


def _xmp_date(xmp: str, name: str) -> str | None:
    return next((_date(value, "") for value in _xmp_values(xmp, name)), None)


def _date(written: str, offset: str) -> str | None:
    """ISO 8601. A camera whose clock was never set writes zeros or blanks, which give None."""
    written = re.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", written)
    zone = offset if re.fullmatch(r"[+-]\d\d:\d\d", offset) else ""
    try:
        moment = datetime.fromisoformat(written + zone)
    except ValueError:
        return None
    return moment.isoformat(timespec="seconds") if ":" in written else moment.date().isoformat()


def _position(gps: dict[int, Any]) -> tuple[float, float] | tuple[None, None]:
    try:
        latitude, longitude = (
            sum(float(part) / 60**place for place, part in enumerate(gps[tag]))
            * (-1 if _text(gps.get(side)) in ("S", "W") else 1)
            for tag, side in (
                (GPS.GPSLatitude, GPS.GPSLatitudeRef),
                (GPS.GPSLongitude, GPS.GPSLongitudeRef),
            )
        )
    except (KeyError, TypeError, ValueError):
        return None, None
    # Without a fix, cameras write zeros, or fractions over zero.
    if not (math.hypot(latitude, longitude) > 0 and abs(latitude) <= 90 and abs(longitude) <= 180):
        return None, None
    return round(latitude, 5), round(longitude, 5)
