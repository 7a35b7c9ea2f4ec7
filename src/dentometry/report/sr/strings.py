"""Any text as one valid DICOM value."""

import re

from dentometry.report.sr.uids import digest
from dentometry.report.wording import printable

LONG, SHORT = 64, 16


def line(text: str, limit: int = LONG) -> str:
    """The limit is kept in bytes, since that is how validators and many archives count."""
    return _clean(text).encode()[:limit].decode(errors="ignore").strip()


def identifier(text: str, limit: int = LONG) -> str:
    """Two that are cut short still differ."""
    whole = _clean(text).encode()
    return whole.decode() if len(whole) <= limit else f"{line(text, limit - 7)}~{digest(whole)[:6]}"


def typed_name(text: str) -> str:
    """All of it is the family name: nothing says which word is which."""
    name = line(" ".join(re.sub(r"[\^=]", " ", printable(text)).split()), LONG - 1)
    return name and f"{name}^"


def dicom_name(text: str) -> str:
    forms = ["^".join(form.split("^")[:5]) for form in text.split("=")[:3]]
    return line("=".join(forms))


def _clean(text: str) -> str:
    return printable(text).replace("\\", "/").strip()
