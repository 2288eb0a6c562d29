"""What people type: colors, hints, palettes, swatches, times, prompts and formulas."""

import math

import pytest
from fuzzing import attempt, fuzz, json_values, typed
from hypothesis import strategies as st

from retint.audit.stats import formula
from retint.errors import UsageError
from retint.guidance.colors import Hint, hex_of, parse_color, parse_hint, parse_palette
from retint.guidance.swatches import parse_swatch
from retint.guidance.timed import split_time
from retint.media.video_time import format_time, parse_time
from retint.methods.words.prompt import Wish, parse_prompt

COLOR = "navy", "#", "a33", "rgb(", "hsl(", "hsv(", "rgba(", ")", ",", ";", "%", " ", "1,2,3"
FACTORS = ["Age", "Race", "Skin type", "Model"]
rgbs = st.tuples(*[st.integers(0, 255)] * 3)
forms = st.sampled_from([hex_of, lambda rgb: hex_of(rgb)[1:].upper(), "rgb{}".format])


def is_rgb(color):
    return len(color) == 3 and all(type(value) is int and 0 <= value <= 255 for value in color)


@fuzz(200, given=typed(*COLOR) | json_values("red"))
def test_anything_is_a_color_or_refused(given):
    assert is_rgb(attempt(parse_color, given) or (0, 0, 0))
    assert all(map(is_rgb, attempt(parse_palette, given) or ()))


@fuzz(colors=st.lists(rgbs, min_size=1, max_size=5), form=forms, comma=st.sampled_from(",;"))
def test_a_palette_reads_back(colors, form, comma):
    assert list(parse_palette(f"{comma} ".join(map(form, colors)))) == colors


@pytest.mark.parametrize("numbers", ["200,100,150", "10 20 30", "1 2 3"])
def test_bare_numbers_are_not_taken_for_hex(numbers):
    with pytest.raises(UsageError, match=r"rgb\("):
        parse_palette(numbers)


def test_quotes_from_a_word_processor_do_no_harm():
    assert parse_palette("“navy, #100”") == ((0, 0, 128), (17, 0, 0))


@fuzz(200, given=typed("1,", "2.5,", "red", *COLOR) | json_values("red"))
def test_anything_is_a_hint_or_refused(given):
    if hint := attempt(parse_hint, given):
        assert math.isfinite(hint.x + hint.y)
        assert is_rgb(hint.color)


@fuzz(x=st.floats(0, 1e5), y=st.integers(0, 10**5), rgb=rgbs, form=forms, ms=st.integers(0, 10**8))
def test_a_timed_hint_reads_back(x, y, rgb, form, ms):
    time, hint = split_time(f"{x}, {y}, {form(rgb)}@{format_time(ms / 1000)}")
    assert parse_hint(hint) == Hint(x, y, rgb)
    assert parse_time(time) == pytest.approx(ms / 1000)


@fuzz(200, text=typed("a.png", "@", ":", ".", ",", "s", " ", "30"))
def test_any_text_has_a_time_or_stays_whole(text):
    time, guide = split_time(text)
    assert guide == text if time is None else text.startswith(f"{guide}@")
    assert 0 <= (attempt(parse_time, time or text) or 0) < math.inf


@fuzz(200, given=typed("1,2,3,4", "5,6,7,", ":", ",", " ") | json_values("1,2,3,4:1,2,3,4"))
def test_anything_is_a_swatch_or_refused(given):
    for box in attempt(parse_swatch, given) or ():
        left, top, right, bottom = attempt(box.shares, (99, 99), "it") or (0, 0, 1, 1)
        assert 0 <= left < right <= 1
        assert 0 <= top < bottom <= 1


@fuzz(boxes=st.tuples(*[st.tuples(*[st.integers(1, 10**5)] * 4)] * 2))
def test_a_swatch_reads_back(boxes):
    assert parse_swatch(":".join(", ".join(map(str, box)) for box in boxes)) == boxes


WORDS = "red ", "vivid ", "a ", "car ", "is ", "and ", "on the left ", "all ", "."


@fuzz(300, text=typed(*WORDS, *COLOR, most=14))
def test_any_text_is_a_prompt_or_refused(text):
    for wish in attempt(parse_prompt, text) or ():
        assert wish.thing
        assert is_rgb(wish.color)
        assert 0 < wish.strength < 2


@fuzz(rgb=rgbs, order=st.sampled_from(["a {0} {1}", "the {1} is {0}", "{1}: {0}"]))
def test_a_prompt_reads_back(rgb, order):
    prompt = f"{order.format(hex_of(rgb), 'wine glass')} and {order.format(f'rgb{rgb}', 'bed')}"
    assert parse_prompt(prompt) == (Wish("wine glass", rgb), Wish("bed", rgb))


@pytest.mark.parametrize(
    "prompt", ["car is " + "pale " * 9999, "a 747 plane"], ids=["long", "number"]
)
def test_a_runaway_prompt_or_a_number_gives_no_color(prompt):
    with pytest.raises(UsageError):
        parse_prompt(prompt)


@fuzz(300, text=typed(*FACTORS, "method", "`Skin type`", "(1|id)", *"+*:-/^~|().{}[]`'\"2"))
def test_any_text_is_a_formula_or_refused(text):
    if terms := attempt(formula.parse, text, FACTORS):
        assert formula.parse("+".join("`" + "`:`".join(t) + "`" for t in terms), FACTORS) == terms
        assert len({frozenset(term) for term in terms}) == len(terms)


def test_a_power_crosses_up_to_that_order():
    assert formula.parse("(Age + Race + Model)^2", FACTORS)[-1] == ("Race", "Model")


def test_two_spellings_are_one_factor():
    assert formula.parse("Race + race + Model*method", FACTORS) == [("Race",), ("Model",)]


@pytest.mark.parametrize(
    "text",
    [
        "(Age+Race)^99",
        "(Age+Race+Model)**(40)",
        "(" * 3000 + "Age",
        "*".join("abcdefghijklmnopqrstuvwxyz"),
    ],
    ids=range(4),
)
def test_a_runaway_formula_is_refused(text):
    with pytest.raises(UsageError):
        formula.parse(text, FACTORS)
