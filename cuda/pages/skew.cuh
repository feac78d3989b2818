// A page's skew, from its edges.
//
// For each angle the edges vote into a profile across it, by how squarely they face it and with the
// sign of their contrast. The profile's sum of squares, its energy, peaks where lines of text line
// up. A lane owns an angle and its profile lies in one bank, so no two votes of a warp conflict.
// The coarse search has a profile for each tile, so that columns need not be in line with each
// other. The fine one sums the tiles' profiles over the page. Letters vote first, and ruled edges
// count fully only if the letters have no clear peak.
#pragma once

#include "edges.cuh"

constexpr int kTileBins = 192;  // a tile's diagonal, and empty bins at both ends
// Coarse angles are half degrees over the half turn. Fine ones are a tenth of that.
constexpr int kCoarseAngles = 360, kFinePerCoarse = 10, kFineAngles = 2 * kWarp;
constexpr int kFineTurn = 2 * kCoarseAngles * kFinePerCoarse;
// A line across a tile has lost its energy this many coarse steps away.
constexpr int kPeakReach = 8;
// A peak must rise by the energy of a line of 40 px: after [1 2 1], 6 times its votes squared.
constexpr i64 kLeastRise = 6ll * (40 * 16 * 77) * (40 * 16 * 77);
constexpr int kRuleShift = 2;  // Where letters decide, a ruled edge has a quarter of their weight.
constexpr int kCosineBits = 18;
// An edge votes for an angle if their cosine is above this, so within about 45 degrees.
constexpr double kFacingCosine = 0.7;
constexpr int kFacingScale = 256;

struct SkewTables {
    i32 cosines[kFineTurn];
    i32 weights[2 * kCoarseAngles];  // by the half degrees from an angle to an edge's gradient
};

// Launch: kFineTurn / kPageThreads of kPageThreads.
// Needs: the tables out.
KERNEL makeSkewTables(SkewTables* tables) {
    const int fine = globalThread();
    if (fine >= kFineTurn) return;
    double sine, cosine;
    sincospi(fine * (2.0 / kFineTurn), &sine, &cosine);
    const double scaled = rint(cosine * (1 << kCosineBits));
    const double facing = fmax(fabs(scaled) / (1 << kCosineBits) - kFacingCosine, 0.0);
    tables->cosines[fine] = scaled;
    if (fine % kFinePerCoarse == 0)
        tables->weights[fine / kFinePerCoarse] = rint(copysign(facing, scaled) * kFacingScale);
}

struct SkewTally {
    u64 letters[kCoarseAngles], all[kCoarseAngles];  // The second stay 0 if the letters decide.
    u64 lettersDecide;
};

// The host shares this struct.
struct SkewEnergies {
    u64 coarse[kCoarseAngles];
    u64 fine[kFineAngles];  // around the best coarse one
};

// One tile's profiles, for an angle in each lane.
struct Profiles {
    i32 votes[kTileBins][kWarp];
    i32 weights[4 * kCoarseAngles];  // twice over, which saves wrapping

