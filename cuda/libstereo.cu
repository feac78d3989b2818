// Belief-propagation stereo. plain.cuh is the version to read and port; packed.cuh is the fast one.
#include "stereo/packed.cuh"
#include "stereo/plain.cuh"
#include "stereo/views.cuh"
