// Canny's edges, equal to OpenCV's. blockIdx.z is the image of a batch.
#include "canny/hysteresis.cuh"
#include "canny/peaks.cuh"
#include "canny/thresholds.cuh"
