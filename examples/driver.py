"""From cuInit to cuLaunchKernel on libhough.cubin, with cuda-python and NumPy alone.

    make && python examples/driver.py [GPU [CUBIN]]

It draws a line, and finds it again with two of the classic kernels. Each call is the one that a C
program would make; examples/c/hough.c is the whole method in C.
"""

import ctypes
import sys
from pathlib import Path

import numpy as np
from cuda.bindings import driver as cu

WIDTH, HEIGHT = 160, 120
ANGLES, RADII = 360, 201  # They cover a full turn in degrees, and the diagonal in pixels.


def check(answer):
    """Check a call's status, and return what C would get through pointers."""
    status, *results = answer
    if status != cu.CUresult.CUDA_SUCCESS:
        sys.exit(f"a driver call failed with {status.name}")
    return results[0] if results else None


def upload(values):
    pointer = check(cu.cuMemAlloc(values.nbytes))
    check(cu.cuMemcpyHtoD(pointer, values.ctypes.data, values.nbytes))
    return pointer


def download(pointer, shape, dtype):
    """Copy to the host. The copy waits for the kernels before it."""
    values = np.empty(shape, dtype)
    check(cu.cuMemcpyDtoH(values.ctypes.data, pointer, values.nbytes))
    return values


def launch(module, name, grid, block, *arguments):
    """Launch a kernel. The driver takes each argument's address, so each needs its exact C type."""
    function = check(cu.cuModuleGetFunction(module, name.encode()))
    params = (ctypes.c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
    shared_bytes, stream, extra = 0, 0, 0
    check(
        cu.cuLaunchKernel(
            function, *grid, *block, shared_bytes, stream, ctypes.addressof(params), extra
        )
    )


def find_cubin(device):
    """Find a cubin for this GPU. One runs on its own architecture, and on later minor versions."""
    attribute = cu.CUdevice_attribute
    major, minor = (
        check(cu.cuDeviceGetAttribute(which, device))
        for which in (
            attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
        )
    )
    built = Path(__file__).resolve().parents[1] / "pyhough/cubins"
    for earlier in range(minor, -1, -1):
        if (path := built / f"sm_{major}{earlier}/libhough.cubin").is_file():
            return path
    sys.exit(f"{built} has no libhough.cubin for sm_{major}{minor}; run `make`")


def main():
    pointer, u32, f32 = ctypes.c_uint64, ctypes.c_uint32, ctypes.c_float

    # 1. Start the driver, and make the GPU's primary context current.
    check(cu.cuInit(0))
    device = check(cu.cuDeviceGet(int(sys.argv[1]) if len(sys.argv) > 1 else 0))
    context = check(cu.cuDevicePrimaryCtxRetain(device))
    check(cu.cuCtxSetCurrent(context))

    # 2. Load the kernels.
    cubin = Path(sys.argv[2]) if len(sys.argv) > 2 else find_cubin(device)
    module = check(cu.cuModuleLoad(bytes(cubin)))

    # 3. Upload a picture that turns white beyond x cos 30° + y sin 30° = 90, and find its edges.
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    beyond = x * np.cos(np.radians(30)) + y * np.sin(np.radians(30)) - 90
    gray = upload((255 * np.clip(beyond + 0.5, 0, 1)).astype(np.uint8))
    edge = check(cu.cuMemAlloc(WIDTH * HEIGHT))
    grid, block = ((WIDTH + 31) // 32, (HEIGHT + 31) // 32, 1), (32, 32, 1)
    arguments = pointer(int(gray)), pointer(int(edge)), u32(WIDTH), u32(HEIGHT), f32(0.6)
    launch(module, "sobel", grid, block, *arguments)

    # 4. List the edges on the host, and let each vote for the lines through it.
    y, x = np.nonzero(download(edge, (HEIGHT, WIDTH), np.uint8))
    edges = upload((x << 16 | y).astype(np.uint32))
    accumulator = upload(np.zeros((RADII, ANGLES), np.uint32))
    arguments = pointer(int(edges)), u32(len(x)), pointer(int(accumulator))
    arguments += f32(2 * np.pi / ANGLES), f32(1), u32(ANGLES), u32(RADII)
    launch(module, "houghLine", ((len(x) + 31) // 32, 1, 1), (32, 1, 1), *arguments)

    # 5. The cell with the most votes is the line.
    votes = download(accumulator, (RADII, ANGLES), np.uint32)
    rho, theta = np.unravel_index(votes.argmax(), votes.shape)
    print(f"rho {rho}, theta {theta} degrees, {votes.max()} votes")

    # 6. Give everything back.
    for buffer in gray, edge, edges, accumulator:
        check(cu.cuMemFree(buffer))
    check(cu.cuModuleUnload(module))
    check(cu.cuDevicePrimaryCtxRelease(device))


if __name__ == "__main__":
    main()
