/* Circles: a launch for each level of the pyramid and seven more, with one wait.
   pyhough/jobs/circles has plan.py and gpu.py, which are this file in Python. */
#include <stdlib.h>

#include "common.h"
#include "libcircles.h"

enum { SMALLEST_RADIUS = 5, ANY_RADIUS = 1 << 22, SMALLEST_SIDE = 7, MOST_LEVELS = 16 };
enum { FOLLOW_WAVES = 8, DROP_BLOCKS = 2, MOST_RANKED = 65536 };
static const double GUESS_SLACK = 1.3; /* A fit may change a guess's radius by this factor. */

typedef struct {
    PyhoughPyramidLevel levels[MOST_LEVELS];
    int level_count, pixels, tiles, marks;
    int min_radius, max_radius; /* These are in parts of kPixel. */
    int least_guess, most_guess;
    bool concentric;
} Plan;

static int tiles_along(int side) {
    return blocks(side + 2 * kOutside, kCentreInner);
}

static Plan plan_for(int width, int height, PyhoughCirclesSettings settings) {
    const double least = settings.min_radius, most = or_default(settings.max_radius, ANY_RADIUS);
    Plan plan = {.min_radius = ceil(least * kPixel),
                 .max_radius = floor(most * kPixel),
                 .least_guess = least / GUESS_SLACK,
                 .most_guess = ceil(most * GUESS_SLACK),
                 .concentric = !settings.one_for_each_centre};
    do {
        plan.levels[plan.level_count++] =
            (PyhoughPyramidLevel){width, height, plan.pixels, plan.tiles, plan.marks};
        plan.pixels += width * height;
        plan.tiles += tiles_along(width) * tiles_along(height);
        plan.marks += height * blocks(width, 32);
        width = blocks(width, 2);
        height = blocks(height, 2);
    } while (smaller(width, height) >= SMALLEST_SIDE &&
             kFirstOctave << plan.level_count <= 2 * plan.most_guess);
    return plan;
}

typedef struct {
    CUdeviceptr levels, gradients, crests, marks;
} Pyramid;

static Pyramid build_pyramid(PyhoughWorkspace* work, Picture picture, const Plan* plan) {
    const CUdeviceptr levels =
        ph_table(work, plan->levels, plan->level_count * sizeof *plan->levels);
    const CUdeviceptr colours = ph_scratch(work, sizeof(uint32_t) * plan->pixels);
    const CUdeviceptr gradients = ph_scratch(work, sizeof(uint32_t) * plan->pixels);
    const CUdeviceptr crests = ph_scratch(work, sizeof(uint32_t) * plan->pixels);
    const CUdeviceptr marks = ph_scratch(work, (size_t)kMarksBytes * plan->marks);
    for (int number = 0; number < plan->level_count; number++) {
        const PyhoughPyramidLevel level = plan->levels[number];
        LAUNCH(work, measureLevel,
               over(blocks(level.width, kGradientSide), blocks(level.height, kGradientSide),
                    kGradientThreads),
               .image = number ? 0 : picture.pixels, .shape = shape_of(picture), .levels = levels,
               .number = number, .levelCount = plan->level_count, .colours = colours,
               .gradients = gradients, .crests = crests, .marks = marks);
    }
    return (Pyramid){levels, gradients, crests, marks};
}

typedef struct {
    uint32_t centres, candidates, circles;
} Room;

