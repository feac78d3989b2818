// The default line detector, and the edges that a page's skew starts from.
#include "lines/claims.cuh"
#include "lines/edges.cuh"
#include "lines/faint.cuh"
#include "lines/flanks.cuh"
#include "lines/peaks.cuh"
#include "lines/report.cuh"
#include "lines/ridges.cuh"
#include "lines/strokes.cuh"
