"""A device's address, as people type it."""

import re
from typing import Annotated

from pydantic import AfterValidator


def _bare_host(typed: str) -> str:
    address = typed.strip().removeprefix("http://").rstrip("/").strip("[]")
    if not re.fullmatch(r"[\w.-]*|[0-9a-fA-F]*(:[0-9a-fA-F]*){2,}(%[\w.-]+)?", address, re.ASCII):
        raise ValueError(f"{typed!r} must be an IP address or a host name, with no port")
    return address


Host = Annotated[str, AfterValidator(_bare_host)]
