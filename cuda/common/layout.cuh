// How a stack of images of any type lies in memory.
#pragma once

#include "common.cuh"

// The host shares this struct.
struct ImageLayout {
    i64 strideImage, strideY, strideX, strideChannel;  // in bytes
    i32 width, height;
    u32 channels;
    u32 kind, size;  // NumPy's letter for an element's type (b, u, i or f), and its bytes

    DEVICE const u8* pixel(const u8* source, u32 image, u32 x, u32 y) const {
        return source + image * strideImage + y * strideY + x * strideX;
    }
};
