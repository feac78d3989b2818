// The search along one more axis, for volumes, signed maps and labels.
//
// A pass reads [outer][along][inner] and writes [outer][inner][along], so the second pass of a
// volume undoes the first one's transposition, and both read and write adjacent values.
#pragma once

#include "sides.cuh"

// What a pass writes. An earlier one writes squares, or with tracking, sites.
constexpr int kForNextPass = 0, kAsSquares = 1, kAsRoots = 2;
constexpr u32 kNoPlace = 0xffff;

// The host shares this struct.
struct PassSettings {
    AxisLines axis;
    double spacingFirst, spacingInner, spacingAlong;
    u32 firstColumns, endColumns;  // of the first axis's words, and of this one's
    u32 sitesAreZero, tileLines;
    i32 writes;
};

struct Pass {
    PackedAxis first;                 // the first axis, whose lines are [along][inner]
    const u32* __restrict__ earlier;  // or what the pass before wrote
    PackedAxis ends;                  // the changes along this axis, if any count
    Voxels voxels;                    // for their signs
    u32 lines;
    int length, marks, writes;
    double spacingFirst, spacingInner, spacingAlong;
    u32* __restrict__ out;
    i32* __restrict__ indices;
};

// A voxel's nearest site so far: its places on the first axis, and on the inner one after a pass.
struct Site {
    u32 first, inner;
};

struct LineOfPass {
    u32 number, outer, inner;

    DEVICE LineOfPass(const Pass& pass, u32 number)
        : number(number), outer(number / pass.voxels.inner), inner(number % pass.voxels.inner) {}

    DEVICE u32 earlierAt(const Pass& pass, int k) const {
        return pass.earlier[(outer * pass.length + k) * pass.voxels.inner + inner];
    }

    DEVICE Reach reachAt(const Pass& pass, int k) const {
        return pass.first.reach(k * pass.voxels.inner + inner, outer, pass.marks >= kMarksCrossing);
    }

    DEVICE Site siteAt(const Pass& pass, int k) const {
        if (pass.earlier) {
            const u32 both = earlierAt(pass, k);
            return {both >> 16, both & 0xffff};
        }
        const Reach reach = reachAt(pass, k);
        return {reach.distance() >= kFar ? kNoPlace : outer + reach.offset(), inner};
    }

    // Returns the squared distance to a site across the line, in this metric's steps along it.
    template <class T>
    DEVICE T riseTo(const Pass& pass, Site site) const {
        const T first = int(site.first - outer), beside = int(site.inner - inner);
        if constexpr (sizeof(T) == 4) {
            return site.first == kNoPlace ? SquarePixels::kNoSite : first * first + beside * beside;
        } else {
            const double a = first * (pass.spacingFirst / pass.spacingAlong);
            const double b = beside * (pass.spacingInner / pass.spacingAlong);
            return site.first == kNoPlace ? INFINITY : a * a + b * b;
        }
    }

    // Returns that for each of the four columns from k. No branch lies between the loads, so that
    // they overlap.
    template <class T, bool Tracks>
    DEVICE Quad<T> risesFrom(const Pass& pass, int k) const {
        Quad<T> rises;
        auto fill = [&](auto riseAt) {
#pragma unroll
            for (int i = 0; i < 4; i++) rises.at[i] = riseAt(min(k + i, pass.length - 1));
        };
        if constexpr (Tracks)
            fill([&](int at) { return riseTo<T>(pass, siteAt(pass, at)); });
        else if (pass.earlier)
            fill([&](int at) { return earlierAt(pass, at); });
        else
            fill([&](int at) { return SquarePixels().rise(reachAt(pass, at).distance()); });
        // A repeat of the last column changes no distance, but it must not be taken for a site.
#pragma unroll
        for (int i = 1; i < 4; i++)
            if (Tracks && k + i >= pass.length) rises.at[i] = riseTo<T>(pass, {kNoPlace, inner});
        return rises;
    }

    DEVICE bool isSet(const Pass& pass, int x) const {
        const Voxels& v = pass.voxels;
        return isNonzero(
            v.first + outer * v.strideOuter + inner * v.strideInner + x * v.strideAlong, v.size,
            v.isFloat);
    }
};

