# `make run` builds replay.c and runs it. It exits 0 only if every output matches.
# Set CUDA_INCLUDE (the folder of cuda.h) or LIBCUDA if they are not found, and GPU to pick one.

CUDA_HOME ?= /usr/local/cuda
CUDA_INCLUDE ?= $(CUDA_HOME)/include
LIBCUDA ?= $(firstword $(wildcard $(addsuffix /libcuda.so.1,$(subst :, ,$(LD_LIBRARY_PATH)))) \
	$(shell /sbin/ldconfig -p | sed -n 's/.*libcuda\.so\.1 .*64.* => //p') -lcuda)
GPU ?= 0

replay: replay.c replay.h
	$(CC) -std=c99 -Wall -g -isystem "$(CUDA_INCLUDE)" -o $@ replay.c $(LIBCUDA)

.PHONY: run
run: replay
	./replay $(GPU)
