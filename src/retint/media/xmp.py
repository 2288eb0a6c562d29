"""XMP: keeps a picture's own, and adds the statement that its color is invented."""

from collections.abc import Mapping
from dataclasses import dataclass

from retint import __version__
from retint.media.xmp_packet import EXTENSION_DIGEST, Packet

_SOURCE_TYPES = "http://cv.iptc.org/newscodes/digitalsourcetype/"

# These describe the source's pixels, and would turn the result or make it gray again.
_OUTDATED = (
    *("tiff:Orientation", "tiff:PhotometricInterpretation", "tiff:SamplesPerPixel"),
    *("tiff:BitsPerSample", "photoshop:ColorMode", "photoshop:ICCProfile", "xmp:Thumbnails"),
    *(EXTENSION_DIGEST, "crs:ConvertToGrayscale"),
)


@dataclass(frozen=True)
class Provenance:
    """What made a result's color. `recipe` is the hash of its input and settings."""

    method: str
    trained: bool
    recipe: str = ""

    @property
    def statement(self) -> str:
        return f"The color is invented, by Retint {__version__} (method: {self.method})."

    @property
    def properties(self) -> dict[str, str]:
        source = "compositeWithTrainedAlgorithmicMedia" if self.trained else "humanEdits"
        system = {
            "Iptc4xmpExt:AISystemUsed": f"Retint ({self.method})",
            "Iptc4xmpExt:AISystemVersionUsed": __version__,
        }
        return {
            "Iptc4xmpExt:DigitalSourceType": _SOURCE_TYPES + source,
            **(system if self.trained else {}),
            "retint:Statement": self.statement,
            "retint:Recipe": self.recipe,
        }


def stamp(source: bytes, provenance: Provenance, captions: Mapping[str, list[str]]) -> bytes:
    """The source's packet with `provenance`, and with those of the `captions` that it lacks."""
    packet = Packet(source)
    for name in _OUTDATED:
        packet.remove(name)
    for name, values in captions.items():
        if values and packet.get(name) is None:
            packet.set(name, values)
    for name, value in provenance.properties.items():
        packet.set(name, [value])
    return packet.to_bytes()


def recorded_recipe(packet: bytes) -> str | None:
    """The recipe of a picture that Retint wrote, and None for any other."""
    return Packet(packet).get("retint:Recipe") if b"urn:retint" in packet else None
