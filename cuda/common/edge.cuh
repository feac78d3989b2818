// A pixel of the edge map of lines and pages.
#pragma once

#include "gradients.cuh"

// From the low bits it has its direction, its axis, 7 bits of place and 11 of size. 0 is no edge.
struct Edge {
    static constexpr u32 kTaken = 1 << 30;       // A flank of the first round has it.
    static constexpr u32 kExplained = 1u << 31;  // It lies on a flank, so it is no clutter.
    u32 bits;

    DEVICE static Edge of(u32 direction, bool alongX, u32 place, u32 magnitude) {
        return {direction | alongX << 11 | place << 12 | magnitude / 16 << 19};
    }
    DEVICE int direction() const { return bits & 2047; }
    DEVICE bool alongX() const { return bits >> 11 & 1; }
    // Returns how far it lies from the pixel's centre along its axis, in parts of kPixel.
    DEVICE int offset() const { return 2 * (bits >> 12 & 127) + 1 - kPixel / 2; }
    DEVICE int size() const { return bits >> 19 & 2047; }
};
