import subprocess
import sys

LOOP = """
import sys
import numpy as np
from retint.compiled import compiled

@compiled
def squares(count):
    return np.arange(count) ** 2

print(squares(4).tolist(), "numba.np.linalg" in sys.modules)
"""


def test_a_second_run_loads_a_loop_without_the_compiler(tmp_path):
    (script := tmp_path / "loop.py").write_text(LOOP)
    runs = [subprocess.check_output([sys.executable, script], text=True) for _ in range(2)]
    assert runs == ["[0, 1, 4, 9] True\n", "[0, 1, 4, 9] False\n"]
