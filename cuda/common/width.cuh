// A thin line's width, measured on the picture at its full size.
#pragma once

#include "picture.cuh"

// A line in working pixels. It lies across at place + slope t, from step t0 to t1.
struct FoundLine {
    double place, slope, t0, t1, width;
    u64 order;  // It settles the rank of lines with equal votes.
    i32 votes;
    bool isSteep;

    DEVICE double stretch() const { return sqrt(1 + slope * slope); }
};

// Returns the line's width at half its height, over the width that it was thought to have. The
// lanes lie across it, out to that width on each side, and each sums three thirds of its length.
template <int Samples>
DEVICE double widthShare(const u8* image, PictureShape shape, int factor, const FoundLine& line) {
    const double inset = (factor - 1) / 2.0;
    const int first = int(line.t0 * factor + inset + 0.51),
              last = int(line.t1 * factor + inset + 0.51);
    const i64 start =
        i64(rint(65536 * (line.place * factor + inset + line.slope * (first - inset))));
    const i64 reach = i64(rint(65536 * line.width * factor * line.stretch())),
              slope = i64(rint(65536 * line.slope));
    const int lane = laneIndex(), lastLane = kWarp - 1;
    const i64 offset = (2 * lane - lastLane) * reach >> 5;
    int sums[3][3] = {};
    withPicture(image, shape, [&](auto picture) {
#pragma unroll 2
        for (int i = 0; i < Samples; i++) {
#pragma unroll
            for (int third = 0; third < 3; third++) {
                const int step =
                    (2 * (third * Samples + i) + 1) * (last - first + 1) / (6 * Samples);
                const int along = max(first + step, 0),
                          across = max(int((start + slope * step + offset + 32768) >> 16), 0);
                const Colour colour =
                    picture.at(line.isSteep ? across : along, line.isSteep ? along : across, 1);
                for (int plane = 0; plane < 3; plane++) sums[plane][third] += colour.plane(plane);
            }
        }
    });
    int height = 0;
    for (const int (&thirds)[3] : sums) {
        // The median of the thirds is proof against a star, or a thing that hides the line.
        const int profile = clamp(thirds[2], min(thirds[0], thirds[1]), max(thirds[0], thirds[1]));
        const int base = __shfl_sync(kAllLanes, profile, 0) * (lastLane - lane) +
                         __shfl_sync(kAllLanes, profile, lastLane) * lane;
        height += abs(lastLane * profile - base);
    }
    return __popc(__ballot_sync(kAllLanes, 2ll * height >= warpMax(height))) / (kWarp / 2.0);
}
