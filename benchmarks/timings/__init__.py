"""Timings. Each topic is a module whose `rows(folder)` works in that empty folder."""

from dataclasses import dataclass, replace

API, COMMAND, STUDIO = "API", "command", "studio"
USUAL = "photos", "folders", "steering", "words", "published", "film", "lineart", "audit"
USUAL += "training", "studio"
# Each of these takes minutes.
OCCASIONAL = "folders_large", "published_large", "film_long"


@dataclass(frozen=True)
class Row:
    """One piece of `work`, done in one `way` at one `size`. The `peer` may also be a floor."""

    work: str
    way: str
    size: str
    seconds: float
    megabytes: float | None = None
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""

    def beside(self, peer: str, seconds: float, megabytes: float | None = None) -> Row:
        name = f"{peer} ({megabytes:,.0f} MB)" if megabytes else peer
        return replace(self, peer=name, peer_seconds=seconds)
