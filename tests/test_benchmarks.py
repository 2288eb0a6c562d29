import pytest

from benchmarks.timings import API, OCCASIONAL, USUAL, Row
from benchmarks.timings.page import PAGE, cells, with_table


@pytest.mark.parametrize("topic", [*USUAL, *OCCASIONAL])
def test_a_topic_replaces_its_own_table_and_nothing_else(topic):
    page = PAGE.read_text("utf-8")
    once = with_table(page, topic, "| a |\n| b |")
    assert with_table(once, topic, "| c |") == once.replace("| a |\n| b |", "| c |")
    prose = [[line for line in text.split("\n") if line[:1] not in "|"] for text in (page, once)]
    assert prose[0] == prose[1]


def test_a_second_peer_does_not_repeat_the_row():
    row = Row("Work", API, "1 MP", 0.5, 1200)
    assert list(cells([row.beside("Slow", 20, 90), row.beside("Floor", 0.25)])) == [
        ["Work", "API", "1 MP", "0.50", "1,200", "", "Slow (90 MB)", "20", "40"],
        ["", "", "", "", "", "", "Floor", "0.25", "0.50"],
    ]
