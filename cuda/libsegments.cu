// Every straight edge of an image, by seeds that grow into tracks and bid for the edges on them.
#include "segments/claim.cuh"
#include "segments/edges.cuh"
#include "segments/report.cuh"
