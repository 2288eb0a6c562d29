import json
from pathlib import Path

from pictures import lab

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "api.ipynb"


def test_the_notebook_runs_and_its_hint_takes():
    names = {}
    for cell in json.loads(NOTEBOOK.read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    [(x, y, _)] = names["hints"]
    assert lab(names["steered"])[y, x, 2] < -15
    assert len(names["variants"]) == 3
