"""Reading the queue: claims folded by picture and ranked by risk."""

import sqlite3
from itertools import groupby

from verimodal.server.errors import NotFoundError
from verimodal.server.queue.database import Database
from verimodal.server.queue.records import (
    Claim,
    Counts,
    Decision,
    Fold,
    Paging,
    QueueFilter,
    QueuePage,
)

CLAIMS = "claims JOIN posts ON posts.number = claims.post"
_COLUMNS = """
    claims.id, claims.fold, label, note, decided_at, post_id, substr(text, 1, 500) AS text,
    json_extract(readable, '$[0]') AS picture, p_fake, verdict, error, seen_before,
    (SELECT count(*) FROM posts AS copy WHERE copy.claim = claims.id) AS copies
"""
_PAGE = f"""
WITH passing AS (
    SELECT id, fold, number, p_fake FROM {CLAIMS}
    WHERE CASE :status
        WHEN 'all' THEN 1 WHEN 'open' THEN label IS NULL WHEN 'decided' THEN label IS NOT NULL
        ELSE label = :status END
    AND CASE :only
        WHEN 'seen_before' THEN seen_before WHEN 'failed' THEN error IS NOT NULL
        ELSE :only IS NULL OR verdict = :only END
    AND (:fold IS NULL OR fold = :fold)
    AND (:search = '' OR instr(casefold(text || ' ' || post_id || ' ' || note), casefold(:search)))
), page AS (
    SELECT fold, max(p_fake) AS risk, min(number) AS first, count(*) AS in_fold,
        count(*) OVER () AS folds
    FROM passing GROUP BY fold ORDER BY risk DESC, first LIMIT :limit OFFSET :offset
), placed AS (
    SELECT id, risk, first, in_fold, folds,
        row_number() OVER (PARTITION BY fold ORDER BY p_fake DESC, number) AS place
    FROM passing JOIN page USING (fold)
)
SELECT {_COLUMNS}, in_fold, folds FROM {CLAIMS} JOIN placed ON placed.id = claims.id
WHERE place <= :per_fold ORDER BY risk DESC, first, place
"""


def ranked(database: Database, wanted: QueueFilter) -> QueuePage:
    with database.transaction() as connection:
        rows = connection.execute(_PAGE, wanted.model_dump()).fetchall()
        counts = connection.execute(
            "SELECT coalesce(label, 'open'), count(*) FROM claims GROUP BY label"
        ).fetchall()
    return QueuePage(
        counts=Counts(**dict.fromkeys(Counts.model_fields, 0) | dict(counts)),
        total=rows[0]["folds"] if rows else 0,
        folds=[
            Fold(id=fold, total=total, claims=[_claim(row) for row in members])
            for (fold, total), members in groupby(rows, lambda row: (row["fold"], row["in_fold"]))
        ],
    )


def find_claim(database: Database, claim_id: str) -> Claim:
    return _claim(claim_row(database, claim_id, _COLUMNS))


def claim_row(database: Database, claim_id: str, columns: str) -> sqlite3.Row:
    for row in database.rows(f"SELECT {columns} FROM {CLAIMS} WHERE id = ?", claim_id):
        return row
    raise NotFoundError(f"The queue has no claim {claim_id!r}. It may have been removed.")


def decided_claims(database: Database, paging: Paging) -> list[Claim]:
    rows = database.rows(
        f"SELECT {_COLUMNS} FROM {CLAIMS} WHERE label IS NOT NULL "
        "ORDER BY decided_at DESC LIMIT ? OFFSET ?",
        paging.limit,
        paging.offset,
    )
    return [_claim(row) for row in rows]


def _claim(row: sqlite3.Row) -> Claim:
    decision = Decision(label=row["label"], note=row["note"]) if row["label"] else None
    return Claim.model_validate({**row, "decision": decision})