    // The weights go by `coarse`, and the places by `fine`. Returns the lane's first bin, counted
    // from the page's corner. The tile is blockIdx.x and .y.
    DEVICE int vote(const PageEdge* lists, TileCounts counts, bool lettersLead,
                    const SkewTables* tables, int coarse, int fine) {
        for (int i = threadIdx.x; i < kTileBins * int(kWarp); i += kPageThreads)
            votes[i / kWarp][i % kWarp] = 0;
        for (int i = threadIdx.x; i < 4 * kCoarseAngles; i += kPageThreads)
            weights[i] = tables->weights[i % (2 * kCoarseAngles)];
        __syncthreads();
        const i64 cos = tables->cosines[(fine + kFineTurn) % kFineTurn];
        const i64 sin = tables->cosines[(fine + 3 * kFineTurn / 4) % kFineTurn];
        const i64 corner = 16 * kPageTile * (blockIdx.x * cos + blockIdx.y * sin);
        const int firstBin =
            int((corner + 8 * kPageTile * (cos + sin)) >> (kCosineBits + 4)) - kTileBins / 2;
        const int origin = int(corner - i64(firstBin) * (16 << kCosineBits));
        const int* myWeights = weights + 2 * kCoarseAngles - coarse;
        const int* firstWeights = weights + 2 * kCoarseAngles - __shfl_sync(kAllLanes, coarse, 0);
        const int* lastWeights =
            weights + 2 * kCoarseAngles - __shfl_sync(kAllLanes, coarse, kWarp - 1);

        const u32 tile = blockIdx.y * gridDim.x + blockIdx.x, count = counts.letters + counts.ruled;
        const u32* list = reinterpret_cast<const u32*>(lists + tile * kPageTile * kPageTile);
        for (u32 start = kWarp * warpIndex(); start < count; start += kPageThreads) {
            const u32 i = start + laneIndex();
            const u32 mine = i < counts.letters ? list[i]
                             : i < count        ? list[kPageTile * kPageTile - count + i]
                                                : 0;
            const u32 direction = reinterpret_cast<const PageEdge&>(mine).direction;
            const bool votesHere = i < count && (firstWeights[direction] || lastWeights[direction]);
            for (u32 rest = __ballot_sync(kAllLanes, votesHere); rest; rest &= rest - 1) {
                const u32 bits = __shfl_sync(kAllLanes, mine, __ffs(rest) - 1);
                const PageEdge edge = reinterpret_cast<const PageEdge&>(bits);
                const int sixteenths =
                    (origin + int(edge.x) * int(cos) + int(edge.y) * int(sin)) >> kCosineBits;
                int weight = myWeights[edge.direction];
                if (lettersLead && start + __ffs(rest) > counts.letters) weight /= 1 << kRuleShift;
                const int upper = weight * (sixteenths & 15);
                atomicAdd(&votes[sixteenths >> 4][laneIndex()], 16 * weight - upper);
                atomicAdd(&votes[(sixteenths >> 4) + 1][laneIndex()], upper);
            }
        }
        __syncthreads();
        return firstBin;
    }
};

// Returns the sum of squares of a lane's profile, smoothed by [1 2 1]. The block's warps share out
// the bins, and its first warp gets the result. Another barrier must pass before the next call.
DEVICE u64 energyOf(const i32* profiles, int bins) {
    __shared__ u64 parts[kWarp][kWarp];
    u64 sum = 0;
#pragma unroll 4
    for (int bin = 1 + warpIndex(); bin < bins - 1; bin += blockDim.x / kWarp) {
        const i32* at = profiles + bin * kWarp + laneIndex();
        const i64 smoothed = at[-int(kWarp)] + 2 * at[0] + at[kWarp];
        sum += smoothed * smoothed;
    }
    parts[warpIndex()][laneIndex()] = sum;
    __syncthreads();
    for (u32 warp = 1; warp < blockDim.x / kWarp && warpIndex() == 0; warp++)
        sum += parts[warp][laneIndex()];
    return sum;
}

// Returns the first coarse angle with the most energy, of those within `reach` of upright or
// sideways.
DEVICE int bestCoarseAngle(const u64* energies, int reach) {
    constexpr int kRightAngle = kCoarseAngles / 2;
    u64 most = 0;
    int best = kCoarseAngles;
    for (int angle = laneIndex(); angle < kCoarseAngles; angle += kWarp) {
        const int off = abs((angle + kRightAngle / 2) % kRightAngle - kRightAngle / 2);
        if (off <= reach && energies[angle] + 1 > most) most = energies[angle] + 1, best = angle;
    }
    return warpMin(most == warpMax(most) ? best : kCoarseAngles);
}

