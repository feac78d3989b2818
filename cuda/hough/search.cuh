// The standard transform, from the votes to their peaks.
#pragma once

#include "vote.cuh"

// The accumulator's trimmed rows, from `firstAngle` on.
struct Accumulator {
    const u32* cells;
    const Angle* table;
    u32 angles, span, firstAngle = 0;

    DEVICE uint4 quad(u32 number) const { return reinterpret_cast<const uint4*>(cells)[number]; }

    DEVICE u32 at(u32 angle, int bin) const {
        const u32 column = bin - table[min(angle, angles - 1)].firstBin;
        return angle < angles && column < span ? cells[(angle - firstAngle) * span + column] : 0;
    }
};

// A peak's cell is its index in the untrimmed accumulator, whose rows have `radii` cells.
struct PeakSearch {
    u32 radii, threshold;
    Tally* tally;
    u64* peaks;

    // Lists the peaks among four cells, and returns the most votes there. Few cells pass the
    // threshold, and only those look at neighbours.
    DEVICE u32 inQuad(const Accumulator& all, u32 quad, uint4 votes) const {
        const u32 most = max(max(votes.x, votes.y), max(votes.z, votes.w));
        if (most <= threshold) return most;
        const u32 a = all.firstAngle + 4 * quad / all.span;
        const int firstBin = all.table[a].firstBin + int(4 * quad % all.span);
        const u32 row[6] = {all.at(a, firstBin - 1), votes.x, votes.y, votes.z, votes.w,
                            all.at(a, firstBin + 4)};
        // All the neighbours are loaded before any is looked at, so that the loads overlap.
        u32 before[4], after[4];
#pragma unroll
        for (int i = 0; i < 4; i++)
            before[i] = all.at(a - 1, firstBin + i), after[i] = all.at(a + 1, firstBin + i);
        const u32 firstRadius = firstBin + (radii - 1) / 2;
        u32 found = 0;
#pragma unroll
        for (int i = 0; i < 4; i++)
            found |= (row[i + 1] > max(threshold, max(row[i], before[i])) &&
                      row[i + 1] >= max(row[i + 2], after[i]) && firstRadius + i < radii)
                     << i;
        for (; found; found &= found - 1) {
            const int i = __ffs(found) - 1;
            addPeak(tally, peaks, all.cells[4 * quad + i], a * radii + firstRadius + i);
        }
        return most;
    }
};

// A thread owns four cells at a time.
// The count of edges moves to the tally, which leaves it 0 for the next run of compactEdges.
// Launch: (full / n, n) of 256.
// Needs: room for angles x span / 2 peaks for each image.
KERNEL __launch_bounds__(256, 8)
    findPeaks(const u32* accumulator, const Angle* table, u32 angles, u32 span, u32 radii,
              u32 threshold, u32* counts, Tally* tally, u64* peaks) {
    waitForPreviousKernel();
    const u64 image = blockIdx.y;
    const u32 quads = angles * span / 4;
    const Accumulator all = {accumulator + image * 4 * quads, table, angles, span};
    const PeakSearch search = {radii, threshold, tally + image, peaks + image * 2 * quads};
    if (globalThread() == 0) search.tally->edges = counts[image], counts[image] = 0;
    u32 best = 0;
    // The next load is under way while these cells are looked at.
    uint4 next = all.quad(min(globalThread(), quads - 1));
    for (u32 quad = globalThread(); quad < quads; quad += globalThreads()) {
        const uint4 votes = next;
        next = all.quad(min(quad + globalThreads(), quads - 1));
        best = max(best, search.inQuad(all, quad, votes));
    }
    noteBestVotes(search.tally, best);
}

constexpr u32 kBandRows = 32, kBandAngles = kBandRows - 2, kBandThreads = 256;

// This is for a batch of small images, whose accumulators would cost more to store than to fill. A
// block owns a band of angles and one more on each side, and the votes never leave its shared
// memory.
// Launch: (angles / kBandAngles, n) of kBandThreads; 4 x kBandRows x span shared.
// Needs: what the vote kernels and findPeaks do, but no accumulator. It leaves `counts` as it is.
KERNEL __launch_bounds__(kBandThreads)
    voteAndFindPeaks(const u32* points, u32 pixels, const u32* counts, const Angle* table,
                     u32 angles, u32 span, u32 radii, u32 threshold, Tally* tally, u64* peaks) {
    constexpr u32 kAnglesAtOnce = 8;
    const u64 image = blockIdx.y;
    const u32 from = blockIdx.x * kBandAngles, to = min(from + kBandAngles, angles);
    const u32 top = max(from, 1u) - 1;
    const Accumulator band = {clearedVotes(kBandRows * span), table, angles, span, top};
    const PeakSearch search = {radii, threshold, tally + image,
                               peaks + image * (angles * span / 2)};
    if (globalThread() == 0) search.tally->edges = counts[image];
#pragma unroll 1
    for (u32 row = 0; row < kBandRows && top + row < angles; row += kAnglesAtOnce)
        castVotes<kAnglesAtOnce, kBandThreads>(points + image * pixels, 0, counts[image], table,
                                               top + row, angles, span, row);
    __syncthreads();
    u32 best = 0;
    for (u32 quad = (from - top) * span / 4 + threadIdx.x; quad < (to - top) * span / 4;
         quad += kBandThreads)
        best = max(best, search.inQuad(band, quad, band.quad(quad)));
    noteBestVotes(search.tally, best);
}

// Writes the untrimmed accumulator, and puts the count of edges back to 0. A thread owns a cell.
// Launch: (angles x radii / 256, n) of 256.
// Needs: votes of [n][angles][radii].
KERNEL spreadAccumulator(const u32* accumulator, const Angle* table, u32 angles, u32 span,
                         u32 radii, u32* counts, u32* votes) {
    const u32 cell = globalThread();
    if (cell >= angles * radii) return;
    const u64 image = blockIdx.y;
    if (cell == 0) counts[image] = 0;
    const Accumulator all = {accumulator + image * (angles * span), table, angles, span};
    votes[image * (angles * radii) + cell] =
        all.at(cell / radii, int(cell % radii) - int(radii - 1) / 2);
}
