// Filling the pixels that are NaN, so smoothly that they make no edge.
//
// Level n of a pyramid has a cell for each square of 2^n pixels, with the mean of what is known in
// it. A missing pixel starts from the top level, and blends in each finer one as far as the cells
// around it are known. Both kernels end at once if the picture has no NaN.
#pragma once

#include "../common/layout.cuh"
#include "ranges.cuh"

constexpr int kLevelsAtOnce = 5, kKnownTile = 1 << (kLevelsAtOnce - 1);

struct alignas(8) KnownCell {
    u16 mean[3];  // It is in 256ths of a level.
    u16 isKnown;
};

// One image, its scaled pixels and its pyramid.
struct Holes {
    const u8* source;
    ImageLayout image;
    u8* pixels;
    u32 colours, sampleBytes;
    KnownCell* cells;

    DEVICE Holes(const u8* stack, ImageLayout image, u8* scaled, u32 sampleBytes, KnownCell* all,
                 u32 cellCount)
        : source(stack + blockIdx.z * image.strideImage),
          image(image),
          colours(min(image.channels, 3u)),
          sampleBytes(sampleBytes),
          cells(all + u64(blockIdx.z) * cellCount) {
        pixels = scaled + u64(blockIdx.z) * image.height * image.width * colours * sampleBytes;
    }

    DEVICE int width(int level) const { return ((image.width - 1) >> level) + 1; }
    DEVICE int height(int level) const { return ((image.height - 1) >> level) + 1; }

    DEVICE KnownCell* cellsOf(int level) const {
        KnownCell* first = cells;
        for (int finer = 1; finer < level; finer++) first += width(finer) * height(finer);
        return first;
    }

    DEVICE bool isMissing(int x, int y) const {
        bool found = false;
        const u8* pixel = image.pixel(source, 0, x, y);
        for (u32 c = 0; c < colours; c++)
            found |= isnan(elementAt(pixel + c * image.strideChannel, image.kind, image.size));
        return found;
    }

    DEVICE u32 indexOf(int x, int y) const { return (y * image.width + x) * colours; }

    DEVICE KnownCell pixelAsCell(int x, int y) const {
        KnownCell cell = {{}, !isMissing(x, y)};
        for (u32 c = 0; c < 3; c++) {
            const u32 at = indexOf(x, y) + c % colours;
            cell.mean[c] = sampleBytes == 2 ? reinterpret_cast<u16*>(pixels)[at] : pixels[at] << 8;
        }
        return cell;
    }
};

// Makes up to kLevelsAtOnce levels, from firstLevel on. A block owns a tile of the first of them.
// Launch: (w / 2^firstLevel / kKnownTile, h / 2^firstLevel / kKnownTile, n) of (kKnownTile,
// kKnownTile).
// Needs: what scalePixels wrote; cellCount KnownCells for each image, with the finer levels made.
KERNEL averageKnown(const u8* source, ImageLayout image, const Survey* surveys, u8* pixels,
                    u32 sampleBytes, KnownCell* cells, u32 cellCount, i32 firstLevel,
                    i32 topLevel) {
    if (!surveys[blockIdx.z].hasMissing) return;
    const Holes holes(source, image, pixels, sampleBytes, cells, cellCount);
    for (u32 level = firstLevel, tile = kKnownTile; tile && level <= u32(topLevel);
         level++, tile /= 2) {
        const int x = blockIdx.x * tile + threadIdx.x, y = blockIdx.y * tile + threadIdx.y;
        const bool isMine = threadIdx.x < tile && threadIdx.y < tile;
        if (isMine && x < holes.width(level) && y < holes.height(level)) {
            const KnownCell* finer = holes.cellsOf(level - 1);
            const int width = holes.width(level - 1), height = holes.height(level - 1);
            u32 sums[3] = {}, count = 0;
            for (int i = 0; i < 4; i++) {
                const int column = 2 * x + i % 2, row = 2 * y + i / 2;
                if (column >= width || row >= height) continue;
                const KnownCell part =
                    level == 1 ? holes.pixelAsCell(column, row) : finer[row * width + column];
                count += part.isKnown;
                for (int c = 0; c < 3; c++) sums[c] += part.isKnown * part.mean[c];
            }
            KnownCell cell = {{}, count > 0};
            for (int c = 0; c < 3; c++) cell.mean[c] = (sums[c] + count / 2) / max(count, 1u);
            holes.cellsOf(level)[y * holes.width(level) + x] = cell;
        }
        __syncthreads();
    }
}

// A thread strides down a column.
// Launch: (w / 256, up to h, n) of 256.
// Needs: what averageKnown made.
KERNEL fillMissing(const u8* source, ImageLayout image, const Survey* surveys, u8* pixels,
                   u32 sampleBytes, KnownCell* cells, u32 cellCount, i32 topLevel) {
    const int x = globalThread();
    if (!surveys[blockIdx.z].hasMissing || x >= image.width) return;
    const Holes holes(source, image, pixels, sampleBytes, cells, cellCount);
    for (int y = blockIdx.y; y < image.height; y += gridDim.y) {
        if (!holes.isMissing(x, y)) continue;
        u32 value[3] = {};
        for (int level = topLevel; level >= 1; level--) {
            // The pixel's place among the cells' centres is in 256ths of a cell.
            const int across = ((2 * x + 1) << 7 >> level) - 128;
            const int down = ((2 * y + 1) << 7 >> level) - 128;
            const KnownCell* first = holes.cellsOf(level);
            u32 sums[3] = {};
            for (int i = 0; i < 4; i++) {
                const int column = clamp((across >> 8) + i % 2, 0, holes.width(level) - 1);
                const int row = clamp((down >> 8) + i / 2, 0, holes.height(level) - 1);
                const u32 weight = (i % 2 ? across & 255 : 256 - (across & 255)) *
                                   (i / 2 ? down & 255 : 256 - (down & 255));
                const KnownCell cell = first[row * holes.width(level) + column];
                for (int c = 0; c < 3; c++)
                    sums[c] += weight * (cell.isKnown ? cell.mean[c] : value[c]);
            }
            for (int c = 0; c < 3; c++) value[c] = (sums[c] + (1 << 15)) >> 16;
        }
        for (u32 c = 0; c < 3; c++) {
            const u32 at = holes.indexOf(x, y) + c % holes.colours;
            if (sampleBytes == 2)
                reinterpret_cast<u16*>(holes.pixels)[at] = value[c];
            else
                holes.pixels[at] = (value[c] + 128) >> 8;
        }
    }
}
