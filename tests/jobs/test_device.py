"""`--device`. A stand-in plays the GPU build of ONNX Runtime, with its ways of falling back."""

import os

import onnxruntime
import pytest
from pictures import gray

import retint
from retint.errors import UsageError
from retint.methods.builtin.method import Builtin

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
pytestmark = pytest.mark.usefixtures("archive")


@pytest.mark.skipif(CUDA in onnxruntime.get_available_providers(), reason="CUDA is here")
@pytest.mark.parametrize("command", ["colorize in", "colorize reel.mkv", "audit faces"])
@pytest.mark.parametrize(("device", "advice"), [("cuda", "onnxruntime-gpu"), ("tpu", "cpu, cuda")])
def test_an_absent_device_is_an_error_before_any_work(retint_command, command, device, advice):
    ran = retint_command(*command.split(), "-o", "out", "--device", device)
    [line] = ran.err.splitlines()
    assert (ran.status, advice in line, os.path.exists("out")) == (2, True, False)


@pytest.fixture
def gpu_build(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None)


@pytest.fixture
def gpu(gpu_build, monkeypatch):
    """Notes each run's provider. The built-in method gets sessions that no other test sees."""

    class Session(onnxruntime.InferenceSession):
        runs, fails = [], False

        def __init__(self, path, options, providers, **more):
            self.asked = None
            super().__init__(path, options, [CPU], **more)
            self.asked = providers

        def get_providers(self):
            return [*self.asked, CPU]

        def run(self, *given):
            assert not self._enable_fallback
            if self.fails:
                raise RuntimeError("CUDA failure 2: out of memory")
            self.runs.append(self.asked[0])
            return super().run(*given)

    builtin = retint.methods.builtin.method.BUILTIN
    for network in (builtin.observer.encoder, builtin._decoder):
        monkeypatch.setattr(network, "_sessions", {})
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    return Session


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_is_listed_but_does_not_start_is_an_error(gpu_build):
    with pytest.raises(UsageError, match="cuda device did not start"):
        retint.colorize(gray(side=64), method=Builtin(), device="cuda")


def test_every_thread_uses_the_device_and_only_for_that_call(gpu, retint_command, monkeypatch):
    monkeypatch.setattr("retint.audit.outputs.render", lambda *_: ("", {}))
    options = "--device", "CUDA", "-o"
    assert retint_command("colorize", "in/0.png", "in/1.jpg", *options, "a").status == 0
    assert retint_command("audit", "faces", "--per-group", 2, *options, "b").status == 0
    retint.colorize_video("reel.mkv", end=0.2, device="cuda")
    retint.Session(gray(side=64), device="cuda").colorize(reference="faces/0.png")
    assert set(gpu.runs) == {CUDA}
    retint.colorize(gray(side=64))
    assert gpu.runs[-1] == CPU


def test_a_fault_while_running_ends_the_run(gpu, retint_command):
    gpu.fails = True
    ran = retint_command("colorize", "in", "-o", "out", "--device", "cuda")
    assert (ran.status, "out of memory" in ran.err, gpu.runs) == (2, True, [])
