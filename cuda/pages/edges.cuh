// A page's edges, listed tile by tile, from the map that liblines's mapEdges made.
#pragma once

#include "../common/edge.cuh"

constexpr int kPageTile = 128, kPageThreads = 256;
constexpr int kRimShare = 40;  // No edge counts within a 40th of the page from its border.
constexpr int kFacing = 90;    // An edge faces a border if it is within this many half degrees.
// An edge is ruled if it goes on for this many hops of this many pixels, within 20 degrees.
constexpr int kRuleHops = 5, kHop = 4, kRuleBend = 80;

// Its place is in sixteenths of a pixel from half a pixel before its tile's corner, and its
// direction in half degrees.
struct PageEdge {
    u32 x : 11, y : 11, direction : 10;
};

// A tile's list has the edges of letters at its start, and the ruled ones at its end.
struct TileCounts {
    u32 letters, ruled;
};

// For each column and row, how far from the opposite border its outermost edges lie.
struct Outermost {
    u32 *top, *bottom, *left, *right;

    DEVICE Outermost(u32* all, int width, int height)
        : top(all), bottom(all + width), left(all + 2 * width), right(all + 2 * width + height) {}
};

// A warp owns 32 x 32 pixels, and a lane first a column of them and then a row.
// Launch: (w / kPageThreads, h / 32) of kPageThreads.
// Needs: 2 (w + h) zeroed words.
KERNEL findOutermostEdges(const Edge* __restrict__ edges, i32 width, i32 height, u32* outermost) {
    const Outermost found(outermost, width, height);
    const int x = globalThread(), left = x - laneIndex(), top = blockIdx.y * kWarp,
              y = top + laneIndex();
    u32 column = 0, row = 0;
#pragma unroll
    for (int i = 0; i < int(kWarp); i++)
        column |= u32(x < width && top + i < height && edges[(top + i) * width + x].bits) << i;
    for (u32 i = 0; i < kWarp; i++)
        if (const u32 bits = __ballot_sync(kAllLanes, column >> i & 1); i == laneIndex())
            row = bits;
    if (column)
        atomicMax(found.top + x, height - top - __ffs(column) + 1),
            atomicMax(found.bottom + x, top + 31 - __clz(column));
    if (row)
        atomicMax(found.left + y, width - left - __ffs(row) + 1),
            atomicMax(found.right + y, left + 31 - __clz(row));
}

// Returns true if an edge goes on straight for longer than those of letters do, as a rule's, a
// streak's or a hatching's does. It follows the edge both ways at once.
DEVICE bool isRuled(const Edge* edges, int width, int height, Edge edge, int x, int y) {
    // The turn from the nearer axis stands for its tangent.
    const int turn = (edge.direction() + kQuarterTurn / 2) % kQuarterTurn - kQuarterTurn / 2;
    const int rise = (turn * kHop + kQuarterTurn / 4 + kHalfTurn) / (kQuarterTurn / 2) - 4;
    const int2 hop = edge.alongX() ? make_int2(-rise, kHop) : make_int2(kHop, rise);
    const int2 aside = make_int2(edge.alongX(), !edge.alongX());
    int2 ends[] = {{x, y}, {x, y}};
    bool goesOn[] = {true, true};
    int hops = 0;
    while (hops < kRuleHops && (goesOn[0] || goesOn[1])) {
#pragma unroll
        for (int end = 0; end < 2; end++) {
            const int way = 2 * end - 1;
            const int2 ahead = make_int2(ends[end].x + way * hop.x, ends[end].y + way * hop.y);
            bool isFound = false;
            // The last that fits is taken, so the one straight ahead comes last.
            constexpr int kSides[] = {1, -1, 0};
#pragma unroll
            for (const int side : kSides) {
                const int2 at = make_int2(ahead.x + side * aside.x, ahead.y + side * aside.y);
                const Edge other =
                    edges[clamp(at.y, 0, height - 1) * width + clamp(at.x, 0, width - 1)];
                const int bend = abs(other.direction() - edge.direction());
                if (other.bits && min(bend, kDirections - bend) <= kRuleBend)
                    ends[end] = at, isFound = true;
            }
            goesOn[end] &= isFound, hops += goesOn[end];
        }
    }
    return hops >= kRuleHops;
}

// Lists the edges, less the scan's own frame: those at its rim, and each outermost one that is dark
// on its outer side. A block owns a strip of a tile. It gathers its edges, and then shares them
// out.
// Launch: (w / kPageTile, h / 16) of kPageThreads.
// Needs: room for kPageTile x kPageTile edges, and zeroed counts, for each tile.
KERNEL __launch_bounds__(kPageThreads)
    listPageEdges(const Edge* __restrict__ edges, u32* outermost, i32 width, i32 height,
                  PageEdge* lists, TileCounts* counts) {
    constexpr int kRows = 16, kEach = kRows * kPageTile / kPageThreads;
    __shared__ u16 gathered[kRows * kPageTile];
    const int left = blockIdx.x * kPageTile, top = blockIdx.y * kRows;
    const u32 rimX = width / kRimShare, rimY = height / kRimShare;
    u32 present = 0;
#pragma unroll
    for (int i = 0; i < kEach; i++) {
        const u32 pixel = i * kPageThreads + threadIdx.x, x = left + pixel % kPageTile,
                  y = top + pixel / kPageTile;
        if (x - rimX < width - 2 * rimX && y - rimY < height - 2 * rimY)
            present |= u32(edges[y * width + x].bits != 0) << i;
    }
    const Prefix prefix = blockPrefixSum(__popc(present));
    for (u32 place = prefix.before; present; present &= present - 1)
        gathered[place++] = (__ffs(present) - 1) * kPageThreads + threadIdx.x;
    __syncthreads();

    const Outermost frame(outermost, width, height);
    const u32 tile = top / kPageTile * gridDim.x + blockIdx.x;
    for (u32 i = threadIdx.x; i < prefix.total; i += kPageThreads) {
        const u32 x = left + gathered[i] % kPageTile, y = top + gathered[i] / kPageTile;
        const Edge edge = edges[y * width + x];
        const u32 direction = edge.direction() / 2;
        auto faces = [&](int quarter) {
            return (direction + kHalfTurn - quarter * kQuarterTurn / 2 + kFacing) % kHalfTurn <=
                   2 * kFacing;
        };
        if ((faces(0) && frame.left[y] == width - x) || (faces(1) && frame.top[x] == height - y) ||
            (faces(2) && frame.right[y] == x) || (faces(3) && frame.bottom[x] == y))
            continue;
        constexpr int kRoom = kPageTile * kPageTile;
        const u32 slot = isRuled(edges, width, height, edge, x, y)
                             ? kRoom - 1 - atomicAdd(&counts[tile].ruled, 1)
                             : atomicAdd(&counts[tile].letters, 1);
        const u32 place = (edge.offset() + kPixel / 2) / 16;
        lists[tile * kRoom + slot] = {16 * (x % kPageTile) + (edge.alongX() ? place : 8),
                                      16 * (y % kPageTile) + (edge.alongX() ? 8 : place),
                                      direction};
    }
}
