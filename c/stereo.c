/* Stereo by belief propagation with 8-bit messages, from the coarsest level to the finest.
   The headings name the files of pyhough/jobs/stereo that are this one in Python. */
#include "edges.h"
#include "libstereo.h"

/* plan.py */

enum { LEVELS = 5, DATA_CAP = 15 };

typedef struct {
    int disparities, min_disparity, least_confidence;
    int levels, iterations[LEVELS];
    int step; /* What a change of one disparity costs between neighbours. */
    double smooth_cap;
    bool guided, cleans, subpixel, check, confidence;
} Model;

/* Returns a side's length on a level. */
static int side_at(int side, int number) {
    return blocks(side, 1 << number);
}

static Model model_for(PyhoughPreset preset, int disparities, int width, int height) {
    Model model = {.iterations = {2, 4, 7, 7, 7},
                   .step = 40,
                   .smooth_cap = 3,
                   .guided = true,
                   .cleans = preset == PYHOUGH_ACCURATE};
    if (preset == PYHOUGH_CLASSIC)
        model = (Model){
            .iterations = {7, 7, 7, 7, 7}, .step = 10, .smooth_cap = fmin(disparities / 7.5, 25.5)};
    model.disparities = disparities;
    model.levels = 1;
    while (model.levels < LEVELS && side_at(smaller(width, height), model.levels - 1) >= 5)
        model.levels++;
    return model;
}

/* The solve for the right view only checks the left one's, so it can do with less. */
static Model mirrored(Model model) {
    if (model.guided && model.levels > 1) model.iterations[0] = 0;
    if (model.guided) model.subpixel = false;
    return model;
}

static double largest_change(const Model* model) {
    return fmin(model->smooth_cap, model->disparities - 1);
}

/* gpu_views.py */

typedef struct {
    Picture left_image, right_image;
    int width, height, right_pitch;
    CUdeviceptr left, right, right_gray, guides[LEVELS + 1], penalties[LEVELS];
} Views;

static PyhoughLaunch per_pixel(int width, int height) {
    return over(blocks(width, 128), height, 128);
}

static Views new_views(PyhoughWorkspace* work, Picture left, Picture right, const Model* model) {
    Views views = {left, right, left.width, left.height,
                   .right_pitch = 4 * blocks(kRightPadding + left.width + 4, 4)};
    views.left = ph_scratch(work, sizeof(uint32_t) * left.width * left.height);
    views.right = ph_scratch(work, sizeof(uint32_t) * views.right_pitch * left.height);
    if (!model->guided)
        views.right_gray = ph_scratch(work, (size_t)views.right_pitch * left.height);
    for (int number = 0; number < model->levels && model->guided; number++) {
        const size_t pixels = side_at(left.width, number) * side_at(left.height, number);
        if (number > 0) views.guides[number] = ph_scratch(work, pixels);
        views.penalties[number] = ph_scratch(work, kPenaltiesBytes * pixels);
    }
    return views;
}

static void describe(PyhoughWorkspace* work, const Views* views, const Model* model,
                     bool is_mirrored) {
    const Picture first = is_mirrored ? views->right_image : views->left_image;
    const Picture second = is_mirrored ? views->left_image : views->right_image;
    PyhoughLaunch at = per_pixel(views->right_pitch, views->height);
    at.grid[2] = 2;
    LAUNCH(work, describeViews, at, .left = first.pixels, .right = second.pixels,
           .views = {.leftPitch = first.pitch,
                     .pitch = second.pitch,
                     .width = views->width,
                     .height = views->height,
                     .minDisparity = model->min_disparity,
                     .guided = model->guided,
                     .mirrored = is_mirrored,
                     .rightPitch = views->right_pitch},
           .leftFeatures = views->left, .rightFeatures = views->right,
           .rightGray = views->right_gray);

    /* Neighbours of a like gray are tied more tightly. Each level halves the guide for the next. */
    for (int number = 0; number < model->levels && model->guided; number++) {
        const int width = side_at(views->width, number), height = side_at(views->height, number);
        const bool runs_back = is_mirrored && number == 0;
        LAUNCH(work, measureTies, per_pixel(width, height),
               .guide = number ? views->guides[number] : first.pixels + (runs_back ? width - 1 : 0),
               .pitch = number ? width : first.pitch, .strideX = runs_back ? -1 : 1, .width = width,
               .height = height, .step = model->step,
               .jump = rint(largest_change(model) * kJumpUnit),
               .penalties = views->penalties[number], .halved = views->guides[number + 1]);
    }
}

