"""Runs ONNX networks."""

from functools import cached_property
from pathlib import Path
from threading import Lock

import onnxruntime

from retint.color.lab import Floats
from retint.errors import UsageError
from retint.media.files import file_digest
from retint.methods.device import CPU, PROVIDERS, device_name
from retint.parallel import cores


class Network:
    """An ONNX file, loaded on first use, on the device in force.

    `threads` is for each call; the default is the cores that the caller may use.
    """

    # Planning makes small networks quicker, but takes a second copy of all working memory.
    plans_memory = True

    def __init__(self, path: Path, threads: int | None = None) -> None:
        self.path = path
        self._threads = threads
        self._sessions: dict[tuple[str, int], onnxruntime.InferenceSession] = {}
        self._loading = Lock()

    def __call__(self, **inputs: Floats) -> list[Floats]:
        session = self.load()
        try:
            return list(session.run(None, inputs))
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            if device_name() == CPU:
                raise
            raise UsageError(f"the {device_name()} device failed: {error}") from error

    @cached_property
    def digest(self) -> str:
        """A hash of the file, and of any weights that an exporter has put beside it."""
        beside = (self.path.with_name(self.path.name + end) for end in (".data", "_data"))
        return "".join(file_digest(path) for path in (self.path, *filter(Path.exists, beside)))

    def load(self) -> onnxruntime.InferenceSession:
        device, threads = device_name(), self._threads or cores()
        # A session's threads are fixed, and only a small network is worth loading twice.
        key = device, threads if self.plans_memory else 0
        with self._loading:
            if key not in self._sessions:
                self._sessions[key] = self._open(device, threads)
            return self._sessions[key]

    def _open(self, device: str, threads: int) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = self.plans_memory
        options.log_severity_level = 4
        # Spinning workers would take the cores from the steps around the network.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if device != CPU:
            onnxruntime.preload_dlls()
        try:
            # With the fallback, a fault while loading or running moves the session to the CPU.
            session = onnxruntime.InferenceSession(
                self.path, options, [PROVIDERS[device]], enable_fallback=False
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            fault = (
                "missing or not a usable ONNX model" if device == CPU else f"unusable on {device}"
            )
            raise UsageError(f"{self.path} is {fault}: {error}") from error
        # A provider whose libraries are missing is left out, with only a warning.
        if PROVIDERS[device] not in session.get_providers():
            raise UsageError(
                f"the {device} device did not start; it needs an NVIDIA GPU, its driver, "
                "and the CUDA and cuDNN that onnxruntime-gpu was built for"
            )
        return session
