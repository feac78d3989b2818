/* The standard Hough transform: compact, vote, find peaks, select and rank, with one wait.
   pyhough/jobs/hough has plan.py, gpu_peaks.py and gpu.py, which are this file in Python. */
#include <stdlib.h>

#include "common.h"
#include "libhough.h"

enum { THREADS = 256, MOST_CELLS = 1 << 28, MOST_RANKED = 16384 };

/* The accumulator, laid out as cv2.HoughLines does it. */
typedef struct {
    PyhoughLineCells cells;
    int angles;
    float per_rho;
} Lattice;

static void require_cells(PyhoughWorkspace* work, double angles, double radii) {
    ph_require(
        work, fmax(angles, 1) * fmax(radii, 1) <= MOST_CELLS,
        "the accumulator would have %g angles by %g radii, over the limit of 2^28 cells; use "
        "a larger rho or theta step",
        angles, radii);
}

static Lattice lattice_for(PyhoughWorkspace* work, Picture mask, PyhoughHoughSettings settings) {
    const double rho = or_default(settings.rho, 1), theta = or_default(settings.theta, PI / 180);
    const int extent = 2 * (mask.width + mask.height) + 1;
    ph_require_range(work, "rho", rho, 1e-30, 1e30);
    ph_require_range(work, "theta", theta, 1e-30, 1e30);
    const double range =
        checked_max_theta(work, settings.min_theta, settings.max_theta) - settings.min_theta;
    require_cells(work, range / theta, extent / rho);
    if (ph_failed(work)) return (Lattice){0};

    const float rho_step = rho, theta_step = theta;
    const int radii = fmax(1, rint(extent / rho_step));
    int angles = floor(range / theta_step) + 1;
    const float last_angle = (angles - 1) * (double)theta_step;
    if (angles > 1 && fabs(PI - last_angle) < theta_step / 2.0) angles--;
    require_cells(work, angles, radii);
    return (Lattice){{radii, rho_step, settings.min_theta, theta_step, mask.width, mask.height},
                     angles,
                     1 / rho_step};
}

/* Returns each angle's cosine, sine and first bin. The note is the span: the cells in a row of the
   accumulator, which is trimmed to the bins that the image can reach. */
static Table table_of(PyhoughWorkspace* work, const Lattice* lattice) {
    Table found = ph_find_table(work, lattice, sizeof *lattice);
    PyhoughAngle* table = found.values ? NULL : ph_allocate(work, lattice->angles * sizeof *table);
    if (!table) return found;
    int widest = 0;
    float angle = lattice->cells.minTheta;
    for (int i = 0; i < lattice->angles; i++, angle += lattice->cells.thetaStep) {
        const float cosine = cos(angle) * lattice->per_rho, sine = sin(angle) * lattice->per_rho;
        /* Rounding is monotonic, so the corners reach the extreme bins. */
        const float across = cosine * (lattice->cells.width - 1),
                    down = sine * (lattice->cells.height - 1);
        const int low = rintf(fminf(across, 0) + fminf(down, 0));
        const int high = rintf(fmaxf(across, 0) + fmaxf(down, 0));
        table[i] = (PyhoughAngle){cosine, sine, low & ~1, 0};
        widest = larger(widest, high - table[i].firstBin);
    }
    found = ph_keep_table(work, lattice, sizeof *lattice, table, lattice->angles * sizeof *table,
                          widest / 4 * 4 + 4);
    free(table);
    return found;
}

typedef struct {
    CUdeviceptr keys, tally;
    int room;
} Peaks;

