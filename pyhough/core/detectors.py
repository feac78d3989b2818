"""What every detector does with a checked picture: scale it, keep to a region, and run."""

from typing import Any

from pyhough.core import regions
from pyhough.core.arguments import Array
from pyhough.core.dispatch import compute
from pyhough.core.hints import DeviceChoice
from pyhough.core.job import Job
from pyhough.core.ranges import ValueRange
from pyhough.core.records import Detection
from pyhough.core.scaling import for_detector


def detect(
    job: Job,
    image: Array,
    plan: object,
    region: Any,
    value_range: ValueRange,
    device: DeviceChoice,
    stream: Any,
    batch: bool,
) -> list[Detection]:
    """One for each image."""
    call = for_detector(job, (image,), (plan,), value_range)
    call = regions.within(call, regions.checked(region, image, batch), batch)
    found = compute(*call, (), device, None, stream, batch)
    return found if batch else [found]
