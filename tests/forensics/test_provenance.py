import socket

import pytest
from forgeries import saved
from PIL import Image, PngImagePlugin
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from verimodal.core.post import ImageRef
from verimodal.data.images import open_raw
from verimodal.forensics import credentials, metadata
from verimodal.forensics.exhibit import Exhibit

DOT = Image.new("RGB", (8, 8))
IPTC = "http://cv.iptc.org/newscodes/digitalsourcetype/"


def packet(attributes="", elements=""):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description rdf:about="" {attributes}>{elements}</rdf:Description>'
        "</rdf:RDF></x:xmpmeta>"
    ).encode()


def signal_of(module, ref):
    return module.examine(Exhibit(ref, 0)).signal


@pytest.mark.parametrize(
    ("name", "status", "declares_ai", "flagged"),
    [
        ("adobe-20220124-A.jpg", "absent", None, None),
        ("adobe-20220124-CA.jpg", "valid", False, False),
        ("adobe-20220124-E-sig-CA.jpg", "altered", False, True),
        ("adobe-20220124-E-dat-CA.jpg", "altered", False, True),
        ("adobe-20220124-XCA.jpg", "altered", False, True),
        ("car-es-Ps-Cr.jpg", "valid", False, False),
        ("Firefly_tabby_cat.jpg", "valid", True, True),
        ("ChatGPT_Image.png", "expired", True, True),
    ],
)
def test_content_credentials(public_data, name, status, declares_ai, flagged):
    signal = signal_of(credentials, ImageRef.from_path(public_data / "image-formats/c2pa" / name))
    assert (signal.facts["status"], signal.facts.get("declares_ai")) == (status, declares_ai)
    assert signal.flagged is flagged
    assert not signal.facts.get("signer_trusted")


def test_a_remote_manifest_is_reported_and_not_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/manifest.c2pa"
        xmp = packet(f'xmlns:dcterms="http://purl.org/dc/terms/" dcterms:provenance="{address}"')
        signal = signal_of(credentials, saved(DOT, xmp=xmp))
        with pytest.raises(BlockingIOError):
            server.accept()
    assert (signal.facts["status"], signal.flagged) == ("remote", None)


@pytest.mark.parametrize("kind", ["BMP", "GIF", "PNG", "TIFF", "WEBP"])
def test_a_bare_file_has_no_provenance(kind):
    ref = saved(DOT, kind)
    assert signal_of(credentials, ref).facts == {"status": "absent"}
    assert signal_of(metadata, ref).flagged is None


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "camera/DSCN0010.jpg",
            {
                "captured": "2008-10-22T16:28:39",
                "latitude": 43.46745,
                "longitude": 11.88513,
                "camera": "NIKON COOLPIX P6000",
                "editor": None,
            },
        ),
        ("camera/DSCN0042.jpg", {"captured": "2008-10-22T17:00:07", "latitude": 43.46446}),
        (
            "camera/Canon_40D.jpg",
            {"camera": "Canon EOS 40D", "editor": "GIMP 2.4.5", "latitude": None},
        ),
        ("camera/Canon_40D_photoshop_import.jpg", {"captured": None, "software": ["GIMP 2.4.5"]}),
        ("camera/Kodak_CX7530.jpg", {"latitude": -0.3713, "longitude": 36.05642}),
        ("camera/Canon_PowerShot_S40.jpg", {"captured": "2003-12-14T12:01:44", "software": None}),
        ("camera/canon-ixus.jpg", {"camera": "Canon DIGITAL IXUS"}),
        ("camera/BlueSquare.jpg", {"captured": None, "editor": "Adobe Photoshop CS2 Macintosh"}),
        ("camera/no_exif.jpg", {"modified": "2014-09-22T10:56:35", "captured": None}),
        ("heic/IMG_5195.HEIC", {"captured": "2021-04-11T15:47:53-05:00", "longitude": -94.28877}),
        ("heic/HMD_Nokia_8.3_5G_hdr.heif", {"captured": None, "latitude": 40.66299}),
    ],
)
def test_camera_files(public_data, name, expected):
    facts = metadata.read_facts(open_raw(ImageRef.from_path(public_data / "image-formats" / name)))
    assert {key: facts[key] for key in expected} == expected
    assert facts["declares_ai"] is False


@pytest.mark.parametrize("kind", ["JPEG", "WEBP"])
@pytest.mark.parametrize(
    ("xmp", "flagged"),
    [
        (packet(f'iptc:DigitalSourceType="{IPTC}trainedAlgorithmicMedia"'), True),
        (
            packet(
                "",
                f"<i:DigitalSourceType>{IPTC}compositeWithTrainedAlgorithmicMedia</i:DigitalSourceType>",
            ),
            True,
        ),
        (packet("", f'<i:DigitalSourceType rdf:resource="{IPTC}trainedAlgorithmicMedia"/>'), True),
        (packet('xmp:CreatorTool="Midjourney"'), True),
        (packet(f'i:DigitalSourceType="{IPTC}digitalCapture" xmp:CreatorTool="GIMP"'), False),
        (packet('dc:title="Midjourney and trainedAlgorithmicMedia" xmp:CreatorTool="Q"'), False),
    ],
    ids=["attribute", "element", "resource", "generator", "editor", "mention"],
)
def test_only_a_declaration_of_ai_is_flagged(kind, xmp, flagged):
    assert signal_of(metadata, saved(DOT, kind, xmp=xmp)).flagged is flagged


def test_a_generators_settings_in_a_png_are_flagged():
    text = PngImagePlugin.PngInfo()
    text.add_text("parameters", "a shark\nSteps: 20, Sampler: Euler a, CFG scale: 7")
    assert signal_of(metadata, saved(DOT, "PNG", pnginfo=text)).flagged


def test_an_unset_clock_and_a_position_without_a_fix_are_unknown():
    exif = Image.Exif()
    exif[Base.Model] = "Pocket\0\0"
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = "0000:00:00 00:00:00"
    nowhere = (IFDRational(0, 0),) * 3
    exif.get_ifd(IFD.GPSInfo).update({GPS.GPSLatitude: nowhere, GPS.GPSLongitude: nowhere})
    facts = signal_of(metadata, saved(DOT, exif=exif)).facts
    assert (facts["camera"], facts["captured"], facts["latitude"]) == ("Pocket", None, None)
