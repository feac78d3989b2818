/* The default line detector: edges, two rounds of flanks, strokes, and faint lines.
   pyhough/jobs/lines has plan.py and gpu.py, which are this file in Python. Lengths are in working
   pixels: those of the image after shrinking. */
#include "edges.h"

enum { THREADS = 256, WORKING_DIAGONAL = 2300, BLUR_WIDTH = 4 };
enum { SHORTEST_FAINT = 48, NARROWEST = 16 }; /* These are in pixels of the small copy. */

typedef struct {
    PyhoughWorking working;
    PyhoughLineSettings settings;
    bool seeks_faint;
} Plan;

/* The plan */

static void plan_support(PyhoughLineSettings* settings, double diagonal,
                         PyhoughLinesSettings demands) {
    /* By default the shortest line is the largest of a length, a share of the shorter side, and a
       share of the diagonal. In a tiny image the length gives way to a share of the diagonal. */
    const double usual =
        fmax(fmax(fmin(20, diagonal / 5), 0.08 * smaller(settings->width, settings->height)),
             fmax(0.04 * diagonal, kWindowHits));
    settings->minLength =
        demands.min_length ? fmax(demands.min_length / settings->factor, kWindowHits) : usual;

    /* Whoever asks for short or weak lines gets them, though chance could explain them. */
    double telling = fmin(usual, settings->minLength);
    if (demands.votes)
        telling = fmin(telling, fmax((double)demands.votes / settings->factor / 0.6, kWindowHits));
    settings->tellingLength = telling;
    /* Where only long lines count, every other edge along them is enough to find them. */
    settings->voterSpacing = telling >= 70 ? 2 : 1;
    settings->fewestBackers = fmax(5, ceil(0.3 * telling / settings->voterSpacing));
    settings->fewestHits = fmax(kWindowHits, ceil(0.45 * telling));
}

/* Returns false if the picture is too small for faint lines. */
static bool plan_faint_search(PyhoughLineSettings* settings, double diagonal) {
    settings->smallFactor = ceil(diagonal / kSmallDiagonal);
    const int width = settings->smallWidth = settings->width / settings->smallFactor;
    const int height = settings->smallHeight = settings->height / settings->smallFactor;
    settings->shortestFaint = larger(SHORTEST_FAINT, (int)diagonal_of(width, height) / 5);
    settings->slopeSteps = larger(width, height) / 4;
    return diagonal_of(width, height) >= SHORTEST_FAINT && smaller(width, height) >= NARROWEST;
}

static Plan plan_for(Picture picture, PyhoughLinesSettings demands) {
    int factor = shrink_factor(picture, WORKING_DIAGONAL);
    if (demands.min_distance) factor = smaller(factor, demands.min_distance / BLUR_WIDTH);
    factor = larger(factor, blocks(larger(picture.width, picture.height), kLongestWalk));
    const int width = blocks(picture.width, factor), height = blocks(picture.height, factor);
    const double diagonal = diagonal_of(width, height);
    PyhoughLineSettings settings = {.factor = factor, .width = width, .height = height};

    /* The accumulator's rho step is 2^rhoShift, and its origin the image's centre. */
    settings.rhoShift = fmax(0, ceil(log2(diagonal / (kMostRadii - 16))));
    settings.radii = ((int)diagonal >> settings.rhoShift) + 12;
    settings.flankRoom = smaller(width * height / 32 + 1024, 1 << 20);
    settings.lineRoom = smaller(settings.flankRoom, kMostLines);
    settings.maxGap = demands.max_gap ? (int)(demands.max_gap / factor) : kAnyGap;
    double widest = fmin(fmax(6, 0.015 * diagonal), 24);
    if (demands.min_distance)
        widest = fmin(widest, fmax(BLUR_WIDTH, demands.min_distance / factor));
    settings.widestStroke = rint(widest);
    plan_support(&settings, diagonal, demands);
    const bool seeks_faint = plan_faint_search(&settings, diagonal);

    /* At a threshold of 0.9, only an edge that is nearly as strong as the strongest is left. */
    const int gain = rint(256 * pow(or_default(demands.edge_threshold, 0.2) / 0.2, 1.7));
    return (Plan){{factor, width, height, gain, settings.voterSpacing, picture.channels},
                  settings,
                  seeks_faint};
}

