"""Waitress stores a whole body before the app sees it. Strangers must not fill the disk that way."""

from typing import Any

from flask import Flask
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from .visitors import Visitors

# Room for the largest callback of a share link's page, a selection of every drawn point.
MOST_STRANGER_BYTES = 10_000_000


class CappedBuffer(OverflowableBuffer):  # type: ignore[misc]
    """Takes the whole body, so that the browser gets to read the app's refusal, but keeps only its start."""

    def append(self, data: bytes) -> None:
        super().append(data[: MOST_STRANGER_BYTES - len(self)])


def guarded_channel(app: Flask, visitors: Visitors) -> Any:
    """The class of connection that stores large bodies only for those who may upload."""

    class Parser(HTTPRequestParser):  # type: ignore[misc]
        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if self.chunked or self.content_length > MOST_STRANGER_BYTES:
                with app.test_request_context(environ_base={"HTTP_COOKIE": self.headers.get("COOKIE", "")}):
                    if not visitors.admitted():
                        self.body_rcv.buf = CappedBuffer(self.adj.inbuf_overflow)

    class Channel(HTTPChannel):  # type: ignore[misc]
        parser_class = Parser

    return Channel
