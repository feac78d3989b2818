// Canny's second half: keeping the groups of candidates that hold a strong pixel.
//
// It is a union-find, so its time does not grow with the length of an edge. A word is 32 pixels of
// a row, and a run is a word's adjacent candidates. A run is sure once it is known to be an edge,
// and open until then. Each open run is a node of a forest, and all sure runs are its node 0.
// Tiles are solved first, in shared memory. Only what crosses their borders is joined globally.
#pragma once

#include "../common/bytes.cuh"

constexpr int kTileWords = 4, kTileRows = 64, kTileThreads = kTileWords * kTileRows;
constexpr int kMostRuns = 16;  // in a word
constexpr u32 kSureNode = 0;

// It takes the place of two cells.
struct __align__(8) Word {
    u32 open, sure;

    DEVICE static Word ofCells(u32 first, u32 second) {
        const u32 all = __byte_perm(first, second, 0x5410),
                  strong = __byte_perm(first, second, 0x7632);
        // A carry runs from a strong bit to the end of its run. Mirrored, it runs to the start.
        auto carried = [](u32 runs, u32 seeds) { return (((runs + seeds) ^ runs) & runs) | seeds; };
        const u32 sure = carried(all, strong) | __brev(carried(__brev(all), __brev(strong)));
        return {all & ~sure, sure};
    }

    DEVICE u32 all() const { return open | sure; }
    DEVICE u32 starts() const { return all() & ~(all() << 1); }
    DEVICE u32 openStarts() const { return open & ~(open << 1); }
    DEVICE u32 runFrom(u32 bit) const { return open & ~(open + (1u << bit)); }
    // The number of the run that holds this bit, or else the one before it.
    DEVICE u32 runAt(u32 bit) const { return __popc(starts() << (31 - bit)) - 1; }
};

// Run r of the word at `place` is node 1 + r x places + place. A parent is never above its child.
template <bool IsShared>
struct Forest {
    u32* parents;
    u32 places;

    DEVICE u32 node(Word word, u32 place, u32 bit) const {
        const bool isOpen = (word.open | word.open << 1) >> bit & 1;
        return isOpen ? 1 + word.runAt(bit) * places + place : kSureNode;
    }

    // Other threads are changing it. In shared memory an atomic that changes nothing is as fast as
    // a load, and tells racecheck that this is meant.
    DEVICE u32 parentOf(u32 node) const {
        if (node == kSureNode) return node;
        if (IsShared) return atomicMin(&parents[node - 1], node);
        return const_cast<volatile u32*>(parents)[node - 1];
    }

    // Each node on the way is hung on its grandparent, which keeps the trees flat.
    DEVICE u32 root(u32 node) const {
        u32 parent = parentOf(node);
        if (parent == node) return node;
        for (u32 above; (above = parentOf(parent)) != parent; node = parent, parent = above)
            atomicMin(&parents[node - 1], above);
        return parent;
    }

    DEVICE void unite(u32 a, u32 b) const {
        for (a = root(a), b = root(b); a != b; a = root(a)) {
            const u32 higher = max(a, b);
            b = min(a, b), a = atomicCAS(&parents[higher - 1], higher, b);
            if (a == higher) return;
        }
    }

    // Joins a word's runs to those above and to the left. `neighbour(dx, dy)` gives those words.
    template <class Neighbour>
    DEVICE void join(Word word, u32 place, u32 rowWords, Neighbour neighbour) const {
        if (word.all() == 0) return;
        // Of two runs that touch, one starts beside the other.
        const Word above = neighbour(0, -1);
        u32 contacts =
            (word.starts() & (above.all() | above.all() << 1)) | (above.starts() & word.all() << 1);
        const u32 open = word.open | above.open;
        for (contacts &= open | open << 1; contacts; contacts &= contacts - 1) {
            const u32 bit = __ffs(contacts) - 1;
            unite(node(word, place, bit), node(above, place - rowWords, bit));
        }
        if (!(word.all() & 1)) return;
#pragma unroll 1
        for (int dy = -1; dy <= 1; dy++) {
            const Word left = neighbour(-1, dy);
            if (left.all() >> 31)
                unite(node(word, place, 0), node(left, place + dy * rowWords - 1, 31));
        }
    }
};

// The words and the forest of image blockIdx.z.
struct Plane {
    Word* words;
    Forest<false> forest;

    DEVICE Plane(Word* allWords, u32* parents, u32 places)
        : words(allWords + u64(blockIdx.z) * places),
          forest{parents + u64(blockIdx.z) * places * kMostRuns, places} {}
};

