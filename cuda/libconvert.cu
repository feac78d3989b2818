// Brings arrays of any type and strides into the packed forms that the tuned kernels use, and back.
// A thread owns a pixel, blockIdx.y is its row, and blockIdx.z its image. Strides are in bytes.
#include "common/elements.cuh"
#include "common/layout.cuh"
#include "convert/guess.cuh"
#include "convert/missing.cuh"

DEVICE u64 rowOfStack() {
    return u64(blockIdx.z) * gridDim.y + blockIdx.y;
}

// `kind` is NumPy's letter for the type: b or u.
DEVICE u32 eightBits(const u8* element, u32 kind) {
    return kind == 'b' && *element ? 255 : *element;
}

DEVICE u32 overWhite(u32 value, u32 alpha, u32 white = 255) {
    return (value * alpha + white * (255 - alpha) + 127) / 255;
}

// Writes gray for one channel, and RGB for three or four. Alpha is laid over white.
// Launch: (w / 256, h, n) of 256.
// Needs: bytes or bools; nwh or 3nwh bytes out.
KERNEL toPixels(const u8* source, ImageLayout image, u8* pixels) {
    const u32 width = image.width;
    const u32 x = globalThread(), y = blockIdx.y, colours = min(image.channels, 3u);
    if (x >= width) return;
    const u8* pixel = image.pixel(source, blockIdx.z, x, y);
    const u32 alpha =
        image.channels == 4 ? eightBits(pixel + 3 * image.strideChannel, image.kind) : 255;
    for (u32 c = 0; c < colours; c++) {
        const u32 value = eightBits(pixel + c * image.strideChannel, image.kind);
        pixels[(rowOfStack() * width + x) * colours + c] = overWhite(value, alpha);
    }
}

// Copies the bytes of a mask where those of a region are not zero, and writes 0 elsewhere.
// Launch: (w / 256, h, n) of 256.
// Needs: nwh bytes out.
KERNEL keepWithin(const u8* mask, i64 strideImage, i64 pitch, const u8* region, i64 strideRegion,
                  i64 regionPitch, u8* kept, u32 width) {
    const u32 x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    const bool inside = region[blockIdx.z * strideRegion + y * regionPitch + x];
    kept[rowOfStack() * width + x] = inside ? mask[blockIdx.z * strideImage + y * pitch + x] : 0;
}

// Adds each image's values to its Survey. Here and below, a thread strides down a column.
// Launch: (w / 256, up to h / kRowsAtOnce, n) of 256.
// Needs: elements aligned to their size; n Surveys, zeroed or from another view of the scene.
KERNEL findExtremes(const u8* source, ImageLayout image, Survey* surveys) {
    const u32 width = image.width, height = image.height;
    const u32 x = globalThread();
    double low = INFINITY, high = -INFINITY, alphaHigh = -INFINITY;
    bool hasMissing = false;
    const u8* top = image.pixel(source, blockIdx.z, x, 0);
    for (u32 y = blockIdx.y * kRowsAtOnce; y < height && x < width; y += gridDim.y * kRowsAtOnce) {
        for (u32 c = 0; c < image.channels; c++) {
            const Column column(top + c * image.strideChannel, image.strideY, y, height, image.kind,
                                image.size);
#pragma unroll
            for (const double value : column.at) {
                hasMissing |= isnan(value);
                if (!isfinite(value)) continue;
                if (c == 3) {
                    alphaHigh = value > alphaHigh ? value : alphaHigh;
                } else {
                    low = value < low ? value : low, high = value > high ? value : high;
                }
            }
        }
    }
    auto warpKey = [](double most) { return warpMax(isfinite(most) ? orderedKey(most) : 0); };
    const u64 lowKey = warpKey(-low), highKey = warpKey(high), alphaKey = warpKey(alphaHigh);
    hasMissing = __ballot_sync(kAllLanes, hasMissing);
    if (laneIndex() != 0) return;
    Survey& survey = surveys[blockIdx.z];
    atomicMax(&survey.negatedLow, lowKey);
    atomicMax(&survey.high, highKey);
    if (alphaKey) atomicMax(&survey.alphaHigh, alphaKey);
    if (hasMissing) atomicMax(&survey.hasMissing, u64(1));
}

