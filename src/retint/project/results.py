"""Makes an item's full-size result. The studio's export and the command's replay are both this."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from retint import __version__
from retint.errors import AlreadyColorError, InputError, UsageError
from retint.media import formats
from retint.media.files import digest_of
from retint.media.read import Still, StillFile, recipe_of
from retint.media.write import write_still
from retint.parallel import Progress
from retint.photo.canvas import Canvas
from retint.project import steering
from retint.project.model import Item, files_of


@dataclass(frozen=True)
class Result:
    """`write` returns notes. `recorded` reads from such a file the recipe that made it."""

    recipe: str
    write: Callable[[Path], Sequence[str] | None]
    recorded: Callable[[Path], str | None]


@dataclass(frozen=True)
class Rendering:
    """Choices for a clip that are no part of a project. They are those of `colorize_video`."""

    progress: Progress | None = None
    cancel: Callable[[], bool] | None = None
    codec: str | None = None
    start: float | None = None
    end: float | None = None


def result_of(item: Item, files: Path, rendering: Rendering) -> Result:
    if item.mode == "clip":
        return _clip(item, files, rendering)
    return (_drawing if item.mode == "drawing" else _photo)(item, files)


def read_page(item: Item, files: Path) -> Still:
    file = StillFile(files / item.file)
    if item.page >= file.pages:
        raise InputError(f"it has no page {item.page + 1}")
    return file.read(item.page)


def _photo(item: Item, files: Path) -> Result:
    edit, still = item.edit, read_page(item, files)
    settings = steering.photo_settings(edit, still.pixels.shape, files)
    variant = f" {edit.variant}" if edit.variant else ""
    provenance = settings.provenance(f"{item.file} {item.page}{variant}")

    def write(target: Path) -> None:
        formats.output_format(target)
        canvas = Canvas(still.pixels, settings.method, recolor=edit.recolor)
        pixels = canvas.compose(steering.chosen_chroma(canvas, settings), last=True)
        write_still(target, pixels, still.metadata, provenance)

    return Result(provenance.recipe, write, recipe_of)


def _drawing(item: Item, files: Path) -> Result:
    from retint.lineart.api import Drawing
    from retint.lineart.flats import recorded_in

    edit = item.edit
    recipe = digest_of(__version__, item.file, item.page, edit.flat, edit.hints, edit.strokes)

    def write(target: Path) -> None:
        still = read_page(item, files)
        flats = steering.fill(edit, Drawing(still.pixels))
        flats.sheet.metadata = still.metadata
        flats.save(target, recipe=recipe)

    return Result(recipe, write, recorded_in)


def _clip(item: Item, files: Path, rendering: Rendering) -> Result:
    from retint.media.video_mux import recorded_recipe
    from retint.video.api import colorize_video, read_frame
    from retint.video.settings import FilmSettings

    source, method, recolor = files / item.file, steering.method_of(item.edit), item.edit.recolor
    guides = steering.clip_steering(item.edit, read_frame(source).shape, files)
    guides.update({"codec": rendering.codec, "start": rendering.start, "end": rendering.end})

    def write(target: Path) -> Sequence[str]:
        return colorize_video(
            source,
            target,
            method=method,
            recolor=recolor,
            force=True,
            progress=rendering.progress,
            cancel=rendering.cancel,
            **guides,
        ).notes

    provenance = FilmSettings.parse(method, **guides).provenance(item.file, recolor=recolor)
    return Result(provenance.recipe, write, recorded_recipe)


@contextmanager
def in_its_own_words(item: Item, files: Path) -> Iterator[None]:
    """Make every fault this item's alone, with files called by their names and not their hashes."""
    try:
        yield
    except AlreadyColorError:
        raise
    except (InputError, UsageError) as error:
        message = str(error).removeprefix(f"{files / item.file}: ")
        for each in files_of([item]):
            message = message.replace(str(files / each.file), each.name)
        raise InputError(message) from error
