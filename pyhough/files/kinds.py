"""Kinds of file, by their suffix and by their first bytes."""

import re
from pathlib import Path

PILLOW_FORMATS = {
    ".pbm": "PPM", ".pgm": "PPM", ".ppm": "PPM", ".pnm": "PPM", ".pfm": "PPM", ".tif": "TIFF",
    ".tiff": "TIFF", ".jpg": "JPEG", ".jpeg": "JPEG", ".bmp": "BMP", ".webp": "WEBP",
}  # fmt: skip
SUFFIXES = (".png", ".npy", *PILLOW_FORMATS)
"""Those that pyhough writes."""
EXACT_SUFFIXES = (".npy", ".tif", ".tiff", ".pfm")
READ_SUFFIXES = (*SUFFIXES, ".jfif", ".jpe", ".mpo", ".gif", ".jp2", ".avif", ".tga", ".btf")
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

HEAD_BYTES = 352
JPEG = b"\xff\xd8\xff"
TIFF = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"
_IMAGES = rb"\x89PNG|\xff\xd8\xff|GIF8|BM|P[1-6f]\s|RIFF....WEBP"
_OTHERS = {
    rb"%PDF": "a PDF; export its pages as images, with pdftoppm for example",
    rb"%!PS|\xc5\xd0\xd3\xc6": "PostScript",
    rb"AT&TFORM": "a DjVu document",
    rb"PK\x03\x04": "a ZIP archive, like .npz",
    rb"\x1f\x8b": "compressed with gzip",
    rb"\x89HDF": "an HDF5 file",
    rb".{128}DICM": "a DICOM file",
    rb".{344}n[+i]1\0": "a NIfTI volume",
    rb"ZISRAWFILE": "a Zeiss CZI file",
    rb"\xda\xce\xbe\x0a": "a Nikon ND2 file",
    rb"II\*\0....CR|....ftypcrx|FUJIFILMCCD|IIR[OS]|IIU\0": "a camera's raw file; develop it first",
    rb"....ftyp(hei[cx]|hevc)": "a HEIC photo; export it as JPEG",
    rb"....ftyp(?!avi[fs]|mif1|jp)|\x1a\x45\xdf\xa3|RIFF....AVI ": "a video with another suffix",
    rb"\xff\x0a|....JXL ": "a JPEG XL picture",
    rb"v/1\x01": "an OpenEXR picture",
    rb"#\?(RADIANCE|RGBE)": "a Radiance HDR picture",
    rb"PF\s": "a colour PFM, and only gray ones are read",
    rb"P7\s": "a PAM picture",
    rb"\s*<(\?xml|svg)": "SVG or other XML",
    rb"\s*<(!DOCTYPE|!doctype|html)": "a web page",
    rb"version https://git-lfs": "a Git LFS pointer; run git lfs pull",
    rb"\x93NUMPY": "a NumPy array without the suffix .npy",
}


class UnusableError(Exception):
    """Says what a sound file is, or what is wrong with another. The reader adds its name."""


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def is_tiff(path: Path) -> bool:
    return path.suffix.lower() in (".tif", ".tiff", ".btf")


def refuse_other_kinds(head: bytes) -> None:
    if not head:
        raise UnusableError("the file is empty")
    if not re.match(_IMAGES, head, re.DOTALL):
        for pattern, kind in _OTHERS.items():
            if re.match(pattern, head, re.DOTALL):
                raise UnusableError(f"it is {kind}")


def why_unidentified(head: bytes) -> UnusableError:
    is_image = re.match(_IMAGES, head, re.DOTALL)
    return UnusableError("it is damaged" if is_image else "it is not in a known image format")
