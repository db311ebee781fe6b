"""What is particular to each baseline and ablation. test_catalog.py has what they all must do."""

import io
from dataclasses import replace

import numpy as np
import pytest
import torch
from copies import photograph
from PIL import Image
from planted import tiny_settings, train_tiny
from scipy.fft import dctn
from sklearn.ensemble import RandomForestClassifier

import verimodal
from verimodal.features import plain
from verimodal.features.extractor import Extractor
from verimodal.models.baselines.amfb import bilinear_pooling
from verimodal.models.baselines.eann import UNKNOWN, number_events
from verimodal.models.baselines.lexicon import Lexicon
from verimodal.models.baselines.liwc import Forest
from verimodal.models.catalog import find
from verimodal.training.batches import Batcher, Example
from verimodal.training.job import TrainingJob

SHAPES = {
    **{"text": (16,), "regions": (4, 16), "ela": (16,), "summary": (24,), "caption": (6, 8)},
    **{"pixels": (3, 16, 16), "frequencies": (64, 16)},
}
LABELS = torch.tensor([1.0, 0.0, 1.0])


def head_and_batch(name, **settings):
    torch.manual_seed(0)
    model = find(name).build(settings)
    shapes = {feature: SHAPES[feature] for feature in model.pinned}
    chance = np.random.default_rng(0)

    def random(*shape):
        return chance.normal(size=shape).astype(np.float32)

    examples = [
        Example(random(5, 16), {str(n): {k: random(*shape) for k, shape in shapes.items()}})
        for n in range(3)
    ]
    batch = Batcher(shapes, "cpu").collate(examples)
    return model.build_head(shapes), replace(batch, rows=torch.arange(3))


def terms(head, batch):
    return head.loss_terms(batch, head(batch), LABELS)


@pytest.mark.parametrize(
    ("name", "millions"),
    [
        *[("textcnn-se", 0.70), ("e-sum", 11.03), ("e-con", 11.03), ("m-to-o", 33.08)],
        *[("o-to-m", 33.08), ("cross-a", 11.02), ("cross-a-c", 22.04)],
    ],
)
def test_the_fusions_have_the_parameters_of_table_5(name, millions):
    with torch.device("meta"):
        head = (
            find(name).build({"text_length": 95}).build_head({"text": (768,), "regions": (49, 768)})
        )
    assert sum(one.numel() for one in head.parameters()) == pytest.approx(millions * 1e6, rel=0.01)


@pytest.mark.parametrize(
    ("name", "features", "losses"),
    [
        ("mcnn-text", {"text"}, {"label"}),
        ("mcnn-visual", {"text", "regions"}, {"label"}),
        ("mcnn-similarity", {"text", "regions"}, {"label", "similarity"}),
        ("mcnn-no-tampering", {"text", "regions"}, {"label", "similarity"}),
        ("mcnn", {"text", "regions", "ela"}, {"label", "similarity"}),
        ("eann-no-events", {"text", "summary"}, {"label"}),
        ("mvae", {"text", "summary"}, {"label", "text", "picture", "divergence"}),
        ("safe", {"text", "caption"}, {"label", "similarity"}),
        ("bert-mvnn", {"text", "pixels", "frequencies"}, {"text", "picture"}),
    ],
)
def test_the_features_and_losses_of_each_row(name, features, losses):
    head, batch = head_and_batch(name)
    assert set(find(name).build().pinned) == features
    found = terms(head, batch)
    assert set(found) == losses
    sum(found.values()).sum().backward()
    assert all(weights.grad is not None for weights in head.parameters())


@pytest.mark.parametrize(("name", "reads_ela"), [("mcnn", True), ("mcnn-no-tampering", False)])
def test_without_tampering_the_error_levels_change_nothing(name, reads_ela):
    head, batch = head_and_batch(name)
    first, second = (
        head.eval()(replace(batch, pictures={**batch.pictures, "ela": torch.randn(3, 16)})).log_odds
        for _ in range(2)
    )
    assert torch.equal(first, second) != reads_ela


@pytest.mark.parametrize(
    ("name", "reads_words", "reads_region_order", "parts_interact"),
    [
        ("textcnn-se", True, True, True),
        ("textcnn-se-no-se", True, True, False),
        ("textcnn-se-no-cnn", True, True, True),
        ("textcnn-se-no-se-no-cnn", False, False, False),
    ],
)
def test_what_each_module_adds(name, reads_words, reads_region_order, parts_interact):
    head, batch = head_and_batch(name)

    def score(tokens=batch.tokens, regions=batch.pictures["regions"]):
        return head.eval()(replace(batch, tokens=tokens, pictures={"regions": regions})).log_odds

    def differ(first, second):
        return not torch.allclose(first, second, atol=1e-5)

    words = torch.cat([batch.tokens[:, :1], torch.randn(3, 4, 16)], dim=1)
    tokens, regions = torch.randn(3, 5, 16), torch.randn(3, 4, 16)
    assert differ(score(), score(words)) == reads_words
    assert differ(score(), score(regions=batch.pictures["regions"].flip(1))) == reads_region_order
    assert (
        differ(score(tokens) - score(), score(tokens, regions) - score(regions=regions))
        == parts_interact
    )
    assert (head.text_cnn is None) == ("no-cnn" in name)