// Settles whether the letters alone have a clear peak.
// Launch: 1 of 32.
// Needs: the letters' energies.
KERNEL judgeLetters(SkewTally* tally, i32 coarseReach) {
    const u64* energies = tally->letters;
    const int best = bestCoarseAngle(energies, coarseReach);
    u64 sum = 0;
    for (int angle = laneIndex(); angle < kCoarseAngles; angle += kWarp) sum += energies[angle];
    const i64 mean = warpSum(sum) / kCoarseAngles;
    const u64 beside = energies[(best + kCoarseAngles - kPeakReach) % kCoarseAngles] +
                       energies[(best + kPeakReach) % kCoarseAngles];
    if (laneIndex() == 0)
        tally->lettersDecide = i64(energies[best] - beside / 2) > max(3 * mean / 5, 2 * kLeastRise);
}

// A block owns a tile and 32 angles. With the ruled edges, it ends at once if the letters decide.
// Launch: (w / kPageTile, h / kPageTile, kCoarseAngles / 32) of kPageThreads.
// Needs: a tally that started as zeros.
KERNEL __launch_bounds__(kPageThreads)
    voteCoarsely(const PageEdge* lists, const TileCounts* counts, u32 withRuled,
                 const SkewTables* tables, SkewTally* tally) {
    __shared__ Profiles profiles;
    if (tally->lettersDecide) return;
    TileCounts mine = counts[blockIdx.y * gridDim.x + blockIdx.x];
    if (!withRuled) mine.ruled = 0;
    if (mine.letters + mine.ruled == 0) return;
    const int angle = blockIdx.z * kWarp + laneIndex();
    profiles.vote(lists, mine, false, tables, angle, kFinePerCoarse * angle);
    const u64 energy = energyOf(profiles.votes[0], kTileBins);
    if (warpIndex() == 0 && angle < kCoarseAngles)
        atomicAdd((withRuled ? tally->all : tally->letters) + angle, energy);
}

// A block owns a tile and 32 angles. Only the profiles along the best coarse angle count, since on
// a sheared scan the columns would disagree with the rows.
// Launch: (w / kPageTile, h / kPageTile, kFineAngles / 32) of kPageThreads.
// Needs: zeroed page profiles of [kFineAngles / 32][bins][32].
KERNEL __launch_bounds__(kPageThreads)
    voteFinely(const PageEdge* lists, const TileCounts* counts, const SkewTables* tables,
               const SkewTally* tally, i32 coarseReach, i32 bins, i32* pageProfiles) {
    __shared__ Profiles profiles;
    const TileCounts mine = counts[blockIdx.y * gridDim.x + blockIdx.x];
    if (mine.letters + mine.ruled == 0) return;
    const int coarse =
        bestCoarseAngle(tally->lettersDecide ? tally->letters : tally->all, coarseReach);
    const int step = blockIdx.z * kWarp + laneIndex() - kFineAngles / 2;
    const int firstBin = profiles.vote(lists, mine, tally->lettersDecide, tables, coarse,
                                       kFinePerCoarse * coarse + step);
    i32* page = pageProfiles + ((blockIdx.z * bins + bins / 2 + firstBin) * kWarp + laneIndex());
    for (int bin = warpIndex(); bin < kTileBins; bin += kPageThreads / kWarp)
        if (const int votes = profiles.votes[bin][laneIndex()])
            atomicAdd(page + bin * kWarp, votes);
}

// A block owns 32 fine angles.
// Launch: kFineAngles / 32 of 1024.
// Needs: a report of one SkewEnergies.
KERNEL __launch_bounds__(1024) reportEnergies(const SkewTally* tally, const i32* pageProfiles,
                                              i32 bins, SkewEnergies* report) {
    const u64 energy = energyOf(pageProfiles + blockIdx.x * bins * kWarp, bins);
    if (warpIndex() == 0) report->fine[blockIdx.x * kWarp + laneIndex()] = energy;
    if (globalThread() < kCoarseAngles)
        report->coarse[threadIdx.x] =
            (tally->lettersDecide ? tally->letters : tally->all)[threadIdx.x];
}
