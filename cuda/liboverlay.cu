// Drawing segments on a colour picture, and compressing it for a PNG file.
//
// The stream is one deflate block with one Huffman code, whose only matches are runs of a byte. On
// a photo that is as small as a fast search for repeats, and each part of it can be coded alone.
// RFC 1950 and RFC 1951 give the format.
#include "common/layout.cuh"

constexpr int kCodeThreads = 128, kPartBytes = 128;
constexpr int kPaethFilter = 4;
// A symbol below kEnd is a byte, and those above it are lengths of a run. The last three only pad
// the arrays: the compiler loads four elements at once, and would read past their ends.
constexpr int kEnd = 256, kSymbols = kEnd + 28, kShortestRun = 3;
constexpr int kLongestCode = 15;
// The header has fixed fields, and then four bits for each symbol and for each of two distances.
constexpr u32 kFixedHeaderBits = 90, kHeaderBits = kFixedHeaderBits + 4 * (kSymbols + 2);
constexpr u32 kAdlerModulus = 65521;

struct Bits {
    u32 value, length;  // The first bit in the stream is the lowest.
};

// What the kernels learn of the filtered bytes. It starts as zeros.
struct Coding {
    u64 sum, weightedSum;  // They give the stream's Adler-32.
    u32 counts[kSymbols];
    Bits codes[kSymbols];
};

// The result, which starts as zeros. The zlib stream follows its length.
struct Packed {
    u32 bytes;  // It stays 0 if the host had better compress this picture.

    DEVICE u32* words() { return &bytes + 1; }

    // Threads may share a word, so all bits are added by atomics.
    DEVICE void put(u64 place, u32 value) {
        const u64 shifted = u64(value) << place % 32;
        atomicOr(&words()[place / 32], u32(shifted));
        if (shifted >> 32) atomicOr(&words()[place / 32 + 1], u32(shifted >> 32));
    }
};

// Returns the whole number nearest to the place `step` of `steps` along the way.
DEVICE int between(int from, int to, int step, int steps) {
    const int lowest = min(from, to);  // Division would round a negative number up.
    return lowest + ((from - lowest) * (steps - step) + (to - lowest) * step + steps / 2) / steps;
}

// A block draws a segment, by stamping a round pen along it. Stamps that overlap write the same.
// Launch: a block of any size for each segment.
// Needs: x0, y0, x1 and y1 of each, under 46,000 apart; wh inks out.
KERNEL drawSegments(const i32* ends, i32 ink, i32 pen, i32 width, i32 height, u8* inks) {
    const i32* own = ends + 4 * blockIdx.x;
    const int x0 = own[0], y0 = own[1], x1 = own[2], y1 = own[3];
    // A wide pen leaves a smooth stroke even if it skips some pixels.
    const int steps = 1 + max(abs(x1 - x0), abs(y1 - y0)) / (1 + pen / 5);
    for (int step = threadIdx.x; step <= steps; step += blockDim.x) {
        const int left = between(x0, x1, step, steps) - pen / 2;
        const int top = between(y0, y1, step, steps) - pen / 2;
        for (int y = max(top, 0); y < min(top + pen, height); y++)
            for (int x = max(left, 0); x < min(left + pen, width); x++) {
                const int across = 2 * (x - left) + 1 - pen, down = 2 * (y - top) + 1 - pen;
                if (across * across + down * down <= pen * pen) inks[y * width + x] = ink;
            }
    }
}

DEVICE int paethGuess(int left, int above, int corner) {
    const int guess = left + above - corner;
    const int fromLeft = abs(guess - left), fromAbove = abs(guess - above);
    const int fromCorner = abs(guess - corner);
    if (fromLeft <= fromAbove && fromLeft <= fromCorner) return left;
    return fromAbove <= fromCorner ? above : corner;
}

// A thread paints a pixel, and writes how it differs from what its neighbours suggest. Ink 0 leaves
// the picture as it is.
// Launch: (w / 256, h) of 256.
// Needs: 8-bit RGB; wh inks; three bytes of colour for each ink; h rows of 1 + 3w bytes out.
KERNEL paintAndFilter(const u8* source, ImageLayout image, const u8* inks, const u8* colours,
                      u8* filtered) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= image.width) return;
    u8* row = filtered + y * (1 + 3 * image.width);
    if (x == 0) row[0] = kPaethFilter;
    for (int channel = 0; channel < 3; channel++) {
        auto at = [&](int x, int y) -> int {
            if (x < 0 || y < 0) return 0;
            const int ink = inks[y * image.width + x];
            return ink ? colours[3 * ink + channel]
                       : image.pixel(source, 0, x, y)[channel * image.strideChannel];
        };
        row[1 + 3 * x + channel] =
            at(x, y) - paethGuess(at(x - 1, y), at(x, y - 1), at(x - 1, y - 1));
    }
}

