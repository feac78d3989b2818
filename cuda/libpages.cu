// Scanned pages: how far one is turned, and turning it back.
#include "pages/skew.cuh"
#include "pages/turn_bytes.cuh"
