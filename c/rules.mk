# The C library, with the cubins inside. SANITIZE=1 adds ASan and UBSan.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^__version__ = "\(.*\)"/\1/p' pyhough/version.py)
SONAME := libpyhough.so.$(basename $(VERSION))
C_BUILD := build/c$(if $(SANITIZE),-sanitized)
C_SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
# A fused multiply-add would round a plan's numbers otherwise than Python does.
C_FLAGS = -std=c11 -O2 -Wall -Wextra -ffp-contract=off -fPIC -fvisibility=hidden $(C_SANITIZERS) \
	-Ipyhough/include -isystem "$(CUDA_INCLUDE)"
C_OBJECTS := $(patsubst c/%.c,$(C_BUILD)/%.o,$(wildcard c/*.c)) \
	$(C_BUILD)/modules.o $(C_BUILD)/parallel_copy.o
LINKED := $(filter-out libdebug liboverlay,$(LIBRARIES))

c: $(C_BUILD)/libpyhough.a $(C_BUILD)/libpyhough.so

$(C_BUILD)/%.o: c/%.c $(wildcard c/*.h pyhough/include/*.h) | $(TOOLKIT)
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) -c -o $@ $<

$(C_BUILD)/parallel_copy.o: pyhough/arrays/parallel_copy.c | $(TOOLKIT)
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) -D_DEFAULT_SOURCE -Dparallel_copy=ph_parallel_copy -pthread -c -o $@ $<

# The list changes with ARCH, so it is written anew each time, and kept if it is the same.
$(C_BUILD)/modules.c: always
	@mkdir -p $(@D)
	@sh c/modules.sh "$(abspath $(OUT_DIR))" "$(LINKED)" "$(ARCHS)" > $@.$$$$ && \
		if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi

$(C_BUILD)/modules.o: $(C_BUILD)/modules.c $(CUBINS) $(PTX)
	$(CC) $(C_FLAGS) -Ic -c -o $@ $<

$(C_BUILD)/libpyhough.a: $(C_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

# Its copying threads outlive a dlclose, so it must stay loaded.
$(C_BUILD)/libpyhough.so: $(C_OBJECTS) | $$(LIBCUDA)
	$(CC) -shared $(C_SANITIZERS) -Wl,-soname,$(SONAME),-z,nodelete -o $@ $^ \
		"$(LIBCUDA)" -pthread -lm
	@ln -sf libpyhough.so $(@D)/$(SONAME)

# The installed header holds the structs too, so that it stands alone.
FILL_IN = sed 's|@PREFIX@|$(abspath $(PREFIX))|; s|@VERSION@|$(VERSION)|; s|@SONAME@|$(SONAME)|; \
	s|@CUDA_INCLUDE@|$(abspath $(CUDA_INCLUDE))|; s|@LIBCUDA@|$(abspath $(LIBCUDA))|'
install: INTO = $(DESTDIR)$(PREFIX)
install: c
	install -d "$(INTO)/include" "$(INTO)/lib/pkgconfig" "$(INTO)/lib/cmake/pyhough"
	sed -e '/#include "structs.h"/{r pyhough/include/structs.h' -e 'd}' c/pyhough.h \
		> "$(INTO)/include/pyhough.h"
	install -m 644 $(C_BUILD)/libpyhough.a "$(INTO)/lib"
	install $(C_BUILD)/libpyhough.so "$(INTO)/lib/$(SONAME)"
	ln -sf $(SONAME) "$(INTO)/lib/libpyhough.so"
	$(FILL_IN) c/pyhough.pc.in > "$(INTO)/lib/pkgconfig/pyhough.pc"
	$(FILL_IN) c/pyhough-config.cmake.in > "$(INTO)/lib/cmake/pyhough/pyhough-config.cmake"
