# make          every cubin, for this machine's GPUs     make ARCH=all   for all; or ARCH=90
# make demo     lines and stereo on the samples          make DEBUG=1    for cuda-gdb
# make test     the tests, on the GPU or the stand-in    make lint       ruff, mypy, clang-format
# make bench    the table of docs/performance.md         make memcheck racecheck
# make test-lowest  the tests that meet our dependencies, with the lowest versions that we allow
# make c        the C library, into build/c              make install PREFIX=/usr/local
# make examples the C programs, into build/examples
# make generate the launchers, C headers and docs/kernels.md, after a change in cuda/
#
# PYTHON=... uses that interpreter as it is, where the default creates .venv. NVCC=... picks nvcc,
# and EXTRA_FLAGS=... adds to its flags.

ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif

PYTHON ?= .venv/bin/python
ENVIRONMENT := $(if $(filter .venv/bin/python,$(PYTHON)),.venv/test.installed)

# An nvcc before 12.8 fails on these kernels, so one on the path is passed over for pip's.
NEW_ENOUGH = $(shell "$(1)" --version 2>/dev/null | grep -E 'release (12\.[89]|1[3-9]\.|[2-9][0-9]\.)')
NVCC ?= $(if $(call NEW_ENOUGH,nvcc),$(shell command -v nvcc))
NVCC := $(NVCC)
ifeq ($(NVCC),)
TOOLKIT := $(if $(ENVIRONMENT),.venv/nvcc.installed)
override NVCC = $(shell "$(PYTHON)" -c 'from importlib.metadata import distribution as d; \
	print(d("nvidia-cuda-nvcc").locate_file("nvidia/cu13/bin/nvcc"))')
KNOWN_ARCHS := 75 80 86 87 89 90 100 103 110 120 121
else ifeq ($(call NEW_ENOUGH,$(NVCC)),)
$(error NVCC=$(NVCC) is no nvcc of version 12.8 or later; leave it unset to fetch one)
else
KNOWN_ARCHS := $(subst sm_,,$(shell "$(NVCC)" --list-gpu-code))
endif

# With no GPU, the build is for the stand-in driver's. Any GPU can also run the PTX.
GPU_ARCHS = $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | tr -d .)
ARCH ?= $(or $(sort $(filter $(KNOWN_ARCHS),$(GPU_ARCHS))),90)
ARCHS := $(ARCH:all=$(filter $(KNOWN_ARCHS),75 80 90 100 110 120))
DRIVER := $(firstword $(shell /sbin/ldconfig -p | sed -n 's/.*libcuda\.so\.1 .*64.* => //p') \
	$(wildcard $(addsuffix /libcuda.so.1,$(subst :, ,$(LD_LIBRARY_PATH)))))
# With _GNU_SOURCE, glibc 2.42 declares an rsqrt that clashes with nvcc's.
HOST_FLAGS := -U_GNU_SOURCE -D_DEFAULT_SOURCE
NVCCFLAGS := -std=c++17 $(HOST_FLAGS) $(if $(filter 1,$(DEBUG)),-G,-lineinfo) $(EXTRA_FLAGS)
CUDA_INCLUDE = $(shell "$(NVCC)" --dryrun -E -x cu /dev/null 2>&1 \
	| sed -n 's/.* INCLUDES="-I\([^"]*\)".*/\1/p')