/* The launches */

typedef struct {
    CUdeviceptr tally, clutter, fruitful, hidden;
} Sums;

static Sums new_sums(PyhoughWorkspace* work, PyhoughLineSettings settings) {
    const size_t cells =
        ((settings.height >> kClutterShift) + 3) * ((settings.width >> kClutterShift) + 3);
    const size_t sizes[] = {kLineTallyBytes, sizeof(uint32_t) * cells,
                            kDirections * settings.radii / 8,
                            settings.smallHeight * settings.smallWidth + 1};
    Sums sums;
    ph_zeroed(work, 4, sizes,
              (CUdeviceptr*[]){&sums.tally, &sums.clutter, &sums.fruitful, &sums.hidden});
    return sums;
}

/* Returns enough blocks for the usual number of peaks or flanks. They stride over any more. */
static PyhoughLaunch over_usual(PyhoughLineSettings settings, int items_each, int threads) {
    const int usual = smaller(blocks(settings.width * settings.height, 512), 4096);
    return over(blocks(usual, items_each), 1, threads);
}

typedef struct {
    CUdeviceptr flanks, supports;
} Flanks;

/* Returns the flanks, and their supports, in which they have been gathered into strokes. */
static Flanks find_flanks(PyhoughWorkspace* work, CUdeviceptr edges, PyhoughLineSettings settings,
                          Sums sums) {
    const int width = settings.width, height = settings.height;
    const size_t pixels = (size_t)width * height;
    const CUdeviceptr tally = sums.tally;
    CUdeviceptr voters = ph_scratch(work, kVoterBytes * pixels);
    const CUdeviceptr leftovers = ph_scratch(work, kVoterBytes * pixels);
    const CUdeviceptr claims = ph_scratch(work, sizeof(uint64_t) * pixels);
    const CUdeviceptr backed = ph_scratch(work, sizeof(uint32_t) * pixels);
    const CUdeviceptr peaks =
        ph_scratch(work, sizeof(uint32_t) * blocks(pixels, settings.fewestBackers));
    const CUdeviceptr flanks = ph_scratch(work, (size_t)kFlankBytes * settings.flankRoom);
    const CUdeviceptr supports = ph_scratch(work, (size_t)kSupportBytes * settings.flankRoom);
    const PyhoughLaunch buckets =
        over(kBuckets, 1, smaller(kWarp * (1 + blocks(settings.radii, kWarp)), kPeakThreads));
    const int walk_bytes = kWalkBytesPerWord * blocks(larger(width, height), 32);

    LAUNCH(work, listVoters,
           over(blocks(width, kListWidth), blocks(height, kListHeight), kPeakThreads),
           .edges = edges, .settings = settings, .tally = tally, .voters = voters,
           .claims = claims);
    for (int round = 0; round < kVoteRounds; round++) {
        if (round > 0) {
            LAUNCH(work, listLeftovers, over_usual(settings, 4, THREADS), .voters = voters,
                   .backed = backed, .fruitful = sums.fruitful, .edges = edges,
                   .settings = settings, .tally = tally, .leftovers = leftovers);
            voters = leftovers;
        }
        LAUNCH(work, voteNearGradient, buckets, .voters = voters, .settings = settings,
               .tally = tally, .round = round);
        LAUNCH(work, findBackedCells, buckets, .voters = voters, .settings = settings,
               .tally = tally, .round = round, .backed = backed, .peaks = peaks);
        LAUNCH(work, fitFlanks,
               with_shared(over_usual(settings, round ? 4 : 1, kFlankThreads), walk_bytes),
               .peaks = peaks, .edges = edges, .settings = settings, .tally = tally, .round = round,
               .claims = claims, .fruitful = sums.fruitful, .flanks = flanks);
        LAUNCH(work, settleClaims, over_usual(settings, 1, kFlankThreads), .flanks = flanks,
               .edges = edges, .settings = settings, .tally = tally, .round = round,
               .claims = claims, .supports = supports);
    }

    LAUNCH(work, sumClutter,
           over(blocks(width, THREADS), blocks(height, 1 << kClutterShift), THREADS),
           .edges = edges, .settings = settings, .clutter = sums.clutter);
    LAUNCH(work, pairFlanks, over_usual(settings, 4, kStrokeThreads), .flanks = flanks,
           .supports = supports, .edges = edges, .claims = claims, .clutter = sums.clutter,
           .settings = settings, .tally = tally);
    LAUNCH(work, gatherStrokes, over_usual(settings, 16, kWarp), .flanks = flanks,
           .supports = supports, .settings = settings, .tally = tally);
    return (Flanks){flanks, supports};
}

