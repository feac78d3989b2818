// The vertical distances, kept as two words for each 32 pixels of a column.
#pragma once

#include "../common/bytes.cuh"

constexpr int kBand = 32;
constexpr u32 kFar = 65535;  // This is the gap where there is no site.
static_assert(kMaxSide + kBand < kFar, "a real gap is never taken for none");

// A thread owns 4 columns of one band. The padding up to `columns` has no sites.
// Launch: (columns / 256, bands, n) of 64.
// Needs: columns = w rounded up to a multiple of 32, and bands = h / 32; sites of
// [n][bands][columns].
KERNEL packColumns(const u8* __restrict__ mask, i64 strideImage, i64 pitch, i32 width, i32 height,
                   u32 columns, u32 sitesAreZero, u32* __restrict__ sites) {
    mask += blockIdx.z * strideImage, sites += u64(blockIdx.z) * (gridDim.y * columns);
    const int x = 4 * globalThread(), top = blockIdx.y * kBand, rows = min(kBand, height - top);
    if (u32(x) >= columns) return;
    const u8* first = mask + top * pitch + x;
    const bool aligned = (reinterpret_cast<u64>(mask) | pitch) % 4 == 0;
    u32 octets[4] = {};  // byte c of octet i holds rows 8i to 8i + 7 of column c
    auto gather = [&](auto load) {
#pragma unroll
        for (int y = 0; y < kBand; y++)
            octets[y / 8] |= nonzeroBytes(load(first + min(y, rows - 1) * pitch)) >> (7 - y % 8);
    };
    if (aligned && x + 4 <= width) {
        gather([](const u8* at) { return *reinterpret_cast<const u32*>(at); });
    } else {
        const int last = width - 1 - x;
        gather([&](const u8* at) {
            return packBytes(at[min(0, last)], at[min(1, last)], at[min(2, last)],
                             at[min(3, last)]);
        });
    }
    u32 words[4];
#pragma unroll
    for (int c = 0; c < 4; c++) {
        const u32 nonzero = packBytes(octets[0] >> 8 * c, octets[1] >> 8 * c, octets[2] >> 8 * c,
                                      octets[3] >> 8 * c);
        words[c] = x + c < width ? (sitesAreZero ? ~nonzero : nonzero) & ~0u >> (kBand - rows) : 0;
    }
    *reinterpret_cast<uint4*>(sites + blockIdx.y * columns + x) =
        make_uint4(words[0], words[1], words[2], words[3]);
}

// Writes each word's gaps: from its first row up to a site, and above those 16 bits, from its last
// row down to one. A block owns 32 columns, a lane one of them, and a warp a share of the bands.
// Launch: (columns / 32, n) of whole warps, up to 1024.
// Needs: gaps of [n][bands][columns][2].
KERNEL __launch_bounds__(1024)
    linkBands(const u32* __restrict__ sites, u32 columns, i32 bands, u16* __restrict__ gaps) {
    const u64 before = u64(blockIdx.y) * (bands * columns);
    sites += before, gaps += 2 * before;
    constexpr int kNone = 1 << 20;
    __shared__ int firstSite[kWarp][kWarp], lastSite[kWarp][kWarp];
    const int warps = blockDim.x / kWarp, share = (bands + warps - 1) / warps;
    const int from = warpIndex() * share, to = min(from + share, bands);
    const u32 x = blockIdx.x * kWarp + laneIndex();
    int above = -kNone, below = kNone;
#pragma unroll 4
    for (int band = from; band < to; band++) {
        if (const u32 word = sites[band * columns + x]) {
            below = min(below, band * kBand + __ffs(word) - 1);
            above = band * kBand + 31 - __clz(word);
        }
    }
    firstSite[warpIndex()][laneIndex()] = below, lastSite[warpIndex()][laneIndex()] = above;
    __syncthreads();

    above = -kNone, below = kNone;
    for (u32 w = 0; w < warpIndex(); w++) above = max(above, lastSite[w][laneIndex()]);
    for (int w = warpIndex() + 1; w < warps; w++) below = min(below, firstSite[w][laneIndex()]);
#pragma unroll 4
    for (int down = from, up = to - 1; down < to; down++, up--) {
        gaps[2 * (down * columns + x)] = min(down * kBand - above, int(kFar));
        gaps[2 * (up * columns + x) + 1] = min(below - (up * kBand + 31), int(kFar));
        if (const u32 word = sites[down * columns + x]) above = down * kBand + 31 - __clz(word);
        if (const u32 word = sites[up * columns + x]) below = up * kBand + __ffs(word) - 1;
    }
}

// The way from a pixel to the nearest site on its column, given its word and its row in that.
// A word may mark changes instead. Each is marked on its later pixel, and a site lies past it.
struct Reach {
    u32 back, forth;

    DEVICE Reach(u32 word, u32 gaps, int row, bool marksChanges = false) {
        const u32 over = word << (31 - row), under = word >> row & ~u32(marksChanges);
        // Where no bit is set, __ffs gives 0, and so the first operand is the largest number.
        back = min(__ffs(__brev(over)) - 1u, (gaps & 0xffff) + row) + marksChanges;
        forth = min(__ffs(under) - 1u, (gaps >> 16) + 31 - row);
    }

    DEVICE u32 distance() const { return min(back, forth); }
    DEVICE int offset() const { return back <= forth ? -int(back) : int(forth); }
};
