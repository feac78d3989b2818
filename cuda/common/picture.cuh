// How the detectors read a picture. They shrink it by a whole factor, to its working pixels.
#pragma once

#include "common.cuh"

// A working pixel has three planes: its luma, and half the excess of red and of blue over that.
struct Colour {
    u32 bits;

    // The luma is in 256ths of a level, and the chromas are in whole levels.
    DEVICE static Colour of(u32 luma, int red, int blue) {
        return {luma | u32(u8(red)) << 16 | u32(blue) << 24};
    }
    DEVICE int luma() const { return bits & 0xffff; }
    // Returns a plane's value in 256ths of a level.
    DEVICE int plane(int number) const {
        return number == 0 ? luma() : i16(bits >> 8 * number & 0xff00);
    }
};

// Gray or RGB with packed rows. A sample of two bytes is in 256ths of a level.
// The host shares this struct.
struct PictureShape {
    i64 pitch;
    i32 width, height, channels, sampleBytes;
};

template <class Sample, int Channels>
struct Picture {
    const u8* __restrict__ pixels;
    PictureShape shape;

    // Returns the mean of a square of pixels. The last row and column repeat.
    DEVICE Colour at(int x, int y, int factor) const {
        u32 sums[3] = {};
        for (int j = 0; j < factor; j++) {
            const u8* row = pixels + min(y * factor + j, shape.height - 1) * shape.pitch;
            for (int i = 0; i < factor; i++) {
                const Sample* pixel = reinterpret_cast<const Sample*>(row) +
                                      min(x * factor + i, shape.width - 1) * Channels;
                for (int c = 0; c < Channels; c++) sums[c] += pixel[c];
            }
        }
        return meanOf(sums, factor * factor);
    }

    // This is `at` with a factor of 2, which loads two bytes at a time. It needs `hasPairs`.
    DEVICE Colour halved(int x, int y) const {
        u32 sums[3] = {};
        for (int j = 0; j < 2; j++) {
            const u8* row = pixels + min(2 * y + j, shape.height - 1) * shape.pitch;
            for (int i = 0; i < Channels; i++) {
                const u32 pair = reinterpret_cast<const u16*>(row)[x * Channels + i];
                sums[2 * i % Channels] += pair & 255, sums[(2 * i + 1) % Channels] += pair >> 8;
            }
        }
        return meanOf(sums, 4);
    }

    DEVICE bool hasPairs() const {
        return sizeof(Sample) == 1 && (u64(pixels) | shape.pitch | shape.width) % 2 == 0;
    }

    DEVICE static Colour meanOf(u32 (&sums)[3], u32 count) {
        const u32 scale = sizeof(Sample) == 1 ? 256 : 1;
        for (int c = 0; c < Channels; c++) sums[c] = (scale * sums[c] + count / 2) / count;
        if (Channels == 1) return {sums[0]};
        const int red = sums[0], green = sums[1], blue = sums[2];
        const int luma = (77 * red + 150 * green + 29 * blue + 128) >> 8;
        return Colour::of(luma, (red - luma + 256) >> 9, (blue - luma + 256) >> 9);
    }
};

// Calls work(picture), which is compiled for each type of pixel, so that its loads can overlap.
template <class Work>
DEVICE void withPicture(const u8* pixels, PictureShape shape, Work work) {
    if (shape.sampleBytes == 1)
        shape.channels == 1 ? work(Picture<u8, 1>{pixels, shape})
                            : work(Picture<u8, 3>{pixels, shape});
    else
        shape.channels == 1 ? work(Picture<u16, 1>{pixels, shape})
                            : work(Picture<u16, 3>{pixels, shape});
}

// A mask of the picture's own size, or null for all of it.
struct Region {
    const u8* mask;
    i64 pitch;
    int width, height;

    // A working pixel goes by its middle.
    DEVICE bool holds(int x, int y, int factor) const {
        return !mask || mask[min(y * factor + factor / 2, height - 1) * pitch +
                             min(x * factor + factor / 2, width - 1)];
    }
};
