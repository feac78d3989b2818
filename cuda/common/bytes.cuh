// Rows of bytes at any address, read and written 16 aligned bytes at a time.
#pragma once

#include "common.cuh"

constexpr int kChunk = 16;

template <int N>
struct Words {
    u32 at[N];
};

DEVICE int misalignment(const void* address) {
    return int(reinterpret_cast<u64>(address) % kChunk);
}

template <int N>
DEVICE void setChunk(Words<N>& words, int chunk, uint4 value) {
    u32* at = words.at + 4 * chunk;
    at[0] = value.x, at[1] = value.y, at[2] = value.z, at[3] = value.w;
}

// Returns the aligned chunk at `row + start`, with zeros for whatever lies outside the row.
DEVICE Words<4> loadChunk(const u8* row, i64 start, i64 rowBytes) {
    Words<4> chunk = {};
    if (start >= 0 && start + kChunk <= rowBytes) {
        setChunk(chunk, 0, *reinterpret_cast<const uint4*>(row + start));
    } else if (start > -kChunk && start < rowBytes) {
#pragma unroll
        for (int i = 0; i < kChunk; i++)
            if (u64(start + i) < u64(rowBytes)) chunk.at[i / 4] |= u32(row[start + i]) << i % 4 * 8;
    }
    return chunk;
}

// Writes the part of an aligned chunk that lies inside the row.
DEVICE void storeChunk(u8* row, int start, int rowBytes, const u32* words) {
    if (start >= 0 && start + kChunk <= rowBytes) {
        *reinterpret_cast<uint4*>(row + start) = make_uint4(words[0], words[1], words[2], words[3]);
    } else if (start > -kChunk && start < rowBytes) {
#pragma unroll
        for (int i = 0; i < kChunk; i++)
            if (u32(start + i) < u32(rowBytes)) row[start + i] = u8(words[i / 4] >> i % 4 * 8);
    }
}

// Drops the first `skip` bytes, 0 to 15. Selects keep the words in registers; an index would not.
template <int N>
DEVICE Words<N - 4> skipBytes(Words<N> words, int skip) {
    Words<N - 4> result;
    if (skip != 0) {
#pragma unroll
        for (int i = 0; i < N - 2; i++) words.at[i] = skip & 8 ? words.at[i + 2] : words.at[i];
#pragma unroll
        for (int i = 0; i < N - 3; i++) words.at[i] = skip & 4 ? words.at[i + 1] : words.at[i];
#pragma unroll
        for (int i = 0; i < N - 4; i++)
            words.at[i] = __funnelshift_r(words.at[i], words.at[i + 1], 8 * skip);
    }
#pragma unroll
    for (int i = 0; i < N - 4; i++) result.at[i] = words.at[i];
    return result;
}

// Holds 16 pixels on their way from memory. Fetching and using them are apart, so loads can run
// ahead.
template <int Channels>
struct Fetched {
    Words<4 * Channels + 4> words;
    int skip;

    DEVICE Words<4 * Channels> pixels() const { return skipBytes(words, skip); }
};

// Fetches pixels x to x + 15, by aligned loads that may reach 15 bytes beyond them on each side.
template <int Channels>
DEVICE Fetched<Channels> fetchChunks(const u8* row, int x) {
    Fetched<Channels> fetched;
    fetched.skip = misalignment(row + x * Channels);
    const uint4* chunks = reinterpret_cast<const uint4*>(row + x * Channels - fetched.skip);
#pragma unroll
    for (int i = 0; i < Channels; i++) setChunk(fetched.words, i, chunks[i]);
    if (fetched.skip != 0) setChunk(fetched.words, Channels, chunks[Channels]);
    return fetched;
}

// Fetches the same, but touches nothing outside the row. Beyond its ends, its first and last pixel
// repeat.
template <int Channels>
DEVICE Fetched<Channels> fetchWithinRow(const u8* row, int x, int width) {
    const int skip = misalignment(row + x * Channels), start = x * Channels - skip;
    if (start >= 0 && start + kChunk * (Channels + (skip != 0)) <= width * Channels)
        return fetchChunks<Channels>(row, x);
    Fetched<Channels> fetched = {};
#pragma unroll
    for (int i = 0; i < kChunk * Channels; i++) {
        const int pixel = clamp(x + i / Channels, 0, width - 1);
        fetched.words.at[i / 4] |= u32(row[pixel * Channels + i % Channels]) << i % 4 * 8;
    }
    return fetched;
}

// Returns the top bit of each byte that is not zero.
DEVICE u32 nonzeroBytes(u32 word) {
    return (((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) & 0x80808080;
}

// Returns the low bytes of four words, as one word.
DEVICE u32 packBytes(u32 a, u32 b, u32 c, u32 d) {
    return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}
