"""Failures as HTTP answers: always JSON with one sentence under `detail`."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from verimodal.core.errors import InputError, VerimodalError
from verimodal.server.limits import RETRY_AFTER_SECONDS


class NotFoundError(InputError):
    """A job, claim or archived post that does not exist, or no longer does."""


class ConflictError(InputError):
    """A change that the present state does not allow."""


class BusyError(VerimodalError):
    """Work that is refused for now, because too much is waiting."""


class Problem(BaseModel):
    detail: str


_AS_JSON = {"application/json": {"schema": Problem.model_json_schema()}}
DOCUMENTED_PROBLEMS: dict[int | str, dict[str, object]] = {
    "4XX": {"content": _AS_JSON, "description": "The request is refused. `detail` says why."},
    503: {"content": _AS_JSON, "description": "Not now. Try again after `Retry-After` seconds."},
}

_STATUSES: dict[type[Exception], int] = {
    NotFoundError: 404,
    ConflictError: 409,
    InputError: 422,
    # Too much work, an encoder that cannot be downloaded, a full disk: all may pass.
    VerimodalError: 503,
    OSError: 503,
}


def answer_failures(app: FastAPI) -> None:
    for kind in _STATUSES:
        app.add_exception_handler(kind, _explain)
    app.exception_handler(RequestValidationError)(_explain_invalid_request)
    app.add_exception_handler(Exception, _admit_fault)


async def _explain(_: Request, error: Exception) -> JSONResponse:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    headers = {"Retry-After": str(RETRY_AFTER_SECONDS)} if status == 503 else None
    return JSONResponse({"detail": str(error)}, status, headers)


async def _explain_invalid_request(_: Request, error: RequestValidationError) -> JSONResponse:
    problem = error.errors()[0]
    name = ".".join(map(str, problem["loc"][1:] or problem["loc"]))
    return JSONResponse({"detail": f"Cannot use {name!r}: {problem['msg']}."}, 422)


async def _admit_fault(_request: Request, _error: Exception) -> JSONResponse:
    return JSONResponse({"detail": "This is a fault in verimodal. The server's log has more."}, 500)
