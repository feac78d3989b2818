"""Types for the overloads of the public functions."""

from typing import Any, Literal, Protocol, TypedDict, TypeVar

from pyhough.core.ranges import ValueRange
from pyhough.driver.device import Device

DeviceChoice = Device | int | Literal["cpu"] | None
Out = TypeVar("Out")


class GpuArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


class OnGpu(TypedDict, total=False):
    """The keywords that every function shares, where the result stays on a GPU."""

    device: Device | int | None
    stream: Any
    batch: bool


class Anywhere(TypedDict, total=False):
    device: DeviceChoice
    stream: Any
    batch: bool


class PictureOnGpu(OnGpu, total=False):
    value_range: ValueRange


class PictureAnywhere(Anywhere, total=False):
    value_range: ValueRange
