"""How much the server takes on. docs/http.md states these."""

from verimodal.core.limits import MAX_TEXT_CHARACTERS

MAX_POST_BYTES = 256 * 2**20
"""One request that carries a single post."""
MAX_JOB_BYTES = 2**30
MAX_JSON_BYTES = 8 * 2**20
MAX_FIELD_BYTES = 4 * MAX_TEXT_CHARACTERS
MAX_FILES_PER_JOB = 5_000
MAX_POSTS_PER_JOB = 100_000
MAX_NOTE_CHARACTERS = 5_000

MAX_BYTES_IN_FLIGHT = 3 * 2**29
"""All the requests that are being received or answered, together."""
MAX_WAITING_CHECKS = 48
MAX_UNSCORED_POSTS = 200_000
RETRY_AFTER_SECONDS = 5
