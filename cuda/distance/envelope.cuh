// Searching one row for the column that minimises f(k) - 2xk.
//
// It finds the best quad of columns for ever closer anchor pixels, four times closer at each level,
// searching only between the answers of the anchors around them. So a level costs one pass over the
// row, whatever the mask. At the last level, a warp takes the span between two anchors.
#pragma once

#include "columns.cuh"

constexpr int kSpan = 4 * kWarp;

DEVICE int spansOf(int width) {
    return (width + kSpan - 1) / kSpan;
}

// Returns the spans between the anchors of the first level.
DEVICE int coarsestStep(int spans) {
    return spans > 64 ? 64 : spans > 16 ? 16 : spans > 4 ? 4 : 1;
}

template <class T>
struct alignas(16) Quad {
    T at[4];
};

constexpr int kMostSquared = 1200000000;  // The integer kernels take only squares below this.

// Square pixels use exact integers. Columns count from the row's middle, so that sums fit 31 bits.
struct SquarePixels {
    using Value = int;
    static constexpr int kNoSite = kMostSquared;  // above any squared distance in an image
    static constexpr int kWorst = 0x7fffffff;

    DEVICE int rise(u32 g) const { return min(g, 34642u) * min(g, 34642u); }  // 34642² > kNoSite
};

static_assert(1ll * kMaxSide * kMaxSide + 1ll * (kMaxPixels / kMaxSide) * (kMaxPixels / kMaxSide) <
              SquarePixels::kNoSite);

// Returns the float nearest the root. Floats hold integers exactly only up to 2^24.
DEVICE float rootOf(int squared) {
    // The library's sqrtf, less its slow path, which a zero would take.
    const float value = squared, scale = roughInverseSqrt(fmaxf(value, 1)), root = value * scale;
    float nearest = fmaf(fmaf(-root, root, value), 0.5f * scale, root);
    if (squared > 1 << 24)
        nearest = squared >= SquarePixels::kNoSite ? INFINITY : float(sqrt(double(squared)));
    return nearest;
}

struct SpacedPixels {
    using Value = double;
    static constexpr double kWorst = INFINITY;
    double spacingY, spacingX;

    DEVICE double rise(u32 g) const {
        const double scaled = g * (spacingY / spacingX);
        return g >= kFar ? INFINITY : scaled * scaled;
    }
};

// One row's f, in quads of columns. The best quad never moves left as x grows.
template <class Metric>
struct Envelope {
    using T = typename Metric::Value;
    Quad<T>* f;
    int middle;

    struct Best {
        T value = Metric::kWorst;
        int quad = 0;
    };

    // Returns a quad's least f(k) + slope k, where `slope` is -2x. The result lacks slope * (the
    // quad's first column).
    DEVICE static T lowest(const Quad<T>& q, T slope) {
        return min(min(q.at[0], q.at[1] + slope), min(q.at[2], q.at[3] + slope) + 2 * slope);
    }

    DEVICE void offer(Best& best, const Quad<T>& q, int quad, T slope) const {
        const T value = lowest(q, slope) + slope * T(4 * quad - middle);
        if (value < best.value) best = {value, quad};
    }

    DEVICE T slopeAt(int x) const { return T(2 * (middle - x)); }

    DEVICE T squareOf(Best best, int x) const { return best.value + T(x - middle) * T(x - middle); }

    // Finds the best quads for three pixels, among `from` to `to`. A warp does this, a lane for
    // each quad.
    DEVICE void locate(const int (&x)[3], int from, int to, int (&found)[3]) const {
        Best best[3];
#pragma unroll 1
        for (int quad = from + laneIndex(); quad <= to; quad += kWarp) {
            const Quad<T> q = f[quad];
#pragma unroll
            for (int i = 0; i < 3; i++) offer(best[i], q, quad, slopeAt(x[i]));
        }
#pragma unroll
        for (int i = 0; i < 3; i++) {
            const int quad = warpMin(best[i].value == warpMin(best[i].value) ? best[i].quad : to);
            from = found[i] = max(quad, from);  // rounding must not undo the order
        }
    }

