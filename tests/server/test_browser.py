"""Both journeys, in a real browser."""

import base64
import re
import shutil
import zipfile

import pytest
from copies import EDITS
from playwright.sync_api import expect, sync_playwright
from serving import DEBUNK, HOAX, MARKUP, jpeg, table_of

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")

SEND_FILE = """([kind, name, encoded]) => {
  const data = new DataTransfer();
  data.items.add(new File([Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0))], name));
  document.body.dispatchEvent(kind === "drop"
    ? new DragEvent(kind, {dataTransfer: data, bubbles: true})
    : new ClipboardEvent(kind, {clipboardData: data, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, client):
    """Afterwards: no script failed, no markup ran, and nothing was asked of another address."""
    faults, requested = [], []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "status of 4" in line.text or faults.append(line.text))
        page.on("request", lambda request: requested.append(request.url))
        page.goto(client.address)
        yield page
        assert page.evaluate("window.ran") is None
    assert not faults
    assert all(url.startswith((client.address, "data:", "blob:")) for url in requested)


def files(named):
    return [{"name": name, "mimeType": "", "buffer": content} for name, content in named.items()]


def send_file(page, kind, name, content):
    page.evaluate(SEND_FILE, [kind, name, base64.b64encode(content).decode()])


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()


def test_checking_a_post_with_markup_after_a_bad_upload(page, client):
    earlier = {"label": "fake", "date": "2011-08-24", "note": MARKUP}
    client.send_post(MARKUP, jpeg(1, EDITS["cropped"]), to="/v1/archive", **earlier)
    press(page, "Check")
    expect(page.get_by_role("alert")).to_have_text("Give a text, a picture, or both.")

    page.get_by_label("Text of the post").fill(f"{HOAX} {MARKUP}")
    send_file(page, "drop", "<b>page.jpg", b"<html>Not found</html>")
    expect(page.get_by_role("alert")).to_contain_text("Cannot read the picture <b>page.jpg")
    press(page, "Check")
    expect(page.get_by_role("heading", name="The post could not be checked")).to_be_focused()
    press(page, "Remove <b>page.jpg")
    send_file(page, "paste", "shark.jpg", jpeg(1))
    press(page, "Check")

    result = client.send_post(f"{HOAX} {MARKUP}", jpeg(1)).json()
    expect(page.locator(".verdict .meter")).to_have_attribute(
        "aria-valuenow", str(result["p_fake"])
    )
    expect(page.locator(".limits")).to_contain_text("does not check facts")
    expect(page.locator("blockquote")).to_have_text(f"{HOAX} {MARKUP}")
    expect(page.locator(".matches")).to_contain_text("Posted 24 August 2011")
    expect(page.locator(".matches img")).to_have_count(2)
    expect(page.locator("main b, main script")).to_have_count(0)

    overlays = page.locator("image[data-layer]:visible")
    expect(overlays).to_have_count(0)
    page.get_by_role("radio", name="Error levels").check()
    expect(overlays).to_have_count(1)
    page.get_by_role("radio", name="Fit").press("ArrowRight")
    sizes = page.locator(".stage").evaluate("s => [s.scrollWidth, s.clientWidth, s.scrollLeft]")
    assert sizes == pytest.approx([2 * sizes[1], sizes[1], sizes[1] / 2], abs=2)

    press(page, "Copy picture")
    expect(page.locator("#toast")).to_contain_text("Picture copied")
    assert page.evaluate("navigator.clipboard.read().then(([one]) => one.types)") == ["image/png"]
    expect(page.get_by_role("link", name="TinEye")).to_have_attribute("href", "https://tineye.com/")
    report = downloaded(page, page.get_by_role("button", name="Download report")).read_text()
    assert "Judged fake" in report and "<script" not in report


def test_correcting_a_screenshot_then_queueing_it_on_a_phone(page, client):
    page.set_viewport_size({"width": 360, "height": 740})
    page.locator("#post-files").set_input_files(files({"shot.jpg": jpeg(1, EDITS["screenshot"])}))
    press(page, "Check")
    expect(page.locator("rect.crop")).to_have_count(1)
    press(page, "Correct text or crop")
    page.get_by_label("Text to score").fill(DEBUNK)
    for side, value in {"Left": "10", "Top": "25", "Right": "90", "Bottom": "50"}.items():
        page.get_by_label(f"{side} %").fill(value)
    press(page, "Check again")
    expect(page.locator(".picture")).to_have_attribute("data-crop", "0.1,0.25,0.9,0.5")
    expect(page.locator("blockquote")).to_have_text(DEBUNK)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    press(page, "Add to the queue")
    page.get_by_role("link", name="Queue 1").click()
    page.get_by_role("button", name=DEBUNK).click()
    expect(page.locator("#queue .picture")).to_have_attribute("data-crop", "0.1,0.25,0.9,0.5")
    press(page, "Real")
    expect(page.get_by_role("heading", name="Nothing left to review")).to_be_visible()
    assert client.get("/v1/archive").json()["entries"][0]["text"] == DEBUNK


def test_working_a_queue_by_keyboard(page, client):
    page.get_by_role("link", name="Queue").click()
    expect(page.get_by_role("heading", name="The queue is empty")).to_be_visible()
    pictures = {"a.jpg": jpeg(1), "b.jpg": jpeg(1, EDITS["resized"]), "c.jpg": jpeg(2)}
    table = table_of(
        ("1", HOAX, "a.jpg"),
        ("2", DEBUNK, "b.jpg"),
        ("3", MARKUP, "c.jpg"),
        ("4", "", "bad.jpg"),
        header=("id", "wording", "image"),
    )
    uploads = pictures | {"bad.jpg": b"<html>Not found</html>", "posts.csv": table}
    page.get_by_text("Table options").click()
    page.get_by_label("Text column").fill("words")
    page.locator("#queue-files").set_input_files(files(uploads))
    expect(page.get_by_role("alert")).to_contain_text("wording")
    page.get_by_label("Text column").fill("wording")
    press(page, "Send again")

    rows, chosen = (
        page.locator(".claim .claim-text"),
        page.locator("[aria-current=true] .claim-text"),
    )
    expect(rows).to_have_count(4)
    ranked = [claim["text"] or name for name, claim in client.claims().items()]
    expect(rows).to_have_text(ranked)
    expect(page.locator(".fold", has_text="2 claims, one picture")).to_contain_text(DEBUNK)
    expect(page.locator(".claim").last).to_contain_text("Not checked")

    def key(name, then_at):
        page.keyboard.press(name)
        expect(chosen).to_have_text(ranked[then_at])

    expect(chosen).to_have_text(ranked[0])
    key("j", then_at=1)
    key("ArrowUp", then_at=0)
    expect(page.locator("#queue .said blockquote")).to_have_text(ranked[0])
    page.keyboard.press("n")
    page.keyboard.type("fur from 2011")  # Its letters are shortcuts outside the note.
    page.keyboard.press("Enter")
    key("f", then_at=1)
    key("ArrowDown", then_at=2)
    key("k", then_at=1)
    key("u", then_at=2)
    key("z", then_at=1)
    key("r", then_at=2)
    archived = client.get("/v1/archive").json()["entries"]
    assert [(entry["text"], entry["label"], entry["note"]) for entry in archived] == [
        (ranked[0], "fake", "fur from 2011"),
        (ranked[1], "real", None),
    ]

    page.reload()
    expect(rows).to_have_text(ranked[2:])
    page.get_by_label("Decision", exact=True).select_option("decided")
    page.get_by_label("Search the queue").fill("2011")
    expect(rows).to_have_text(ranked[:1])
    expect(page.get_by_label("Note")).to_have_value("fur from 2011")
    bundle = downloaded(page, page.get_by_role("link", name=re.compile("Export 2 decisions")))
    assert "fur from 2011" in zipfile.ZipFile(bundle).read("decisions.csv").decode()


def test_pictures_that_the_browser_cannot_decode_are_shown(page, public_data):
    formats = public_data / "image-formats"
    chosen = [formats / "heic" / "IMG_5195.HEIC", min((formats / "tiff").iterdir())]
    page.locator("#post-files").set_input_files(chosen)
    press(page, "Check")
    expect(page.locator(".stage")).to_have_count(2)
    decoded = "all => Promise.all(all.map(one => one.decode())).then(list => list.length)"
    expect(page.locator("#post-pictures img")).to_have_count(2)
    assert page.locator(".stage image:first-child").evaluate_all(decoded) == 2