/* Adds the faint lines. The kernels decide on the GPU whether the picture could have any. */
static void sum_ridges(PyhoughWorkspace* work, Picture picture, CUdeviceptr colours,
                       PyhoughLineSettings settings, Sums sums, CUdeviceptr lines) {
    const int width = settings.smallWidth, height = settings.smallHeight;
    const int slopes = 2 * settings.slopeSteps + 1;
    const CUdeviceptr ridges = ph_scratch(work, sizeof(int32_t) * width * height);
    const CUdeviceptr evened = ph_scratch(work, sizeof(int16_t) * 2 * width * height);
    const CUdeviceptr scores =
        ph_scratch(work, sizeof(int16_t) * 2 * slopes * (width + height + 2));
    const PyhoughLaunch tiles =
        over(blocks(width, kRidgeSide), blocks(height, kRidgeSide), kRidgeThreads);

    LAUNCH(work, findRidges, tiles, .colours = colours, .settings = settings, .tally = sums.tally,
           .ridges = ridges);
    LAUNCH(work, evenRidges, tiles, .ridges = ridges, .hidden = sums.hidden,
           .shape = shape_of(picture), .settings = settings, .tally = sums.tally, .evened = evened);
    LAUNCH(work, sumAlongLines, over(slopes, 2, kSumThreads), .evened = evened,
           .settings = settings, .tally = sums.tally, .scores = scores);
    LAUNCH(work, followRidges, over(slopes, 2, kFaintThreads), .evened = evened, .scores = scores,
           .image = picture.pixels, .shape = shape_of(picture), .settings = settings,
           .tally = sums.tally, .lines = lines);
}

static void find_lines(PyhoughWorkspace* work, Picture picture, Plan plan, PyhoughReport* report) {
    const PyhoughLineSettings settings = plan.settings;
    const Sums sums = new_sums(work, settings);
    const EdgeMap map = map_edges(work, picture, plan.working, sums.tally);
    const Flanks found = find_flanks(work, map.edges, settings, sums);
    const CUdeviceptr lines = ph_scratch(work, kFoundLineBytes * settings.lineRoom);
    LAUNCH(work, judgeStrokes, over_usual(settings, 4, kStrokeThreads), .flanks = found.flanks,
           .supports = found.supports, .image = picture.pixels, .shape = shape_of(picture),
           .settings = settings, .tally = sums.tally, .lines = lines, .hidden = sums.hidden);
    if (plan.seeks_faint) sum_ridges(work, picture, map.colours, settings, sums, lines);

    const CUdeviceptr keys = ph_scratch(work, sizeof(uint64_t) * settings.lineRoom);
    const CUdeviceptr segments = ph_scratch(work, sizeof(PyhoughSegment) * settings.lineRoom);
    LAUNCH(work, describeFoundLines, over_usual(settings, 256, THREADS), .lines = lines,
           .settings = settings, .tally = sums.tally, .keys = keys, .segments = segments);
    LAUNCH(work, reportLines, over_usual(settings, 16, THREADS), .keys = keys, .segments = segments,
           .settings = settings, .tally = sums.tally, .wanted = settings.lineRoom,
           .report = (CUdeviceptr)report);
}

/* The last steps, on the host */

