"""Reads and edits the properties of an XMP packet."""

import hashlib
import re
from collections.abc import Iterator
from xml.dom import XML_NAMESPACE, XMLNS_NAMESPACE, minidom
from xml.parsers.expat import ExpatError

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "retint": "urn:retint:xmp:1/",
}
_EMPTY = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}"/></x:xmpmeta>'
)
# The properties that are arrays, and of which kind.
_ARRAYS = {
    "dc:creator": "Seq",
    "dc:description": "Alt",
    "dc:rights": "Alt",
    "dc:subject": "Bag",
    "dc:title": "Alt",
    "exif:UserComment": "Alt",
    "retint:SourceText": "Bag",
}
EXTENSION_DIGEST = "xmpNote:HasExtendedXMP"
# Room for the property above, with its description.
_NOTE_BYTES = 400
_SYNTAX = None, XML_NAMESPACE, XMLNS_NAMESPACE, NAMESPACES["rdf"]

# A top-level property may be written as an attribute or as an element.
Property = minidom.Attr | minidom.Element


class Packet:
    """An XMP packet, edited in place so that everything unknown to Retint survives."""

    def __init__(self, packet: bytes) -> None:
        try:
            self._document = minidom.parseString(packet.strip(b"\0 \r\n\t"))
            self._root = self._document.getElementsByTagNameNS(NAMESPACES["rdf"], "RDF")[0]
        except ExpatError, IndexError, LookupError, ValueError:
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
            _detach(node)

    def set(self, name: str, values: list[str]) -> None:
        self.remove(name)
        prefix = name.partition(":")[0]
        description = self._describe({f"xmlns:{prefix}": NAMESPACES[prefix]})
        if not (array := _ARRAYS.get(name)):
            self._append(description, name, values[0])
            return
        items = self._append(self._append(description, name), f"rdf:{array}")
        for value in values:
            item = self._append(items, "rdf:li", value)
            if array == "Alt":
                item.setAttribute("xml:lang", "x-default")

    def absorb(self, other: Packet) -> None:
        for node in other._properties():
            self._take(node)

    def split(self, most: int) -> tuple[bytes, bytes]:
        """A packet of at most `most` bytes, and an extension with the largest properties."""
        excess, extension = len(self.to_bytes()) - most + _NOTE_BYTES, Packet(b"")
        for node in sorted(self._properties(), key=_size, reverse=True):
            if excess > 0:
                excess -= _size(node)
                extension._take(node)
        rest = extension._xml().encode()
        self.set(EXTENSION_DIGEST, [extension_digest(rest)])
        return self.to_bytes(), rest

    def to_bytes(self) -> bytes:
        head = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
        return f'{head}{self._xml()}<?xpacket end="w"?>'.encode()

    def _xml(self) -> str:
        return (self._document.documentElement or self._root).toxml()

    def _describe(self, namespaces: dict[str, str]) -> minidom.Element:
        # All the descriptions in a packet must be about the same thing.
        first = next(self._descriptions(), None)
        about = first.getAttribute("rdf:about") if first else ""
        description = self._append(self._root, "rdf:Description")
        for name, value in {**namespaces, "xmlns:rdf": NAMESPACES["rdf"]}.items():
            description.setAttribute(name, value)
        description.setAttribute("rdf:about", about)
        return description

    def _take(self, node: Property) -> None:
        """Move a property here from another packet, with the prefixes that it may use."""
        namespaces: dict[str, str] = {}
        above = node.ownerElement if isinstance(node, minidom.Attr) else node.parentNode
        while isinstance(above, minidom.Element):
            declared = (pair for pair in above.attributes.items() if pair[0].startswith("xmlns"))
            namespaces, above = dict(declared) | namespaces, above.parentNode
        description = self._describe(namespaces)
        if isinstance(node, minidom.Attr):
            description.setAttributeNS(node.namespaceURI, node.name, node.value)
        else:
            description.appendChild(self._document.importNode(node, True))
        _detach(node)

    def _descriptions(self) -> Iterator[minidom.Element]:
        return (node for node in self._root.childNodes if isinstance(node, minidom.Element))

    def _properties(self) -> list[Property]:
        return [
            node
            for description in self._descriptions()
            for node in (*description.attributes.values(), *description.childNodes)
            if isinstance(node, Property) and node.namespaceURI not in _SYNTAX
        ]

    def _nodes(self, name: str) -> list[Property]:
        prefix, _, local = name.partition(":")
        wanted = NAMESPACES[prefix], local
        return [n for n in self._properties() if (n.namespaceURI, n.localName) == wanted]

    def _append(self, parent: minidom.Element, name: str, text: str = "") -> minidom.Element:
        element = self._document.createElementNS(NAMESPACES[name.partition(":")[0]], name)
        if text:
            legal = re.sub("[\0-\b\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "", text)
            element.appendChild(self._document.createTextNode(legal))
        return parent.appendChild(element)


def extension_digest(extension: bytes) -> str:
    return hashlib.md5(extension, usedforsecurity=False).hexdigest().upper()


def _size(node: Property) -> int:
    return len((node.value if isinstance(node, minidom.Attr) else node.toxml()).encode())


def _detach(node: Property) -> None:
    if isinstance(node, minidom.Attr) and node.ownerElement:
        node.ownerElement.removeAttributeNode(node)
    elif isinstance(node, minidom.Element) and node.parentNode:
        node.parentNode.removeChild(node)