DEVICE void writeSquare(const Pass& pass, const LineOfPass& line, int x, int squared,
                        bool sitesAreZero) {
    if (pass.ends.words)
        squared =
            min(squared, SquarePixels().rise(pass.ends.reach(line.number, x, true).distance()));
    // The line's start is added first, so that a span's four voxels share one address.
    u32& out = (pass.out + line.number * pass.length)[x];
    const bool isSet =
        pass.writes != kForNextPass && pass.marks >= kMarksCrossing && line.isSet(pass, x);
    out = pass.writes == kForNextPass
              ? squared
              : resultOf(squared, pass.writes == kAsSquares, pass.marks, isSet, sitesAreZero);
}

// Writes a voxel's result from its nearest site, which is in column k of the line.
template <class T>
DEVICE void writeSite(const Pass& pass, const LineOfPass& line, int x, int k, bool sitesAreZero) {
    Site site = line.siteAt(pass, min(k, pass.length - 1));
    if (pass.ends.words) {
        const Reach end = pass.ends.reach(line.number, x, true);
        if (end.distance() < kFar &&
            T(end.distance()) * T(end.distance()) <
                line.riseTo<T>(pass, site) + T(k - x) * T(k - x) * (site.first != kNoPlace))
            site = {line.outer, line.inner}, k = x + end.offset();
    }
    const u32 voxel = line.number * pass.length + x;
    if (pass.writes == kForNextPass) {
        pass.out[voxel] = site.first << 16 | k;
        return;
    }
    const bool isSet = pass.marks >= kMarksCrossing && line.isSet(pass, x);
    if (pass.marks == kMarksOtherLabel && !isSet) site = {line.outer, line.inner}, k = x;
    const bool none = site.first == kNoPlace;
    const double a = int(site.first - line.outer) * pass.spacingFirst;
    const double b = int(site.inner - line.inner) * pass.spacingInner;
    const double c = (k - x) * pass.spacingAlong, squared = a * a + b * b + c * c;
    pass.out[voxel] = pass.writes == kAsSquares
                          ? none ? ~0u : u32(squared)
                          : withSign(none ? INFINITY : float(sqrt(squared)),
                                     pass.marks == kMarksCrossing && isSet != sitesAreZero);
    if (!pass.indices) return;
    const u64 plane = pass.lines * pass.length;
    pass.indices[voxel] = none ? -1 : int(site.first);
    if (pass.earlier) pass.indices[plane + voxel] = none ? -1 : int(site.inner);
    pass.indices[(pass.earlier ? 2 : 1) * plane + voxel] = none ? -1 : k;
}

// A block owns `tileLines` lines at a time. Its warps share out their anchors and spans; or, for
// lines of one span, a thread owns a voxel and tries every column.
template <class Metric, bool Tracks>
DEVICE void searchTiles(const Pass& pass, u32 tileLines, bool sitesAreZero,
                        Quad<typename Metric::Value>* f, u16* anchors) {
    using T = typename Metric::Value;
    using Line = Envelope<Metric>;
    // An odd pitch puts adjacent lines in different banks.
    const int quads = (pass.length + 3) / 4;
    const int pitch = quads | 1;
    const int spans = spansOf(pass.length);
    const int middle = pass.length / 2;
    const int warp = __shfl_sync(kAllLanes, warpIndex(), 0), warps = blockDim.x / kWarp;
    const u32 shift = __ffs(tileLines) - 1;
    auto write = [&](const Line& row, const LineOfPass& line, int x, typename Line::Best best) {
        if constexpr (Tracks)
            writeSite<T>(pass, line, x, row.columnIn(best.quad, x), sitesAreZero);
        else
            writeSquare(pass, line, x, row.squareOf(best, x), sitesAreZero);
    };

    for (u32 firstLine = blockIdx.x << shift; firstLine < pass.lines;
         firstLine += gridDim.x << shift) {
        const u32 count = min(tileLines, pass.lines - firstLine);
        const u32 mine = threadIdx.x & (tileLines - 1);
        if (mine < count) {
            const LineOfPass line(pass, firstLine + mine);
#pragma unroll 2
            for (int quad = threadIdx.x >> shift; quad < quads; quad += blockDim.x >> shift) {
                Quad<T> q = line.risesFrom<T, Tracks>(pass, 4 * quad);
#pragma unroll
                for (int i = 0; i < 4; i++) {
                    const T k = 4 * quad + i - middle;
                    q.at[i] += k * k;
                }
                f[mine * pitch + quad] = q;
            }
        }
        if (spans > 1 && threadIdx.x < count)
            anchors[mine * (spans + 1)] = 0, anchors[mine * (spans + 1) + spans] = quads - 1;
        __syncthreads();

        if (spans == 1) {
            const u32 reciprocal = (1u << 24) / pass.length + 1;
            for (u32 i = threadIdx.x; i < count * pass.length; i += blockDim.x) {
                const u32 which = u64(i) * reciprocal >> 24, x = i - which * pass.length;
                const Line row = {f + which * pitch, middle};
                write(row, LineOfPass(pass, firstLine + which), x,
                      row.template among<Tracks>(x, 0, quads - 1));
            }
        } else {
            for (int step = coarsestStep(spans); step; step /= 4) {
                for (int task = warp; (task >> shift) * 4 * step + step < spans; task += warps)
                    if (const u32 which = task & (tileLines - 1); which < count)
                        Line{f + which * pitch, middle}.placeAnchors(anchors + which * (spans + 1),
                                                                     (task >> shift) * 4 * step,
                                                                     step, pass.length);
                __syncthreads();
            }
            for (int task = warp; task >> shift < spans; task += warps) {
                const u32 which = task & (tileLines - 1);
                if (which >= count) continue;
                const Line row = {f + which * pitch, middle};
                const LineOfPass line(pass, firstLine + which);
                row.template solveSpan<Tracks>(
                    anchors + which * (spans + 1), task >> shift, pass.length,
                    [&](int x, auto best) { write(row, line, x, best); });
            }
        }
        __syncthreads();
    }
}

