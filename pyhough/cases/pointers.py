"""Finding the pointers in bytes of unknown type, and changing them where memory has moved.

A GPU cannot load a pointer that is not aligned to its 8 bytes. So any aligned word whose value lies
in an allocation, or at its end, is taken for one.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

WORD = 8
Words = NDArray[np.uint64]
Indices = NDArray[np.intp]


def words_of(content: bytes | NDArray[np.uint8]) -> Words:
    return np.frombuffer(content, np.uint64, len(content) // WORD)


class Ranges:
    """Ranges of addresses that do not overlap, as (start, end), in any order."""

    def __init__(self, ranges: Sequence[tuple[int, int]]) -> None:
        bounds = np.array(ranges, np.uint64).reshape(-1, 2)
        self._order = np.argsort(bounds[:, 0])
        self._starts, self._ends = bounds[self._order].T

    def find(self, words: Words) -> tuple[Indices, Indices]:
        """Return the indices of the words that point into a range, and that of each one's range.

        An address at which one range ends and the next starts belongs to the next.
        """
        if not len(self._order):
            return self._order, self._order
        near = np.flatnonzero((words >= self._starts[0]) & (words <= self._ends[-1]))
        below = np.searchsorted(self._starts, words[near], "right") - 1
        is_inside = words[near] <= self._ends[below]
        return near[is_inside], self._order[below[is_inside]]


def relocate(content: NDArray[np.uint8], moves: Sequence[tuple[int, int, int]]) -> None:
    """Change the pointers in place. Each move is a range's old start, new start and size."""
    moves = [move for move in moves if move[0] != move[1]]
    words = words_of(content)
    places, ranges = Ranges([(old, old + size) for old, _, size in moves]).find(words)
    words[places] += np.array([(new - old) % 2**64 for old, new, _ in moves], np.uint64)[ranges]
