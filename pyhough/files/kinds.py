"""Kinds of file, by their suffix."""

from pathlib import Path

TIFF_SUFFIXES, NIFTI_SUFFIXES = (".tif", ".tiff", ".btf"), (".nii", ".nii.gz")
STACK_SUFFIXES = *TIFF_SUFFIXES, *NIFTI_SUFFIXES
NETPBM_SUFFIXES = ".pgm", ".ppm", ".pnm"
JPEG_SUFFIXES = ".jpg", ".jpeg", ".jfif", ".jpe", ".mpo"
SUFFIXES = (
    *(".png", ".npy", ".tif", ".tiff", ".pbm", ".pfm", ".jpg", ".jpeg", ".bmp", ".webp"),
    *NETPBM_SUFFIXES,
    *NIFTI_SUFFIXES,
)
"""pyhough writes these."""
EXACT_SUFFIXES = ".npy", ".pfm", *STACK_SUFFIXES
READ_SUFFIXES = *SUFFIXES, *JPEG_SUFFIXES, ".gif", ".jp2", ".j2k", ".avif", ".tga", ".btf"
WRITTEN_VIDEO_SUFFIXES = ".mp4", ".mov", ".mkv", ".avi", ".webm"
BARE_STREAMS = {
    ".mjpeg": "mjpeg", ".mjpg": "mjpeg", ".h264": "h264", ".264": "h264", ".h265": "hevc",
    ".265": "hevc", ".hevc": "hevc",
}  # fmt: skip
"""A camera's stream has no container, so its suffix names its format."""
VIDEO_SUFFIXES = (
    *WRITTEN_VIDEO_SUFFIXES,
    *BARE_STREAMS,
    *[".m4v", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts", ".wmv", ".flv", ".ogv", ".3gp", ".y4m"],
)

SMALL_TIFF_BYTES = 1 << 18
"""A smaller TIFF is handled in memory, since a thread loses the GIL at each seek in a real file."""
LOSSY_QUALITY = 92
JPEG = b"\xff\xd8\xff"


class UnusableError(Exception):
    """A file cannot be used. The message gives the cause, and the reader adds the file's name."""


def suffix_of(path: Path) -> str:
    return ".nii.gz" if path.name.lower().endswith(".nii.gz") else path.suffix.lower()


def stem_of(path: Path) -> str:
    return path.name[: len(path.name) - len(suffix_of(path))]


def is_video(path: Path) -> bool:
    return suffix_of(path) in VIDEO_SUFFIXES


def is_tiff(path: Path) -> bool:
    return suffix_of(path) in TIFF_SUFFIXES


def is_nifti(path: Path) -> bool:
    return suffix_of(path) in NIFTI_SUFFIXES


def holds_a_stack(path: Path) -> bool:
    return suffix_of(path) in STACK_SUFFIXES
