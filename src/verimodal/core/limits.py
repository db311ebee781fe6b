"""The largest input that is accepted. docs/data.md states these."""

MAX_PICTURE_BYTES = 100 * 2**20
MAX_PICTURE_PIXELS = 210_000_000
MAX_PICTURES_PER_POST = 50
MAX_DOWNLOAD_SECONDS = 30.0
"""For one attempt at one picture, with its redirects."""
MAX_TEXT_CHARACTERS = 1_000_000
MAX_LINE_CHARACTERS = 20_000_000
"""Of a line or cell in CSV and JSON Lines. It stops a file that is no table from filling memory."""
MAX_JSON_BYTES = 256 * 2**20
"""A .json file is one document, and takes several times its size in memory."""
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_UNPACKED_RATIO = 200
"""How many times its own size a workbook may unpack to. Real ones stay under about 30."""
