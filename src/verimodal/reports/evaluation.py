"""The page that `train` and `evaluate` write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from verimodal.core.post import Post
from verimodal.evaluation.findings import Audit
from verimodal.evaluation.groups import CONTENT, Ties, fake_labels
from verimodal.evaluation.results import Cases, Evaluation
from verimodal.reports.pages import render
from verimodal.reports.plots import history_plots, score_plots
from verimodal.reports.thumbnails import thumbnail

_MISTAKES_PER_CLASS = 8


@dataclass(frozen=True)
class Mistake:
    post: Post
    p_fake: float
    picture: str | None


def evaluation_page(
    evaluation: Evaluation,
    *,
    title: str = "Evaluation",
    history: Sequence[Mapping[str, float]] = (),
    audit: Audit | None = None,
    others: Mapping[str, Evaluation] | None = None,
) -> str:
    """`others` are further evaluations to set beside the headline, such as a time split's."""
    cases = evaluation.cases
    return render(
        "evaluation.html",
        title=title,
        evaluation=evaluation,
        others=others or {},
        audit=audit,
        plots=score_plots(fake_labels(cases.posts), cases.p_fake) if cases else [],
        history=history_plots(history),
        mistakes={
            "Fakes taken for real": _worst_mistakes(cases, fake=True),
            "Real posts taken for fake": _worst_mistakes(cases, fake=False),
        }
        if cases
        else {},
    )


def _worst_mistakes(cases: Cases, *, fake: bool) -> list[Mistake]:
    """The surest mistakes on one class, with one post for each picture or text."""
    wrong = np.flatnonzero((fake_labels(cases.posts) == fake) & ((cases.p_fake >= 0.5) != fake))
    wrong = wrong[np.argsort(-abs(cases.p_fake[wrong] - 0.5), kind="stable")]
    groups = Ties(cases.posts, cases.links).groups(wrong, CONTENT)
    mistakes = []
    for row in wrong[np.unique(groups, return_index=True)[1][:_MISTAKES_PER_CLASS]]:
        post, readable = cases.posts[row], cases.links.picture_indexes[row]
        picture = thumbnail(post.images[readable[0]]) if readable else None
        mistakes.append(Mistake(post, float(cases.p_fake[row]), picture))
    return mistakes
