"""Each head against the papers' equations, worked through with NumPy on one small post."""

import numpy as np
import pytest
import torch

from verimodal.models.mcnn import McnnHead
from verimodal.models.paper_settings import McnnSettings, TextCnnSeSettings
from verimodal.models.textcnn_se import TextCnnSeHead
from verimodal.training.batches import Batcher, Example

SHAPES = {"text": (4,), "regions": (4, 3), "ela": (3,)}
RANDOM = np.random.default_rng(0)
TOKENS, REGIONS, ELA = (RANDOM.normal(size=s).astype("f4") for s in ((5, 4), (4, 3), (3,)))
POST = Example(TOKENS, {"a": {"regions": REGIONS, "ela": ELA}})


def build(head_class, settings):
    torch.manual_seed(0)
    head = head_class(settings, SHAPES).eval()
    return head, {name: value.numpy() for name, value in head.state_dict().items()}


def collate(*examples):
    return Batcher(SHAPES, "cpu").collate(examples)


def relu(x):
    return np.maximum(x, 0)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x) / np.exp(x).sum()


def linear(w, name, x):
    return x @ w[f"{name}.weight"].T + w.get(f"{name}.bias", 0)


def text_cnn(w, name, rows):
    pooled = []
    for place, size in enumerate((1, 2, 3)):
        kernel, bias = (w[f"{name}.convolutions.{place}.{part}"] for part in ("weight", "bias"))
        windows = [rows[start : start + size] for start in range(len(rows) - size + 1)]
        pooled.append(np.max([relu(np.einsum("fdk,kd->f", kernel, x) + bias) for x in windows], 0))
    return np.concatenate(pooled)


def attention(w, name, rows):
    return softmax(linear(w, f"{name}.score", np.tanh(linear(w, f"{name}.project", rows)))[:, 0])


def bigru(w, name, rows):
    means = []
    for suffix, sequence in (("l0", rows), ("l0_reverse", rows[::-1])):
        state, states = np.zeros(2), []
        for x in sequence:
            (ir, iz, i_n), (hr, hz, hn) = (
                np.split(
                    w[f"{name}.gru.weight_{of}_{suffix}"] @ v + w[f"{name}.gru.bias_{of}_{suffix}"],
                    3,
                )
                for of, v in (("ih", x), ("hh", state))
            )
            update = sigmoid(iz + hz)
            state = (1 - update) * np.tanh(i_n + sigmoid(ir + hr) * hn) + update * state
            states.append(state)
        means.append(np.mean(states, 0))
    return np.concatenate(means)


def test_textcnn_se_follows_equations_5_to_22():
    head, w = build(TextCnnSeHead, TextCnnSeSettings(text_length=7, filters=2))
    padded = np.pad(TOKENS, ((0, 2), (0, 0)))
    fused_text = relu(linear(w, "fusion.score_text", REGIONS) @ padded).mean(1)
    fused_image = relu(linear(w, "fusion.score_image", padded) @ REGIONS).mean(1)
    fused_image[5:] = 0
    convolved = [text_cnn(w, "text_cnn", TOKENS), text_cnn(w, "image_cnn", REGIONS)]
    joined = np.concatenate([*convolved, fused_text, fused_image])
    p_fake = softmax(linear(w, "classifier", joined))[1]

    output = head(batch := collate(POST))

    assert sigmoid(output.log_odds.item()) == pytest.approx(p_fake, abs=1e-6)
    loss = head.loss_terms(batch, output, torch.ones(1))
    assert loss["label"].item() == pytest.approx(-np.log(p_fake), abs=1e-6)


def test_textcnn_se_has_the_parameters_of_table_5():
    head = TextCnnSeHead(TextCnnSeSettings(text_length=95), {"text": (768,), "regions": (49, 768)})
    assert round(sum(weights.numel() for weights in head.parameters()) / 1e6, 2) == 0.70


@pytest.mark.parametrize("fake", [0, 1])
def test_mcnn_follows_equations_2_to_18(fake):
    head, w = build(McnnHead, McnnSettings(visual_width=6, hidden_width=2))
    h_v = relu(linear(w, "region_layer", REGIONS))
    weighted = h_v * attention(w, "region_attention", h_v)[:, None] * len(h_v)
    s_t = linear(w, "shared_layer", bigru(w, "text_gru", TOKENS))
    s_v = linear(w, "shared_layer", bigru(w, "region_gru", weighted))
    p_s = sigmoid(s_t @ s_v / np.linalg.norm(s_t) / np.linalg.norm(s_v))
    h_ela = linear(w, "ela_projection", relu(linear(w, "ela_layer", ELA)))
    branches = np.stack([s_t, s_v, linear(w, "look_projection", h_v.mean(0)), h_ela])
    alpha = attention(w, "fusion_attention", branches)
    p_c = softmax(linear(w, "classifier", alpha @ branches))

    output = head(batch := collate(POST))

    assert sigmoid(output.log_odds.item()) == pytest.approx(p_c[1], abs=1e-6)
    assert output.similarity.item() == pytest.approx(p_s, abs=1e-6)
    assert [one.item() for one in output.attention.values()] == pytest.approx(alpha, abs=1e-6)
    loss = head.loss_terms(batch, output, torch.tensor([float(fake)]))
    assert loss["label"].item() == pytest.approx(-0.7 * np.log(p_c[fake]), abs=1e-6)
    expected = -0.3 * np.log(1 - p_s if fake else p_s)
    assert loss["similarity"].item() == pytest.approx(expected, abs=1e-6)


def test_mcnn_gives_a_missing_part_no_attention_and_no_similarity_loss():
    head, _ = build(McnnHead, McnnSettings(visual_width=6, hidden_width=2))
    output = head(batch := collate(Example(TOKENS, {}), Example(None, POST.pictures)))
    assert output.attention["text"].tolist() == [1, 0]
    assert head.loss_terms(batch, output, torch.ones(2))["similarity"].tolist() == [0, 0]


@pytest.mark.parametrize(
    ("head_class", "settings"),
    [
        (McnnHead, McnnSettings(visual_width=6, hidden_width=2)),
        (TextCnnSeHead, TextCnnSeSettings()),
    ],
)
def test_a_post_scores_the_mean_over_its_pictures_whatever_its_batch(head_class, settings):
    head, _ = build(head_class, settings)
    other = {"b": {"regions": -REGIONS, "ela": -ELA}}
    posts = [
        Example(TOKENS[:2], POST.pictures),
        Example(TOKENS[:2], other),
        Example(TOKENS[:2], POST.pictures | other),
        Example(None, other),
        Example(TOKENS, {}),
    ]
    together = head(collate(*posts)).log_odds.tolist()
    assert together == pytest.approx([head(collate(p)).log_odds.item() for p in posts], abs=1e-5)
    assert together[2] == pytest.approx((together[0] + together[1]) / 2, abs=1e-5)