// A block owns a tile, and a thread a word. It turns cells into words, settles the runs that reach
// a strong pixel within the tile, and hangs each of the others on its group's first run. Launch:
// (rowWords / kTileWords, h / kTileRows, n) of kTileThreads. Needs: the cells in `words`; kMostRuns
// parents for each word.
KERNEL __launch_bounds__(kTileThreads)
    joinWithinTiles(Word* words, u32* parents, u32 rowWords, u32 height) {
    __shared__ Word tile[kTileThreads];
    __shared__ u32 tileParents[kMostRuns * kTileThreads];
    const Plane plane(words, parents, rowWords * height);
    const Forest<true> forest = {tileParents, kTileThreads};
    const u32 column = threadIdx.x % kTileWords, row = threadIdx.x / kTileWords;
    const u32 corner = blockIdx.y * kTileRows * rowWords + blockIdx.x * kTileWords;
    const u32 place = corner + row * rowWords + column;
    const bool inside =
        blockIdx.x * kTileWords + column < rowWords && blockIdx.y * kTileRows + row < height;
    const Word cells = inside ? plane.words[place] : Word{};
    const Word word = tile[threadIdx.x] = Word::ofCells(cells.open, cells.sure);
    for (u32 runs = __popc(word.starts()), at = threadIdx.x; runs--; at += kTileThreads)
        tileParents[at] = at + 1;
    __syncthreads();

    forest.join(word, threadIdx.x, kTileWords, [&](int dx, int dy) {
        const bool inTile = column + dx < kTileWords && row + dy < kTileRows;
        return inTile ? tile[threadIdx.x + dy * kTileWords + dx] : Word{};
    });
    __syncthreads();

    u32 settled = 0;
    for (u32 rest = word.openStarts(); rest; rest &= rest - 1) {
        const u32 bit = __ffs(rest) - 1, root = forest.root(forest.node(word, threadIdx.x, bit));
        if (root == kSureNode) {
            settled |= word.runFrom(bit);
        } else {
            const u32 run = (root - 1) / kTileThreads, owner = (root - 1) % kTileThreads;
            const u32 there = corner + owner / kTileWords * rowWords + owner % kTileWords;
            plane.forest.parents[plane.forest.node(word, place, bit) - 1] =
                1 + run * plane.forest.places + there;
        }
    }
    if (inside) plane.words[place] = {word.open & ~settled, word.sure | settled};
}

// A thread owns a word, and makes the joins that joinWithinTiles could not see.
// Launch: (rowWords x h / 256, 1, n) of 256.
// Needs: what joinWithinTiles left.
KERNEL joinAcrossTiles(Word* words, u32* parents, u32 rowWords, u32 height) {
    const Plane plane(words, parents, rowWords * height);
    const u32 place = globalThread(), x = place % rowWords, y = place / rowWords;
    if (y >= height) return;
    plane.forest.join(plane.words[place], place, rowWords, [&](int dx, int dy) {
        const bool inTile = x % kTileWords + dx < kTileWords && y % kTileRows + dy < kTileRows;
        const bool inside = x + dx < rowWords && y + dy < height;
        return inside && !inTile ? plane.words[place + dy * rowWords + dx] : Word{};
    });
}

// 255 in each byte whose bit is set, of the low four.
DEVICE u32 bytesOfBits(u32 bits) {
    return ((bits & 15) * 0x204081 & 0x01010101) * 255;
}

// A warp owns 32 words of a row. A lane settles one, and then they write aligned chunks.
// Launch: (rowWords / 32, h / 8, n) of 256.
// Needs: nwh bytes out.
KERNEL writeCannyEdges(Word* words, u32* parents, u32 rowWords, i32 width, u32 height, u8* out) {
    const Plane plane(words, parents, rowWords * height);
    const u32 x = blockIdx.x * kWarp + laneIndex(),
              y = blockIdx.y * (blockDim.x / kWarp) + warpIndex();
    if (y >= height) return;
    const u32 place = y * rowWords + x;
    const Word word = x < rowWords ? plane.words[place] : Word{};
    u32 edges = word.sure;
    for (u32 rest = word.openStarts(); rest; rest &= rest - 1) {
        const u32 bit = __ffs(rest) - 1;
        if (plane.forest.root(plane.forest.node(word, place, bit)) == kSureNode)
            edges |= word.runFrom(bit);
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
