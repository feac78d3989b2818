/* Line segments: edges, and four rounds in which seeds grow into tracks and claim them.
   pyhough/jobs/segments has plan.py and gpu.py, which are this file in Python. */
#include <stdlib.h>

#include "edges.h"
#include "libsegments.h"

enum { THREADS = 256, SEEDS_FOR_A_BLOCK = 128, MOST_RANKED = 65536 };

/* Long segments go first, from sparse seeds. */
static const struct {
    int spacing, least_support;
} ROUNDS[] = {{512, 1024}, {64, 128}, {kSeedSpacing, kLeastSupport}, {kSeedSpacing, kLeastSupport}};

typedef struct {
    int most_factor; /* The GPU shrinks a soft picture by up to this much. */
    double least_merit, min_length;
} Plan;

static Plan plan_for(Picture picture, double min_length) {
    const double size = diagonal_of(picture.width, picture.height) / 800;
    double most_factor =
        fmin(fmin(size, smaller(picture.width, picture.height) / 128.0), kMostShrink);
    if (min_length) most_factor = fmin(most_factor, min_length / kLeastSupport);
    /* A thumbnail's segments need less merit. */
    return (Plan){fmax(1, most_factor), 560 * fmin(1, fmax(size, 0.6)), min_length};
}

static int seed_room(Picture picture) {
    return (picture.height + 8) * (picture.width + 8) / kSeedSpacing;
}

static PyhoughLaunch over_seeds(const PyhoughWorkspace* work, Picture picture, int threads) {
    const int wanted = blocks(seed_room(picture), SEEDS_FOR_A_BLOCK * threads / kTrackThreads);
    return over(smaller(wanted, resident_blocks(work, threads)), 1, threads);
}

typedef struct {
    CUdeviceptr keys, lines, tally;
} Found;

static Found search(PyhoughWorkspace* work, Picture picture, Plan plan) {
    const int width = picture.width, height = picture.height, factor = plan.most_factor;
    const PyhoughPictureShape shape = shape_of(picture);
    const size_t room = seed_room(picture);
    CUdeviceptr tally;
    ph_zeroed(work, 1, (size_t[]){kSegmentTallyBytes}, (CUdeviceptr*[]){&tally});
    const CUdeviceptr map = ph_scratch(work, sizeof(uint32_t) * width * height);
    const CUdeviceptr bids = ph_scratch(work, sizeof(uint32_t) * width * height);
    const CUdeviceptr seeds = ph_scratch(work, sizeof(uint32_t) * room);
    const CUdeviceptr awake = ph_scratch(work, sizeof(uint32_t) * room);
    const CUdeviceptr tracks = ph_scratch(work, kTrackBytes * room);
    const CUdeviceptr winners = ph_scratch(work, kWinnerBytes * room);
    const CUdeviceptr keys = ph_scratch(work, sizeof(uint64_t) * room);
    const CUdeviceptr lines = ph_scratch(work, sizeof(PyhoughSegment) * room);

    /* 1. Find the edges, and the seeds among them. */
    if (factor > 1)
        LAUNCH(work, measureSoftness, over(sample_blocks(width, height), 1, kSampleThreads),
               .image = picture.pixels, .shape = shape, .mostFactor = factor, .tally = tally);
    LAUNCH(work, findCrests,
           over(blocks(width, kGradientSide), blocks(height, kGradientSide), kGradientThreads),
           .image = picture.pixels, .shape = shape, .mostFactor = factor, .tally = tally,
           .map = map, .bids = bids, .seeds = seeds);

    /* 2. Grow tracks from the seeds that are still free, and give each edge to its best. */
    const PyhoughLaunch warps = over_seeds(work, picture, kTrackThreads);
    for (size_t round = 0; round < sizeof ROUNDS / sizeof *ROUNDS; round++) {
        LAUNCH(work, wakeSeeds, over_seeds(work, picture, THREADS), .seeds = seeds, .map = map,
               .width = width, .height = height, .mostFactor = factor, .round = round,
               .spacing = ROUNDS[round].spacing, .tally = tally, .awake = awake);
        LAUNCH(work, growTracks, warps, .seeds = seeds, .awake = awake, .map = map, .width = width,
               .height = height, .mostFactor = factor, .round = round,
               .leastSupport = ROUNDS[round].least_support, .tally = tally, .bids = bids,
               .tracks = tracks);
        LAUNCH(work, claimEdges, warps, .tracks = tracks, .bids = bids, .map = map, .width = width,
               .height = height, .mostFactor = factor, .round = round,
               .leastMerit = plan.least_merit, .tally = tally, .winners = winners);
    }

    /* 3. Measure the winners. */
    LAUNCH(work, describeSegments, warps, .winners = winners, .bids = bids, .map = map,
           .image = picture.pixels, .shape = shape, .mostFactor = factor,
           .minLength = plan.min_length, .tally = tally, .keys = keys, .lines = lines);
    return (Found){keys, lines, tally};
}

typedef struct {
    uint64_t key;
    PyhoughSegment segment;
} KeyedSegment;

/* Sorts more segments than the GPU can rank. */
static const PyhoughSegment* find_many_segments(PyhoughWorkspace* work, Found found, size_t count) {
    PyhoughSegment* segments = ph_mailbox(work, (sizeof *segments + sizeof(uint64_t)) * count);
    KeyedSegment* keyed = ph_allocate(work, sizeof *keyed * count);
    uint64_t* keys = keyed ? (uint64_t*)(segments + count) : NULL;
    if (ph_download(work, segments, found.lines, sizeof *segments * count) &&
        ph_download(work, keys, found.keys, sizeof *keys * count)) {
        for (size_t i = 0; i < count; i++) keyed[i] = (KeyedSegment){keys[i], segments[i]};
        qsort(keyed, count, sizeof *keyed, by_first_key);
        for (size_t i = 0; i < count; i++) segments[i] = keyed[i].segment;
    }
    free(keyed);
    return segments;
}

PyhoughStatus pyhough_find_segments(PyhoughWorkspace* work, PyhoughImage image,
                                    PyhoughSegmentsSettings settings,
                                    const PyhoughSegment** segments, size_t* count) {
    ph_begin(work);
    ph_require(work, segments && count, "segments or count is null");
    ph_require_range(work, "min_length", settings.min_length, 0, 1e6);
    ph_require_range(work, "max_segments", settings.max_segments, 0, INT32_MAX);
    const Picture picture = ph_input(work, "image", image, 1, 1);
    if (ph_failed(work)) return ph_end(work);

    const Found found = search(work, picture, plan_for(picture, settings.min_length));
    const int wanted = at_most(MOST_RANKED, settings.max_segments);
    const PyhoughReport* report = ph_mailbox(work, sizeof *report + wanted * sizeof **segments);
    LAUNCH(work, rankSegments, over_seeds(work, picture, THREADS), .keys = found.keys,
           .lines = found.lines, .tally = found.tally, .capacity = MOST_RANKED, .wanted = wanted,
           .report = (CUdeviceptr)report);
    if (!ph_wait(work)) return ph_end(work);

    *count = at_most(report->count, settings.max_segments);
    *segments = report->count <= MOST_RANKED ? (const PyhoughSegment*)(report + 1)
                                             : find_many_segments(work, found, report->count);
    return ph_end(work);
}
