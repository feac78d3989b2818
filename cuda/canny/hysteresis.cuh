// Canny's second half: keeping the groups of candidates that hold a strong pixel. Tiles are solved
// first. A union-find over the image then joins only what crosses their borders, so no time grows
// with the length of an edge.
#pragma once

#include "../common/bytes.cuh"
#include "tiles.cuh"

constexpr u32 kNoNode = 0xffffffff;

// The words and the forest of image blockIdx.z.
struct Plane {
    const Word* __restrict__ words;
    u32* parents;
    u32 rowWords, height;

    DEVICE Plane(const Word* allWords, u32* allParents, u32 rowWords, u32 height)
        : words(allWords + u64(blockIdx.z) * rowWords * height),
          rowWords(rowWords),
          height(height) {
        const u64 tiles =
            (rowWords + kTileWords - 1) / kTileWords * ((height + kTileRows - 1) / kTileRows);
        parents = allParents + blockIdx.z * (tiles * kTileNodes + 1);
    }

    DEVICE u32 nodeAt(u32 x, u32 y) const {
        if (x / 32 >= rowWords || y >= height) return kNoNode;
        const Word word = words[y * rowWords + x / 32];
        return word.edges >> x % 32 & 1     ? kSureNode
               : word.pending >> x % 32 & 1 ? word.nodeAt(x % 32)
                                            : kNoNode;
    }

    // Reads a parent that other threads may be changing. What they write is an ancestor too.
    DEVICE u32 parentNow(u32 node) const {
        return node == kSureNode ? node : const_cast<volatile u32*>(parents)[node];
    }

    // Joins two trees, climbing both together. Roots are ranked by a hash, since an order along an
    // edge would make its tree a chain. Node 0 ranks lowest, and so stays a root.
    DEVICE void unite(u32 a, u32 b) const {
        auto rank = [](u32 node) { return node * 0x9e3779b1u; };
        while (a != b) {
            const u32 aboveA = parentNow(a), aboveB = parentNow(b);
            if (aboveA == a && aboveB == b) {
                const u32 child = rank(a) > rank(b) ? a : b;
                if (atomicCAS(&parents[child], child, child == a ? b : a) == child) return;
            }
            a = aboveA, b = aboveB;
        }
    }

    // Says whether a node's root is the sure one. No root may change any more. The run's own parent
    // is its tile's root, which many share, so the answer is left there.
    DEVICE bool isSure(u32 node) const {
        const u32 ofTile = parents[node], above = ofTile == kSureNode ? ofTile : parents[ofTile];
        u32 root = above;
        while (root != kSureNode && parents[root] != root) root = parents[root];
        if (root != above) parents[ofTile] = root;
        return root == kSureNode;
    }
};

// A thread owns a pixel on a tile's top or left border, and joins it to those beyond. blockIdx.y
// counts the top borders, and then the left ones.
// Launch: (the longer side / 256, rowWords / kTileWords + h / kTileRows, n) of 256.
// Needs: what joinWithinTiles left.
KERNEL joinAcrossTiles(const Word* words, u32* parents, u32 rowWords, u32 height) {
    const Plane plane(words, parents, rowWords, height);
    const u32 tops = (height + kTileRows - 1) / kTileRows, along = globalThread();
    const bool isTop = blockIdx.y < tops;
    const u32 border = isTop ? blockIdx.y * kTileRows : (blockIdx.y - tops) * kTileColumns;
    auto nodeAt = [&](u32 t, u32 v) { return isTop ? plane.nodeAt(t, v) : plane.nodeAt(v, t); };
    const u32 mine = nodeAt(along, border), facing = nodeAt(along, border - 1);
    const u32 before = nodeAt(along - 1, border - 1), after = nodeAt(along + 1, border - 1);
    if (mine == kNoNode) return;
    // The one that faces it is joined to the other two already.
    const u32 first = facing != kNoNode ? facing : before != kNoNode ? before : after;
    if (first != kNoNode) plane.unite(mine, first);
    if (facing == kNoNode && before != kNoNode && after != kNoNode) plane.unite(mine, after);
}

// Spreads the low four bits over four bytes, as 0 or 255.
DEVICE u32 bytesOfBits(u32 bits) {
    return ((bits & 15) * 0x204081 & 0x01010101) * 255;
}

// A warp owns 32 words of a row. A lane settles one, and then they write aligned chunks.
// Launch: (rowWords / 32, h / 8, n) of 256.
// Needs: nwh bytes out.
KERNEL writeCannyEdges(const Word* words, u32* parents, u32 rowWords, i32 width, u32 height,
                       u8* out) {
    const Plane plane(words, parents, rowWords, height);
    const u32 x = blockIdx.x * kWarp + laneIndex();
    const u32 y = blockIdx.y * (blockDim.x / kWarp) + warpIndex();
    if (y >= height) return;
    const Word word = x < rowWords ? plane.words[y * rowWords + x] : Word{};
    u32 edges = word.edges;
    for (u32 rest = startsOf(word.pending); rest; rest &= rest - 1) {
        const u32 bit = __ffs(rest) - 1;
        if (plane.isSure(word.nodeAt(bit))) edges |= runFrom(word.pending, bit);
    }

    const int left = blockIdx.x * kWarp * 32, pixels = min(width - left, int(kWarp) * 32);
    u8* row = out + (u64(blockIdx.z) * height + y) * width + left;
    for (int from = -misalignment(row); from < pixels; from += kWarp * kChunk) {
        const int start = from + laneIndex() * kChunk;
        const u32 bits = __funnelshift_r(__shfl_sync(kAllLanes, edges, start >> 5),
                                         __shfl_sync(kAllLanes, edges, (start >> 5) + 1), start);
        const u32 chunk[] = {bytesOfBits(bits), bytesOfBits(bits >> 4), bytesOfBits(bits >> 8),
                             bytesOfBits(bits >> 12)};
        storeChunk(row, start, pixels, chunk);
    }
}
