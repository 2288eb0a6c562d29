"""For property tests: any input gives a result or one of Retint's errors."""

import os

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from retint.errors import RetintError

EFFORT = int(os.environ.get("FUZZ_EFFORT", 1))


def fuzz(count=100, **strategies):
    """Run a test on `count` examples, the same ones every time."""
    seeded = settings(
        max_examples=count * EFFORT,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    return lambda test: seeded(given(**strategies)(test))


def attempt(parse, *arguments):
    """None if the parser refuses. Any other exception fails the test."""
    try:
        return parse(*arguments)
    except RetintError:
        return None


def typed(*pieces, most=10):
    """Text made of a grammar's own pieces, awkward numbers and stray characters."""
    numbers = "0", "1", "255", "-1", "0.5", "1e999", "nan", "٣", "9" * 5000
    piece = st.sampled_from(pieces) | st.sampled_from(numbers) | st.characters()
    return st.lists(st.sampled_from(pieces) | piece, max_size=most).map("".join)


def json_values(*words):
    word = st.sampled_from(words)
    return st.recursive(
        st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=4) | word,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(word, inner, max_size=4),
        max_leaves=6,
    )


def _damaged(content, random):
    content = bytearray(content)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(content) + 1)
        new = random.choice([b"\0", b"\xff", b"\x7f\xff\xff\xff", random.randbytes(1)])
        content[at : at + random.choice([len(new)] * 8 + [0, 40, len(content)])] = new
    return bytes(content)


def damaged(content):
    """The bytes with a few changed, added or cut."""
    return st.randoms(use_true_random=True).map(lambda random: _damaged(content, random))
