"""The refined detector in NumPy. cuda/lines/report.cuh has the last steps, which are here."""

import math
from typing import Any

import numpy as np

from pyhough.jobs.edges.reference_edge_map import find_edges
from pyhough.jobs.edges.reference_gradients import Values
from pyhough.jobs.edges.reference_width import Found
from pyhough.jobs.lines.plan import Plan, chosen, is_covered, too_many_lines
from pyhough.jobs.lines.reference_faint import faint_lines
from pyhough.jobs.lines.reference_strokes import sharp_lines
from pyhough.jobs.records import Detection
from pyhough.kernels.common import SEGMENT
from pyhough.pictures.pixels import as_picture


def _segment(line: Found, plan: Plan) -> tuple[Any, ...]:
    """Bring a line to the image's own pixels."""
    points = np.array([[t, line.place + line.slope * t] for t in (line.t0, line.t1)])
    points = points[:, ::-1] if line.is_steep else points
    corner = plan.left, plan.top
    (x0, y0), (x1, y1) = points * plan.factor + (plan.factor - 1) / 2 + corner
    theta = math.atan2(x1 - x0, y0 - y1) % math.pi
    theta = theta if np.float32(theta) < np.float32(math.pi) else 0
    rho = x0 * math.cos(theta) + y0 * math.sin(theta)
    return rho, theta, line.votes, x0, y0, x1, y1, line.width * plan.factor


def find_lines(image: Values, plan: Plan, region: Values | None = None) -> Detection:
    image = as_picture(image[plan.window])
    scene = find_edges(image, plan.working, None if region is None else region[plan.window])
    found = list(sharp_lines(image, scene, plan))
    if plan.seeks_faint and scene.grain:
        found += list(faint_lines(image, scene, found, plan))
    if len(found) > plan.line_room:
        raise too_many_lines()
    found.sort(key=lambda line: (-line.votes, line.order))
    lines = np.array([_segment(line, plan) for line in found], SEGMENT)
    for number, line in enumerate(lines):
        if is_covered(line, lines[:number], plan.factor):
            line["votes"] = 0
    return chosen(lines, len(scene.edges.x) - 1, plan)