// Does what toPixels does, for any type and range. Alpha goes up to its own usual white. Samples of
// two bytes keep 256ths of a level.
// Launch: (w / 256, up to h / kRowsAtOnce, n) of 256.
// Needs: n Surveys, or null for kGivenRange with no alpha; nwh or 3nwh samples out.
KERNEL scalePixels(const u8* source, ImageLayout image, const Survey* surveys, u32 rule,
                   Range given, u32 sampleBytes, u8* pixels) {
    const u32 width = image.width, height = image.height;
    const u32 x = globalThread(), colours = min(image.channels, 3u);
    if (x >= width) return;
    const Survey found = surveys ? surveys[blockIdx.z] : Survey{};
    Range range = rule == kGuessedRange ? found.guessed : given;
    if (rule == kOwnExtremes) range = {-valueOfKey(found.negatedLow), valueOfKey(found.high)};
    const Scale colour(range, sampleBytes == 2 ? 255 * 256 : 255);
    const Scale opacity({0, alphaWhite(image.kind, valueOfKey(found.alphaHigh))}, 255);
    const u8* top = image.pixel(source, blockIdx.z, x, 0);
    u8* out = pixels + (u64(blockIdx.z) * height * width + x) * colours * sampleBytes;
    for (u32 y = blockIdx.y * kRowsAtOnce; y < height; y += gridDim.y * kRowsAtOnce) {
        u32 alpha[kRowsAtOnce];
        if (image.channels == 4) {
            const Column column(top + 3 * image.strideChannel, image.strideY, y, height, image.kind,
                                image.size);
#pragma unroll
            for (u32 i = 0; i < kRowsAtOnce; i++) alpha[i] = opacity.of(column.at[i]);
        }
        for (u32 c = 0; c < colours; c++) {
            const Column column(top + c * image.strideChannel, image.strideY, y, height, image.kind,
                                image.size);
#pragma unroll
            for (u32 i = 0; i < kRowsAtOnce; i++) {
                if (y + i >= height) break;
                const u32 at = (y + i) * width * colours + c;
                u32 value = colour.of(column.at[i]);
                if (image.channels == 4) value = overWhite(value, alpha[i], u32(colour.top));
                if (sampleBytes == 2)
                    reinterpret_cast<u16*>(out)[at] = value;
                else
                    out[at] = value;
            }
        }
    }
}

// Writes 1 where any colour channel is not zero.
// Launch: (w / 256, h, n) of 256.
// Needs: elements aligned to their size; nwh bytes out.
KERNEL toMask(const u8* source, ImageLayout image, u8* mask) {
    const u32 width = image.width;
    const u32 x = globalThread(), y = blockIdx.y;
    if (x >= width) return;
    const u8* pixel = image.pixel(source, blockIdx.z, x, y);
    bool set = false;
    for (u32 c = 0; c < min(image.channels, 3u); c++)
        set |= isNonzero(pixel + c * image.strideChannel, image.size, image.kind == 'f');
    mask[rowOfStack() * width + x] = set;
}

// Copies planes of packed elements into strided ones. Planes and rows stride over the grid.
// Launch: (w / 256, up to h, up to n) of 256.
// Needs: n planes of wh elements of `size` bytes, `planeBytes` apart.
KERNEL scatter(const u8* packed, i64 planeBytes, u32 size, u8* target, i64 stridePlane, i64 strideY,
               i64 strideX, u32 width, u32 height, u32 planes) {
    const u32 x = globalThread();
    if (x >= width) return;
    for (u32 plane = blockIdx.z; plane < planes; plane += gridDim.z) {
        for (u32 y = blockIdx.y; y < height; y += gridDim.y) {
            const u8* from = packed + plane * planeBytes + (u64(y) * width + x) * size;
            u8* to = target + plane * stridePlane + y * strideY + x * strideX;
            for (u32 i = 0; i < size; i++) to[i] = from[i];
        }
    }
}
