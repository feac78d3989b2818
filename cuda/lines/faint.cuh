// Lines that show only when summed along their length, such as a satellite's trail or a row of
// plants. A Radon transform of the evened ridges finds them. Lengths are in pixels of the small
// copy.
#pragma once

#include "ridges.cuh"
#include "strokes.cuh"

constexpr int kSumThreads = 768, kFaintThreads = 256;
constexpr int kScoreUnit = 128;  // This is a score of one deviation.
// In deviations of the scores, a peak needs the first, and a line that has been followed the
// second.
constexpr int kLeastPeak = 8, kLeastFaint = 10;
// A picture with many sharp lines is no place for a doubtful one. This many raise the bar by one.
constexpr double kSharpLinesPerDeviation = 4;
constexpr int kParts = 8;  // A line must show in all of these parts but one.
constexpr int kFaintSamples = 256;
constexpr double kHillShare = 0.78;

// The evened ridges as a walk sees them. blockIdx.y is 1 for steep walks.
struct RidgeView {
    const i16* values;
    int length, breadth;
    int margin, places;  // A line's place is where it crosses the middle step, plus the margin.

    DEVICE RidgeView(const i16* evened, const LineSettings& settings) {
        length = blockIdx.y ? settings.smallHeight : settings.smallWidth;
        breadth = blockIdx.y ? settings.smallWidth : settings.smallHeight;
        values = evened + blockIdx.y * length * breadth;
        margin = length / 2 + 1, places = breadth + 2 * margin;
    }

    DEVICE int at(int step, int row) const {
        return u32(row) < u32(breadth) ? values[step * breadth + row] : 0;
    }
};

// Returns the slope of a row of scores, in parts of 65536.
DEVICE int slopeOfRow(int row, const LineSettings& settings) {
    return row * 65536 / settings.slopeSteps - 65536;
}

DEVICE int scoreIndex(int row, int place, const LineSettings& settings) {
    return (blockIdx.y * gridDim.x + row) * (settings.smallWidth + settings.smallHeight + 2) +
           place;
}

// A block owns a slope, and a thread sums along that through one place.
// Launch: (2 slopeSteps + 1, 2) of kSumThreads.
// Needs: sw + sh + 2 scores out for each block.
KERNEL __launch_bounds__(kSumThreads)
    sumAlongLines(const i16* evened, LineSettings settings, LineTally* tally, i16* scores) {
    __shared__ LogHistogram histogram;
    if (tally->edges.grain == 0) return;
    histogram.clear();
    const RidgeView view(evened, settings);
    const int slope = slopeOfRow(blockIdx.x, settings), middle = view.length / 2;
    const int reach = (abs(slope) * middle >> 16) + 1;
    int high = 0, low = 0;
    if (const int place = threadIdx.x; place < view.places) {
        const int row = place - view.margin;
        int sum = 0, count = 0;
        if (row >= -reach && row < view.breadth + reach) {
#pragma unroll 8
            for (int step = 0; step < view.length; step++) {
                const int value = view.at(step, row + ((slope * (step - middle) + 32768) >> 16));
                sum += value, count += value != 0;
            }
        }
        const int score =
            __float2int_rn(__fdiv_rn(sum * (kScoreUnit / kRidgeUnit), __fsqrt_rn(count + 30)));
        scores[scoreIndex(blockIdx.x, place, settings)] = score;
        if (score) histogram.add(abs(score));
        high = low = score;
    }
    high = warpMax(high), low = warpMin(low);
    if (laneIndex() == 0 && high > tally->brightest) atomicMax(&tally->brightest, high);
    if (laneIndex() == 0 && -low > tally->darkest) atomicMax(&tally->darkest, -low);
    histogram.addTo(tally->scores);
}

// A line through the ridges, which a warp follows. Its place and slope are in parts of 65536.
struct FaintTrack {
    const RidgeView& view;
    int sign, place, slope;
    int first, stop;

    // Returns 16 times the ridge at a step, so many quarters of a pixel to the side.
    DEVICE int sample(int step, int quarters) const {
        const int across = ((place + slope * (step - view.length / 2)) >> 12) + 4 * quarters;
        const int row = across >> 4, share = across & 15;
        return sign * (view.at(step, row) * (16 - share) + view.at(step, row + 1) * share);
    }

    // Sets the ends to those of the stretch that most exceeds a level, and returns its sum.
    DEVICE int findEnds(int level) {
        constexpr int kEach = kSmallDiagonal / kWarp;
        int gains[kEach], total = 0;
#pragma unroll
        for (int i = 0, step = kEach * laneIndex(); i < kEach; i++, step++)
            total += gains[i] = step < view.length ? sample(step, 0) - level : 0;
        const int before = warpPrefixSum(total) - total;
        // A mark sorts by the total so far, and then by its step.
        auto forEachMark = [&](auto visit) {
#pragma unroll
            for (int i = 0, sum = before; i < kEach; i++)
                sum += gains[i], visit(sum * 1024ll + kEach * laneIndex() + i + 1);
        };
        i64 lowest = 0, best = 0;
        forEachMark([&](i64 mark) { lowest = min(lowest, mark); });
        lowest = __shfl_up_sync(kAllLanes, warpMinSoFar(lowest), 1);
        if (laneIndex() == 0) lowest = 0;
        forEachMark([&](i64 mark) {
            lowest = min(lowest, mark);
            best = max(best, ((mark >> 10) - (lowest >> 10)) << 20 | (~mark & 1023) << 10 |
                                 (lowest & 1023));
        });
        best = warpMax(best);
        first = best & 1023, stop = best >> 20 ? ~best >> 10 & 1023 : first;
        return int(best >> 20) + level * (stop - first);
    }

