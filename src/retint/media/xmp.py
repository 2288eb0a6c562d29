"""XMP: keeps a picture's own, and adds the statement that its color is invented."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from retint import __version__

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "retint": "urn:retint:xmp:1/",
}
_EMPTY = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}"/></x:xmpmeta>'
)
_SOURCE_TYPES = "http://cv.iptc.org/newscodes/digitalsourcetype/"

# These describe the source's pixels, and would turn the result or make it gray again.
_OUTDATED = (
    *("tiff:Orientation", "tiff:PhotometricInterpretation", "tiff:SamplesPerPixel"),
    *("tiff:BitsPerSample", "photoshop:ColorMode", "photoshop:ICCProfile", "xmp:Thumbnails"),
    *("xmpNote:HasExtendedXMP", "crs:ConvertToGrayscale"),
)
# IPTC data set: its XMP property, and the kind of array that holds it.
_IPTC_PROPERTIES = {
    5: ("dc:title", "Alt"),
    25: ("dc:subject", "Bag"),
    40: ("photoshop:Instructions", ""),
    55: ("photoshop:DateCreated", ""),
    80: ("dc:creator", "Seq"),
    85: ("photoshop:AuthorsPosition", ""),
    90: ("photoshop:City", ""),
    92: ("Iptc4xmpCore:Location", ""),
    95: ("photoshop:State", ""),
    100: ("Iptc4xmpCore:CountryCode", ""),
    101: ("photoshop:Country", ""),
    103: ("photoshop:TransmissionReference", ""),
    105: ("photoshop:Headline", ""),
    110: ("photoshop:Credit", ""),
    115: ("photoshop:Source", ""),
    116: ("dc:rights", "Alt"),
    120: ("dc:description", "Alt"),
    122: ("photoshop:CaptionWriter", ""),
}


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


class Packet:
    """An XMP packet, edited in place so that everything unknown to Retint survives."""

    def __init__(self, packet: bytes) -> None:
        try:
            self._document = minidom.parseString(packet.strip(b"\0 \r\n\t"))
            self._root = self._document.getElementsByTagNameNS(NAMESPACES["rdf"], "RDF")[0]
        except (ExpatError, IndexError, LookupError, ValueError):
            self._document = minidom.parseString(_EMPTY)
            self._root = self._document.getElementsByTagName("rdf:RDF")[0]
            if packet.strip(b"\0"):
                self.set("retint:UnreadableSourceXMP", [packet.decode(errors="replace")])

    def get(self, name: str) -> str | None:
        for node in self._nodes(name):
            texts = (child.data for child in node.childNodes if isinstance(child, minidom.Text))
            return node.value if isinstance(node, minidom.Attr) else "".join(texts)
        return None

    def remove(self, name: str) -> None:
        for node in self._nodes(name):
            if isinstance(node, minidom.Attr) and node.ownerElement:
                node.ownerElement.removeAttributeNode(node)
            elif isinstance(node, minidom.Element) and node.parentNode:
                node.parentNode.removeChild(node)

    def set(self, name: str, values: list[str], array: str = "") -> None:
        self.remove(name)
        descriptions = self._descriptions()
        # All the descriptions in a packet must be about the same thing.
        about = descriptions[0].getAttribute("rdf:about") if descriptions else ""
        description = self._append(self._root, "rdf:Description")
        description.setAttribute("rdf:about", about)
        for prefix in ("rdf", name.partition(":")[0]):
            description.setAttribute(f"xmlns:{prefix}", NAMESPACES[prefix])
        if not array:
            self._append(description, name, values[0])
            return
        items = self._append(self._append(description, name), f"rdf:{array}")
        for value in values:
            item = self._append(items, "rdf:li", value)
            if array == "Alt":
                item.setAttribute("xml:lang", "x-default")

    def to_bytes(self) -> bytes:
        root = self._document.documentElement or self._root
        head = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
        return f'{head}{root.toxml()}<?xpacket end="w"?>'.encode()

    def _descriptions(self) -> list[minidom.Element]:
        return [node for node in self._root.childNodes if isinstance(node, minidom.Element)]

    def _nodes(self, name: str) -> list[minidom.Attr | minidom.Element]:
        """A top-level property may be written as an attribute or as an element."""
        prefix, _, local = name.partition(":")
        return [
            node
            for description in self._descriptions()
            for node in (*description.attributes.values(), *description.childNodes)
            if isinstance(node, minidom.Attr | minidom.Element)
            and (node.namespaceURI, node.localName) == (NAMESPACES[prefix], local)
        ]

    def _append(self, parent: minidom.Element, name: str, text: str = "") -> minidom.Element:
        element = self._document.createElementNS(NAMESPACES[name.partition(":")[0]], name)
        if text:
            legal = re.sub("[\0-\b\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "", text)
            element.appendChild(self._document.createTextNode(legal))
        return parent.appendChild(element)


def stamp(source: bytes, provenance: Provenance, iptc: Mapping[int, list[str]]) -> bytes:
    """The source's packet with `provenance`, and with any `iptc` captions that it lacks."""
    packet = Packet(source)
    for name in _OUTDATED:
        packet.remove(name)
    for number, (name, array) in _IPTC_PROPERTIES.items():
        if (values := iptc.get(number)) and packet.get(name) is None:
            if name == "photoshop:DateCreated":
                values = [re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", values[0])]
            packet.set(name, values, array)
    for name, value in provenance.properties.items():
        packet.set(name, [value])
    return packet.to_bytes()


def recorded_recipe(packet: bytes) -> str | None:
    """The recipe of a picture that Retint wrote, and None for any other."""
    return Packet(packet).get("retint:Recipe") if b"urn:retint" in packet else None