@pytest.mark.parametrize(("name", "reads_order"), [("bert-cnn1", False), ("bert-cnn2", True)])
def test_one_width_reads_no_order(name, reads_order):
    head, batch = head_and_batch(name)
    turned = replace(batch, tokens=batch.tokens.flip(1))
    assert torch.allclose(head.eval()(batch).log_odds, head(turned).log_odds) != reads_order


def test_eanns_features_climb_the_event_loss_that_its_classifier_descends():
    head, batch = head_and_batch("eann")
    head.eval().event_of_row = torch.tensor([0, 1, UNKNOWN])
    before = terms(head, batch)["event"]
    assert before[2] == 0
    before.sum().backward()
    for part, rises in ((head.picture_layer, True), (head.event_classifier, False)):
        before = terms(head, batch)["event"].sum()
        torch.optim.SGD(part.parameters(), lr=0.01).step()
        assert (terms(head, batch)["event"].sum() > before) == rises


def test_eanns_events_are_the_named_ones_or_else_clusters(table, encoders):
    extractor, posts, rows = Extractor(), verimodal.read(table), np.arange(60)
    features = find("eann").build(tiny_settings("eann", encoders)).pinned

    def events(posts):
        encoded = extractor.encode(posts, features)
        job = TrainingJob(encoded, rows % 2 == 0, rows >= 50, rows, np.ones(60), 0, extractor)
        return number_events(job, 2)

    named = [replace(post, event="aaabbc"[row % 6]) for row, post in enumerate(posts)]
    assert events(named)[:6].tolist() == [0, 0, 0, 1, 1, UNKNOWN]
    clusters = events(posts)
    assert (set(clusters[:50]), set(clusters[50:])) == ({0, 1}, {UNKNOWN})


def test_bert_and_mvnn_learn_apart_and_their_odds_are_averaged():
    head, batch = head_and_batch("bert-mvnn")
    output = head.eval()(batch)
    assert torch.allclose(output.log_odds, sum(output.extras.values()) / 2)
    head.loss_terms(batch, output, LABELS)["text"].sum().backward()
    assert all(weights.grad is None for weights in head.mvnn.parameters())


def test_safes_loss_wants_a_fake_unlike_its_caption():
    head, batch = head_and_batch("safe")
    output = head(batch)
    expected = -0.4 * torch.where(LABELS == 1, 1 - output.similarity, output.similarity).log()
    assert torch.allclose(head.loss_terms(batch, output, LABELS)["similarity"], expected)


def test_bilinear_pooling_on_a_worked_case():
    found = bilinear_pooling(torch.tensor([[1.0, 2, 3, 4]]), torch.tensor([[1.0, 4, -4, -1]]), 2)
    assert found[0].tolist() == pytest.approx([0.6, -0.8], abs=1e-4)


def test_the_frequencies_are_those_of_the_block_dct_and_show_jpegs_step():
    grey = np.asarray(photograph(3).convert("L").crop((0, 0, 64, 64)), np.float64) - 128
    coefficients = dctn(grey.reshape(8, 8, 8, 8), axes=(1, 3), norm="ortho")[:, 0, :, 1].ravel()
    cycles = np.linspace(0, 1024, 250).round()[:, None] / 2048
    expected = np.abs(np.exp(-2j * np.pi * cycles * np.rint(coefficients)).mean(axis=1))
    found = plain.frequencies(photograph(3).crop((0, 0, 64, 64)))[1]
    assert found == pytest.approx(expected, abs=0.04)

    noise = Image.fromarray(np.random.default_rng(0).integers(60, 200, (256, 256), np.uint8))
    noise.save(file := io.BytesIO(), "JPEG", qtables=[[8] * 64])
    at_the_step = round(249 * 2 / 8)
    assert plain.frequencies(Image.open(file))[1, at_the_step] > 0.8
    assert plain.frequencies(noise)[1, at_the_step] < 0.2


def test_the_stored_forest_votes_as_scikit_learns():
    values = np.random.default_rng(0).normal(size=(300, 5)).astype(np.float32)
    forest = RandomForestClassifier(20, random_state=0).fit(
        values[:200], values[:200, :2].prod(1) > 0
    )
    assert Forest.of(forest).votes(values) == pytest.approx(forest.predict_proba(values)[:, 1])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_liwc_dictionary_is_read_with_its_wildcards(encoding, tmp_path):
    lines = "%\r\n1\tfear\r\n02\tanimal (Animals)\r\n%\r\nshock*\t1\r\nshark\t1\t2\r\n鲨鱼\t2\r\n"
    (tmp_path / "own.dic").write_bytes(lines.encode(encoding))
    lexicon = Lexicon.read(tmp_path / "own.dic")
    counted = lexicon.measure(["Shocking shark, no sharks! http://t.co/shark", "街上有鲨鱼"])
    assert counted[0, :4].tolist() == [4, 0.5, 0.25, 0.25]
    assert counted[1, 0] * counted[1, 2] == pytest.approx(1)


def test_a_detector_outlives_its_dictionary_and_a_bad_one_is_refused(table, encoders, tmp_path):
    (dictionary := tmp_path / "own.dic").write_text("%\n1 calm\n%\nofficial 1\nreport 1\nsays 1\n")
    train_tiny(table, "liwc", encoders, dictionary=str(dictionary)).save(tmp_path / "detector")
    dictionary.write_text("official,calm\n")
    assert verimodal.load(tmp_path / "detector").check("official report says a b c").p_fake < 0.3
    with pytest.raises(verimodal.InputError, match="not a LIWC dictionary"):
        train_tiny(table, "liwc", encoders, dictionary=str(dictionary))