    // Moves it to the middle of the ridge in each of its parts. Each lane gets their sums on its
    // own side.
    DEVICE void centre(int (&parts)[kParts]) {
        const int quarters = int(laneIndex()) - int(kWarp) / 2;
        double sumU = 0, sumUU = 0, sumOffset = 0, sumUOffset = 0;
#pragma unroll
        for (int i = 0; i < kParts; i++) {
            const int from = first + i * (stop - first) / kParts,
                      to = first + (i + 1) * (stop - first) / kParts;
            parts[i] = 0;
#pragma unroll 4
            for (int step = from; step < to; step++) parts[i] += sample(step, quarters);
            const int height = abs(quarters) <= 8 ? max(parts[i], 0) >> 5 : 0,
                      weight = height * height;
            const double offset = warpSum(weight * quarters) * 16384.0 / (warpSum(weight) + 1);
            const double u = (from + to - 1) / 2.0 - view.length / 2;
            sumU += u, sumUU += u * u, sumOffset += offset, sumUOffset += u * offset;
        }
        const double lean =
            (sumUOffset - sumU * sumOffset / kParts) / (sumUU - sumU * sumU / kParts);
        place += int(rint((sumOffset - lean * sumU) / kParts)), slope += int(rint(lean));
    }
};

// Returns true, and the line in working pixels, if a track leads to a long and even ridge.
DEVICE bool followRidge(FaintTrack track, int spread, double leastMerit,
                        const LineSettings& settings, FoundLine& line) {
    int parts[kParts];
    double stretch;
#pragma unroll 1
    for (int pass = 0; pass < 3; pass++) {
        const int sum = track.findEnds(5 * kRidgeUnit);
        track.findEnds(sum / (2 * (track.stop - track.first) + 1));
        stretch = sqrt(1 + (track.slope / 65536.0) * (track.slope / 65536.0));
        if ((track.stop - track.first) * stretch < settings.shortestFaint - 0.01) return false;
        track.centre(parts);
    }
    int profile = 0, weakParts = 0;
    for (const int part : parts) profile += part;
    for (const int part : parts) weakParts += 2 * kParts * part <= profile;
    const int total = __shfl_sync(kAllLanes, profile, kWarp / 2);
    const double merit =
        total / (16.0 * kRidgeUnit) / sqrt(double(track.stop - track.first)) * kScoreUnit / spread;
    if (merit < leastMerit || __shfl_sync(kAllLanes, weakParts, kWarp / 2) > 1) return false;

    const int factor = settings.smallFactor;
    const double inset = (factor - 1) / 2.0;
    line.slope = track.slope / 65536.0, line.isSteep = blockIdx.y;
    line.place = (track.place - track.slope * (track.view.length / 2)) / 65536.0 * factor + inset -
                 line.slope * inset;
    line.t0 = track.first * factor + inset, line.t1 = (track.stop - 1) * factor + inset;
    // Its width is measured again, across twice that of the ridge.
    line.width = __popc(__ballot_sync(kAllLanes, 2 * profile > total)) / 2.0 / stretch * factor;
    line.votes = int(merit * settings.factor);
    return true;
}

// A block owns a slope. Its threads look for peaks among the scores, and their warps follow those.
// Launch: (2 slopeSteps + 1, 2) of kFaintThreads.
// Needs: what sumAlongLines left; room for lineRoom lines.
KERNEL __launch_bounds__(kFaintThreads)
    followRidges(const i16* evened, const i16* scores, const u8* image, PictureShape shape,
                 LineSettings settings, LineTally* tally, FoundLine* lines) {
    if (tally->edges.grain == 0) return;
    const int spread = max(deviationOf<kFaintThreads>(tally->scores), kScoreUnit);
    // A ridge has lobes of the other sign beside it, so only the stronger sign counts.
    const int sign = tally->brightest >= tally->darkest ? 1 : -1, row = blockIdx.x;
    const double leastMerit = kLeastFaint + tally->sharpLines / kSharpLinesPerDeviation;
    const RidgeView view(evened, settings);
    auto scoreAt = [&](int row, int place) {
        return u32(row) < gridDim.x && u32(place) < u32(view.places)
                   ? sign * scores[scoreIndex(row, place, settings)]
                   : 0;
    };
    for (int from = kWarp * warpIndex(); from < view.places; from += kFaintThreads) {
        const int mine = from + laneIndex(), score = scoreAt(row, mine);
        bool isPeak = score >= kLeastPeak * spread;
        for (int i = 0; i < 25 && isPeak; i++)
            isPeak = score >= scoreAt(row + i / 5 - 2, mine + i % 5 - 2) + (i < 12);
        for (u32 rest = __ballot_sync(kAllLanes, isPeak); rest; rest &= rest - 1) {
            const int place = from + __ffs(rest) - 1;
            FoundLine line;
            if (!followRidge(
                    {view, sign, (place - view.margin) * 65536, slopeOfRow(row, settings), 0, 0},
                    spread, leastMerit, settings, line))
                continue;
            // The crest of a broad hill, as of a cloud, is as wide as whatever measures it.
            const double share = widthShare<kFaintSamples>(image, shape, settings.factor, line);
            line.width *= share,
                line.order = 1ull << 37 | u64(blockIdx.y) << 36 | row << 20 | place;
            if (share < kHillShare && laneIndex() == 0) listLine(line, settings, tally, lines);
        }
    }
}
