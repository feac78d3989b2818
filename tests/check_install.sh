#!/usr/bin/env bash
# Installs pyhough in a new environment, and runs each command outside the checkout, on the stand-in
# driver: first with no extras, and then with them.
#   tests/check_install.sh wheel    a wheel of the checkout, with its cubins
#   tests/check_install.sh sdist    a wheel built from the sdist, with the checkout's nvcc
#   tests/check_install.sh git      the last commit, by its git URL, with the nvcc that pip fetches
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
make -s -C "$root" standin .venv/dev.installed
cd "$work"

python3 -m venv --without-pip env
install() { "$root/.venv/bin/python" -m pip --python env/bin/python install --quiet "$1"; }
if [ "$1" != git ]; then
    "$root/.venv/bin/python" -m build --no-isolation --skip-dependency-check --outdir dist "$root" \
        $([ "$1" = sdist ] || echo --wheel) > build.log 2>&1 || { cat build.log; exit 1; }
    source=file://$(echo "$work"/dist/*.whl)
else
    source=git+file://localhost$root  # an older pip refuses a URL with no host
fi
install "pyhough @ $source"

unset PYTHONPATH
export LD_LIBRARY_PATH=$root/build/standin
image=$root/data/text.png
env/bin/pyhough devices | grep "$work/env/.*/cubins/sm_90"
ls "$(env/bin/pyhough devices | sed -n 's/^headers: //p')/libsobel.h"
env/bin/pyhough inspect env/lib/*/site-packages/pyhough/cubins/sm_90/libsobel.cubin | grep toGray
ls env/lib/*/site-packages/pyhough/py.typed
env/bin/hough -g 0 --method standard --max-lines 3 --emit-c replay "$image"

every_command() {
    for job in lines sobel count canny segments "circles --max-radius 6" deskew "distance -e 0.1" \
        "stereo -n 4 --preset classic --levels 1 --iterations 1 $image"; do
        env/bin/pyhough $job -g 0 "$image"
    done
    env/bin/pyhough distance --volume --signed -g 0 stack.tif
    env/bin/pyhough run "$root/build/saxpy.ptx" saxpy --threads 4 f32:2 in:ones.npy \
        out:twos.npy:f32:4 u32:4 --expect twos.npy=want.npy
}
env/bin/python -c "import numpy as np, tifffile
tifffile.imwrite('stack.tif', np.eye(5, 42, dtype='u1').reshape(5, 6, 7))
np.save('ones', np.ones(4, 'f4')); np.save('want', np.full(4, 2, 'f4'))"
"$root/.venv/bin/python" -c "import av, numpy as np
with av.open('clip.mp4', 'w') as clip:
    stream = clip.add_stream('h264', 25, width=64, height=48)
    frame = av.VideoFrame.from_ndarray(255 * np.tri(48, 64, dtype='u1'), 'gray')
    clip.mux(stream.encode(frame) + stream.encode())"

every_command
env/bin/pyhough capture -k magnitude -o case -- env/bin/pyhough sobel -g 0 "$image"
env/bin/pyhough inspect case | grep magnitudeOfGray
(env/bin/pyhough clip.mp4 2>&1 || true) | grep "needs PyAV"

install "pyhough[nvcc,debug,gpu-jpeg,video,nifti] @ $source"
every_command
env/bin/pyhough clip.mp4 -g 0
ls clip.lines.mp4
env/bin/pyhough distance --volume -g 0 stack.tif -o stack.nii.gz
env/bin/python -c "import nvidia.nvimgcodec" > nvimgcodec.log 2>&1
env/bin/python -c "from pyhough.toolchain import nvidia as n
assert '/env/' in n.find_cupti(); print(*map(n.find_tool, ['compute-sanitizer', 'nvdisasm']))"
# With no toolkit on the path, the compiler is the extra's.
env -u NVCC CUDA_HOME="$work" PATH=/usr/bin:/bin XDG_CACHE_HOME="$work/cache" \
    env/bin/pyhough inspect "$root/examples/transpose.cu"
