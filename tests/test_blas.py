import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from retint.blas import one_blas_thread
from retint.methods.builtin.method import BUILTIN


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def own_setting():
    with threadpool_limits(2, "blas"):
        if 2 not in blas_threads():
            pytest.skip("this BLAS has no threads to limit")
        yield blas_threads()


def test_overlapping_jobs_hold_the_limit_until_the_last_one_ends(own_setting):
    first, second = one_blas_thread(), one_blas_thread()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    meanwhile = blas_threads()
    second.__exit__(None, None, None)
    assert meanwhile == {1}
    assert blas_threads() == own_setting


def test_a_failed_job_lifts_the_limit(own_setting):
    with pytest.raises(ZeroDivisionError), one_blas_thread():
        _ = 1 / 0
    assert blas_threads() == own_setting


def test_the_heads_run_on_one_thread_and_the_program_keeps_its_own(own_setting, monkeypatch):
    heads, seen = BUILTIN.observer.heads, []
    skin = heads.skin
    monkeypatch.setattr(heads, "skin", lambda maps: seen.append(blas_threads()) or skin(maps))
    BUILTIN.scene(np.full((64, 64), 50, np.float32), 36)
    assert seen == [{1}]
    assert blas_threads() == own_setting
