"""A published model as a method: fetched and converted on first use, then run as an ONNX file."""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from threading import Lock

from retint.color.lab import Floats
from retint.color.pixels import Pixels
from retint.errors import UsageError, describe, needs_extra
from retint.media.files import file_digest
from retint.methods.cache import announce, cached
from retint.methods.contract import Description, Guidance, Kind, Method
from retint.methods.onnx_model import OnnxModel
from retint.methods.published.download import Source, download
from retint.methods.published.makers import Way

# Raise this when converted files change, so that those in users' caches are made again.
CONVERSION = 1
CAVEAT = (
    "Needs the 'published' extra, and downloads its makers' checkpoint on first use. Retint's "
    "developers have not run the real checkpoints: they checked the network against its makers' "
    "code with stand-in weights."
)


@dataclass(eq=False)
class Published(Method):
    """`architecture` is a key of `convert.ARCHITECTURES`. `weights` replaces the download."""

    name: str
    title: str
    year: int
    architecture: str
    way: Way
    source: Source
    takes_hints: bool = False
    weights: Path | None = None
    _model: OnnxModel | None = field(default=None, init=False, repr=False)
    _loading: Lock = field(default_factory=Lock, init=False, repr=False)

    def __post_init__(self) -> None:
        self.description = Description(
            self.name,
            f"{self.title} ({self.source.terms})",
            takes={Kind.MARKS} if self.takes_hints else set(),
            trained=True,
            year=self.year,
            caveat=CAVEAT,
        )

    def chroma(self, lightness: Floats, guidance: Guidance) -> Floats:
        return self.converted().chroma(lightness, guidance)

    def as_published(self, gray: Pixels) -> Pixels:
        return self.way(gray, self.converted().run)

    def with_weights(self, weights: Path) -> Published:
        try:
            status = weights.stat()
            return _with_weights(self, weights.resolve(), (status.st_mtime_ns, status.st_size))
        except OSError as error:
            raise UsageError(f"cannot read the weights {weights}: {describe(error)}") from error

    def load(self) -> None:
        self.converted()

    def fingerprint(self) -> str:
        return f"{self.architecture}-{self.way.side}-{self._sha256[:16]}-v{CONVERSION}"

    def converted(self) -> OnnxModel:
        with self._loading:
            if self._model is None:
                path = cached(f"{self.fingerprint()}.onnx", self._convert)
                self._model = OnnxModel(path, self.name)
        return self._model

    @cached_property
    def _sha256(self) -> str:
        return file_digest(self.weights) if self.weights else self.source.sha256

    def _convert(self, target: Path) -> None:
        with needs_extra("published"):
            from retint.methods.published.convert import convert, load_network
        checkpoint = self.weights or download(self.name, self.source)
        network = load_network(self.architecture, checkpoint, quick=True)
        announce(f"Converting {self.name}, which happens only once")
        convert(network, self.way.side, target)


@lru_cache(maxsize=4)
def _with_weights(model: Published, weights: Path, _version: tuple[int, int]) -> Published:
    """Kept, so that a loop over pictures loads the model once."""
    model = replace(model, weights=weights)
    model.fingerprint()
    return model