    // Returns the least value alone, which takes a third fewer instructions. Going leftwards, each
    // step moves the running minimum to the new quad's origin.
    DEVICE Best least(int x, int from, int to) const {
        const T slope = slopeAt(x);
        const Quad<T>* quad = f + to;
        T value = lowest(*quad, slope);
        if ((to - from) % 2) value = min(value + 4 * slope, lowest(*--quad, slope));
#pragma unroll 1
        for (u32 pairs = u32(to - from) / 2; pairs; pairs--, quad -= 2)
            value = min(min(value + 4 * slope, lowest(quad[-1], slope)) + 4 * slope,
                        lowest(quad[-2], slope));
        return {value + slope * T(4 * from - middle), from};
    }

    template <bool NeedsQuad>
    DEVICE Best among(int x, int from, int to) const {
        if constexpr (!NeedsQuad) return least(x, from, to);
        Best best;
        for (int quad = from; quad <= to; quad++) offer(best, f[quad], quad, slopeAt(x));
        return best;
    }

    // Returns the best quad for each lane's own pixel, among the 32 from `left`.
    template <bool NeedsQuad>
    DEVICE Best scan(int left, int x, int from, int to) const {
        constexpr int kWorthPruning = 16;
        if (to - from < kWorthPruning) return among<NeedsQuad>(x, from, to);
        const T slope = slopeAt(x);
        Best best;
        // A long range is a jump from one site to a far one. A quad between them can win somewhere
        // only if it beats the first at the rightmost pixel, and the last at the leftmost.
        const T atLeft = slopeAt(left), atRight = slopeAt(left + kWarp - 1);
        Best first, last;
        offer(first, f[from], from, atRight), offer(last, f[to], to, atLeft);
        for (int start = from; start <= to; start += kWarp) {
            const int mine = min(start + int(laneIndex()), to);
            Best right, leftmost;
            offer(right, f[mine], mine, atRight), offer(leftmost, f[mine], mine, atLeft);
            const bool isEnd = mine == from || start + int(laneIndex()) == to;
            const bool canWin =
                mine < to && right.value < first.value && leftmost.value <= last.value;
            for (u32 rest = __ballot_sync(kAllLanes, isEnd || canWin); rest; rest &= rest - 1) {
                const int quad = start + __ffs(rest) - 1;
                offer(best, f[quad], quad, slope);
            }
        }
        return best;
    }

    // A warp sets the three anchors between those at `left` and at `left` + 4 steps.
    DEVICE void placeAnchors(u16* anchors, int left, int step, int width) const {
        int x[3], found[3];
        for (int i = 0; i < 3; i++) x[i] = min((left + (i + 1) * step) * kSpan, width - 1);
        locate(x, anchors[left], anchors[min(left + 4 * step, spansOf(width))], found);
        for (int i = 0; i < 3; i++)
            if (laneIndex() == 0 && left + (i + 1) * step < spansOf(width))
                anchors[left + (i + 1) * step] = found[i];
    }

    // The whole block places one row's anchors, from the coarsest to the finest.
    DEVICE void placeAllAnchors(u16* anchors, int width, int warp, int warps) const {
        for (int step = coarsestStep(spansOf(width)); step; step /= 4) {
            for (int left = 4 * step * warp; left + step < spansOf(width); left += 4 * step * warps)
                placeAnchors(anchors, left, step, width);
            __syncthreads();
        }
    }

    // A warp calls `write(x, best)` for each pixel of a span.
    template <bool NeedsQuad, class Write>
    DEVICE void solveSpan(const u16* anchors, int span, int width, Write write) const {
        const int left = span * kSpan, mine = left + laneIndex();
        int found[3], from = anchors[span];
        const int end = anchors[span + 1];
        locate({left + 32, left + 64, left + 96}, from, end, found);
        Best best[4];
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const int to = i < 3 ? found[i] : end;
            best[i] = scan<NeedsQuad>(left + 32 * i, mine + 32 * i, from, to);
            from = to;
        }
        // Written together, the four share the work on their address. Most spans need no bounds.
        if (left + kSpan <= width) {
#pragma unroll
            for (int i = 0; i < 4; i++) write(mine + 32 * i, best[i]);
        } else {
#pragma unroll
            for (int i = 0; i < 4; i++)
                if (mine + 32 * i < width) write(mine + 32 * i, best[i]);
        }
    }

    DEVICE int columnIn(int quad, int x) const {
        const T slope = slopeAt(x);
        int column = 0;
        T least = f[quad].at[0];
        for (int i = 1; i < 4; i++)
            if (const T value = f[quad].at[i] + i * slope; value < least) least = value, column = i;
        return 4 * quad + column;
    }
};
