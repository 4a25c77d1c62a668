"""What a report is made of. All text is plain: the template escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..figures.chart import Chart
from ..figures.tables.sheet import Sheet


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class AuthorNote:
    """A place for what only the author knows. What is typed there also fills its gap in the paragraph."""

    key: str
    title: str
    prompt: str


@dataclass(frozen=True)
class Passage:
    """Text to paste into a paper: (text, key) pieces, where a key names the `AuthorNote` that fills a gap."""

    pieces: Sequence[tuple[str, str]]


Block = str | Heading | Bullets | Facts | Code | AuthorNote | Passage | Chart | Sheet


@dataclass(frozen=True)
class Section:
    anchor: str  # where a verdict's reason links to, if it is the name of a view
    title: str
    blocks: Sequence[Block]
