"""The detector on a GPU that goes wrong. There is none here, so its tensors are the processor's, of another class."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from leafturn import read_sheet
from leafturn.models.detector import inference
from leafturn.models.detector.inference import Detector, choose_device
from leafturn.offline.omr.detection import scanning
from leafturn.offline.omr.detection.pixels import ink_and_space


class OnGpu(torch.Tensor):
    """As MPS has done, it misreads a slice of a channels-last tensor. `mishap` strikes once it has given `after`."""

    given = 0
    after = np.inf
    mishap = None

    @classmethod
    def __torch_function__(cls, function, types, arguments=(), named=None):
        result = super().__torch_function__(function, types, arguments, named)
        if function is torch.Tensor.cpu:
            cls.given += 1
            result = result.as_subclass(torch.Tensor)
            whole = result.is_contiguous() or result.is_contiguous(memory_format=torch.channels_last)
            return result if whole else torch.zeros_like(result)
        return cls.mishap(result) if function is functional.conv2d and cls.given >= cls.after else result


def full(_):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB.")


def lost(_):
    raise RuntimeError("CUDA error: unspecified launch failure")


MISHAPS = {"full": full, "lost": lost, "zeros": lambda sums: sums * 0, "not numbers": lambda sums: sums * np.nan}


@pytest.fixture
def gpu(monkeypatch, tmp_path):
    to = torch.Tensor.to

    def to_gpu(tensor, *arguments, **named):
        if not arguments or arguments[0] != torch.device("mps"):
            return to(tensor, *arguments, **named)
        return tensor if isinstance(tensor, torch.nn.Parameter) else tensor.as_subclass(OnGpu)

    monkeypatch.setenv("LEAFTURN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(torch.Tensor, "to", to_gpu)
    monkeypatch.setattr(inference, "_best_device", lambda: "mps")
    monkeypatch.setattr(inference, "_works", lambda _: True)
    monkeypatch.setattr(OnGpu, "given", 0)
    scanning._detector.cache_clear()
    yield
    scanning._detector.cache_clear()


@pytest.fixture
def line(page):
    return page.crop((0, page.height // 12, page.width, page.height // 4))


def test_a_batch_on_a_sound_gpu_reads_as_the_processor_does(gpu, line):
    ink, _ = ink_and_space(line)
    inks = [ink[:240, :480], ink[:240, 480:960]]
    for ours, theirs in zip(Detector("cpu").detect(inks), Detector().detect(inks), strict=True):
        assert len(ours) > 10
        assert ours["kind"].tolist() == theirs["kind"].tolist()
        assert np.allclose(ours["x"], theirs["x"], atol=0.01)
    assert OnGpu.given == 1


@pytest.mark.parametrize("mishap", MISHAPS)
def test_each_way_of_failing_is_noticed(gpu, line, monkeypatch, mishap):
    monkeypatch.setattr(OnGpu, "after", 0)
    monkeypatch.setattr(OnGpu, "mishap", MISHAPS[mishap])
    with pytest.raises(inference.DeviceFailedError):
        Detector().detect([ink_and_space(line)[0][:240, :480]])


def test_the_processor_takes_over_in_mid_run_and_nothing_of_the_gpu_is_kept(gpu, line, monkeypatch, caplog):
    detect = Detector.detect

    def marked(detector, inks):
        """So that the GPU's symbols can be told."""
        found = detect(detector, inks)
        for symbols in found if detector.device.type != "cpu" else ():
            symbols["width"] = 0
        return found

    monkeypatch.setattr(Detector, "detect", marked)
    monkeypatch.setattr(inference, "GPU_BATCH", 1)
    monkeypatch.setattr(scanning, "PAGE_THREADS", 1)
    monkeypatch.setattr(OnGpu, "after", 1)
    monkeypatch.setattr(OnGpu, "mishap", lost)
    line.save("a.png")
    line.point(lambda grey: max(grey, 1)).save("b.png")
    sheet = read_sheet(["a.png", "b.png"])
    assert set(sheet.strips["page"]) == {0, 1}
    assert sheet.heads["width"].all()
    assert read_sheet("a.png").heads["width"].all()  # from the cache of pages
    assert "The device 'mps' failed" in caplog.text


def test_a_gpu_that_does_not_work_gives_way_to_the_cpu(monkeypatch):
    def broken(*_, **__):
        raise RuntimeError("no kernel image is available for execution on the device")

    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.ones", broken)
    assert choose_device(None).type == "cpu"
