"""Reading a cubin with no GPU, and refusing the files that would crash the driver."""

import io
import re
import struct
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pyhough.errors import BadModuleError, InputError

_FATBIN = struct.Struct("<4s2xHQ")  # It has a magic number, and the sizes of header and content.
_FATBIN_MAGIC = b"\x50\xed\x55\xba"
_ELF_HEADER_BYTES = 64
# The records of .nv.info sections, as cuobjdump -elf names them.
_MAX_THREADS, _REQNTID, _MIN_STACK_SIZE, _REGCOUNT = 0x05, 0x10, 0x12, 0x2F
_KPARAM_INFO, _KPARAM_INFO_V2 = 0x17, 0x45
_NUM_MBARRIERS = 0x38
_SIZED_RECORD = 4
_RESERVED_SHARED = 1024  # From sm_90, each kernel's section includes the system's part.
_SPACES = {".nv.constant3": "constant", ".nv.global": "device", ".nv.global.init": "device"}


class KernelFacts(NamedTuple):
    parameters: list[int]
    """The size of each parameter, in bytes."""
    registers: int
    shared: int
    local: int
    max_block: int


class Variable(NamedTuple):
    space: str
    size: int


def _records(content: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(content):
        form, attribute, size = struct.unpack_from("<BBH", content, at)
        size = size if form == _SIZED_RECORD else 0
        yield attribute, content[at + 4 : at + 4 + size]
        at += 4 + size


def _largest_block(registers: int) -> int:
    """Return the most threads that 65,536 registers allow.

    A thread gets its registers in eights, and four warps get theirs at a time.
    """
    per_warp = 32 * 8 * max(1, -(-registers // 8))
    return min(1024, 65536 // per_warp // 4 * 4 * 32)


class Cubin:
    """The `kernels` and `variables` of a cubin, by their symbols."""

    def __init__(self, elf: Any) -> None:
        self._sections = {section.name: section for section in elf.iter_sections()}
        self._symbols = list(self._sections[".symtab"].iter_symbols())
        shift = 8 if elf["e_ident"]["EI_ABIVERSION"] >= 8 else 0
        self.architecture = f"sm_{elf['e_flags'] >> shift & 0xFF}"

        self._counts = {}
        for attribute, value in self._info(".nv.info"):
            if attribute in (_REGCOUNT, _MIN_STACK_SIZE):
                symbol, count = struct.unpack("<II", value)
                self._counts[self._symbols[symbol].name, attribute] = count
        # Only a kernel has a bank of constants for its parameters.
        banks = (name for name in self._sections if name.startswith(".nv.constant0."))
        kernels = sorted(bank.removeprefix(".nv.constant0.") for bank in banks)
        self.kernels = {symbol: self._kernel(symbol) for symbol in kernels}

        self.variables: dict[str, Variable] = {}
        section_names = self._section_names = [section.name for section in elf.iter_sections()]
        for symbol in self._symbols:
            section = symbol["st_shndx"]
            is_users = symbol["st_size"] and not re.match(r"\$|__(?!nv_static)", symbol.name)
            if is_users and isinstance(section, int) and section_names[section] in _SPACES:
                space = _SPACES[section_names[section]]
                self.variables[symbol.name] = Variable(space, symbol["st_size"])

    def _info(self, section: str) -> Iterator[tuple[int, bytes]]:
        return _records(self._sections[section].data() if section in self._sections else b"")

    def _kernel(self, symbol: str) -> KernelFacts:
        registers = self._counts.get((symbol, _REGCOUNT), 0)
        sizes, max_block = {}, _largest_block(registers)
        for attribute, value in self._info(f".nv.info.{symbol}"):
            if attribute in (_KPARAM_INFO, _KPARAM_INFO_V2):
                place, bits = struct.unpack("<4xH2xI", value)
                sizes[place] = bits >> 18 if attribute == _KPARAM_INFO else bits & 0xFFFF
            elif attribute in (_MAX_THREADS, _REQNTID):
                x, y, z = struct.unpack("<3I", value)
                max_block = min(max_block, x * y * z)
        section = self._sections.get(f".nv.shared.{symbol}")
        shared = section["sh_size"] if section else 0
        if shared and ".nv.shared.reserved.0" in self._sections:
            shared -= _RESERVED_SHARED
        local = self._counts.get((symbol, _MIN_STACK_SIZE), 0)
        return KernelFacts([sizes[i] for i in sorted(sizes)], registers, shared, local, max_block)

    def code_of(self, kernel: str) -> bytes:
        return self._sections[f".text.{kernel}"].data()

    def has_async_barriers(self, kernel: str) -> bool:
        return any(attribute == _NUM_MBARRIERS for attribute, _ in self._info(f".nv.info.{kernel}"))

    def holds_addresses(self, variable: str) -> bool:
        """Say whether the loader writes addresses into a variable, as into a table of functions."""
        symbol = next(each for each in self._symbols if each.name == variable)
        section = self._section_names[symbol["st_shndx"]]
        return any(
            0 <= relocation["r_offset"] - symbol["st_value"] < symbol["st_size"]
            for relocation in self._relocations(section)
        )

    def _relocations(self, section: str) -> Iterator[Any]:
        for name in {f".rel{section}", f".rela{section}"} & self._sections.keys():
            yield from self._sections[name].iter_relocations()

    def kernel_pointed_to(self, variable: str) -> str:
        """Return the kernel whose address a __device__ pointer starts with."""
        offset = next(symbol["st_value"] for symbol in self._symbols if symbol.name == variable)
        return next(
            self._symbols[relocation["r_info_sym"]].name
            for relocation in self._relocations(".nv.global.init")
            if relocation["r_offset"] == offset
        )


def _refusal(path: Path, why: str) -> BadModuleError:
    return BadModuleError(f"{path} does not load: {why}")


def _check_size(path: Path, size: int, needed: int) -> None:
    if size < needed:
        raise _refusal(path, f"it is truncated, with {size:,} of at least {needed:,} bytes")


@lru_cache(maxsize=2)  # A library's cubin takes seconds, and a case's is read twice.
def _read_cubin(path: Path, content: bytes) -> Cubin:
    from elftools.elf.elffile import ELFFile  # Its import would slow every start.
    from elftools.elf.structs import ELFStructs

    _check_size(path, len(content), _ELF_HEADER_BYTES)
    structs = ELFStructs(little_endian=True, elfclass=64)
    structs.create_basic_structs()
    header = structs.Elf_Ehdr.parse(content)
    if header["e_machine"] != "EM_CUDA":
        raise _refusal(
            path, "it is a host program or object; `cuobjdump -xelf all` extracts its cubins"
        )
    sections_end = header["e_shoff"] + header["e_shnum"] * header["e_shentsize"]
    segments_end = header["e_phoff"] + header["e_phnum"] * header["e_phentsize"]
    _check_size(path, len(content), max(sections_end, segments_end))
    elf = ELFFile(io.BytesIO(content))
    for segment in elf.iter_segments():
        _check_size(path, len(content), segment["p_offset"] + segment["p_filesz"])
    for section in elf.iter_sections():
        if section["sh_type"] in ("SHT_PROGBITS", "SHT_SYMTAB", "SHT_STRTAB"):
            _check_size(path, len(content), section["sh_offset"] + section["sh_size"])
    return Cubin(elf)


def read(path: Path) -> Cubin | Literal["ptx", "fatbin"]:
    """Return a cubin's contents, or the kind of a file that only the driver can read."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if content.startswith(b"\x7fELF"):
        try:
            return _read_cubin(path, content)
        except BadModuleError:
            raise
        except Exception as error:  # A damaged table can raise nearly anything.
            raise _refusal(path, f"it is a damaged cubin ({error})") from None
    if content.startswith(_FATBIN_MAGIC):
        _check_size(path, len(content), _FATBIN.size)
        _check_size(path, len(content), sum(_FATBIN.unpack_from(content)[1:]))
        return "fatbin"
    if re.search(rb"^[ \t]*\.version[ \t]+\d", content, re.MULTILINE):
        return "ptx"
    _check_size(path, len(content), 4)
    raise _refusal(path, "it is no cubin, PTX or fatbin, and source needs the suffix .cu")