/* What both solvers keep for a level. A team of lanes shares a pixel's labels. */
typedef struct {
    int number, width, height, labels, team;
    CUdeviceptr costs, messages, last_answers, windows;
} Level;

typedef struct {
    CUdeviceptr labels, margins;
} Labels;

static Level level_of(const Views* views, int number, int labels) {
    const int lanes = blocks(labels, kLaneLabels);
    return (Level){number, side_at(views->width, number), side_at(views->height, number),
                   .labels = lanes * kLaneLabels, .team = power_of_two(lanes)};
}

static PyhoughLaunch over_teams(const Level* level, int teams, int rows, int threads) {
    return over(blocks(teams * level->team, threads), rows, threads);
}

/* gpu_packed.py: the classic preset */

/* These are the slots that hold what a level's pixels last sent, by the parity of x + y. */
typedef struct {
    CUdeviceptr even, odd;
} Sent;

static Level new_packed_level(PyhoughWorkspace* work, const Views* views, const Model* model,
                              int number) {
    Level level = level_of(views, number, model->disparities);
    const size_t slots = (size_t)level.height * 4 * blocks(level.width, 2) * level.labels;
    level.messages = level.last_answers = ph_scratch(work, slots);
    if (number > 0) { /* A coarse level keeps its costs, and both directions of each edge. */
        level.last_answers = ph_scratch(work, slots);
        level.costs = ph_scratch(work, slots);
    }
    return level;
}

static PyhoughLaunch over_one_colour(const Level* level, int rows) {
    return over_teams(level, blocks(level->width, 2), rows, kPackedThreads);
}

static void sweep_packed(PyhoughWorkspace* work, const Views* views, const Model* model,
                         const Level* level, int iteration, Sent parents, CUdeviceptr arrivals,
                         CUdeviceptr answers, Labels result) {
    const PyhoughLaunch at =
        over_one_colour(level, level->height > 2 ? level->height - 2 : level->height);
    const PyhoughSweepSettings settings = {level->width,
                                           level->height,
                                           model->disparities,
                                           .step = model->step,
                                           .cap = rint(largest_change(model) * model->step),
                                           .parity = iteration % 2 == 0,
                                           .backwards = iteration % 2 == 1,
                                           .subpixel = model->subpixel && level->number == 0};
    if (level->number > 0)
        LAUNCH(work, sweepStoredCosts, at, .costs = level->costs, .settings = settings,
               .slots = arrivals, .fromEvenParents = parents.even, .fromOddParents = parents.odd,
               .answers = answers);
    else
        LAUNCH(work, sweepDifferenceCosts, at, .left = views->left, .rightGray = views->right_gray,
               .rightPitch = views->right_pitch, .dataCap = DATA_CAP, .settings = settings,
               .slots = arrivals, .fromEvenParents = parents.even, .fromOddParents = parents.odd,
               .answers = answers, .disparity = result.labels, .margins = result.margins);
}

static void solve_packed(PyhoughWorkspace* work, const Views* views, const Model* model,
                         const Level* levels, Labels result) {
    for (int number = 1; number < model->levels; number++) {
        const Level* children = &levels[number - 1];
        const PyhoughLaunch at = over_one_colour(children, levels[number].height);
        if (number == 1)
            LAUNCH(work, sumDifferenceCosts, at, .left = views->left,
                   .rightGray = views->right_gray, .rightPitch = views->right_pitch,
                   .dataCap = DATA_CAP, .width = children->width, .height = children->height,
                   .labels = model->disparities, .sums = levels[number].costs);
        else
            LAUNCH(work, sumStoredCosts, at, .costs = children->costs, .width = children->width,
                   .height = children->height, .labels = model->disparities,
                   .sums = levels[number].costs);
    }

    Sent parents = {0};
    for (int number = model->levels - 1; number >= 0; number--) {
        const Level* level = &levels[number];
        const int last = model->iterations[number] - 1;
        const bool has_interior = smaller(level->width, level->height) > 2;
        for (int iteration = 0; iteration <= last; iteration++) {
            const CUdeviceptr answers = iteration == last ? level->last_answers : level->messages;
            sweep_packed(work, views, model, level, iteration, parents,
                         iteration ? level->messages : 0, has_interior ? answers : 0,
                         iteration == last ? result : (Labels){0});
        }
        if (number == 0) /* This gives the other colour's labels. */
            sweep_packed(work, views, model, level, last + 1, parents, level->last_answers, 0,
                         result);
        parents = last % 2 ? (Sent){level->last_answers, level->messages}
                           : (Sent){level->messages, level->last_answers};
    }
}

