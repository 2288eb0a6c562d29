"""Options that several commands share."""

from typing import Annotated

from typer import Option

Device = Annotated[
    str | None, Option(metavar="NAME", help="Where networks run: cpu (the default) or cuda.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run the work on this Dask scheduler's workers.")
]
