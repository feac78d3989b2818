// Canny's hysteresis within one tile, by a union-find in shared memory.
//
// A word is 32 pixels of a row, and a run is a word's adjacent candidates. A run that holds a
// strong pixel is sure. The others are open, and are the nodes of a forest, numbered from 1 in
// reading order. Node 0 stands for all that is sure. Most runs touch only one earlier run, so each
// is first hung on one with no atomic, and only the forks need real unions.
#pragma once

#include "../common/common.cuh"

constexpr int kTileWords = 4, kTileRows = 64, kTileThreads = kTileWords * kTileRows;
constexpr int kTileColumns = 32 * kTileWords, kTileNodes = kTileThreads * 16;
constexpr u32 kSureNode = 0;

DEVICE u32 startsOf(u32 runs) {
    return runs & ~(runs << 1);
}

DEVICE u32 runFrom(u32 runs, u32 bit) {
    return runs & ~(runs + (1u << bit));
}

// What a tile leaves of each word.
struct __align__(16) Word {
    u32 edges;
    u32 pending;  // runs whose group reaches the tile's border, and may find a strong pixel beyond
    u32 open, firstNode;

    DEVICE u32 nodeAt(u32 bit) const {
        return firstNode + __popc(startsOf(open) << (31 - bit)) - 1;
    }
};

// Returns the runs of `all` that hold a seed. An addition's carry runs from a seed to its run's
// end, and with the bits reversed, to its start.
DEVICE u32 runsWith(u32 all, u32 seeds) {
    auto carried = [](u32 runs, u32 from) { return (((runs + from) ^ runs) & runs) | from; };
    return carried(all, seeds) | __brev(carried(__brev(all), __brev(seeds)));
}

struct OpenRun {
    u32 word : 8, bit : 5;
    u32 parent : 13;  // the first node that it touches, or itself
    u32 isFork : 1;   // it touches more
};

struct Tile {
    u32 open[kTileThreads], sure[kTileThreads], nearSure[kTileThreads], firstNodes[kTileThreads];
    u32 pending[kTileThreads], reachBorder[kTileNodes / 32 + 1];
    OpenRun runs[kTileNodes + 1];
    u32 parents[kTileNodes + 1];  // never above their children

    // Returns the pixels of a word that are sure or have a sure neighbour.
    DEVICE u32 aroundSure(u32 word) const {
        const u32 column = word % kTileWords;
        u32 near = 0;
#pragma unroll
        for (int step = -kTileWords; step <= kTileWords; step += kTileWords) {
            const u32 at = word + step;
            if (at >= kTileThreads) continue;
            near |= sure[at] | sure[at] << 1 | sure[at] >> 1;
            if (column > 0) near |= sure[at - 1] >> 31;
            if (column < kTileWords - 1) near |= sure[at + 1] << 31;
        }
        return near;
    }

    // What a run touches: the nodes above it, which are consecutive, the one to its left, and node
    // 0.
    struct Contacts {
        u32 from, to;
        bool left, sure;
    };

    DEVICE Contacts contactsOf(u32 word, u32 bit) const {
        const u32 run = runFrom(open[word], bit), column = word % kTileWords;
        const bool atLeft = bit == 0 && column > 0, atRight = run >> 31 && column < kTileWords - 1;
        Contacts c = {0, 0, atLeft && open[word - 1] >> 31, (run & nearSure[word]) != 0};
        if (word < kTileWords) return c;
        const u32 up = word - kTileWords, above = open[up], ends = above & ~(above >> 1);
        c.from =
            firstNodes[up] + __popc(ends & ((1u << bit) - 1) >> 1) - (atLeft && open[up - 1] >> 31);
        c.to = firstNodes[up] + __popc(startsOf(above) & (run << 1 | run | (run - 1))) +
               (atRight && open[up + 1] & 1);
        return c;
    }

    DEVICE void hang(u32 node) {
        OpenRun run = runs[node];
        const Contacts c = contactsOf(run.word, run.bit);
        run.parent = c.sure ? kSureNode : c.from < c.to ? c.from : node - c.left;
        run.isFork = c.sure + (c.to - c.from) + c.left > 1;
        runs[node] = run;
    }

    // Points a node at its root. The nodes before `settled` know theirs already.
    DEVICE void flatten(u32 node, u32 settled) {
        u32 root = node;
        while (root >= settled && runs[root].parent != root) root = runs[root].parent;
        parents[node] = root < settled ? parents[root] : root;
    }

