"""What can go wrong with stored data, in words for the user."""

from ..errors import InputError

FORMAT = 1  # of the index, of an analysis' folder and of a bundle


class StoreError(InputError):
    """The data folder cannot take or give something. Everything else in it is unharmed."""


class Missing(StoreError):
    """There is no such analysis or upload."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "There is no such analysis here for you. It may have been deleted, or its link revoked. "
            "Check the link, or ask its owner for a new one."
        )


class Damaged(StoreError):
    """A stored file is not as it was written."""


class TooLarge(StoreError):
    """A bundle is past the limit on files."""


def check_format(version: int, what: str) -> None:
    if version > FORMAT:
        raise StoreError(
            f"{what} was saved by a newer Mixscope (format {version}; this one reads up to {FORMAT}). "
            "Upgrade Mixscope to open it."
        )
