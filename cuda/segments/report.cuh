// From the winning tracks to segments, in order.
#pragma once

#include "../common/reports.cuh"
#include "../common/width.cuh"
#include "claim.cuh"

// Two flanks this close are one stroke. The blur sets those of a 2 px stroke 2.65 px apart.
constexpr int kThinStroke = 11 * kPixel / 4, kStrokeReach = 4;
constexpr int kStrokeSamples = 2;

// A warp owns a winner. Of a thin stroke's two flanks the weaker goes, and the stronger moves to
// the middle and gets a width. Each end gains half a step, and the pixel that the blur rounded off.
// Launch: any of kTrackThreads.
// Needs: room for as many keys and lines as there are winners.
KERNEL __launch_bounds__(kTrackThreads)
    describeSegments(const Winner* winners, const u32* bids, Crest* map, const u8* image,
                     PictureShape shape, i32 mostFactor, float minLength, SegmentTally* tally,
                     u64* keys, Segment* lines) {
    const EdgePlane plane(map, tally, shape.width, shape.height, mostFactor);
    const u32 count = tally->accepted;
    for (u32 i = globalThread() / kWarp; i < count; i += globalThreads() / kWarp) {
        const Track track = winners[i].track;
        const Exact stretch = track.stretch();
        const Probe probe(plane, track, stretch, kThinStroke);
        int outbid = 0, paired = 0, gaps = 0;
        for (int t = track.first + laneIndex(); t <= track.last; t += kWarp) {
            const Hit flank = probe.nearest<kStrokeReach>(
                t, -track.polarity, [](Crest crest) { return crest.takenBy(); });
            // Two flanks can make the same bid, and then their polarity decides.
            const bool isStronger =
                flank && (bids[flank.place] & kBidOfAnyRound) + (track.polarity < 0) >
                             (track.bid & kBidOfAnyRound);
            outbid += isStronger, paired += flank && !isStronger,
                gaps += isStronger ? 0 : flank.distance;
        }
        outbid = warpSum(outbid), paired = warpSum(paired), gaps = warpSum(gaps);
        const Exact length = (stretch * track.steps() + 2) * plane.factor;
        if (2 * outbid > track.steps() || length < minLength) continue;

        const double slope = double(track.slope) / kTrackOne;
        const double dt = 1.0 / stretch.value;
        const double dv = slope * dt;
        const double step = track.first - 0.5 - dt, middle = 0.5 * gaps / (kPixel * track.steps());
        double width = 0;
        if (2 * paired > track.steps()) {
            const double place =
                track.seedV() + double(track.start) / kTrackOne + middle - slope * track.seedT();
            const double apart = abs(gaps) * dt / (kPixel * paired);
            const FoundLine line = {place,
                                    slope,
                                    double(track.seedT() + track.first),
                                    double(track.seedT() + track.last),
                                    apart,
                                    0,
                                    0,
                                    bool(track.isSteep)};
            width = apart * plane.factor *
                    fmin(widthShare<kStrokeSamples>(image, shape, plane.factor, line), 1.0);
        }
        if (laneIndex() != 0) continue;
        const double t = (track.seedT() + step + 0.5) * plane.factor - 0.5;
        const double v =
            (track.seedV() + double(track.start) / kTrackOne + middle + slope * step + 0.5) *
                plane.factor -
            0.5;
        const u32 votes = (stretch * winners[i].hits * plane.factor).rounded();
        const u32 place = atomicAdd(&tally->found, 1);
        keys[place] = u64(~votes) << 32 | track.seed;
        const double lastT = t + length.value * dt, lastV = v + length.value * dv;
        lines[place] = track.isSteep ? Segment::between(v, t, lastV, lastT, width, votes)
                                     : Segment::between(t, v, lastT, lastV, width, votes);
    }
}

// With more than `capacity` segments, it reports only how many there are.
// Launch: any of 256.
// Needs: a report with room for `wanted` lines.
KERNEL rankSegments(const u64* keys, const Segment* lines, const SegmentTally* tally, u32 capacity,
                    u32 wanted, Report* report) {
    if (globalThread() == 0) *report = {tally->edges, 0, tally->found, 0};
    if (tally->found <= capacity) reportInOrder(keys, lines, tally->found, wanted, report);
}
