"""A chain of launches and fills that replays with one driver call.

The nodes are added one by one. Stream capture would break whenever another thread of the
caller's synchronised the GPU.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pyhough.driver.array import DeviceArray
from pyhough.driver.calls import call, call_quietly, cu
from pyhough.driver.device import Device
from pyhough.driver.handles import Owned
from pyhough.driver.module import Launch

Step = Launch | DeviceArray
"""A kernel to launch, or a buffer to fill with zeros."""


class Graph(Owned):
    """The context must be current, both to build one and to launch it."""

    def __init__(self, device: Device, steps: Sequence[Step]) -> None:
        self.device = device
        graph = call(cu.cuGraphCreate, 0)
        try:
            nodes = [
                _add_launch(graph, s) if isinstance(s, Launch) else _add_fill(graph, s)
                for s in steps
            ]
            # One edge a call: given several, driver 580 gives them all the first one's type.
            for (first, second), pair in zip(pairwise(nodes), pairwise(steps), strict=True):
                call(cu.cuGraphAddDependencies, graph, [first], [second], [_edge(*pair)], 1)
            self.handle = call(cu.cuGraphInstantiate, graph, 0)
        finally:
            call_quietly(cu.cuGraphDestroy, graph)

    def launch(self, stream: int) -> None:
        call(cu.cuGraphLaunch, self.handle, stream)

    def _destruction(self) -> tuple[Any, ...]:
        return cu.cuGraphExecDestroy, self.handle


def _edge(earlier: Step, later: Step) -> Any:
    edge = cu.CUgraphEdgeData()
    if isinstance(earlier, Launch) and isinstance(later, Launch) and later.kernel.may_start_early:
        edge.type = int(cu.CUgraphDependencyType.CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC)
        edge.from_port = cu.CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC
    return edge


def _add_launch(graph: Any, launch: Launch) -> Any:
    node = cu.CUDA_KERNEL_NODE_PARAMS()
    node.func = launch.kernel.handle
    node.gridDimX, node.gridDimY, node.gridDimZ = launch.grid
    node.blockDimX, node.blockDimY, node.blockDimZ = launch.block
    node.sharedMemBytes = launch.shared
    node.kernelParams = launch.kernel.prepare(launch.shared, launch.arguments)
    return call(cu.cuGraphAddKernelNode, graph, [], 0, node)


def _add_fill(graph: Any, buffer: DeviceArray) -> Any:
    node = cu.CUDA_MEMSET_NODE_PARAMS()
    node.dst, node.value, node.elementSize = buffer.pointer, 0, 1
    node.width, node.height = buffer.nbytes, 1
    return call(cu.cuGraphAddMemsetNode, graph, [], 0, node, buffer.device.context)
