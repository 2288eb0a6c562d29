"""Fetches a checkpoint from its makers, once."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from retint.errors import RetintError, needs_extra
from retint.media.files import file_digest
from retint.methods.cache import announce, cached

PATIENCE_SECONDS = 30
CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class Source:
    url: str
    sha256: str
    size: int
    license: str

    @property
    def terms(self) -> str:
        return f"{self.size / 1e6:.0f} MB, {self.license}"


def download(name: str, source: Source) -> Path:
    """The checkpoint's path in the cache, which only a whole and correct file ever takes."""

    def fetch(target: Path) -> None:
        fault = _stream(name, source, target) or _fault(source, target)
        if fault:
            raise RetintError(
                f"cannot download {name}: {fault}. Try again, or get {source.url} another way "
                "and give it as --weights"
            )

    return cached(f"{name}-{source.sha256[:16]}.pth", fetch)


def _stream(name: str, source: Source, target: Path) -> str | None:
    """Write the download to `target`, and say what went wrong if anything did."""
    with needs_extra("published"):
        import requests
    host = urlsplit(source.url).hostname
    announce(f"Downloading {name} ({source.terms}) from {host}")
    tenths = 0
    with target.open("wb") as file:
        try:
            with requests.get(source.url, stream=True, timeout=PATIENCE_SECONDS) as response:
                if not response.ok:
                    return f"{host} answered {response.status_code} {response.reason}"
                for chunk in response.iter_content(CHUNK_BYTES):
                    file.write(chunk)
                    if file.tell() > source.size:
                        break
                    if tenths < (tenths := 10 * file.tell() // source.size):
                        announce(f"  {10 * tenths}%")
        except requests.exceptions.ChunkedEncodingError:
            return "the connection was cut off"
        except requests.exceptions.SSLError:
            return f"no secure connection to {host} could be made"
        except requests.RequestException:
            return "the connection was cut off" if file.tell() else f"{host} cannot be reached"
    return None


def _fault(source: Source, received: Path) -> str | None:
    if (size := received.stat().st_size) < source.size:
        return f"it was cut off or is another file: {size:,} of {source.size:,} bytes came"
    if file_digest(received) != source.sha256:
        return f"it is not the expected file, whose SHA-256 checksum is {source.sha256}"
    return None
