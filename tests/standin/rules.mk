# The stand-in driver, and each .cu file compiled for it by g++. SANITIZE=1 adds ASan and UBSan.

STANDIN := build/standin$(if $(SANITIZE),-sanitized)
STANDIN_FLAGS = -std=c++17 -O2 -fPIC -ffp-contract=off -fno-strict-aliasing -Wall \
	-Wno-unknown-pragmas -Wno-unused-function -Wno-maybe-uninitialized \
	-isystem "$(CUDA_INCLUDE)" -fno-sanitize-recover=all \
	-fsanitize=$(if $(SANITIZE),address -fsanitize=undefined -O1 -g1 --param asan-stack=0,alignment)
ifdef SANITIZE
STANDIN_ENV := PYHOUGH_STANDIN=$(STANDIN) PYHOUGH_EXACT_BUFFERS=1 ASAN_OPTIONS=detect_leaks=0 \
	LD_PRELOAD="$(shell $(CXX) -print-file-name=libasan.so) $(shell $(CXX) -print-file-name=libstdc++.so)"
endif
STANDIN_HEADERS := $(wildcard tests/standin/*.h)
USER_KERNELS := $(basename $(notdir $(wildcard tests/*.cu examples/*.cu)))
USER_PTX := $(USER_KERNELS:%=build/%.ptx)
vpath %.cu cuda tests examples

standin: $(STANDIN)/libcuda.so.1 $(LIBRARIES:%=$(STANDIN)/%.so) \
	$(USER_KERNELS:%=$(STANDIN)/%.so) $(USER_PTX)

$(STANDIN)/libcuda.so.1: $(wildcard tests/standin/*.cpp) $(STANDIN_HEADERS) | $(TOOLKIT)
	@mkdir -p $(@D)
	@$(CXX) $(STANDIN_FLAGS) $(if $(SANITIZE),-O0) -shared -Wl,-soname,libcuda.so.1,-Bsymbolic -o $@ $(filter %.cpp,$^) -ldl
	@ln -sf libcuda.so.1 $(@D)/libcuda.so
	@ln -sf libcuda.so.1 $(@D)/libcupti.so.13

# The preprocessor finds the kernels, some of which macros define; the list becomes a table.
$(STANDIN)/%.so: %.cu $$(call INCLUDED_BY,cuda/$$*.cu) $(STANDIN_HEADERS) | $(STANDIN)/libcuda.so.1
	@echo "stand-in: $<"
	@{ echo '#include "$<"'; echo 'extern "C" const standin::Kernel standinKernels[] = {'; \
	  $(CXX) -E -P -x c++ -isystem "$(CUDA_INCLUDE)" \
	    -include tests/standin/device.h -DSTANDIN_LIST_KERNELS $< | tr '\n' ' ' \
	  | grep -oE 'STANDIN_KERNEL +void +\w+' | sed -E 's/.* (\w+)$$/standin::describe<\1>("\1"),/'; \
	  echo '{}};'; } > $(@:.so=.cpp)
	@$(CXX) $(STANDIN_FLAGS) -shared -I. -include tests/standin/device.h -o $@ $(@:.so=.cpp) \
		-L$(@D) -lcuda -Wl,-rpath,'$$ORIGIN'

build/%.ptx: %.cu | $(TOOLKIT)
	@mkdir -p $(@D)
	"$(NVCC)" $(HOST_FLAGS) -lineinfo -ptx -arch=compute_75 -o $@ $<
