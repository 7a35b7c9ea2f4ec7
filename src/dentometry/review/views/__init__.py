"""What the page shows, as JSON. Every figure and every sentence about a result is made here."""

from typing import Any

Json = dict[str, Any]