// A byte, or a run that repeats the byte before it.
struct Token {
    int symbol;
    Bits extra;  // These follow the symbol's code.

    // The extra bits tell apart the lengths that share a symbol. One more gives the distance of 1.
    DEVICE static Token ofRun(int repeats) {
        const u32 longer = repeats - kShortestRun, bits = longer < 8 ? 0 : 29 - __clz(longer);
        return {int(kEnd + 1 + 4 * bits + (longer >> bits)), {longer % (1u << bits), bits + 1}};
    }

    DEVICE Bits coded(const Coding* coding) const {
        const Bits code = coding->codes[symbol];
        return {code.value | extra.value << code.length, code.length + extra.length};
    }
};

// The bytes that a thread codes.
struct Part {
    const u8* bytes;
    u32 first, stop;

    DEVICE Part(const u8* bytes, u32 size)
        : bytes(bytes),
          first(min(globalThread() * kPartBytes, size)),
          stop(min(first + kPartBytes, size)) {}

    template <class Visit>
    DEVICE void forEachToken(Visit visit) const {
        int last = first ? bytes[first - 1] : -1, repeats = 0;
        for (u32 i = first; i <= stop; i++) {
            const int byte = i < stop ? bytes[i] : -1;
            if (i < stop && byte == last) {
                repeats++;
                continue;
            }
            if (repeats >= kShortestRun)
                visit(Token::ofRun(repeats));
            else
                for (; repeats; repeats--) visit(Token{last, {0, 0}});
            if (i < stop) visit(Token{byte, {0, 0}});
            last = byte, repeats = 0;
        }
    }

    DEVICE u32 length(const Coding* coding) const {
        u32 bits = 0;
        forEachToken([&](Token token) { bits += token.coded(coding).length; });
        return bits;
    }
};

// Launch: size / (kCodeThreads x kPartBytes) of kCodeThreads.
// Needs: a zeroed Coding.
KERNEL countTokens(const u8* bytes, u32 size, Coding* coding) {
    __shared__ u32 counts[kSymbols];
    for (int i = threadIdx.x; i < kSymbols; i += kCodeThreads) counts[i] = 0;
    __syncthreads();
    const Part part(bytes, size);
    part.forEachToken([&](Token token) { atomicAdd(&counts[token.symbol], 1); });
    u64 sum = 0, weightedSum = 0;
    for (u32 i = part.first; i < part.stop; i++)
        sum += bytes[i], weightedSum += u64(size - i) * bytes[i];
    sum = warpSum(sum), weightedSum = warpSum(weightedSum) % kAdlerModulus;
    if (laneIndex() == 0)
        atomicAdd(&coding->sum, sum), atomicAdd(&coding->weightedSum, weightedSum);
    __syncthreads();
    for (int i = threadIdx.x; i < kSymbols; i += kCodeThreads)
        if (counts[i]) atomicAdd(&coding->counts[i], counts[i]);
}

// Returns how many codes of the greatest length one code of this length rules out.
DEVICE u32 shareOf(u32 length) {
    return 1u << (kLongestCode - length);
}

// A code goes into the stream with its highest bit first.
DEVICE u32 reversed(u32 code, u32 length) {
    return __brev(code) >> (32 - length);
}

// A warp finds Huffman's lengths, and returns the greatest. No symbol counts less than `floor`.
DEVICE u32 findLengths(const u32* counts, u32 floor, u32* lengths) {
    constexpr u64 kNone = ~0ull;
    // A symbol's tree is known by its weight, above the number of one of its symbols.
    __shared__ u64 trees[kSymbols];
    auto lightestAfter = [&](u64 other) {
        u64 lightest = kNone;
        for (u32 i = laneIndex(); i < kSymbols; i += kWarp)
            if (trees[i] > other) lightest = min(lightest, trees[i]);
        return warpMin(lightest);
    };
    for (u32 i = laneIndex(); i < kSymbols; i += kWarp)
        trees[i] = counts[i] || i == kEnd ? u64(max(counts[i], floor)) << 16 | i : kNone,
        lengths[i] = 0;
    for (u32 greatest = 0;;) {
        const u64 first = lightestAfter(0), second = lightestAfter(first);
        if (second == kNone) return warpMax(greatest);
        for (u32 i = laneIndex(); i < kSymbols; i += kWarp)
            if (trees[i] == first || trees[i] == second)
                trees[i] = first + (second >> 16 << 16), greatest = max(greatest, ++lengths[i]);
    }
}

