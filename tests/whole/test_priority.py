import contextlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cbvir import priority
from cbvir.children import Children

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has priorities for threads.")


def niceness_of_a_new_thread():
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(os.nice, 0).result()


def test_background_work_and_its_threads_give_way_but_their_caller_does_not():
    before = os.nice(0)
    assert priority.giving_way(niceness_of_a_new_thread) == min(before + priority.NICENESS, 19)
    assert os.nice(0) == before


@pytest.mark.parametrize(("urgent", "lower"), [(True, 0), (False, priority.NICENESS)])
def test_only_a_child_that_nobody_waits_for_gives_way(urgent, lower):
    with contextlib.closing(Children(1, seconds=60, gigabytes=1, urgent=urgent)) as child:
        assert child.submit(os.nice, 0).result() == min(os.nice(0) + lower, 19)
