"""Runs ONNX networks."""

from functools import cached_property
from pathlib import Path
from threading import Lock

import cv2
import onnxruntime

from retint.color.lab import Floats
from retint.errors import UsageError
from retint.media.files import file_digest


class Network:
    """An ONNX file, loaded on first use. `threads` is for each call; the default is every core."""

    # Planning makes small networks quicker, but takes a second copy of all working memory.
    plans_memory = True

    def __init__(self, path: Path, threads: int | None = None) -> None:
        self.path = path
        self._threads = threads or cv2.getNumberOfCPUs()
        self._session: onnxruntime.InferenceSession | None = None
        self._loading = Lock()

    def __call__(self, **inputs: Floats) -> list[Floats]:
        return list(self.load().run(None, inputs))

    @cached_property
    def digest(self) -> str:
        """A hash of the file, and of any weights that an exporter has put beside it."""
        beside = (self.path.with_name(self.path.name + end) for end in (".data", "_data"))
        return "".join(file_digest(path) for path in (self.path, *filter(Path.exists, beside)))

    def load(self) -> onnxruntime.InferenceSession:
        with self._loading:
            self._session = self._session or self._open()
        return self._session

    def _open(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.enable_mem_pattern = self.plans_memory
        options.log_severity_level = 4
        # Spinning workers would take the cores from the steps around the network.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            return onnxruntime.InferenceSession(self.path, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            raise UsageError(
                f"{self.path} is missing or not a usable ONNX model: {error}"
            ) from error
