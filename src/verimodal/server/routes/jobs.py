"""Batch jobs: many posts, scored in the background and put into the queue."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Query, UploadFile

from verimodal.core.errors import InputError
from verimodal.core.result import Result
from verimodal.data.options import DateOrder, ReadOptions
from verimodal.server.bodies import FormRoute
from verimodal.server.queue.intake import posts_of_pile, posts_of_table
from verimodal.server.queue.records import Job, JobList, Paging
from verimodal.server.routes.common import SentPost, TheDesk, upload_name, uploaded_picture

router = APIRouter(prefix="/v1", tags=["jobs"], route_class=FormRoute)


@router.post("/jobs", status_code=202)
def create_job(
    desk: TheDesk,
    table: Annotated[UploadFile | None, File(description="Its cells name the pictures.")] = None,
    image: Annotated[
        list[UploadFile] | None, File(description="Without a table, each is a post.")
    ] = None,
    column: Annotated[list[str] | None, Form(description="As in `text=clean_title`.")] = None,
    encoding: Annotated[str | None, Form()] = None,
    date_order: Annotated[DateOrder | None, Form()] = None,
    sheet: Annotated[str | None, Form()] = None,
) -> Job:
    """Queue a pile of pictures, or a table with its pictures."""
    uploads = image or []
    # Each goes to disk before the next is read, so a large pile is never held in memory.
    pictures = map(desk.files.keep, map(uploaded_picture, uploads))
    if table is not None:
        columns = dict(pair.partition("=")[::2] for pair in column or [])
        options = ReadOptions(
            columns=columns, encoding=encoding, date_order=date_order, sheet=sheet
        )
        name = upload_name(table)
        return desk.jobs.add(name, posts_of_table(name, table.file.read(), options, pictures))
    if not uploads:
        raise InputError("There is nothing to queue. Send pictures, a table, or both.")
    name = upload_name(uploads[0]) if len(uploads) == 1 else f"{len(uploads):,} pictures"
    return desk.jobs.add(name, posts_of_pile(pictures))


@router.post("/queue", status_code=202, tags=["queue"])
def queue_post(desk: TheDesk, post: SentPost) -> Job:
    """Queue one post, as a job of its own."""
    return desk.jobs.add(post.images[0].name if post.images else post.text[:40], [post])


@router.get("/jobs")
def list_jobs(desk: TheDesk, paging: Annotated[Paging, Query()]) -> JobList:
    return desk.jobs.page(paging)


@router.get("/jobs/{job_id}")
def get_job(desk: TheDesk, job_id: str) -> Job:
    """The job has finished when `done` equals `total`."""
    return desk.jobs.find(job_id)


@router.get("/jobs/{job_id}/results")
def job_results(
    desk: TheDesk, job_id: str, paging: Annotated[Paging, Query()]
) -> list[Result | None]:
    """One result for each post, in the order sent; null until that post has been scored."""
    return desk.jobs.results(job_id, paging)


@router.delete("/jobs/{job_id}", status_code=204)
def remove_job(desk: TheDesk, job_id: str) -> None:
    """Stop the job, and delete its posts and pictures but for those that were decided."""
    desk.jobs.remove(job_id)
