#!/usr/bin/env bash
# Installs pyhough in a new environment, and runs each job outside the checkout.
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
    install dist/*.whl
else
    install "git+file://$root"
fi

unset PYTHONPATH
export LD_LIBRARY_PATH=$root/build/standin
image=$root/data/text.png
env/bin/pyhough devices | grep "$work/env/.*/cubins/sm_90"
ls "$(env/bin/pyhough devices | sed -n 's/^headers: //p')/libsobel.h"
env/bin/pyhough inspect env/lib/*/site-packages/pyhough/cubins/sm_90/libsobel.cubin | grep toGray
ls env/lib/*/site-packages/pyhough/py.typed
env/bin/hough -g 0 --method standard --max-lines 3 --emit-c replay "$image"
for job in sobel count canny segments "circles --max-radius 6" deskew "distance -e 0.1" "stereo -n 4 --preset classic --levels 1 --iterations 1 $image"; do
    env/bin/pyhough $job -g 0 "$image"
done