/* gpu_guided.py: the other presets. The coarse levels are wide, and try every label. The finest of
   them chooses a window of labels for each pixel, and the narrow levels below try only those. */

static int narrow_levels(const Model* model) {
    return smaller(2, model->levels - 1);
}

/* The finest level is solved in bands of rows, which overlap by more than a message can travel. */
enum { BAND_PIXELS = 1 << 23, BAND_OVERLAP = 8 };

static int band_rows(int width) {
    return 4 * blocks(BAND_PIXELS, 4 * width);
}

static Level new_guided_level(PyhoughWorkspace* work, const Views* views, const Model* model,
                              int number) {
    const bool is_wide = number >= narrow_levels(model);
    Level level = level_of(views, number,
                           is_wide ? larger(model->disparities, kWindowLabels) : kWindowLabels);
    const size_t rows = is_wide || number
                            ? level.height
                            : smaller(level.height, band_rows(level.width) + 2 * BAND_OVERLAP);
    level.messages = ph_scratch(work, rows * level.width * 4 * level.labels);
    if (is_wide)
        level.costs =
            ph_scratch(work, sizeof(uint16_t) * rows * 2 * blocks(level.width, 2) * level.labels);
    if (number > 0 && number == narrow_levels(model))
        level.windows = ph_scratch(work, sizeof(uint32_t) * rows * level.width);
    return level;
}

static int reach_of(const Model* model) {
    return smaller(ceil(model->smooth_cap), model->disparities) - 1;
}

static void solve_wide(PyhoughWorkspace* work, const Views* views, const Model* model,
                       const Level* level, CUdeviceptr from_parents, Labels result) {
    const int width = level->width, height = level->height,
              count = model->iterations[level->number];
    for (int iteration = 0; iteration < count && smaller(width, height) > 2; iteration++)
        LAUNCH(work, sweepWide, over_teams(level, blocks(width, 2), height - 2, kStereoThreads),
               .costs = level->costs, .width = width, .height = height,
               .labels = model->disparities, .sent = iteration ? level->messages : from_parents,
               .fromParents = iteration == 0, .penalties = views->penalties[level->number],
               .reach = reach_of(model), .parity = iteration % 2 == 0,
               .backwards = iteration % 2 == 1, .answers = level->messages);
    if (level->number == narrow_levels(model))
        LAUNCH(work, chooseWide, over_teams(level, width, height, kStereoThreads),
               .costs = level->costs, .width = width, .height = height,
               .labels = model->disparities, .sent = level->messages,
               .subpixel = model->subpixel && level->number == 0, .disparity = result.labels,
               .margins = result.margins, .chosen = level->windows);
}

/* Solves the rows from `top` up to `bottom`, and labels those from `first` up to `stop`. */
typedef struct {
    int top, bottom, first, stop;
} Band;

static CUdeviceptr from_row(CUdeviceptr buffer, int row, size_t row_bytes) {
    return buffer ? buffer + row * row_bytes : 0;
}

static void solve_narrow(PyhoughWorkspace* work, const Views* views, const Model* model,
                         const Level* level, const Level* chooser, Band band, Labels result) {
    const Level* parent = level + 1;
    const int width = level->width, height = band.bottom - band.top, top = band.top;
    const int depth = chooser->number - level->number, count = model->iterations[level->number];
    const PyhoughNarrowLevel narrow = {width,
                                       height,
                                       model->disparities,
                                       level->number,
                                       .windowWidth = chooser->width,
                                       .depth = depth,
                                       .fullWidth = views->width,
                                       .fullHeight = views->height - top,
                                       .rightPitch = views->right_pitch,
                                       .dataCap = DATA_CAP};
    const CUdeviceptr left = from_row(views->left, top, sizeof(uint32_t) * views->width);
    const CUdeviceptr right = from_row(views->right, top, sizeof(uint32_t) * views->right_pitch);
    const CUdeviceptr windows =
        from_row(chooser->windows, top >> depth, sizeof(uint32_t) * chooser->width);
    const CUdeviceptr penalties =
        from_row(views->penalties[level->number], top, kPenaltiesBytes * width);
    const CUdeviceptr from_parents =
        from_row(parent->messages, top / 2, 4 * parent->labels * parent->width);

    for (int iteration = 0; iteration < count && smaller(width, height) > 2; iteration++)
        LAUNCH(work, sweepNarrow, over_teams(level, blocks(width, 2), height - 2, kStereoThreads),
               .left = left, .right = right, .windows = windows, .level = narrow,
               .sent = iteration ? level->messages : from_parents, .fromParents = iteration == 0,
               .penalties = penalties, .reach = reach_of(model), .parity = iteration % 2 == 0,
               .backwards = iteration % 2 == 1, .answers = level->messages);
    if (level->number == 0)
        LAUNCH(work, chooseNarrow, over_teams(level, width, band.stop - band.first, kStereoThreads),
               .left = left, .right = right, .windows = windows, .level = narrow,
               .sent = count ? level->messages : from_parents, .fromParents = count == 0,
               .firstRow = band.first - top, .subpixel = model->subpixel,
               .disparity = from_row(result.labels, top, sizeof(float) * width),
               .margins = from_row(result.margins, top, width));
}