/* Says whether most of a line lies within another, or within `least_reach` of it. */
static bool is_covered(PyhoughSegment line, PyhoughSegment other, int factor, double least_reach) {
    const double span_x = (double)other.x1 - other.x0, span_y = (double)other.y1 - other.y0;
    const double length = hypot(span_x, span_y), dx = span_x / length, dy = span_y / length;
    const double x[] = {(double)line.x0 - other.x0, (double)line.x1 - other.x0};
    const double y[] = {(double)line.y0 - other.y0, (double)line.y1 - other.y0};
    double along[2], across[2], shared[2];
    for (int end = 0; end < 2; end++) {
        along[end] = x[end] * dx + y[end] * dy;
        across[end] = y[end] * dx - x[end] * dy;
        shared[end] = fmin(fmax(along[end], 0), length);
    }
    if (fabs(shared[1] - shared[0]) <= kCoveredShare * hypot(x[1] - x[0], y[1] - y[0]))
        return false;
    const double drift = (across[1] - across[0]) / (along[1] - along[0]);
    const double reach =
        fmax(fmax(other.width, line.width) / 2 + kCoverReach * factor, least_reach);
    return fabs(across[0] + (shared[0] - along[0]) * drift) < reach &&
           fabs(across[0] + (shared[1] - along[0]) * drift) < reach;
}

/* Says whether theta, give or take half turns, lies in a range. No measured line has exactly a
   given angle, so a single one stands for a degree around it. */
static bool in_angle_range(double theta, double low, double high) {
    const double slack = low == high ? PI / 360 : 0, beyond = theta - (low - slack);
    return beyond - PI * floor(beyond / PI) <= high - low + 2 * slack;
}

/* Moves the lines that the caller has asked for to the front, and returns how many they are. One
   that another covers has no votes. */
static size_t chosen(PyhoughSegment* lines, size_t found, PyhoughLinesSettings demands,
                     int factor) {
    size_t count = 0;
    for (size_t i = 0; i < found; i++) {
        bool is_kept = lines[i].votes > demands.votes &&
                       in_angle_range(lines[i].theta, demands.min_theta, demands.max_theta);
        for (size_t j = 0; is_kept && demands.min_distance && j < count; j++)
            is_kept = !is_covered(lines[i], lines[j], factor, demands.min_distance);
        if (is_kept) lines[count++] = lines[i];
    }
    return at_most(count, demands.max_lines);
}

PyhoughStatus pyhough_find_lines(PyhoughWorkspace* work, PyhoughImage image,
                                 PyhoughLinesSettings demands, const PyhoughSegment** lines,
                                 size_t* count) {
    ph_begin(work);
    ph_require(work, lines && count, "lines or count is null");
    ph_require_range(work, "edge_threshold", demands.edge_threshold, 0, 1);
    ph_require_range(work, "votes", demands.votes, 0, INT32_MAX);
    ph_require_range(work, "max_lines", demands.max_lines, 0, INT32_MAX);
    ph_require_range(work, "min_length", demands.min_length, 0, 1e6);
    ph_require_range(work, "min_distance", demands.min_distance, 0, 1e6);
    ph_require_range(work, "max_gap", demands.max_gap, 0, 1e6);
    demands.max_theta = checked_max_theta(work, demands.min_theta, demands.max_theta);
    const Picture picture = ph_input(work, "image", image, 1, 1);
    if (ph_failed(work)) return ph_end(work);

    const Plan plan = plan_for(picture, demands);
    PyhoughReport* report =
        ph_mailbox(work, sizeof *report + plan.settings.lineRoom * sizeof **lines);
    find_lines(work, picture, plan, report);
    if (!ph_wait(work)) return ph_end(work);

    ph_require(work, report->count <= (uint32_t)plan.settings.lineRoom,
               "the picture has too many lines to fit, and the most is %d; ask for longer ones",
               kMostLines);
    if (ph_failed(work)) return ph_end(work);
    PyhoughSegment* found = (PyhoughSegment*)(report + 1);
    *count = chosen(found, report->count, demands, plan.settings.factor);
    *lines = found;
    return ph_end(work);
}