static void search(PyhoughWorkspace* work, Picture picture, const Plan* plan, Room room,
                   PyhoughReport* report) {
    CUdeviceptr tally, chains;
    ph_zeroed(work, 2, (size_t[]){kCircleTallyBytes, sizeof(uint32_t) * room.candidates},
              (CUdeviceptr*[]){&tally, &chains});
    const CUdeviceptr directions = ph_scratch(work, kRays * kDirectionBytes);
    const CUdeviceptr centres = ph_scratch(work, (size_t)kCentreBytes * room.centres);
    const CUdeviceptr candidates = ph_scratch(work, (size_t)kRimCandidateBytes * room.candidates);

    /* 1. Measure the levels. */
    LAUNCH(work, makeDirections, over(1, 1, kRays), .directions = directions);
    const Pyramid pyramid = build_pyramid(work, picture, plan);

    /* 2. List the seeds of blobs, and the centres that the edges vote for. */
    if (plan->level_count > 1) {
        PyhoughLaunch at = over(blocks(picture.width, 60), blocks(picture.height, 60), 1024);
        at.grid[2] = plan->level_count - 1;
        LAUNCH(work, seedBlobs, at, .gradients = pyramid.gradients, .levels = pyramid.levels,
               .room = room.centres, .tally = tally, .centres = centres);
    }
    LAUNCH(work, voteForCentres, over(plan->tiles, kOctaves, kCentreThreads),
           .crests = pyramid.crests, .marks = pyramid.marks, .levels = pyramid.levels,
           .levelCount = plan->level_count, .leastRadius = plan->least_guess,
           .mostRadius = plan->most_guess, .room = room.centres, .tally = tally,
           .centres = centres);

    /* 3. Fit a rim around each. They differ in their cost, and small shares even that out. */
    const PyhoughFollowLimits limits = {room.centres, room.candidates, room.candidates,
                                        plan->min_radius, plan->max_radius};
    const int followers =
        smaller(blocks(plan->pixels, 1024), FOLLOW_WAVES * resident_blocks(work, kFollowThreads));
    const PyhoughKernel* const follow[] = {&followBlobs_kernel, &followGuesses_kernel};
    for (int i = 0; i < 2; i++)
        LAUNCH_LIKE(work, followBlobs, follow[i], over(followers, 1, kFollowThreads),
                    .centres = centres, .limits = limits, .gradients = pyramid.gradients,
                    .levels = pyramid.levels, .directions = directions, .tally = tally,
                    .chains = chains, .candidates = candidates);

    /* 4. Keep the best of those that share a rim. */
    LAUNCH(work, dropRepeats, over(DROP_BLOCKS * ph_gpu(work).multiprocessors, 1, kFollowThreads),
           .candidates = candidates, .chains = chains, .limits = limits, .directions = directions,
           .concentric = plan->concentric, .tally = tally, .wanted = room.circles,
           .report = (CUdeviceptr)report);
    LAUNCH(work, reportCircles, over(1, 1, 1), .tally = tally, .report = (CUdeviceptr)report);
}

/* Sorts a report's circles, and packs them where their keys were. */
static const PyhoughCircle* in_order(PyhoughReport* report) {
    PyhoughRankedCircle* ranked = (PyhoughRankedCircle*)(report + 1);
    PyhoughCircle* circles = (PyhoughCircle*)ranked;
    qsort(ranked, report->count, sizeof *ranked, by_first_key);
    for (uint32_t i = 0; i < report->count; i++)
        memmove(&circles[i], &ranked[i].circle, sizeof *circles);
    return circles;
}

PyhoughStatus pyhough_find_circles(PyhoughWorkspace* work, PyhoughImage image,
                                   PyhoughCirclesSettings settings, const PyhoughCircle** circles,
                                   size_t* count) {
    ph_begin(work);
    ph_require(work, circles && count, "circles or count is null");
    ph_require_range(work, "min_radius", settings.min_radius, 0, 1e6);
    if (settings.max_radius)
        ph_require_range(work, "max_radius", settings.max_radius,
                         fmax(settings.min_radius, SMALLEST_RADIUS), 1e6);
    ph_require_range(work, "max_circles", settings.max_circles, 0, INT32_MAX);
    const Picture picture = ph_input(work, "image", image, 1, 1);
    if (ph_failed(work)) return ph_end(work);

    /* This is ten times what photos need. A search that outgrows it says how much it lacked. */
    const Plan plan = plan_for(picture.width, picture.height, settings);
    Room room = {plan.pixels / 8 + 256, plan.pixels / 64 + 256, MOST_RANKED};
    for (;;) {
        PyhoughReport* report =
            ph_mailbox(work, sizeof *report + room.circles * sizeof(PyhoughRankedCircle));
        search(work, picture, &plan, room, report);
        if (!ph_wait(work)) return ph_end(work);
        /* The report's first two counts are those of the centres and of the candidates. */
        const Room needed = {larger(room.centres, report->edges),
                             larger(room.candidates, report->bestVotes),
                             larger(room.circles, report->count)};
        if (!memcmp(&needed, &room, sizeof room)) {
            *count = at_most(report->count, settings.max_circles);
            *circles = in_order(report);
            return ph_end(work);
        }
        room = (Room){needed.centres, needed.candidates, larger(needed.circles, needed.candidates)};
    }
}