static void solve_guided(PyhoughWorkspace* work, const Views* views, const Model* model,
                         const Level* levels, Labels result) {
    const Level *chooser = &levels[narrow_levels(model)], *coarsest = &levels[model->levels - 1];
    LAUNCH(work, sumCensusCosts,
           over_teams(chooser, kPairs * chooser->width, chooser->height, kStereoThreads),
           .left = views->left, .right = views->right, .rightPitch = views->right_pitch,
           .dataCap = DATA_CAP, .width = views->width, .height = views->height,
           .labels = chooser->labels, .number = chooser->number, .sums = chooser->costs);
    for (const Level* children = chooser; children < coarsest; children++) {
        const Level* parent = children + 1;
        LAUNCH(work, sumStoredCosts,
               over_teams(parent, parent->width, parent->height, kStereoThreads),
               .costs = children->costs, .width = children->width, .height = children->height,
               .labels = children->labels, .sums = parent->costs);
    }

    for (int number = coarsest->number; number >= chooser->number; number--)
        solve_wide(work, views, model, &levels[number],
                   number < coarsest->number ? levels[number + 1].messages : 0,
                   number == 0 ? result : (Labels){0});
    if (chooser->number == 2)
        solve_narrow(work, views, model, &levels[1], chooser, (Band){.bottom = levels[1].height},
                     result);
    const int step = band_rows(views->width);
    for (int first = 0; first < views->height && chooser->number > 0; first += step) {
        const int stop = smaller(first + step, views->height);
        const Band band = {larger(first - BAND_OVERLAP, 0),
                           smaller(stop + BAND_OVERLAP, views->height), first, stop};
        solve_narrow(work, views, model, &levels[0], chooser, band, result);
    }
}

/* gpu_match.py and gpu.py */

/* Returns the labels with a fraction that suits the picture around each pixel. */
static CUdeviceptr refined(PyhoughWorkspace* work, const Views* views, const Model* model,
                           CUdeviceptr labels) {
    const int width = views->width, height = views->height;
    const size_t pixels = (size_t)width * height;
    const Picture grays[] = {views->left_image, views->right_image};
    CUdeviceptr details[2];
    for (int i = 0; i < 2; i++) {
        details[i] = ph_scratch(work, sizeof(int16_t) * pixels);
        LAUNCH(work, findDetails, per_pixel(width, height), .gray = grays[i].pixels,
               .pitch = grays[i].pitch, .width = width, .height = height, .details = details[i]);
    }
    const CUdeviceptr mismatches = ph_scratch(work, kMismatchBytes * pixels);
    const CUdeviceptr result = ph_scratch(work, sizeof(float) * pixels);
    LAUNCH(work, measureMismatches, per_pixel(width, height), .left = details[0],
           .right = details[1], .labels = labels, .width = width, .height = height,
           .minDisparity = model->min_disparity, .mismatches = mismatches);
    LAUNCH(work, refineLabels, per_pixel(width, height), .mismatches = mismatches, .labels = labels,
           .width = width, .height = height, .refined = result);
    return result;
}

