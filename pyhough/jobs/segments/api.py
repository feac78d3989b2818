"""Every straight edge of an image."""

from typing import Any

from pyhough.engine.execute import execute
from pyhough.engine.request import DeviceChoice, Job, Report, Request
from pyhough.jobs.records import records_of
from pyhough.jobs.segments import gpu, reference
from pyhough.jobs.segments.plan import plan_for
from pyhough.pictures import arguments, regions
from pyhough.pictures.ranges import ValueRange, rule_for

_SEGMENTS = Job(
    ("image",),
    gpu.find_segments,
    reference.find_segments,
    report=Report("segments", gpu.report_bytes, gpu.read_segments, gpu.find_many_segments),
)


def find_segments(
    image: Any,
    *,
    min_length: float | None = None,
    region: Any = None,
    max_segments: int | None = None,
    value_range: ValueRange = None,
    batch: bool = False,
    device: DeviceChoice = None,
    stream: Any = None,
) -> Any:
    """Find every straight edge of a photo or a mask: rho, theta, votes, x0, y0, x1, y1 and width.

    It stands in for LSD and `cv2.HoughLinesP`. The result is (n,) records, in pixels and radians.
    Votes are the pixels of a segment's length that have an edge, and the most come first. A 1 or 2
    px stroke gives its middle and its width. A wider one gives its sides, whose width is 0.

    image: (h, w) gray, or (h, w, 3 or 4) RGB or RGBA.
    min_length: in pixels. None keeps all that chance cannot explain, from about 11 px.
    region: an (h, w) mask. Edges outside it do not count, and its own outline is no edge.
    max_segments: keep only the first so many.
    value_range: (black, white), or "auto" for the image's extremes. By default it is guessed.
    batch, device, stream: as for every job; see help(pyhough).

    >>> image = np.zeros((100, 120), np.uint8)
    >>> image[30:70, 20:100] = 200
    >>> [round(rho, 1) for rho in sorted(abs(find_segments(image)["rho"]).tolist())]
    [19.5, 29.5, 69.5, 99.5]
    """
    image = arguments.image(image, "image", batch)
    height, width = arguments.size_of(image, batch)
    most = None if max_segments is None else arguments.integer(max_segments, "max_segments", 1)
    plan = plan_for(height, width, arguments.length(min_length, "min_length"), most)
    inputs = regions.beside(image, regions.checked(region, image, batch), batch)
    rule = rule_for([image], value_range, is_deep=True)
    request = Request(
        _SEGMENTS, inputs, (plan,), rule=rule, batch=batch, device=device, stream=stream
    )
    return records_of(execute(request), batch)
