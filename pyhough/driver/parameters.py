"""How a kernel's arguments lie in memory."""

import struct
from collections.abc import Sequence

POINTER = "P"


class Parameters:
    """Each has a name and a code of the `struct` module: POINTER, "i", "d", or "24s" for a struct.

    Every argument starts at a word of 8 bytes, so a pointer can later be changed in place.
    """

    def __init__(self, names: Sequence[str], codes: Sequence[str]) -> None:
        self.names, self.codes = names, codes
        self.sizes = [struct.calcsize(code) for code in codes]
        self.first_words: list[int] = []
        layout = "<"  # With this, a number that does not fit is an error.
        for code, size in zip(codes, self.sizes, strict=True):
            self.first_words.append(struct.calcsize(layout) // 8)
            layout += f"{'Q' if code == POINTER else code}{-size % 8}x"
        pairs = zip(codes, self.first_words, strict=True)
        self.pointer_words = [word for code, word in pairs if code == POINTER]
        self.layout = struct.Struct(layout)