static void match(PyhoughWorkspace* work, Picture left, Picture right, const Model* model,
                  CUdeviceptr disparity, CUdeviceptr confidence) {
    const int width = left.width, height = left.height;
    const size_t pixels = (size_t)width * height;
    const PyhoughLaunch each_pixel = per_pixel(width, height);
    const bool refines = model->guided && model->subpixel,
               solves_twice = model->check || model->cleans;
    const bool is_checked = solves_twice || model->confidence;
    const bool is_final = !(is_checked || refines || model->min_disparity);

    /* 1. Allocate. */
    const Views views = new_views(work, left, right, model);
    Level levels[LEVELS];
    for (int number = 0; number < model->levels; number++)
        levels[number] =
            (model->guided ? new_guided_level : new_packed_level)(work, &views, model, number);
    CUdeviceptr labels = is_final ? disparity : ph_scratch(work, sizeof(float) * pixels);
    const CUdeviceptr margins = model->confidence ? ph_scratch(work, pixels) : 0;
    const CUdeviceptr from_right = solves_twice ? ph_scratch(work, sizeof(float) * pixels) : 0;
    const CUdeviceptr valid =
        is_checked ? ph_scratch(work, sizeof(uint32_t) * height * blocks(width, 32)) : 0;
    const CUdeviceptr slopes =
        model->confidence && model->guided ? ph_scratch(work, kSlopesBytes * pixels) : 0;

    /* 2. Solve for the left view, and to check that, for the right one. */
    for (int side = 0; side < (solves_twice ? 2 : 1); side++) {
        const Model own = side ? mirrored(*model) : *model;
        const Labels result = side ? (Labels){from_right, 0} : (Labels){labels, margins};
        describe(work, &views, model, side);
        (model->guided ? solve_guided : solve_packed)(work, &views, &own, levels, result);
    }
    if (is_final) return;

    /* 3. Check, refine and clean the labels. */
    if (is_checked)
        LAUNCH(work, crossCheck, each_pixel, .labels = labels, .mirroredRight = from_right,
               .width = width, .minDisparity = model->min_disparity, .guided = model->guided,
               .valid = valid, .margins = margins);
    if (slopes)
        LAUNCH(work, pairSlopes, each_pixel, .left = left.pixels, .leftPitch = left.pitch,
               .right = right.pixels, .rightPitch = right.pitch, .labels = labels, .width = width,
               .height = height, .minDisparity = model->min_disparity, .slopes = slopes);
    if (refines) labels = refined(work, &views, model, labels);
    if (model->cleans)
        LAUNCH(work, fillInvalid, each_pixel, .labels = labels, .valid = valid, .width = width);

    /* 4. Write the disparities and their confidence. */
    LAUNCH(work, toDisparities, each_pixel, .labels = labels, .valid = model->check ? valid : 0,
           .width = width, .height = height, .median = model->cleans,
           .minDisparity = model->min_disparity, .disparity = disparity);
    if (model->confidence)
        LAUNCH(work, poolMargins, each_pixel, .margins = margins, .valid = valid, .slopes = slopes,
               .width = width, .height = height, .leastConfidence = model->least_confidence,
               .confidence = confidence ? confidence : ph_scratch(work, pixels),
               .disparity = disparity);
}

/* survey.py: a rough match of small views, which finds the range */

enum { FALLBACK_RANGE = 16, WIDEST_SURVEY = 256, CONFIDENT = 16 };
enum { PATCH_REACH = 3, FEWEST_ALIKE = 28, MOST_PATCHES = 256 };

static Picture halved(PyhoughWorkspace* work, Picture gray) {
    const int width = blocks(gray.width, 2), height = blocks(gray.height, 2);
    const CUdeviceptr out = ph_scratch(work, (size_t)width * height);
    LAUNCH(work, halveView, per_pixel(width, height), .gray = gray.pixels, .pitch = gray.pitch,
           .width = gray.width, .height = gray.height, .halved = out);
    return (Picture){out, width, width, height, 1};
}

/* Says whether a sure pixel of this disparity lies in a patch that mostly agrees with it. */
static bool is_believed(const float* disparity, const uint8_t* confidence, int width, int height,
                        int value) {
    int count = 0, seen = 0;
    for (int i = 0; i < width * height; i++)
        count += disparity[i] == value && confidence[i] >= CONFIDENT;
    for (int i = 0; i < width * height && count > 0; i++) {
        if (disparity[i] != value || confidence[i] < CONFIDENT ||
            seen++ % (count / MOST_PATCHES + 1))
            continue;
        int alike = 0;
        for (int down = -PATCH_REACH; down <= PATCH_REACH; down++)
            for (int right = -PATCH_REACH; right <= PATCH_REACH; right++) {
                const int x = smaller(larger(i % width + right, 0), width - 1);
                const int y = smaller(larger(i / width + down, 0), height - 1);
                alike += fabsf(disparity[y * width + x] - value) <= 1;
            }
        if (alike >= FEWEST_ALIKE) return true;
    }
    return false;
}

