"""Training: probes on grouped folds, then the mix of all evidence from their held-out scores."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from verimodal.core.progress import log
from verimodal.data.splits import connect, group_folds
from verimodal.features.encoded import EncodedPosts
from verimodal.matching.texts import cluster_texts
from verimodal.models.aligned.consistency import USUAL_LINE, closeness
from verimodal.models.aligned.content import Content, Floats, Vectors
from verimodal.models.aligned.mixing import centre, fit_mix
from verimodal.models.aligned.ngrams import Hashes, hash_ngrams, ngram_vector
from verimodal.models.aligned.probes import ALL_FOLDS, FOLDS, Labelled, Moments, Probes, fit_ngrams
from verimodal.models.aligned.regression import balanced, logistic
from verimodal.models.aligned.scorer import Bank, Evidence, Holds, Weights
from verimodal.training.job import Fit, TrainingJob

_POSTS_AT_ONCE = 4096
_LARGEST_STORY = 0.2
_PAIRS_FOR_CONSISTENCY = 2000
_LINE_SPREAD = np.array([15.0, 0.5])


def fit_weights(job: TrainingJob, bank: Bank, neutral_text: Vectors) -> tuple[Weights, Fit]:
    groups = _groups(job)
    folds = group_folds(_stories(job, groups), job.is_fake, FOLDS, job.seed, job.weights)
    labelled = Labelled(job.is_fake, job.weights, folds)

    probes, holds = _fit_embeddings(job.posts, labelled, len(neutral_text))
    with_text = np.flatnonzero(holds != Holds.PICTURES)
    texts = [job.posts.posts[row].text for row in with_text.tolist()]
    vocabulary, probes[Evidence.NGRAMS] = fit_ngrams(texts, labelled[with_text], job.seed)

    evidence, candidates = _held_out_evidence(job.posts, folds, bank, probes, vocabulary)
    centres = np.array([centre(values, labelled) for values in evidence.T])
    evidence -= centres
    slopes, chosen = {}, {}
    for kind, probe in probes.items():
        best = _best_strength(candidates[kind], labelled)
        evidence[:, kind] = candidates[kind][:, best]
        slopes[kind] = probe.slopes[ALL_FOLDS, :, best].copy()
        centres[kind] = probe.centres[ALL_FOLDS, best]
        chosen[f"{kind.name.lower()}_penalty"] = probe.strengths[best]

    scores = np.zeros(len(folds))
    for fold in np.unique(folds):
        held, rest = folds == fold, folds != fold
        mix = fit_mix(evidence[rest], holds[rest], labelled[rest], groups[rest])
        scores[held] = np.nansum(evidence[held] * mix[holds[held]], axis=1)
    mix = fit_mix(evidence, holds, labelled, groups)
    sizes = np.sqrt(np.average(np.nan_to_num(evidence * mix[holds]) ** 2, 0, job.weights))
    chosen |= {f"{kind.name.lower()}_log_odds": round(float(sizes[kind]), 3) for kind in Evidence}

    weights = Weights(
        picture_probe=slopes[Evidence.PICTURE_PROBE],
        text_probe=slopes[Evidence.TEXT_PROBE],
        ngram_hashes=vocabulary,
        ngram_probe=slopes[Evidence.NGRAMS],
        centres=centres,
        mix=mix,
        neutral_text=neutral_text,
        consistency_line=_fit_consistency(job, groups, holds, neutral_text),
    )
    return weights, Fit(np.arange(len(scores)), scores, chosen=chosen)


def _groups(job: TrainingJob) -> NDArray[np.int64]:
    if len(np.unique(job.groups)) > 1:
        return job.groups
    log.warning(
        "The training posts are all of one event or group, so 'aligned' is validated within it: "
        "p_fake will be too sure about other events. Add posts of other events."
    )
    return connect(map(job.posts.picture_digests, range(len(job.posts))))


def _stories(job: TrainingJob, groups: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where no events are named, versions of one story share a fold.

    A rumour is retold many times, so folds that part its versions reward knowing it by heart.
    """
    posts = job.posts.posts
    if any(post.event for post in posts):
        return groups
    stories = cluster_texts([post.text for post in posts], retold=True)
    joined = connect(
        [("group", group), *([("story", story)] if story >= 0 else [])]
        for group, story in zip(groups, stories, strict=True)
    )
    # Posts that follow one template would all be one story.
    return joined if np.bincount(joined).max() <= _LARGEST_STORY * len(joined) else groups


