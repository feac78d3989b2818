// Belief-propagation stereo. plain.cuh is the version to read and port. packed.cuh is the fast one
// for the classic preset, and guided.cuh for the others.
#include "stereo/align.cuh"
#include "stereo/finish.cuh"
#include "stereo/guided.cuh"
#include "stereo/packed.cuh"
#include "stereo/plain.cuh"
#include "stereo/subpixel.cuh"
#include "stereo/views.cuh"
