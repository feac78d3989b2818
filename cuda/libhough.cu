// Finding lines, three ways. A C programmer should start with the classic kernels.
#include "hough/classic.cuh"
#include "hough/peaks.cuh"
#include "hough/refined_choose.cuh"
#include "hough/refined_edges.cuh"
#include "hough/refined_fit.cuh"
#include "hough/refined_vote.cuh"
#include "hough/standard.cuh"