def _batches(posts: EncodedPosts) -> Iterator[tuple[int, list[Content]]]:
    for start in range(0, len(posts), _POSTS_AT_ONCE):
        rows = range(start, min(start + _POSTS_AT_ONCE, len(posts)))
        yield start, [Content.of(posts, row) for row in rows]


def _vectors(content: Content) -> dict[Evidence, Vectors]:
    both = {
        Evidence.PICTURE_PROBE: content.picture_vector,
        Evidence.TEXT_PROBE: content.text_vector,
    }
    return {kind: vector for kind, vector in both.items() if vector is not None}


def _fit_embeddings(
    posts: EncodedPosts, labelled: Labelled, width: int
) -> tuple[dict[Evidence, Probes], NDArray[np.int64]]:
    """The two probes, and what each post holds."""
    moments = {Evidence.PICTURE_PROBE: Moments(width), Evidence.TEXT_PROBE: Moments(width)}
    holds: list[Holds] = []
    for start, contents in _batches(posts):
        holds += map(Holds.of, contents)
        vectors = list(map(_vectors, contents))
        for kind, sums in moments.items():
            if found := {start + at: one[kind] for at, one in enumerate(vectors) if kind in one}:
                sums.add(np.stack(list(found.values())), labelled[np.array(list(found))])
    return {kind: sums.solve() for kind, sums in moments.items()}, np.array(holds, np.int64)


def _held_out_evidence(
    posts: EncodedPosts,
    folds: NDArray[np.int64],
    bank: Bank,
    probes: dict[Evidence, Probes],
    vocabulary: Hashes,
) -> tuple[Floats, dict[Evidence, Floats]]:
    """The bank's evidence, and each probe's centred score at every strength."""
    evidence = np.empty((len(posts), len(Evidence)))
    scores = {
        kind: np.full((len(posts), len(one.strengths)), np.nan) for kind, one in probes.items()
    }
    for row, fold in enumerate(folds):
        content = Content.of(posts, row)
        evidence[row] = bank.evidence(content)
        for kind, vector in _vectors(content).items():
            scores[kind][row] = vector @ probes[kind].slopes[fold]
        if content.windows is not None:
            places, value = ngram_vector(hash_ngrams(content.text), vocabulary)
            scores[Evidence.NGRAMS][row] = value * probes[Evidence.NGRAMS].slopes[fold, places].sum(
                0
            )
    return evidence, {kind: scores[kind] - one.centres[folds] for kind, one in probes.items()}


def _best_strength(candidates: Floats, labelled: Labelled) -> int:
    """By correlation with the label: unlike AUC, it still tells apart two perfect rankings."""
    known = ~np.isnan(candidates[:, 0])
    scores, is_fake = candidates[known], labelled.is_fake[known]
    weights = balanced(is_fake, labelled.weights[known])
    sizes = np.sqrt(weights @ scores**2)
    return int(np.argmax(np.where(is_fake, weights, -weights) @ scores / np.maximum(sizes, 1e-12)))


def _fit_consistency(
    job: TrainingJob, groups: NDArray[np.int64], holds: NDArray[np.int64], neutral_text: Vectors
) -> Floats:
    """Real posts' own pictures against another group's. A fake's may not belong to its text."""
    rows = np.flatnonzero((holds == Holds.BOTH) & ~job.is_fake)
    rows = np.random.default_rng(job.seed).permutation(rows)[:_PAIRS_FOR_CONSISTENCY]
    apart = groups[rows] != np.roll(groups[rows], 1)
    if not apart.any():
        return USUAL_LINE
    vectors = [_vectors(Content.of(job.posts, row)) for row in rows.tolist()]
    texts = np.stack([one[Evidence.TEXT_PROBE] for one in vectors])
    pictures = np.stack([one[Evidence.PICTURE_PROBE] for one in vectors])
    own = closeness(texts, pictures, neutral_text)[apart]
    other = closeness(texts, np.roll(pictures, 1, axis=0), neutral_text)[apart]
    design = sparse.csr_array(np.c_[np.r_[own, other], np.ones(2 * len(own))])
    is_own, weights = np.repeat([True, False], len(own)), np.tile(job.weights[rows][apart], 2)
    return logistic(design, is_own, weights, USUAL_LINE, _LINE_SPREAD, lowest=[1, -np.inf])
