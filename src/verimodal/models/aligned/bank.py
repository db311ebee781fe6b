"""The looks and tones that go with misinformation, and those that go with ordinary posts.

The bank was written from general knowledge before anything was measured. It names no subject or
event, and must not be edited to suit a data set: it is what the model knows about unseen events.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Described:
    """A concept. Its embedding is the mean of its phrases'."""

    name: str
    description: str
    suspicious: bool
    phrases: tuple[str, ...]


def _suspicious(name: str, description: str, *phrases: str) -> Described:
    return Described(name, description, True, phrases)


def _ordinary(name: str, description: str, *phrases: str) -> Described:
    return Described(name, description, False, phrases)


PICTURE_CONCEPTS = (
    _suspicious(
        "doctored",
        "looks edited or pasted together",
        "a photoshopped fake image.",
        "a digitally manipulated photo.",
        "a photomontage with something pasted in.",
    ),
    _suspicious(
        "hoax",
        "looks like a staged or hoax picture",
        "a hoax photo.",
        "a fake photo debunked by fact-checkers.",
        "a staged, misleading picture.",
    ),
    _suspicious(
        "unbelievable",
        "looks like an astonishing picture made to be shared",
        "an unbelievable viral picture.",
        "a shocking photo that went viral on the internet.",
        "a bizarre, impossible scene.",
    ),
    _suspicious(
        "meme",
        "looks like a meme or a joke",
        "a meme.",
        "a funny internet joke picture.",
        "a satirical parody image.",
    ),
    _suspicious(
        "artwork",
        "looks like an artwork or a rendering, not a photograph",
        "a digital artwork.",
        "a computer-generated 3d rendering.",
        "a surreal concept art illustration.",
    ),
    _suspicious(
        "generated",
        "looks machine-generated",
        "an ai-generated image.",
        "a deepfake.",
    ),
    _suspicious(
        "film still",
        "looks like a scene from a film or a game",
        "a still from a movie with special effects.",
        "a scene from a video game.",
    ),
    _suspicious(
        "too perfect",
        "looks like a dramatic stock or wallpaper picture, which are often reused",
        "a spectacular, dramatic wallpaper picture.",
        "a famous, iconic, award-winning photo.",
        "a heart-wrenching stock photo.",
    ),
    _suspicious(
        "marked up",
        "looks marked up or set side by side to suggest a hidden truth",
        "a conspiracy theory picture with red circles and arrows.",
        "a side-by-side comparison that claims to be proof.",
    ),
    _suspicious(
        "bait",
        "looks like clickbait or propaganda",
        "a clickbait thumbnail.",
        "a propaganda picture with a slogan.",
        "a sensational tabloid picture.",
    ),
    _ordinary(
        "news photograph",
        "looks like a news photograph",
        "a news photograph.",
        "a press agency photo taken at the scene.",
        "a documentary photo from a local newspaper.",
    ),
    _ordinary(
        "eyewitness",
        "looks like a bystander's phone picture",
        "a photo taken with a phone.",
        "an amateur photo taken by an eyewitness.",
        "an unedited snapshot posted by a passer-by.",
    ),
    _ordinary(
        "everyday",
        "looks like an everyday photograph",
        "an ordinary everyday photo.",
        "a plain, unremarkable photo.",
        "a candid personal photo.",
    ),
    _ordinary(
        "official",
        "looks like an official picture or a broadcast",
        "an official photo released by the authorities.",
        "a photo of a press conference.",
        "a frame of live television news.",
    ),
    _ordinary(
        "document",
        "looks like a plain document, chart or screenshot",
        "a screenshot of text.",
        "a plain document.",
        "an informative chart or map.",
    ),
)

TEXT_CONCEPTS = (
    _suspicious(
        "sensational",
        "is worded to astonish",
        "you won't believe this! absolutely shocking!",
        "omg this is insane, unbelievable but true!!!",
        "the most amazing thing you will ever see",
    ),
    _suspicious(
        "urgent",
        "presses the reader to pass it on",
        "share this before it gets deleted!",
        "urgent warning! forward this to everyone you know",
    ),
    _suspicious(
        "conspiracy",
        "claims a cover-up",
        "the truth they don't want you to know. the media is hiding it",
        "exposed: proof that it was all staged. wake up, people",
    ),
    _suspicious(
        "hearsay",
        "rests on hearsay",
        "apparently this really happened, a friend of a friend told me",
        "rumour has it, unconfirmed. is this real?",
    ),
    _suspicious(
        "miracle",
        "promises a miracle or a prize",
        "this one simple trick cures everything, doctors hate it",
        "click here to claim your free prize",
    ),
    _suspicious(
        "outrage",
        "is worded to enrage",
        "disgusting! these corrupt traitors are destroying our country",
        "this will make your blood boil. where is the outrage?",
    ),
    _ordinary(
        "report",
        "reads like a sober news report",
        "officials said on tuesday that the investigation is continuing",
        "according to figures published in the annual report",
        "our correspondent reports from the scene",
    ),
    _ordinary(
        "notice",
        "reads like an official notice",
        "update: the road is closed and services will resume tomorrow",
        "the ministry has issued a statement",
    ),
    _ordinary(
        "caption",
        "reads like a plain caption",
        "people walk along a street in the city centre",
        "a view of the building this morning, photo by our staff",
    ),
    _ordinary(
        "personal",
        "reads like an everyday personal post",
        "i took this on my way home today",
        "had a nice weekend with family and friends",
    ),
)
