"""Detectors of each released format must open and score alike in every later version."""

import json
from pathlib import Path

import numpy as np
import pytest

import verimodal
from verimodal.detection.verdicts import verdict
from verimodal.features.encoded import Contents, EncodedPosts

FIXTURES = Path(__file__).parents[1] / "fixtures" / "detectors-v1"
SHAPES = {
    "aligned": {"text": (1, 768), "picture": (768,)},
    "mcnn": {"text": (4, 768), "regions": (49, 2048), "ela": (2048,)},
    "textcnn-se": {"text": (4, 768), "regions": (49, 768)},
}


def answers(model):
    """On made-up features, so that no encoder is needed."""

    def reader(shape):
        wave = np.arange(np.prod(shape)).reshape(shape)
        scale = 0.05 if model == "aligned" else 1
        return lambda digest: (scale * np.sin(wave * float(digest))).astype(np.float32)

    contents = [Contents({"text": "1"}, {0: "2"}), Contents({"text": "3"}), Contents({}, {0: "4"})]
    posts = [verimodal.Post("", "A shark on the highway")] * 3
    encoded = EncodedPosts(posts, contents, {name: reader(s) for name, s in SHAPES[model].items()})
    detector = verimodal.load(FIXTURES / model).adjusted(prevalence=0.3)
    scores = detector.model.score(encoded)
    p_fake = detector.manifest.calibration.probabilities(scores).tolist()
    return {
        "numbers": [*scores.tolist(), *p_fake],
        "verdicts": [verdict(one, detector.manifest)[0] for one in p_fake],
        "fingerprints": [len(detector.fingerprints.texts), len(detector.fingerprints.files)],
    }


@pytest.mark.parametrize("model", SHAPES)
def test_a_format_1_detector_opens_whole(model):
    expected = json.loads((FIXTURES / "expected.json").read_text())[model]
    assert answers(model) == expected | {"numbers": pytest.approx(expected["numbers"], abs=1e-4)}


@pytest.mark.real_encoders
def test_a_format_1_detector_still_knows_its_posts():
    detector = verimodal.load(FIXTURES / "aligned")
    examples = Path(__file__).parents[2] / "examples" / "posts.csv"
    assert verimodal.evaluate(examples, detector).left_out.total == detector.manifest.training.posts
    expected = json.loads((FIXTURES / "expected.json").read_text())["examples"]
    assert [one.p_fake for one in detector.predict(examples)] == pytest.approx(expected, abs=0.05)