OUT_DIR ?= pyhough/cubins
LIBRARIES := $(basename $(notdir $(wildcard cuda/*.cu)))
HEADERS := $(wildcard cuda/*.cuh cuda/*/*.cuh)
INCLUDED_BY = $(filter %.cuh,$(shell $(CXX) -MM -MG -x c++ $(wildcard $(1)) /dev/null))
CUBINS := $(foreach arch,$(ARCHS),$(LIBRARIES:%=$(OUT_DIR)/sm_$(arch)/%.cubin))
PTX := $(LIBRARIES:%=$(OUT_DIR)/compute_75/%.ptx)

.PHONY: cubins c install examples generate demo test test-lowest lint bench memcheck racecheck standin cuda-include clean always
.SECONDEXPANSION:
.DELETE_ON_ERROR:

# A cubin that an earlier build left would be loaded in place of a fresh one, or of the PTX.
LEFT_OVER = $(filter-out $(CUBINS),$(wildcard $(OUT_DIR)/sm_*/lib*.cubin))
cubins: $(CUBINS) $(PTX) $(OUT_DIR)/parallel_copy.so $(OUT_DIR)/inject.so
	$(if $(LEFT_OVER),rm $(LEFT_OVER) && find $(sort $(dir $(LEFT_OVER))) -empty -delete)

-include tests/standin/rules.mk

$(OUT_DIR)/%.cubin: cuda/$$(*F).cu $$(call INCLUDED_BY,cuda/$$(*F).cu) $(OUT_DIR)/built-with
	@mkdir -p $(@D)
	"$(NVCC)" $(NVCCFLAGS) -cubin -arch=$(*D) -o $@ $<

$(OUT_DIR)/%.ptx: cuda/$$(*F).cu $$(call INCLUDED_BY,cuda/$$(*F).cu) $(OUT_DIR)/built-with
	@mkdir -p $(@D)
	"$(NVCC)" $(NVCCFLAGS) -ptx -arch=$(*D) -o $@ $<

$(OUT_DIR)/parallel_copy.so: pyhough/arrays/parallel_copy.c
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -Wextra -shared -fPIC -pthread -o $@ $<

# An empty library stands in for libcuda, which the program will have loaded, so this needs no driver.
$(OUT_DIR)/inject.so: pyhough/cases/inject.c pyhough/cases/cupti.h | $(TOOLKIT)
	@mkdir -p $(@D)
	$(CC) -shared -Wl,-soname,libcuda.so.1 -o $@.driver -x c /dev/null
	$(CC) -O2 -Wall -Wextra -shared -fPIC -pthread -isystem "$(CUDA_INCLUDE)" -o $@ $< \
		-Wl,--no-as-needed,-z,lazy $@.driver -ldl
	@rm $@.driver

# The CUDA version, which pyhough compares with the driver's, and the flags. A change rebuilds all.
$(OUT_DIR)/built-with: always | $(TOOLKIT)
	@mkdir -p $(@D)
	@now="$$("$(NVCC)" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p') $(NVCCFLAGS)"; \
		[ "$$now" = "$$(cat $@ 2>/dev/null)" ] || echo "$$now" > $@

generate: $(ENVIRONMENT) | $(TOOLKIT)
	"$(PYTHON)" -m tools.generate "$(CUDA_INCLUDE)"

# With no driver here, they link against the stand-in, and run wherever there is one.
LIBCUDA ?= $(or $(DRIVER),build/standin/libcuda.so.1)
include c/rules.mk

examples: cubins $(patsubst examples/c/%.c,build/examples/%,$(wildcard examples/c/*.c))
build/examples/hough: examples/c/hough.c | $$(LIBCUDA) $(TOOLKIT)
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -Wextra -isystem "$(CUDA_INCLUDE)" -DCUBINS='"$(abspath $(OUT_DIR))"' \
		-o $@ $< "$(LIBCUDA)" -lm

vpath %.c examples/c benchmarks
build/examples/%: %.c examples/c/common.h build/c/libpyhough.so
	@mkdir -p $(@D)
	$(CC) -O2 -Wall -Wextra -Ic -Ipyhough/include -isystem "$(CUDA_INCLUDE)" -o $@ $< \
		-Lbuild/c -lpyhough -Wl,-rpath,'$$ORIGIN/../c' "$(LIBCUDA)" -lm

# With no driver, the NumPy reference runs, which needs no cubin.
demo: $(if $(DRIVER),cubins) $(ENVIRONMENT:test.installed=run.installed)
	@mkdir -p build/demo
	"$(PYTHON)" -m pyhough data/brick.png -o build/demo --max-lines 20
	"$(PYTHON)" -m pyhough stereo data/motorcycle_left.png data/motorcycle_right.png -n 64 \
		--truth data/motorcycle_truth.png --truth-scale 256 -o build/demo
	@echo "The pictures are in build/demo."

test: cubins standin c $(if $(SANITIZE),,examples) $(ENVIRONMENT)
	CUDA_INCLUDE="$(CUDA_INCLUDE)" $(STANDIN_ENV) "$(PYTHON)" -m pytest -n 2 --dist worksteal $(ARGS)

test-lowest: cubins standin build/lowest/installed
	CUDA_INCLUDE="$(CUDA_INCLUDE)" build/lowest/bin/python -m pytest -n 2 --dist worksteal \
		tests/files tests/test_cli.py $(addprefix tests/engine/test_,driver.py dlpack.py capture.py) \
		tests/runner/test_module.py tests/runner/test_any_kernel.py $(ARGS)

bench: cubins $(ENVIRONMENT)
	"$(PYTHON)" -m benchmarks.speed $(ARGS)

# Without the padding, an overrun into the pool's next buffer goes unseen. Backtraces keep
# Python's frames alive, which the leak tests would report.
SANITIZED_TESTS = --error-exitcode 1 --report-api-errors no --show-backtrace no \
	"$(PYTHON)" -m pytest -q -m "not spawns and not gpu and not overlaps" $(ARGS)
memcheck: cubins c $(USER_PTX) $(ENVIRONMENT)
	PYHOUGH_EXACT_BUFFERS=1 compute-sanitizer --tool memcheck --padding 1024 $(SANITIZED_TESTS)

# It loses track of launches in the soak test. These run every kernel.
racecheck: cubins c $(USER_PTX) $(ENVIRONMENT)
	compute-sanitizer --tool racecheck $(SANITIZED_TESTS) tests/jobs \
		tests/engine/test_batches.py tests/engine/test_ranges.py tests/files/test_gpu_png.py

C_SOURCES := $(wildcard c/*.[ch] benchmarks/*.c cuda/*.cu pyhough/*/*.c pyhough/cases/*.h examples/c/*.[ch] examples/*.cu examples/*/*.cu tests/standin/*.cpp tests/standin/*.h tests/*.cu tests/*/*.cu)
lint: $(ENVIRONMENT:test.installed=dev.installed)
	"$(PYTHON)" -m ruff check .
	"$(PYTHON)" -m ruff format --check .
	"$(PYTHON)" -m mypy
	"$(dir $(PYTHON))clang-format" --dry-run --Werror $(C_SOURCES) $(HEADERS)

cuda-include: | $(TOOLKIT)
	@echo "$(CUDA_INCLUDE)"

clean:
	rm -rf build $(OUT_DIR)

# The environment holds the requirements alone. pyhough itself runs from the checkout.
.venv/bin/python:
	python3 -m venv .venv

REQUIREMENTS_run := p["project"]["dependencies"]
REQUIREMENTS_test := $(REQUIREMENTS_run) + p["project"]["optional-dependencies"]["test"]
REQUIREMENTS_dev := $(REQUIREMENTS_test) + p["project"]["optional-dependencies"]["dev"]
REQUIREMENTS_nvcc := p["build-system"]["requires"]
.venv/%.installed: pyproject.toml | .venv/bin/python
	.venv/bin/python -c 'import tomllib; p = tomllib.load(open("$<", "rb")); \
		print(*$(REQUIREMENTS_$*), sep="\n")' > .venv/$*.txt
	flock .venv .venv/bin/python -m pip install --quiet --requirement .venv/$*.txt
	@touch $@

# Each lower bound becomes the very version. OpenCV and Dask serve only the tests.
build/lowest/installed: $(ENVIRONMENT)
	python3 -m venv --without-pip $(@D)
	sed '/^opencv/!s/>=/==/; /^dask/d' .venv/test.txt > $(@D)/requirements.txt
	"$(PYTHON)" -m pip --python $(@D)/bin/python install --quiet --requirement $(@D)/requirements.txt
	@touch $@

