"""The largest input that is accepted. docs/limits.md states these."""

MAX_PICTURE_BYTES = 100 * 2**20
MAX_PICTURE_PIXELS = 210_000_000
MAX_PICTURES_PER_POST = 50
MAX_TEXT_CHARACTERS = 1_000_000
MAX_UNPACKED_BYTES = 2 * 2**30
