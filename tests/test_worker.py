"""Slow work in another process."""

import os
import select
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

import pytest

from leafturn import LeafturnError, open_document
from leafturn.ui.live import reader
from leafturn.ui.live.worker import Worker


def count(to, progress):
    for number in range(to):
        progress(number, to)
    return to


def spin():
    sys.modules[Worker.__module__].PATIENCE = 0
    while True:
        pass


def wait_on_a_program(pipe):
    """Both processes hold the pipe open for as long as they live."""
    with open(pipe, "w") as held:
        subprocess.run([sys.executable, "-c", "import time; print(flush=True); time.sleep(60)"], stdout=held)


@pytest.fixture
def worker(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(Path(__file__).parent), *sys.path]))
    with closing(Worker(low_priority=True)) as worker:
        yield worker


def test_one_process_serves_many_calls_and_passes_over_a_bad_file(worker):
    process = worker.call(os.getpid)
    Path("bad.pdf").write_text("<html>")
    with pytest.raises(LeafturnError, match=r"bad\.pdf is cut off"):
        worker.call(open_document, "bad.pdf")
    assert worker.call(os.getpid) == process != os.getpid()
    if sys.platform != "win32":
        assert worker.call(os.nice, 0) == 19


@pytest.mark.parametrize("mishap", [(os._exit, 1), (spin,)], ids=["crash", "hang"])
def test_it_goes_on_after(worker, mishap):
    with pytest.raises(LeafturnError, match="killed"):
        worker.call(*mishap)
    assert worker.call(abs, -1) == 1


def test_closing_ends_a_call_at_once(worker):
    worker.call(abs, 0)
    with ThreadPoolExecutor(1) as pool:
        sleeping = pool.submit(worker.call, time.sleep, 600)
        time.sleep(0.05)
        worker.close()
        assert "closed" in str(sleeping.exception(30))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
@pytest.mark.usefixtures("worker")
def test_it_ends_with_a_program_that_is_killed_and_so_does_what_it_started():
    os.mkfifo("pipe")
    script = "from test_worker import *; Worker(low_priority=True).call(wait_on_a_program, 'pipe')"
    with subprocess.Popen([sys.executable, "-c", script]) as program, open("pipe", "rb", buffering=0) as pipe:
        pipe.readline()
        program.kill()
        assert select.select([pipe], [], [], 30)[0]
        assert pipe.read() == b""


def test_low_priority_work_holds_still_while_other_work_is_done(worker):
    order = []
    begun = Event()
    urgent_calls = []

    def urgent_report(done, _):
        begun.set()
        time.sleep(0.05)
        order.append(f"urgent {done}")

    def low_report(done, _):
        order.append(f"low {done}")
        if not done:
            urgent_calls.append(pool.submit(urgent.call, count, 2, progress=urgent_report))
            assert begun.wait(60)

    with ThreadPoolExecutor(1) as pool, closing(Worker()) as urgent:
        assert worker.call(count, 2, progress=low_report) == urgent_calls[0].result() == 2
    assert order == ["low 0", "urgent 0", "urgent 1", "low 1"]


def ask(progress):
    return progress("which page?")


def test_the_work_gets_the_answer_to_its_report(worker):
    assert worker.call(ask, progress=len) == 11


def has_loaded(module):
    return module in sys.modules


def test_a_reader_that_starts_early_loads_nothing_for_a_score_that_was_read(worker, demo, demo_sheet):
    worker.call(reader._load_if_unread, [demo.score])
    assert not worker.call(has_loaded, "cv2")
    with reader.head_start([Path("missing.pdf")]):
        started = reader.take_reader()
        assert started.call(abs, -1) == 1
    with pytest.raises(LeafturnError, match="closed"):
        started.call(abs, -1)