// The last argument fixes parameters that the caller knows, so that the compiler drops their tests.
#define LINE_KERNEL(name, Metric, tracks, ...)                                                     \
    KERNEL __launch_bounds__(1024, 1)                                                              \
        name(const u8* source, PassSettings settings, const u32* firstWords, const u32* firstGaps, \
             const u32* earlier, const u32* endWords, const u32* endGaps, u8* spill, u32* out,     \
             i32* indices) {                                                                       \
        __VA_ARGS__;                                                                               \
        using Q = Quad<Metric::Value>;                                                             \
        const AxisLines axis = settings.axis;                                                      \
        const u64 image = blockIdx.y, before = image * (axis.lines * axis.length);                 \
        const u64 tileQuads = settings.tileLines * ((axis.length + 3) / 4 | 1);                    \
        const PackedAxis first = {firstWords, firstGaps, settings.firstColumns};                   \
        const PackedAxis ends = {endWords, endGaps, settings.endColumns};                          \
        const Pass pass = {first.ofImage(image, axis.lines / axis.inner),                          \
                           earlier ? earlier + before : nullptr,                                   \
                           ends.ofImage(image, axis.length),                                       \
                           Voxels::of(source, image, axis),                                        \
                           axis.lines,                                                             \
                           axis.length,                                                            \
                           axis.marks,                                                             \
                           settings.writes,                                                        \
                           settings.spacingFirst,                                                  \
                           settings.spacingInner,                                                  \
                           settings.spacingAlong,                                                  \
                           out + before,                                                           \
                           indices ? indices + (earlier ? 3 : 2) * before : nullptr};              \
        const bool spills = tracks && spill;                                                       \
        Q* f = spills ? reinterpret_cast<Q*>(spill) + (image * gridDim.x + blockIdx.x) * tileQuads \
                      : dynamicShared<Q>();                                                        \
        searchTiles<Metric, tracks>(                                                               \
            pass, settings.tileLines, settings.sitesAreZero, f,                                    \
            reinterpret_cast<u16*>(dynamicShared<Q>() + (spills ? 0 : tileQuads)));                \
    }

// The first two are the passes of a volume's plain distances, and a sixth faster than the third.
// Launch: (lines / tileLines or fewer, n) of a multiple of 32 and of tileLines, which is a power
// of 2. Shared, for each line: 16 x (length / 4, made odd), or 32 x if spaced, and 2 x (length /
// kSpan + 1).
// Needs: n x lines x length words out. The last two track sites. They also take indices, with a
// plane for each axis, and `spill` with a tile for each block in place of the first part of shared
// memory.
LINE_KERNEL(searchLinesFirst, SquarePixels, false, endWords = earlier = nullptr,
            settings.axis.marks = kMarksZero, settings.writes = kForNextPass)
LINE_KERNEL(searchLinesLast, SquarePixels, false, endWords = nullptr,
            settings.axis.marks = kMarksZero, settings.writes = kAsRoots)
LINE_KERNEL(searchLines, SquarePixels, false, )
LINE_KERNEL(trackLines, SquarePixels, true, )
LINE_KERNEL(trackLinesSpaced, SpacedPixels, true, )
