"""Matches the things that people type to a detector's labels."""

from collections.abc import Collection

_IRREGULAR = {"people": "person", "men": "man", "women": "woman", "children": "child"}
_IRREGULAR |= {"knives": "knife", "mice": "mouse"}
_ENDINGS = (("ies", "y"), ("es", ""), ("s", ""))
# One thing each, despite the ending.
_SINGULAR_ENDINGS = ("ss", "us")
_SYNONYMS = {
    "airplane": ("aeroplane", "aircraft", "plane"),
    "backpack": ("rucksack",),
    "bicycle": ("bike",),
    "boat": ("ship",),
    "car": ("automobile", "taxi"),
    "cell phone": ("phone",),
    "couch": ("sofa",),
    "cup": ("mug",),
    "dining table": ("table",),
    "donut": ("doughnut",),
    "fire hydrant": ("hydrant",),
    "handbag": ("bag", "purse"),
    "motorcycle": ("motorbike", "scooter"),
    # Coloring a person colors the clothes.
    "person": (
        "boy",
        "child",
        "girl",
        "man",
        "woman",
        "clothes",
        "dress",
        "outfit",
        "suit",
        "uniform",
    ),
    "potted plant": ("plant",),
    "refrigerator": ("fridge",),
    "sports ball": ("ball",),
    "tie": ("bow tie", "necktie"),
    "train": ("locomotive", "tram"),
    "truck": ("lorry",),
    "tv": ("television",),
    "umbrella": ("parasol",),
}
_LABEL_OF = {word: label for label, words in _SYNONYMS.items() for word in words}


def match_label(thing: str, labels: Collection[str]) -> tuple[str, bool] | None:
    """The label that `thing` means, and whether `thing` is its plural."""
    singulars = [thing.removesuffix(end) + stem for end, stem in _ENDINGS if thing.endswith(end)]
    for form in (thing, _IRREGULAR.get(thing, thing), *singulars):
        for label in (form, _LABEL_OF.get(form)):
            if label and label in labels:
                return label, form != thing
    return None


def looks_plural(thing: str) -> bool:
    """For detectors that have no list of labels to match against."""
    return thing in _IRREGULAR or (thing.endswith("s") and not thing.endswith(_SINGULAR_ENDINGS))
