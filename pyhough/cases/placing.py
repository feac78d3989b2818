"""Putting a case's memory on a GPU again.

Each allocation goes to its old address, so that every pointer holds, wherever it hides. Where that
cannot be, as for a module's variables, the pointers that can be found are changed.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pyhough.arrays.allocator import Slab
from pyhough.arrays.array import DeviceArray
from pyhough.arrays.device import Device
from pyhough.cases import pointers
from pyhough.cases.case import Bytes, Case, Region
from pyhough.cases.driver_calls import GRANULE, MappedRange

_ALIGNMENT = 256
Place = tuple[int, int]
"""The number of a parameter, from 0, and that of a word in it."""


class Span(NamedTuple):
    """Whole granules, which hold one or more regions."""

    start: int
    end: int


def spans_of(regions: Sequence[Region]) -> list[Span]:
    spans: list[Span] = []
    for region in regions:
        start, end = region.address // GRANULE * GRANULE, -(-region.end // GRANULE) * GRANULE
        if spans and start <= spans[-1].end:
            start = spans.pop().start
        spans.append(Span(start, end))
    return spans


def ambiguous_pointers(case: Case) -> list[Place]:
    """Find the parameters' words that may be the end of one allocation or the start of the next."""
    joints = {each.address for each in case.regions} & {each.end for each in case.regions}
    return [
        (number, index)
        for number, parameter in enumerate(case.parameters)
        for index, word in enumerate(pointers.words_of(parameter).tolist())
        if word in joints
    ]


def _mapped(device: Device, regions: Sequence[Region]) -> dict[int, DeviceArray]:
    arrays, waiting = {}, list(reversed(regions))
    for span in spans_of(regions):
        memory = MappedRange(device, span.start, span.end - span.start)
        while waiting and waiting[-1].address < span.end:
            region = waiting.pop()
            slab = Slab(device, f"{region.address:x}", region.size)
            slab.pointer = memory.address + region.address - span.start
            arrays[region.address] = DeviceArray.over(slab, (slab.size,), np.dtype("u1"), memory)
    return arrays


def _apart(device: Device, region: Region) -> DeviceArray:
    lead = region.address % _ALIGNMENT
    return DeviceArray(lead + region.size, np.uint8, device, name=f"{region.address:x}")[lead:]


class Placed:
    """A case's memory on a GPU. `arrays` go by their old addresses, and `parameters` point to them.

    `variables` are those of the module that will run, by the same key. With `ends`, each region
    gets an allocation of its own, whose bounds a sanitizer knows. `ends` lists the ambiguous
    pointers that are to be taken for ends.
    """

    def __init__(
        self,
        case: Case,
        device: Device,
        variables: Mapping[int, DeviceArray],
        ends: Collection[Place] | None = None,
    ) -> None:
        others = [region for region in case.regions if region.address not in variables]
        if ends is None:
            self.arrays = _mapped(device, others) | dict(variables)
        else:
            self.arrays = {each.address: _apart(device, each) for each in others} | dict(variables)
        self._moves = [(old, array.pointer, array.size) for old, array in self.arrays.items()]
        self.parameters = []
        for number, parameter in enumerate(case.parameters):
            content = np.frombuffer(bytearray(parameter), np.uint8)
            at_ends = [index for each, index in ends or () if each == number]
            pointers.words_of(content)[at_ends] -= 1
            pointers.relocate(content, self._moves)
            pointers.words_of(content)[at_ends] += 1
            self.parameters.append(content.tobytes())

    def write(self, region: Region, content: Bytes) -> None:
        if any(old != new for old, new, _ in self._moves):
            content = content.copy()
            pointers.relocate(content, self._moves)
        self.arrays[region.address].upload(content)

    def read(self, region: Region) -> Bytes:
        """Download a region, with the pointers that it would have had in the program."""
        content = self.arrays[region.address].numpy()
        pointers.relocate(content, [(new, old, size) for old, new, size in self._moves])
        return content
