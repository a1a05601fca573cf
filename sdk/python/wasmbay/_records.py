"""What the capabilities take and give."""

import json
from dataclasses import dataclass
from decimal import Decimal
from email.message import Message
from typing import Any, Literal, Self, TypeAlias
from urllib.parse import urlsplit

from ._errors import Error

Level: TypeAlias = Literal["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"]
SqlValue: TypeAlias = bool | int | float | Decimal | str | bytes | None


@dataclass
class Folder:
    path: str
    writable: bool


@dataclass
class Facts:
    os: str
    architecture: str
    version: str
    uptime_ms: int
    memory_used: int
    memory_total: int


@dataclass
class Listing:
    """The names under which clients see what one plugin offers."""

    plugin: str
    version: str
    tools: list[str]
    resources: list[str]
    resource_templates: list[str]
    prompts: list[str]


@dataclass
class Database:
    name: str
    dialect: str
    writable: bool


@dataclass
class Rows:
    """`affected` counts changed rows. `truncated` says that the host's limit left rows out."""

    columns: list[str]
    rows: list[list[SqlValue]]
    affected: int = 0
    truncated: bool = False

    def dicts(self) -> list[dict[str, SqlValue]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


@dataclass
class Request:
    """Header names are in lower case."""

    method: str
    url: str
    headers: dict[str, str]
    body: bytes
    timeout: float | None
    max_bytes: int


@dataclass
class Response:
    """`url` is the one after redirects. Header names are in lower case."""

    url: str
    status: int
    headers: dict[str, str]
    body: bytes

    def raise_for_status(self) -> Self:
        """Fails unless the status is 2xx, quoting the start of the body."""
        if not 200 <= self.status < 300:
            start = self.body[:300].decode(errors="replace").strip()
            raise Error(f"{urlsplit(self.url).netloc} answered HTTP {self.status}: {start}")
        return self

    @property
    def text(self) -> str:
        """The body, in the charset that its header names, or else UTF-8."""
        header = Message()
        header["content-type"] = self.headers.get("content-type", "")
        charset = header.get_content_charset("utf-8")
        try:
            return self.body.decode(charset)
        except (ValueError, LookupError) as error:
            raise Error(f"{urlsplit(self.url).netloc} did not answer with {charset} text: {error}") from None

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except ValueError as error:
            raise Error(f"{urlsplit(self.url).netloc} did not answer with JSON: {error}") from None
