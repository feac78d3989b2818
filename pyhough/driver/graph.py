"""A chain of launches and fills that replays with one driver call.

The nodes are added one by one. Stream capture would break whenever another thread of the
caller's synchronised the GPU.
"""

from collections.abc import Sequence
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
            last: list[Any] = []
            for step in steps:
                add = _add_launch if isinstance(step, Launch) else _add_fill
                last = [add(graph, last, step)]  # type: ignore[arg-type]
            self.handle = call(cu.cuGraphInstantiate, graph, 0)
        finally:
            call_quietly(cu.cuGraphDestroy, graph)

    def launch(self, stream: int) -> None:
        call(cu.cuGraphLaunch, self.handle, stream)

    def _destruction(self) -> tuple[Any, ...]:
        return cu.cuGraphExecDestroy, self.handle


def _add_launch(graph: Any, after: list[Any], launch: Launch) -> Any:
    node = cu.CUDA_KERNEL_NODE_PARAMS()
    node.func = launch.kernel.handle
    node.gridDimX, node.gridDimY, node.gridDimZ = launch.grid
    node.blockDimX, node.blockDimY, node.blockDimZ = launch.block
    node.sharedMemBytes = launch.shared
    node.kernelParams = launch.kernel.prepare(launch.shared, launch.arguments)
    return call(cu.cuGraphAddKernelNode, graph, after, len(after), node)


def _add_fill(graph: Any, after: list[Any], buffer: DeviceArray) -> Any:
    node = cu.CUDA_MEMSET_NODE_PARAMS()
    node.dst, node.value, node.elementSize = buffer.pointer, 0, 1
    node.width, node.height = buffer.nbytes, 1
    return call(cu.cuGraphAddMemsetNode, graph, after, len(after), node, buffer.device.context)
