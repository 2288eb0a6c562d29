"""`retint studio`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from retint.cli.console import complain, say
from retint.cli.options import Device
from retint.errors import UsageError, needs_extra


def studio(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="FILE", readable=False, help="Pictures, clips, folders or projects."),
    ] = None,
    trial: Annotated[
        Path | None, Option(metavar="DIR", help="Run the real-or-colorized test on this folder.")
    ] = None,
    port: Annotated[
        int | None,
        Option(metavar="N", min=0, max=65535, help="0 takes any free port. [default: 7384]"),
    ] = None,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    device: Device = None,
) -> None:
    """Paint, compare and export in the browser."""
    if trial and files:
        raise UsageError("--trial takes its pictures from its folder; leave out FILE")
    for path in filter(None, (trial, *(files or ()))):
        path.stat()
    with needs_extra("studio"):
        from retint.studio.launch import address, listen, open_page, serve

    def announce() -> None:
        say(f"Retint {'trial' if trial else 'studio'}: {address(listener)}")
        say("Press Ctrl+C to stop.")
        if browser:
            open_page(address(listener))

    with ExitStack() as stack, needs_extra("studio"):
        if device:
            # Only then, since it brings OpenCV, and the address should show at once.
            from retint.methods.device import on_device

            stack.enter_context(on_device(device))
        listener = stack.enter_context(listen(port))
        if trial:
            from retint.studio.trial.app import Trial, trial_app

            test = Trial(trial, complain)
            announce()
            serve(trial_app(test), listener)
            for line in test.summary():
                say(line)
        else:
            announce()
            from retint.studio.app import studio_app

            serve(studio_app(files=files or (), complain=complain), listener)
