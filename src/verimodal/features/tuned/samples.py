"""Made-up inputs that show which channels of an encoder are loud. No user's post is used."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

TEXTS = (
    "Heavy rain closed the bridge on Monday, and 200 families left their homes, officials said.",
    "wow i can't believe this photo!! my dog found a giant fish in the park #news",
    "a woman in a red coat walks past an old church",
    "The minister denied the report and promised to publish the results of the study next week",
    "今天上午，市中心发生一起交通事故，警方已经赶到现场，请大家相互转告。",
    "这张照片是真的吗 专家说网上流传的消息没有根据",
    "La policía confirmó que el vídeo fue grabado hace tres años en otra ciudad.",
    "this tree looks like a face",
)


def pictures(side: int) -> list[Image.Image]:
    """Overlapping shapes of all sizes, which have the statistics of photographs."""
    random = np.random.default_rng(0)
    made = []
    for shapes, blur, saturation in ((30, 0, 90), (200, 1.5, 20), (1000, 0.5, 40), (4000, 0.7, 15)):
        picture = Image.new("RGB", (side, side), "white")
        draw = ImageDraw.Draw(picture)
        for rank in range(1, shapes):
            centre, radii = random.random(2) * side, random.random(2) * side / 2 / rank**0.55
            colour = np.clip(random.integers(256) + random.normal(0, saturation, 3), 0, 255)
            shape = draw.ellipse if rank % 3 else draw.rectangle
            shape([*(centre - radii), *(centre + radii)], fill=tuple(colour.astype(int).tolist()))
        made.append(picture.filter(ImageFilter.GaussianBlur(blur)))
    return made