    // Joins two trees. A thread that finds a node hung already goes on with its parent.
    DEVICE void unite(u32 a, u32 b) {
        while (a != b) {
            const u32 higher = max(a, b);
            b = min(a, b), a = atomicMin(&parents[higher], b);
            if (a == higher) return;
        }
    }

    DEVICE void joinFork(u32 node) {
        const OpenRun run = runs[node];
        if (!run.isFork) return;
        const Contacts c = contactsOf(run.word, run.bit);
        for (u32 other = c.from; other < c.to; other++) unite(run.parent, other);
        if (c.left) unite(run.parent, node - 1);
    }

    DEVICE u32 rootOf(u32 node) const {
        while (parents[node] != node) node = parents[node];
        return node;
    }

    DEVICE void noteBorder(u32 node) {
        const OpenRun run = runs[node];
        const u32 column = run.word % kTileWords, row = run.word / kTileWords;
        const bool onBorder = row == 0 || row == kTileRows - 1 || (column == 0 && run.bit == 0) ||
                              (column == kTileWords - 1 && runFrom(open[run.word], run.bit) >> 31);
        if (const u32 root = onBorder ? rootOf(node) : kSureNode)
            atomicOr(&reachBorder[root / 32], 1u << root % 32);
    }
};

// A block owns a tile: first a thread for each word, and then one for each open run. Node i of tile
// t is node t x kTileNodes + i of the image, and only pending ones get a parent there.
// Launch: (rowWords / kTileWords, h / kTileRows, n) of kTileThreads.
// Needs: two cells and a Word for each word; kTileNodes parents for each tile, and 1 more an image.
KERNEL __launch_bounds__(kTileThreads)
    joinWithinTiles(const uint2* cells, u32 rowWords, u32 height, Word* words, u32* parents) {
    __shared__ Tile tile;
    const u32 word = threadIdx.x;
    const u32 x = blockIdx.x * kTileWords + word % kTileWords;
    const u32 y = blockIdx.y * kTileRows + word / kTileWords;
    const u64 place = (u64(blockIdx.z) * height + y) * rowWords + x;
    const uint2 pair = x < rowWords && y < height ? cells[place] : make_uint2(0, 0);
    const u32 all = __byte_perm(pair.x, pair.y, 0x5410);
    const u32 open = all & ~(tile.sure[word] = runsWith(all, __byte_perm(pair.x, pair.y, 0x7632)));
    const Prefix before = blockPrefixSum(__popc(startsOf(open)));
    tile.open[word] = open, tile.firstNodes[word] = before.before + 1, tile.pending[word] = 0;
    tile.nearSure[word] = open ? tile.aroundSure(word) : 0;
    for (u32 rest = startsOf(open), node = before.before + 1; rest; rest &= rest - 1)
        tile.runs[node++] = {word, u32(__ffs(rest) - 1), 0, 0};
    if (word <= kTileNodes / 32) tile.reachBorder[word] = 0;
    if (word == 0) tile.runs[kSureNode] = {}, tile.parents[kSureNode] = kSureNode;
    __syncthreads();

    auto forEachNode = [&](auto step) {
#pragma unroll 1
        for (u32 node = 1 + threadIdx.x; node <= before.total; node += kTileThreads) step(node);
        __syncthreads();
    };
    forEachNode([&](u32 node) { tile.hang(node); });
    for (u32 settled = 1; settled <= before.total; settled += kTileThreads) {
        if (settled + threadIdx.x <= before.total) tile.flatten(settled + threadIdx.x, settled);
        __syncthreads();
    }
    forEachNode([&](u32 node) { tile.joinFork(node); });
    forEachNode([&](u32 node) { tile.noteBorder(node); });

    const u32 earlier = (blockIdx.y * gridDim.x + blockIdx.x) * kTileNodes;
    parents += blockIdx.z * (u64(gridDim.x * gridDim.y) * kTileNodes + 1);
    forEachNode([&](u32 node) {
        const OpenRun run = tile.runs[node];
        const u32 root = tile.rootOf(node), pixels = runFrom(tile.open[run.word], run.bit);
        if (root == kSureNode) {
            atomicOr(&tile.sure[run.word], pixels);
        } else if (tile.reachBorder[root / 32] >> root % 32 & 1) {
            atomicOr(&tile.pending[run.word], pixels);
            parents[earlier + node] = earlier + root;
        }
    });
    if (x < rowWords && y < height)
        words[place] = {tile.sure[word], tile.pending[word], open, earlier + before.before + 1};
}
