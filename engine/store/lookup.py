"""Finding the data folder, and opening an analysis without a server."""

import re
from pathlib import Path

from ..analysis import Analysis
from ..errors import InputError
from .bundle import read_bundle
from .folder import damage_reported, read_analysis

ANALYSES = "analyses"
ID = re.compile(r"[0-9a-f]{16}")


def default_data_dir() -> Path:
    from platformdirs import user_data_path

    return user_data_path("mixscope", appauthor=False)


def open_analysis(path_or_id: str | Path, data_dir: Path | None = None) -> Analysis:
    """A bundle by its path, or a saved analysis by its id. It only reads, so a server may be running."""
    path = Path(path_or_id)
    if path.is_file():
        return read_bundle(path)[0]
    folder = (data_dir or default_data_dir()) / ANALYSES / path
    if not ID.fullmatch(str(path_or_id)) or not folder.is_dir():
        raise InputError(
            f"{str(path_or_id)!r} is neither a file nor a saved analysis. Give the path of a .mixscope "
            "bundle, or the id that follows /analysis/ in the page's address."
        )
    return read_saved(folder)


def read_saved(folder: Path) -> Analysis:
    remedy = "Other analyses are unharmed. Restore its folder from a backup, or delete it and fit again."
    with damage_reported("This analysis", remedy):
        return read_analysis(folder)
