"""The Huffman code and the header of a deflate block (RFC 1951), for cuda/liboverlay.cu."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from pyhough.kernels.liboverlay import RUNS, SHORTEST_RUN, TOKENS

_END, _LONGEST_CODE = 256, 15
# Each symbol after the end stands for as many lengths of a run as its extra bits tell apart.
_EXTRA_BITS = [0] * 8 + [bits for bits in range(1, 5) for _ in range(4)]
_RUNS = [
    (_END + 1 + number, extra, bits)
    for number, bits in enumerate(_EXTRA_BITS)
    for extra in range(1 << bits)
]
_SYMBOLS = _END + 1 + len(_EXTRA_BITS)


class Bits(NamedTuple):
    """A run of bits. The first in the stream is the lowest."""

    value: int
    length: int


def joined(*parts: tuple[int, int]) -> Bits:
    value = length = 0
    for more, count in parts:
        value, length = value | more << length, length + count
    return Bits(value, length)


def _code_lengths(counts: Sequence[int]) -> list[int]:
    trees = [(count, [symbol]) for symbol, count in enumerate(counts) if count]
    heapq.heapify(trees)
    lengths = [0] * len(counts)
    while len(trees) > 1:
        (least, some), (second, others) = heapq.heappop(trees), heapq.heappop(trees)
        for symbol in some + others:
            lengths[symbol] += 1
        heapq.heappush(trees, (least + second, some + others))
    return lengths


def _first_bit_lowest(code: int, length: int) -> Bits:
    return Bits(int(f"{code:0{length}b}"[::-1], 2), length)


def _huffman_codes(counts: Sequence[int]) -> list[Bits]:
    # Rare symbols count as more common than they are, until no code is too long.
    floor = 1 + (sum(counts) >> (_LONGEST_CODE - 1))
    while max(lengths := _code_lengths([n and max(n, floor) for n in counts])) > _LONGEST_CODE:
        floor *= 2
    codes, code, last = [Bits(0, 0)] * len(counts), 0, 0
    for length, symbol in sorted((n, symbol) for symbol, n in enumerate(lengths) if n):
        code <<= length - last
        codes[symbol], code, last = _first_bit_lowest(code, length), code + 1, length
    return codes


def block_for(token_counts: Sequence[int]) -> tuple[Bits, list[Bits], Bits]:
    """Return the header of a stream's only block, each token's code, and the code of its end."""
    runs = _RUNS[: TOKENS - RUNS - SHORTEST_RUN]
    counts = [*token_counts[:RUNS], 1] + [0] * len(_EXTRA_BITS)
    for (symbol, _, _), count in zip(runs, token_counts[RUNS + SHORTEST_RUN :], strict=True):
        counts[symbol] += count
    codes = _huffman_codes(counts)

    # There are two distances, with a bit each. A run takes the first, which is one byte back.
    tokens = codes[:RUNS] + [Bits(0, 0)] * SHORTEST_RUN
    tokens += [joined(codes[symbol], (extra, bits), (0, 1)) for symbol, extra, bits in runs]
    # The header gives every code's length in four plain bits, and uses none of its three repeats.
    header = [(1, 1), (2, 2), (_SYMBOLS - 257, 5), (1, 5), (15, 4), *[(0, 3)] * 3, *[(4, 3)] * 16]
    four_bits = [_first_bit_lowest(length, 4) for length in range(_LONGEST_CODE + 1)]
    lengths = [four_bits[code.length] for code in codes] + [four_bits[1]] * 2
    return joined(*header, *lengths), tokens, codes[_END]
