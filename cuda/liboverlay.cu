// Painting inks over a colour picture, and compressing it for a PNG file.
//
// The stream is one deflate block with one Huffman code, whose only matches are runs of a byte. On
// a photo that is as small as a fast search for repeats, and each part of it can be coded alone.
#include "common/layout.cuh"

constexpr int kCodeThreads = 128, kPartBytes = 128;
// A token below kRuns is a byte. Any other repeats the byte before it, token - kRuns times.
constexpr int kRuns = 256, kShortestRun = 3, kTokens = kRuns + kPartBytes + 1;
constexpr int kPaethFilter = 4;
constexpr u32 kAdlerModulus = 65521;

// The host shares this struct.
struct TokenCode {
    u32 bits, length;  // The first bit of the stream is the lowest.
};

// The host shares this struct.
struct TokenTally {
    u64 sum, weightedSum;  // They give the stream's Adler-32.
    u32 counts[kTokens];
};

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
// Needs: 8-bit RGB; a byte of ink for each pixel, and three bytes of colour for each ink; h rows of
// 1 + 3w bytes out.
KERNEL paintAndFilter(const u8* source, ImageLayout image, const u8* inks, ImageLayout layer,
                      const u8* colours, u8* filtered) {
    const int x = globalThread(), y = blockIdx.y;
    if (x >= image.width) return;
    u8* row = filtered + y * (1 + 3 * image.width);
    if (x == 0) row[0] = kPaethFilter;
    for (int channel = 0; channel < 3; channel++) {
        auto at = [&](int x, int y) -> int {
            if (x < 0 || y < 0) return 0;
            const int ink = *layer.pixel(inks, 0, x, y);
            return ink ? colours[3 * ink + channel]
                       : image.pixel(source, 0, x, y)[channel * image.strideChannel];
        };
        row[1 + 3 * x + channel] =
            at(x, y) - paethGuess(at(x - 1, y), at(x, y - 1), at(x - 1, y - 1));
    }
}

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
                visit(kRuns + repeats);
            else
                for (; repeats; repeats--) visit(last);
            if (i < stop) visit(byte);
            last = byte, repeats = 0;
        }
    }

    DEVICE u32 length(const TokenCode* codes) const {
        u32 bits = 0;
        forEachToken([&](int token) { bits += codes[token].length; });
        return bits;
    }
};

// Launch: size / (kCodeThreads x kPartBytes) of kCodeThreads.
// Needs: a zeroed tally.
KERNEL countTokens(const u8* bytes, u32 size, TokenTally* tally) {
    __shared__ u32 counts[kTokens];
    for (int i = threadIdx.x; i < kTokens; i += kCodeThreads) counts[i] = 0;
    __syncthreads();
    const Part part(bytes, size);
    part.forEachToken([&](int token) { atomicAdd(&counts[token], 1); });
    u64 sum = 0, weightedSum = 0;
    for (u32 i = part.first; i < part.stop; i++)
        sum += bytes[i], weightedSum += u64(size - i) * bytes[i];
    sum = warpSum(sum), weightedSum = warpSum(weightedSum) % kAdlerModulus;
    if (laneIndex() == 0) atomicAdd(&tally->sum, sum), atomicAdd(&tally->weightedSum, weightedSum);
    __syncthreads();
    for (int i = threadIdx.x; i < kTokens; i += kCodeThreads)
        if (counts[i]) atomicAdd(&tally->counts[i], counts[i]);
}

// Launch: the same as countTokens.
// Needs: kTokens codes; a length out for each block, in bits.
KERNEL measureTokens(const u8* bytes, u32 size, const TokenCode* codes, u32* lengths) {
    const u32 length = blockPrefixSum(Part(bytes, size).length(codes)).total;
    if (threadIdx.x == 0) lengths[blockIdx.x] = length;
}

// Launch: the same as countTokens.
// Needs: for each block, the bit at which it starts; a zeroed stream.
KERNEL writeTokens(const u8* bytes, u32 size, const TokenCode* codes, const u64* starts,
                   u32* stream) {
    const Part part(bytes, size);
    const u64 start = starts[blockIdx.x] + blockPrefixSum(part.length(codes)).before;
    u32* word = stream + start / 32;
    u64 waiting = 0;
    u32 used = start % 32;
    // Two parts share the word in which they meet.
    part.forEachToken([&](int token) {
        waiting |= u64(codes[token].bits) << used, used += codes[token].length;
        if (used >= 32) atomicOr(word++, u32(waiting)), waiting >>= 32, used -= 32;
    });
    if (waiting) atomicOr(word, u32(waiting));
}
