"""The page that `audit --report` writes."""

from verimodal.evaluation.findings import Audit
from verimodal.reports.pages import render
from verimodal.reports.thumbnails import thumbnail


def audit_page(audit: Audit, *, title: str = "Audit") -> str:
    return render("audit.html", title=title, audit=audit, thumbnail=thumbnail)
