"""Where networks run. ONNX Runtime would fall back on the CPU; here that is an error."""

from contextlib import AbstractContextManager
from contextvars import ContextVar

from retint.errors import UsageError, install_command

CPU, CUDA = "cpu", "cuda"
PROVIDERS = {CPU: "CPUExecutionProvider", CUDA: "CUDAExecutionProvider"}
_DEVICE = ContextVar("device", default=CPU)


def device_name(asked: str | None = None) -> str:
    """The device that is asked for, or else the one in force."""
    if asked is not None and asked.lower() not in PROVIDERS:
        raise UsageError(f"no device {asked!r}; choose from {', '.join(PROVIDERS)}")
    return _DEVICE.get() if asked is None else asked.lower()


def on_device(asked: str | None) -> AbstractContextManager[object]:
    """Run the block's networks there, also on the threads of any `retint.parallel.Pool`."""
    device = device_name(asked)
    if device == CUDA:
        import onnxruntime

        if PROVIDERS[CUDA] not in onnxruntime.get_available_providers():
            raise UsageError(
                "the cuda device needs ONNX Runtime's GPU build; uninstall onnxruntime, then run: "
                + install_command('"onnxruntime-gpu[cuda,cudnn]"')
            )
    return _DEVICE.set(device)
