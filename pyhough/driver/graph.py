"""A chain of launches and fills that replays with one driver call.

The nodes are added one by one. Stream capture would break whenever another thread of the
caller's synchronised the GPU.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from pyhough.driver.calls import call, call_quietly, cu, failure
from pyhough.driver.gpu import Gpu
from pyhough.driver.handles import Owned
from pyhough.driver.launch import Fill, Launch
from pyhough.observe import observers

Step = Launch | Fill


class Graph(Owned):
    _template: Any = None
    """The graph from which the executable one was made. Its nodes name the other's."""

    def __init__(self, device: Gpu, name: str, steps: Sequence[Step]) -> None:
        self.device, self.name = device, name
        self._template = call(cu.cuGraphCreate, 0)
        try:
            self._nodes = {step: self._add(step) for step in steps}
            # The bindings for CUDA 12 give the form that takes edge types another name.
            add_edge = getattr(cu, "cuGraphAddDependencies_v2", cu.cuGraphAddDependencies)
            # One edge a call: given several, driver 580 gives them all the first one's type.
            for earlier, later in pairwise(steps):
                ends = [self._nodes[earlier][0]], [self._nodes[later][0]]
                call(add_edge, self._template, *ends, [_edge(earlier, later)], 1)
            self.handle = call(cu.cuGraphInstantiate, self._template, 0)
        except BaseException:
            self.destroy()
            raise

    def _add(self, step: Step) -> tuple[Any, Any]:
        """Return a new node, and its parameters."""
        if isinstance(step, Fill):
            fill = cu.CUDA_MEMSET_NODE_PARAMS()
            fill.dst, fill.value, fill.elementSize = step.words[0], 0, 1
            fill.width, fill.height = step.size, 1
            context = self.device.context
            return call(cu.cuGraphAddMemsetNode, self._template, [], 0, fill, context), fill
        parameters = cu.CUDA_KERNEL_NODE_PARAMS()
        parameters.func = step.kernel.handle
        parameters.gridDimX, parameters.gridDimY, parameters.gridDimZ = step.grid
        parameters.blockDimX, parameters.blockDimY, parameters.blockDimZ = step.block
        parameters.sharedMemBytes, parameters.kernelParams = step.shared, step.params
        return call(cu.cuGraphAddKernelNode, self._template, [], 0, parameters), parameters

    def update(self, step: Step) -> None:
        """Take up the step's new words. Launches that are already queued keep the old ones."""
        node, parameters = self._nodes[step]
        if isinstance(step, Fill):
            parameters.dst = step.words[0]
            context = self.device.context
            call(cu.cuGraphExecMemsetNodeSetParams, self.handle, node, parameters, context)
        else:
            call(cu.cuGraphExecKernelNodeSetParams, self.handle, node, parameters)

    def launch(self, stream: int) -> None:
        if observers():
            call(cu.cuGraphLaunch, self.handle, stream, subject=self)
        elif status := cu.cuGraphLaunch(self.handle, stream)[0]:
            raise failure("cuGraphLaunch", status)

    def destroy(self) -> None:
        super().destroy()
        template, self._template = self._template, None
        if template is not None:
            call_quietly(cu.cuGraphDestroy, template)

    def _destroy(self, handle: Any) -> None:
        call_quietly(cu.cuGraphExecDestroy, handle)


def _edge(earlier: Step, later: Step) -> Any:
    edge = cu.CUgraphEdgeData()
    if isinstance(earlier, Fill) or isinstance(later, Fill):
        return edge
    if later.kernel.may_start_early:
        edge.type = int(cu.CUgraphDependencyType.CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC)
        edge.from_port = cu.CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC
    return edge
