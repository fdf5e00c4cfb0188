"""Putting the figures into a report, so that it can be sent by itself."""

import base64
import io
import re
from pathlib import Path
from urllib.parse import unquote

from PIL import Image

MOST_EMBEDDED_BYTES = 5_000_000
"""Pictures beyond these stay linked to their files, and load when they are scrolled to."""
# No label can forge this, because its quotation marks are escaped.
_LINK = re.compile(r'(?<= src=")[^"]+\.png(?=")')


def with_pictures(html: str, folder: Path) -> str:
    """The page, with the pictures in it that it links to from `folder`."""
    room = MOST_EMBEDDED_BYTES

    def source(link: re.Match[str]) -> str:
        nonlocal room
        text = _embedded(folder / unquote(link[0])) if room > 0 else link[0]
        room -= len(text)
        return text

    return _LINK.sub(source, html)


def _embedded(png: Path) -> str:
    """As WebP, which takes a third of the bytes."""
    file = io.BytesIO()
    with Image.open(png) as picture:
        picture.save(file, "WEBP", quality=80, method=0)
    return f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
