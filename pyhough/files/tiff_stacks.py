"""The axes and the spacing that ImageJ and OME record in a TIFF's description."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

from pyhough.files.stacks import METRES, PIXELS, SECONDS, UNNAMED, Stack

_OME_UNITS = {"um": "µm", "micron": "µm", "microns": "µm", "inch": "in", PIXELS: "pixel"}


def _plain(unit: Any) -> str:
    """Return a unit in one spelling. Files spell micro in three ways."""
    for micro in "\\u00B5", "\u00b5", "\u03bc":
        unit = str(unit).replace(micro, "u")
    return PIXELS if unit in ("pixel", "pixels", "") else unit


def _positive(text: Any) -> float | None:
    try:
        return abs(float(text)) if 0 < abs(float(text)) < math.inf else None
    except (TypeError, ValueError):
        return None


def _calibrated(stack: Stack, sizes: Mapping[str, tuple[Any, Any]]) -> Stack:
    """Add the spacing, in the unit of X. `sizes` has a step and its unit for each axis."""
    unit, spacing = _plain(sizes["X"][1]), {}
    for axis in "ZYX":
        step, own = _positive(sizes[axis][0]), _plain(sizes[axis][1])
        if step and own == unit:
            spacing[axis] = step
        elif step and own in METRES and unit in METRES:
            spacing[axis] = float(f"{step * METRES[own] / METRES[unit]:.12g}")
    step, factor = _positive(sizes["T"][0]), SECONDS.get(_plain(sizes["T"][1]))
    stack = replace(stack, time_step=step * factor if step and factor else None)
    return replace(stack, spacing=spacing, unit=unit) if spacing else stack


def _with_imagej_sizes(stack: Stack, tiff: Any) -> Stack:
    """Add ImageJ's spacing. It leaves out a spacing of 1, and with no unit it has only dpi."""
    notes = tiff.imagej_metadata
    unit, is_calibrated = notes.get("unit", PIXELS), "unit" in notes or "spacing" in notes
    across, down = tiff.pages.first.resolution if is_calibrated else (0, 0)
    sizes = {
        "X": (across and 1 / across, unit),
        "Y": (down and 1 / down, notes.get("yunit", unit)),
        "Z": (is_calibrated and notes.get("spacing", 1), notes.get("zunit", unit)),
        "T": (notes.get("finterval"), notes.get("tunit", "s")),
    }
    return _calibrated(stack, sizes)


def _with_ome_sizes(stack: Stack, pixels: Mapping[str, str]) -> Stack:
    names = {axis: f"PhysicalSize{axis}" for axis in "ZYX"}
    sizes = {axis: (pixels.get(n), pixels.get(n + "Unit", "um")) for axis, n in names.items()}
    sizes["T"] = pixels.get("TimeIncrement"), pixels.get("TimeIncrementUnit", "s")
    return _calibrated(stack, sizes)


class Description:
    """What a file says of its own stacks."""

    def __init__(self, tiff: Any) -> None:
        self._tiff = tiff
        ome = ElementTree.Element("none")
        if tiff.is_ome:
            with suppress(ElementTree.ParseError):  # The pages can still be taken one by one.
                ome = ElementTree.fromstring(tiff.ome_metadata)
        self._images = [pixels.attrib for pixels in ome.iterfind("{*}Image/{*}Pixels")]
        files = {each.get("FileName") for each in ome.iterfind(".//{*}UUID")}
        self._is_one_part = len(files) > 1 or (tiff.is_ome and not self._images)

    def series(self) -> list[Any]:
        """Return tifffile's series, if they are described, and stand for all pages of the file."""
        tiff = self._tiff
        is_described = tiff.is_imagej or tiff.is_ome or tiff.is_shaped or tiff.is_lsm or tiff.is_stk
        if not is_described or self._is_one_part:  # The other parts are inputs in their own right.
            return []
        found = tiff.series
        covered = sum(len(level) for series in found for level in series.levels)
        if covered < len(tiff.pages) or found[0].kind in ("generic", "uniform"):
            return []
        if found[0].kind == "shaped" and all(
            each.ndim == len(each.keyframe.axes) for each in found
        ):
            return []  # Someone wrote a stack page by page.
        return [series for series in found if not series.keyframe.is_reduced]

    def completed(self, stack: Stack) -> Stack:
        """Add the spacing and the time step."""
        if self._is_one_part:
            stack = self._as_part(stack)
        if self._images and stack.dialect == "ome":
            return _with_ome_sizes(stack, self._images[min(stack.number, len(self._images)) - 1])
        return _with_imagej_sizes(stack, self._tiff) if stack.dialect == "imagej" else stack

    def _as_part(self, stack: Stack) -> Stack:
        """Describe one of several OME files. It holds the axis that has as many pages."""
        pixels = self._images[0] if self._images else {}
        axes = [axis for axis in "TZC" if pixels.get(f"Size{axis}") == str(stack.size)]
        if stack.axes:
            stack = replace(stack, axes=axes[0] if len(axes) == 1 else "?", shape=(stack.size,))
        return replace(stack, dialect="ome")


def imagej_options(stack: Stack) -> dict[str, Any]:
    """Return the arguments with which tifffile writes this stack for ImageJ."""
    notes = {"finterval": stack.time_step, "spacing": stack.spacing.get("Z")}
    unit = stack.unit.replace("Å", "\\u00C5").encode("ascii", "replace").decode()
    metadata: dict[str, Any] = {name: value for name, value in notes.items() if value}
    metadata |= {"unit": "pixel" if unit == PIXELS else unit} if stack.spacing else {}
    resolution = [1 / stack.spacing.get(axis, 1) for axis in "XY"]
    return {"metadata": metadata} | ({"resolution": resolution} if stack.spacing else {})


def ome_options(stack: Stack) -> dict[str, Any]:
    metadata: dict[str, Any] = {"TimeIncrement": stack.time_step} if stack.time_step else {}
    for axis, step in stack.spacing.items():
        metadata[f"PhysicalSize{axis}"] = step
        metadata[f"PhysicalSize{axis}Unit"] = _OME_UNITS.get(stack.unit, stack.unit)
    return {"metadata": metadata}


def written_axes(stack: Stack) -> str | None:
    """Return the axes as ImageJ and OME name them, or None if they cannot."""
    axes = "Z" if stack.axes and stack.axes in UNNAMED else stack.axes
    return axes if len(set(axes) & set("TZC")) == len(axes) else None
