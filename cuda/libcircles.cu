// Circles: edges vote for centres on each level of a pyramid, and each guess is fitted down to full
// size.
#include "circles/blobs.cuh"
#include "circles/centres.cuh"
#include "circles/choose.cuh"
#include "circles/follow.cuh"
#include "circles/pyramid.cuh"