/* Returns the keys of the peaks that may be wanted, in no order. */
static Peaks find_peaks(PyhoughWorkspace* work, Picture mask, const Lattice* lattice, int threshold,
                        int max_lines) {
    const Table table = table_of(work, lattice);
    if (ph_failed(work)) return (Peaks){0};
    const int pixels = mask.width * mask.height, angles = lattice->angles, span = table.note;
    const int cells = angles * span, room = cells / 2; /* No two neighbours are both peaks. */
    const CUdeviceptr points = ph_scratch(work, sizeof(uint32_t) * pixels);
    const CUdeviceptr accumulator = ph_scratch(work, sizeof(uint32_t) * cells);
    const CUdeviceptr peaks = ph_scratch(work, sizeof(uint64_t) * room);
    const CUdeviceptr tally = ph_scratch(work, kTallyBytes);
    /* This counts the edges, and findPeaks puts it back to 0. */
    const CUdeviceptr counts = ph_table(work, &(uint32_t){0}, sizeof(uint32_t));

    /* 1. List the edges, and clear the tally and the accumulator on the way. */
    LAUNCH(work, compactEdges,
           over(blocks(mask.width + kChunk - 1, kCompactColumns), blocks(mask.height, kTileSide),
                kCompactThreads),
           .mask = mask.pixels, .pitch = mask.pitch, .width = mask.width, .height = mask.height,
           .points = points, .counts = counts, .tally = tally, .accumulator = accumulator,
           .cellQuads = cells / 4);

    /* 2. Vote, for as many angles at once as fit in shared memory. */
    static const PyhoughKernel* const vote_angles[] = {
        &vote1Angles_kernel, &vote2Angles_kernel, &vote3Angles_kernel, &vote4Angles_kernel,
        &vote5Angles_kernel, &vote6Angles_kernel, &vote7Angles_kernel, &vote8Angles_kernel};
    const Gpu gpu = ph_gpu(work);
    const PyhoughLaunch voters = over(gpu.multiprocessors, 1, kVoteThreads);
    const int shared_cells = gpu.shared_per_block / 16 * 4, rows = smaller(8, shared_cells / span);
    if (rows > 0)
        LAUNCH_LIKE(work, vote1Angles, vote_angles[rows - 1], with_shared(voters, 4 * rows * span),
                    .points = points, .pixels = pixels, .counts = counts, .table = table.values,
                    .angles = angles, .span = span, .accumulator = accumulator);
    else
        LAUNCH(work, voteWindows, with_shared(voters, 4 * shared_cells), .points = points,
               .pixels = pixels, .counts = counts, .table = table.values, .angles = angles,
               .span = span, .accumulator = accumulator, .window = shared_cells);

    /* 3. Find the peaks. */
    const int searchers = smaller(blocks(cells / 4, THREADS), resident_blocks(work, THREADS));
    LAUNCH(work, findPeaks, over(searchers, 1, THREADS), .accumulator = accumulator,
           .table = table.values, .angles = angles, .span = span, .radii = lattice->cells.radii,
           .threshold = threshold, .counts = counts, .tally = tally, .peaks = peaks);
    if (max_lines == 0) return (Peaks){peaks, tally, room};

    /* 4. Select the strongest. */
    const CUdeviceptr selected = ph_scratch(work, sizeof(uint64_t) * room);
    LAUNCH(work, selectPeaks, over(larger(1, gpu.multiprocessors / 2), 1, kSelectThreads),
           .peaks = peaks, .room = room, .tally = tally, .wanted = max_lines, .selected = selected);
    return (Peaks){selected, tally, room};
}

/* Sorts more peaks than can be ranked, and returns the lines of the first `wanted`. */
static const PyhoughLine* find_many_lines(PyhoughWorkspace* work, CUdeviceptr keys, int count,
                                          int wanted, const Lattice* lattice) {
    CUdeviceptr spare = ph_scratch(work, sizeof(uint64_t) * count);
    const CUdeviceptr described = ph_scratch(work, sizeof(PyhoughLine) * wanted);
    for (int run_length = 1; run_length < count; run_length *= 2) {
        const CUdeviceptr merged = spare;
        LAUNCH(work, mergeRuns, over(blocks(count, THREADS), 1, THREADS), .keys = keys,
               .count = count, .runLength = run_length, .merged = merged);
        spare = keys;
        keys = merged;
    }
    LAUNCH(work, describeLines, over(blocks(wanted, THREADS), 1, THREADS), .keys = keys,
           .count = wanted, .cells = lattice->cells, .lines = described);
    PyhoughLine* lines = ph_mailbox(work, sizeof *lines * wanted);
    ph_download(work, lines, described, sizeof *lines * wanted);
    return lines;
}

PyhoughStatus pyhough_hough_lines(PyhoughWorkspace* work, PyhoughImage image,
                                  PyhoughHoughSettings settings, const PyhoughLine** lines,
                                  size_t* count) {
    ph_begin(work);
    ph_require(work, lines && count, "lines or count is null");
    ph_require(work, image.channels <= 1, "mask must have one channel");
    ph_require_range(work, "threshold", settings.threshold, 0, INT32_MAX);
    ph_require_range(work, "max_lines", settings.max_lines, 0, INT32_MAX);
    const Picture mask = ph_input(work, "mask", image, 1, 1);
    const Lattice lattice = lattice_for(work, mask, settings);
    if (ph_failed(work)) return ph_end(work);

    const int most = settings.max_lines;
    const Peaks peaks = find_peaks(work, mask, &lattice, or_default(settings.threshold, 100), most);
    const int wanted = at_most(MOST_RANKED, most);
    const PyhoughReport* report = ph_mailbox(work, sizeof *report + wanted * sizeof **lines);
    LAUNCH(work, rankLines, over(resident_blocks(work, THREADS) / 2, 1, THREADS),
           .keys = peaks.keys, .room = peaks.room, .tally = peaks.tally, .wasSelected = most > 0,
           .capacity = MOST_RANKED, .wanted = wanted, .cells = lattice.cells,
           .reports = (CUdeviceptr)report);
    if (!ph_wait(work)) return ph_end(work);

    const int found = report->count;
    *count = at_most(found, most);
    *lines = found <= MOST_RANKED ? (const PyhoughLine*)(report + 1)
                                  : find_many_lines(work, peaks.keys, found, *count, &lattice);
    return ph_end(work);
}
