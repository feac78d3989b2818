// The Hough transform, two ways. A C programmer should start with the classic kernels.
#include "classic/kernels.cuh"
#include "hough/compact.cuh"
#include "hough/peaks.cuh"
#include "hough/rank.cuh"
#include "hough/search.cuh"
#include "hough/vote.cuh"
