"""The one training loop: Adam, with the epoch chosen on validation posts."""

import copy
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from verimodal.core.errors import InputError
from verimodal.core.progress import describe_seconds, log, progress
from verimodal.features.devices import has_bfloat16
from verimodal.features.encoded import EncodedPosts
from verimodal.training.batches import Batch, Batcher
from verimodal.training.head import Head
from verimodal.training.job import Fit, TrainingJob
from verimodal.training.schedule import Schedule

_SCORING_BATCH = 64
_BATCHES_BEFORE_ESTIMATE = 5
_RARE_CLASS_SHARE = 0.25
_AVERAGING_RECENCY = 4


def fit_head(head: Head, batcher: Batcher, job: TrainingJob, schedule: Schedule) -> Fit:
    """Train `head`, and leave it with the weights of its best validation epoch."""
    train, validation = np.flatnonzero(~job.is_validation), np.flatnonzero(job.is_validation)
    class_weights = _class_weights(job.is_fake, job.is_fake[train].mean())
    # Each picture counts once here, or one viral picture would choose the epoch.
    validation_weights = (job.weights * class_weights)[validation]
    validation_posts = job.posts.subset(validation)
    optimizer = _optimizer(head, schedule)
    mixed = schedule.bfloat16 and has_bfloat16(batcher.device)
    chance = np.random.default_rng(job.seed)
    kept, steps = copy.deepcopy(head) if schedule.average_weights else head, 0
    history: list[dict[str, float]] = []
    best_loss, best_epoch, best_weights, best_scores = math.inf, 0, {}, np.empty(0)

    for epoch in range(1, schedule.epochs + 1):
        head.train()
        loss_sum, correct, started = 0.0, 0, time.monotonic()
        with progress(f"Epoch {epoch}", len(train)) as advance:
            order = chance.permutation(train).tolist()
            for rows in _chunks(order, schedule.batch_size):
                batch = _training_batch(batcher, job.posts, rows, schedule, chance)
                is_fake = torch.as_tensor(job.is_fake[rows], device=batcher.device).float()
                weights = torch.as_tensor(class_weights[rows], device=batcher.device)
                with torch.autocast(batcher.device, torch.bfloat16, enabled=mixed):
                    batch = head.lift(batch).without_channels(schedule.feature_dropout)
                    output = head(batch)
                terms = torch.stack(list(head.loss_terms(batch, output, is_fake).values()))
                loss = (terms.sum(dim=0) * weights).mean()
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                steps += 1
                if kept is not head:
                    _move_towards(kept, head, min(1, _AVERAGING_RECENCY / steps))
                loss_sum += loss.item() * len(rows)
                correct += int(((output.log_odds > 0) == is_fake.bool()).sum())
                advance(len(rows))
                if epoch == 1 and steps == _BATCHES_BEFORE_ESTIMATE:
                    share_done = steps * schedule.batch_size / len(train)
                    _log_estimate((time.monotonic() - started) / share_done, schedule)

        scores = score_posts(kept, batcher, validation_posts)
        if not np.isfinite(scores).all():
            raise InputError(f"Training diverged in epoch {epoch}. Lower the learning_rate.")
        margins = np.where(job.is_fake[validation], scores, -scores)
        validation_loss = float(np.average(np.logaddexp(0, -margins), weights=validation_weights))
        history.append(
            {
                "epoch": epoch,
                "train_loss": loss_sum / len(train),
                "train_accuracy": correct / len(train),
                "validation_loss": validation_loss,
                "validation_accuracy": float(np.average(margins > 0, weights=validation_weights)),
            }
        )
        log.info(
            "Epoch %(epoch)d: loss %(train_loss).3f, validation loss %(validation_loss).3f, "
            "validation accuracy %(validation_accuracy).3f",
            history[-1],
        )
        if validation_loss < best_loss:
            best_loss, best_epoch, best_scores = validation_loss, epoch, scores
            best_weights = copy.deepcopy(kept.state_dict())
        elif epoch - best_epoch >= schedule.patience:
            break

    head.load_state_dict(best_weights)
    return Fit(validation, best_scores, history, {"epoch": best_epoch})


@torch.inference_mode()
def score_posts(head: Head, batcher: Batcher, posts: EncodedPosts) -> NDArray[np.float64]:
    head.eval()
    scores = np.empty(len(posts))
    for rows in _chunks(range(len(posts)), _SCORING_BATCH):
        batch = batcher.collate([batcher.example(posts, row) for row in rows])
        scores[rows] = head(head.lift(batch)).log_odds.cpu().numpy()
    return scores


def _training_batch(
    batcher: Batcher,
    posts: EncodedPosts,
    rows: list[int],
    schedule: Schedule,
    chance: np.random.Generator,
) -> Batch:
    share = schedule.picture_dropout
    batch = batcher.collate(
        [batcher.example(posts, row, text_alone=chance.random() < share) for row in rows]
    )
    return replace(batch, rows=torch.as_tensor(rows, device=batcher.device))


def _optimizer(head: Head, schedule: Schedule) -> torch.optim.Optimizer:
    tuned = set(head.tuned.parameters())
    groups: list[dict[str, Any]] = [
        {"params": [one for one in head.parameters() if one not in tuned]},
        {"params": list(head.tuned.parameters()), "lr": schedule.tuning_rate},
    ]
    return torch.optim.Adam(groups, lr=schedule.learning_rate, fused=True)


@torch.no_grad()
def _move_towards(average: Head, head: Head, share: float) -> None:
    for old, new in zip(average.parameters(), head.parameters(), strict=True):
        old.lerp_(new, share)
    for kept, latest in zip(average.buffers(), head.buffers(), strict=True):
        kept.copy_(latest)


def _class_weights(is_fake: NDArray[np.bool_], fake_share: float) -> NDArray[np.float32]:
    """Equal for all posts, as in the papers, unless one class is so rare that it would be lost."""
    if min(fake_share, 1 - fake_share) >= _RARE_CLASS_SHARE:
        return np.ones(len(is_fake), np.float32)
    return np.where(is_fake, 0.5 / fake_share, 0.5 / (1 - fake_share)).astype(np.float32)


def _chunks(rows: Sequence[int], size: int) -> Iterator[list[int]]:
    return (list(rows[start : start + size]) for start in range(0, len(rows), size))


def _log_estimate(epoch_seconds: float, schedule: Schedule) -> None:
    log.info(
        "Training takes about %s an epoch, and at most %s for %d epochs.",
        describe_seconds(epoch_seconds),
        describe_seconds(epoch_seconds * schedule.epochs),
        schedule.epochs,
    )
