// The exact Euclidean distance transform.
//
// Columns are packed into words of 32 rows, and each word learns the nearest site above and below.
// That gives g(k), the vertical distance in column k, for any row in a few instructions. A row's
// squared distance at x is then x² + the minimum over k of f(k) - 2xk, where f(k) = g(k)² + k².
#include "bytes.cuh"

constexpr int kBand = 32;
constexpr u32 kFar = 65535;  // a gap to no site; real ones are under 32768

// A thread owns 4 columns of one band. The padding up to `columns` has no sites.
KERNEL packColumns(const u8* __restrict__ mask, i64 pitch, i32 width, i32 height, u32 columns,
                   u32 sitesAreZero, u32* __restrict__ sites) {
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
KERNEL __launch_bounds__(1024)
    linkBands(const u32* __restrict__ sites, u32 columns, i32 bands, u16* __restrict__ gaps) {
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

struct Vertical {
    u32 up, down;

    DEVICE Vertical(u32 word, u32 gaps, int row) {
        const u32 over = word << (31 - row), under = word >> row;
        up = over ? __clz(over) : (gaps & 0xffff) + row;
        down = under ? __ffs(under) - 1 : (gaps >> 16) + 31 - row;
    }
    DEVICE u32 distance() const { return min(up, down); }
};

template <class T>
struct alignas(16) Quad {
    T at[4];
};

// Square pixels use exact integers. Columns count from the row's middle, so that sums fit 31 bits.
struct SquarePixels {
    using Value = int;
    static constexpr int kNoSite = 1200000000;  // above any squared distance within the limits
    static constexpr int kWorst = 0x7fffffff;

    DEVICE int rise(u32 g) const { return min(g, 34642u) * min(g, 34642u); }  // 34642² > kNoSite
};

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

    // `slope` is -2x. The result lacks slope * (the quad's first column).
    DEVICE static T lowest(const Quad<T>& q, T slope) {
        return min(min(q.at[0], q.at[1] + slope), min(q.at[2], q.at[3] + slope) + 2 * slope);
    }

    DEVICE void offer(Best& best, const Quad<T>& q, int quad, T slope) const {
        const T value = lowest(q, slope) + slope * T(4 * quad - middle);
        if (value < best.value) best = {value, quad};
    }

    DEVICE T slopeAt(int x) const { return T(2 * (middle - x)); }

    // The best quads for three pixels, among `from` to `to`. A warp does this, a lane for each
    // quad.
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

    // The least value alone, which takes a third fewer instructions. Going leftwards, each step
    // moves the running minimum to the new quad's origin.
    DEVICE Best least(int x, int from, int to) const {
        const T slope = slopeAt(x);
        const Quad<T>*quad = f + to, *first = f + from;
        T value = lowest(*quad, slope);
        if ((to - from) % 2) value = min(value + 4 * slope, lowest(*--quad, slope));
#pragma unroll 1
        for (; quad > first; quad -= 2)
            value = min(min(value + 4 * slope, lowest(quad[-1], slope)) + 4 * slope,
                        lowest(quad[-2], slope));
        return {value + slope * T(4 * from - middle), from};
    }

    // The best quad for each lane's own pixel, of a run of 32 from `left`.
    template <bool NeedsQuad>
    DEVICE Best scan(int left, int x, int from, int to) const {
        constexpr int kWorthPruning = 16;
        const T slope = slopeAt(x);
        Best best;
        if (to - from < kWorthPruning) {
            if constexpr (NeedsQuad)
                for (int quad = from; quad <= to; quad++) offer(best, f[quad], quad, slope);
            else
                best = least(x, from, to);
            return best;
        }
        // A long range is a jump from one site to a far one. A quad between them can win somewhere
        // only if it beats the first at the run's right end, and the last at its left end.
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

    DEVICE int columnIn(int quad, int x) const {
        const T slope = slopeAt(x);
        int column = 0;
        T least = f[quad].at[0];
        for (int i = 1; i < 4; i++)
            if (const T value = f[quad].at[i] + i * slope; value < least) least = value, column = i;
        return 4 * quad + column;
    }
};

// The float nearest the root. Floats hold integers exactly only up to 2^24.
DEVICE float rootOf(int squared) {
    // The library's sqrtf, less its slow path, which a zero would take.
    const float value = squared, scale = roughInverseSqrt(fmaxf(value, 1)), root = value * scale;
    float nearest = fmaf(fmaf(-root, root, value), 0.5f * scale, root);
    if (squared > 1 << 24)
        nearest = squared >= SquarePixels::kNoSite ? INFINITY : float(sqrt(double(squared)));
    return nearest;
}

struct Columns {
    const u32* __restrict__ sites, * __restrict__ gaps;
    u32 columns;
    i32 width, height;
};

struct Results {
    u32* distances;
    i32* indices;
    u32 squared;
};

template <class Metric, bool General>
DEVICE void writePixel(const Envelope<Metric>& row, typename Envelope<Metric>::Best best, int x,
                       int y, const Columns& in, const Results& out, Metric metric) {
    constexpr bool kSpaced = sizeof(typename Metric::Value) == 8;
    const u32 pixel = y * in.width + x;
    if constexpr (!kSpaced) {
        const int squared = best.value + (x - row.middle) * (x - row.middle);
        if (General && out.squared)
            out.distances[pixel] = squared >= SquarePixels::kNoSite ? ~0u : squared;
        else
            out.distances[pixel] = __float_as_uint(rootOf(squared));
    }
    if (kSpaced || (General && out.indices)) {
        const int column = row.columnIn(best.quad, x), word = y / kBand * in.columns + column;
        const Vertical g(in.sites[word], in.gaps[word], y % kBand);
        const bool none = g.distance() >= kFar;
        if constexpr (kSpaced) {
            const double dy = g.distance() * metric.spacingY, dx = (x - column) * metric.spacingX;
            out.distances[pixel] =
                __float_as_uint(none ? INFINITY : float(sqrt(dx * dx + dy * dy)));
        }
        if (out.indices) {
            out.indices[pixel] = none ? -1 : g.up <= g.down ? y - int(g.up) : y + int(g.down);
            out.indices[in.width * in.height + pixel] = none ? -1 : column;
        }
    }
}

// A block owns a row at a time. It finds the best quad for ever closer anchor pixels, four times
// closer at each level, searching only between the answers of the anchors around them. So a level
// costs one pass over the row, whatever the mask. At the last level, a warp takes 128 pixels.
template <class Metric, bool General>
DEVICE void transformRows(Columns in, Results out, Metric metric, Quad<typename Metric::Value>* f) {
    using T = typename Metric::Value;
    constexpr int kSpan = 4 * kWarp;
    __shared__ u16 anchors[32768 / kSpan + 1];
    const int quads = (in.width + 3) / 4, spans = (in.width + kSpan - 1) / kSpan;
    const int warps = blockDim.x / kWarp;
    const Envelope<Metric> row = {f, in.width / 2};
    for (int y = blockIdx.x; y < in.height; y += gridDim.x) {
        const u32 band = y / kBand * in.columns;
#pragma unroll 2
        for (int quad = threadIdx.x; quad < quads; quad += blockDim.x) {
            Words<4> sites, gaps;
            setChunk(sites, 0, reinterpret_cast<const uint4*>(in.sites + band)[quad]);
            setChunk(gaps, 0, reinterpret_cast<const uint4*>(in.gaps + band)[quad]);
            Quad<T> q;
#pragma unroll
            for (int i = 0; i < 4; i++) {
                const T k = 4 * quad + i - row.middle;
                q.at[i] =
                    metric.rise(Vertical(sites.at[i], gaps.at[i], y % kBand).distance()) + k * k;
            }
            f[quad] = q;
        }
        if (threadIdx.x == 0) anchors[0] = 0, anchors[spans] = quads - 1;
        __syncthreads();

        int x[3], found[3];
        for (int step = spans > 64 ? 64 : spans > 16 ? 16 : spans > 4 ? 4 : 1; step; step /= 4) {
            for (int left = 4 * step * warpIndex(); left + step < spans; left += 4 * step * warps) {
                for (int i = 0; i < 3; i++)
                    x[i] = min((left + (i + 1) * step) * kSpan, in.width - 1);
                row.locate(x, anchors[left], anchors[min(left + 4 * step, spans)], found);
                for (int i = 0; i < 3; i++)
                    if (laneIndex() == 0 && left + (i + 1) * step < spans)
                        anchors[left + (i + 1) * step] = found[i];
            }
            __syncthreads();
        }

        for (int span = warpIndex(); span < spans; span += warps) {
            for (int i = 0; i < 3; i++)
                x[i] = min(span * kSpan + (i + 1) * int(kWarp), in.width - 1);
            int from = anchors[span];
            const int end = anchors[span + 1];
            row.locate(x, from, end, found);
#pragma unroll
            for (int run = 0; run < 4; run++) {
                const int left = span * kSpan + run * kWarp, mine = left + laneIndex();
                const int to = run < 3 ? found[run] : end;
                const auto best =
                    row.template scan<General>(left, min(mine, in.width - 1), from, to);
                if (mine < in.width)
                    writePixel<Metric, General>(row, best, mine, y, in, out, metric);
                from = to;
            }
        }
        __syncthreads();
    }
}

// The general kernels also give squares and indices. f is in shared memory; or, for a row too long
// for that, in this block's part of `spill`.
#define ROW_KERNEL(name, Metric, general, ...)                                                   \
    KERNEL __launch_bounds__(1024)                                                               \
        name(const u32* sites, const u32* gaps, u32 columns, i32 width, i32 height, u32 squared, \
             double spacingY, double spacingX, u8* spill, u32* distances, i32* indices) {        \
        using Q = Quad<Metric::Value>;                                                           \
        Q* f = general && spill ? reinterpret_cast<Q*>(spill) + blockIdx.x * (columns / 4)       \
                                : dynamicShared<Q>();                                            \
        transformRows<Metric, general>({sites, gaps, columns, width, height},                    \
                                       {distances, indices, squared}, Metric{__VA_ARGS__}, f);   \
    }

ROW_KERNEL(distanceRows, SquarePixels, false)
ROW_KERNEL(distanceRowsGeneral, SquarePixels, true)
ROW_KERNEL(distanceRowsSpaced, SpacedPixels, true, spacingY, spacingX)
