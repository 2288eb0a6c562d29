"""The choices that define a training run."""

from dataclasses import dataclass
from enum import StrEnum

from retint.errors import UsageError


class Network(StrEnum):
    BUILTIN = "builtin"
    SMALL = "small"


class Space(StrEnum):
    LAB = "lab"
    RGB = "rgb"


class Loss(StrEnum):
    HUBER = "huber"
    MSE = "mse"
    L1 = "l1"
    CLASSIFICATION = "classification"
    GAN = "gan"


# Whole patches of the encoder, from 8 to 40 a side.
BUILTIN_SIZES, USUAL_BUILTIN_SIZE = range(112, 561, 14), 224


@dataclass(frozen=True)
class Recipe:
    """`size` is the side of the training crops; None picks one to suit the network and data."""

    network: Network = Network.BUILTIN
    space: Space = Space.LAB
    loss: Loss = Loss.HUBER
    learning_rate: float = 1.5e-3
    epochs: int = 5
    batch_size: int = 32
    size: int | None = None
    aged_share: float = 0.4
    fine_tune: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if not (self.learning_rate > 0 and self.epochs > 0 and self.batch_size > 0):
            raise UsageError("the learning rate, epochs and batch size must be above zero")
        if not 0 <= self.aged_share <= 1 or self.seed < 0:
            raise UsageError("the aged share must be from 0 to 1, and the seed 0 or more")
        if self.network is Network.BUILTIN and self.size not in (None, *BUILTIN_SIZES):
            raise UsageError("--size must be a multiple of 14, from 112 to 560")
        if (
            self.network is Network.SMALL
            and self.size is not None
            and (self.size < 16 or self.size % 8)
        ):
            raise UsageError("--size must be a multiple of 8, and at least 16")
        if self.fine_tune and self.network is not Network.BUILTIN:
            raise UsageError("--fine-tune starts from the built-in model, not the small network")
