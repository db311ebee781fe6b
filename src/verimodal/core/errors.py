"""Errors whose message is written for the user: the cause, then the remedy."""


class VerimodalError(Exception):
    """A failure that the user can mend. The command line prints it and exits with 2."""


class InputError(VerimodalError, ValueError):
    """A file, value or option that cannot be used."""


class PictureError(InputError):
    """One picture that cannot be read. It affects its own post alone."""


class EncoderError(VerimodalError):
    """A pretrained encoder that cannot be found, downloaded or used."""


class MissingExtraError(VerimodalError):
    """A feature whose optional dependencies are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the '{extra}' extra. "
            f"In a clone of verimodal, run: pip install '.[{extra}]'"
        )