/* Returns how many disparities cover the nearest thing, with an eighth to spare. */
static int surveyed_range(PyhoughWorkspace* work, Picture left, Picture right, int min_disparity) {
    const int full_width = left.width, scale = power_of_two(blocks(full_width, WIDEST_SURVEY));
    const int count = smaller(larger(full_width / 3 - smaller(min_disparity, 0), 16),
                              (kMaxDisparities - 2) * scale);
    const int first = floor((double)min_disparity / scale),
              last = ceil((min_disparity + count - 1.0) / scale);
    left = as_gray(work, left);
    right = as_gray(work, right);
    for (int i = 1; i < scale; i *= 2) {
        left = halved(work, left);
        right = halved(work, right);
    }
    /* With little smoothness, a small near thing still shows. */
    Model model = model_for(PYHOUGH_FAST, larger(2, last - first + 1), left.width, left.height);
    model.min_disparity = first;
    model.check = model.confidence = true;
    model.step = 12;
    model.iterations[0] = 4;
    model.levels = smaller(model.levels, 4);

    const size_t pixels = (size_t)left.width * left.height, bytes = (sizeof(float) + 1) * pixels;
    const CUdeviceptr maps = ph_scratch(work, bytes);
    match(work, left, right, &model, maps, maps + sizeof(float) * pixels);
    float* disparity = ph_mailbox(work, bytes);
    if (!ph_download(work, disparity, maps, bytes)) return FALLBACK_RANGE;

    const uint8_t* confidence = (const uint8_t*)(disparity + pixels);
    int highest = -1;
    for (size_t i = 0; i < pixels; i++)
        if (confidence[i] >= CONFIDENT && disparity[i] - first > highest)
            highest = disparity[i] - first;
    while (highest >= 0 &&
           !is_believed(disparity, confidence, left.width, left.height, first + highest))
        highest--;
    if (highest < 0) return FALLBACK_RANGE;
    const int range = 16 * blocks((highest + 2) * scale * 9, 8 * 16);
    return larger(2, smaller(smaller(range, full_width - min_disparity), kMaxDisparities));
}

/* api.py */

PyhoughStatus pyhough_stereo(PyhoughWorkspace* work, PyhoughImage left_image,
                             PyhoughImage right_image, PyhoughStereoSettings settings,
                             PyhoughOutput disparity) {
    ph_begin(work);
    if (settings.disparities)
        ph_require_range(work, "disparities", settings.disparities, 2, kMaxDisparities);
    ph_require_range(work, "min_disparity", settings.min_disparity, -kMaxSide, kMaxSide);
    ph_require_range(work, "min_confidence", settings.min_confidence, 0, 255);
    ph_require_range(work, "preset", settings.preset, PYHOUGH_ACCURATE, PYHOUGH_CLASSIC);
    const Picture left = ph_input(work, "left", left_image, 1, 1),
                  right = ph_input(work, "right", right_image, 1, 1);
    ph_require(work, left.width == right.width && left.height == right.height,
               "left is %dx%d and right is %dx%d; they must have the same size", left.width,
               left.height, right.width, right.height);
    const CUdeviceptr out =
        ph_output(work, "disparity", disparity, left.height, left.width, sizeof(float));
    const CUdeviceptr confidence =
        is_wanted(settings.confidence)
            ? ph_output(work, "confidence", settings.confidence, left.height, left.width, 1)
            : 0;
    if (ph_failed(work)) return ph_end(work);

    const int count = settings.disparities
                          ? settings.disparities
                          : surveyed_range(work, left, right, settings.min_disparity);
    Model model = model_for(settings.preset, count, left.width, left.height);
    model.min_disparity = settings.min_disparity;
    model.least_confidence = settings.min_confidence;
    model.subpixel = settings.subpixel;
    model.check = settings.check;
    model.confidence = confidence || settings.min_confidence > 0;
    const Picture left_gray = as_gray(work, left), right_gray = as_gray(work, right);
    match(work, left_gray, right_gray, &model, out, confidence);
    return ph_end(work);
}