// Chooses the symbols' codes, and writes the header.
// Launch: 1 of kWarp.
// Needs: what countTokens left; a zeroed result.
KERNEL chooseCodes(u32 size, Coding* coding, Packed* packed) {
    __shared__ u32 lengths[kSymbols];
    // Rare symbols count as more common than they are, until no code is too long.
    u32 floor = 1 + (size >> kLongestCode);
    while (findLengths(coding->counts, floor, lengths) > kLongestCode) floor *= 2;
    __syncwarp();

    // The decoder deals the codes out by length, and within a length by symbol.
    for (u32 i = laneIndex(); i < kSymbols; i += kWarp) {
        const u32 length = lengths[i];
        if (length == 0) continue;
        u32 before = 0;
        for (u32 other = 0; other < kSymbols; other++)
            if (lengths[other] && lengths[other] < length + (other < i))
                before += shareOf(lengths[other]);
        coding->codes[i] = {reversed(before / shareOf(length), length), length};
        packed->put(kFixedHeaderBits + 4 * i, reversed(length, 4));
    }
    if (laneIndex() != 0) return;
    u32 place = 0;
    auto append = [&](u32 value, u32 length) { packed->put(place, value), place += length; };
    append(0x0178, 16);                         // This is zlib's header.
    append(1, 1), append(2, 2);                 // The block is the last, and brings its codes.
    append(kSymbols - 257, 5), append(1, 5);    // It has these symbols, and two distances.
    append(15, 4), append(0, 9);                // The lengths use none of their three repeats,
    for (int i = 0; i < 16; i++) append(4, 3);  // and take four bits each.
    place += 4 * kSymbols;
    append(reversed(1, 4), 4), append(reversed(1, 4), 4);  // Each distance takes one bit.
}

// Launch: the same as countTokens.
// Needs: what chooseCodes left; a span out for each block, which gets its length in bits.
KERNEL measureTokens(const u8* bytes, u32 size, const Coding* coding, u64* spans) {
    const u32 length = blockPrefixSum(Part(bytes, size).length(coding)).total;
    if (threadIdx.x == 0) spans[blockIdx.x] = length;
}

// Turns each span's length into its start, and writes what follows the last token.
// Launch: 1 of kWarp.
// Needs: what measureTokens left; `room` bytes for the stream.
KERNEL finishStream(u32 size, const Coding* coding, u64* spans, u32 count, u32 room,
                    Packed* packed) {
    u64 end = kHeaderBits;
    for (u32 i = laneIndex(); i - laneIndex() < count; i += kWarp) {
        const u32 length = i < count ? spans[i] : 0, upToHere = warpPrefixSum(length);
        if (i < count) spans[i] = end + upToHere - length;
        end += warpSum(length);
    }
    u32 literals = 0;
    for (u32 i = laneIndex(); i < kEnd; i += kWarp) literals += coding->counts[i];
    // A page or a drawing is mostly runs, and has repeats that this code cannot use.
    const bool isPhoto = 2 * warpSum(literals) >= size;
    const u32 bytes = (end + coding->codes[kEnd].length + 7) / 8;
    if (laneIndex() != 0 || !isPhoto || bytes + 4 > room) return;
    packed->put(end, coding->codes[kEnd].value);
    const u32 checksum =
        (size + coding->weightedSum) % kAdlerModulus << 16 | (1 + coding->sum) % kAdlerModulus;
    packed->put(8ull * bytes, __byte_perm(checksum, 0, 0x0123));  // Its highest byte goes first.
    packed->bytes = bytes + 4;
}

// Launch: the same as countTokens.
// Needs: what finishStream left.
KERNEL writeTokens(const u8* bytes, u32 size, const Coding* coding, const u64* spans,
                   Packed* packed) {
    if (packed->bytes == 0) return;
    const Part part(bytes, size);
    const u64 start = spans[blockIdx.x] + blockPrefixSum(part.length(coding)).before;
    u32* word = packed->words() + start / 32;
    u64 waiting = 0;
    u32 used = start % 32;
    part.forEachToken([&](Token token) {
        const Bits bits = token.coded(coding);
        waiting |= u64(bits.value) << used, used += bits.length;
        if (used >= 32) atomicOr(word++, u32(waiting)), waiting >>= 32, used -= 32;
    });
    if (waiting) atomicOr(word, u32(waiting));
}
