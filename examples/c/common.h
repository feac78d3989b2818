/* What the programs over the library share: its errors, numbers, and image files. */
#pragma once

#include <float.h>
#include <math.h>
#include <pyhough.h>
#include <stdio.h>
#include <stdlib.h>

static PyhoughWorkspace* work;

static inline void fail(const char* subject, const char* why) {
    fprintf(stderr, "%s: %s\n", subject, why);
    exit(1);
}

static inline void check(PyhoughStatus status) {
    if (status != PYHOUGH_OK) fail("pyhough", pyhough_message(work));
}

static inline void* allocate(size_t size) {
    void* memory = malloc(size + 1);
    if (!memory) fail("malloc", "out of memory");
    return memory;
}

static inline double number(const char* text, double low, double high) {
    char* rest;
    const double value = strtod(text, &rest);
    if (rest != text && !*rest && value >= low && value <= high) return value;
    fprintf(stderr, "%s is not a number from %g to %g\n", text, low, high);
    exit(2);
}

static inline FILE* open_file(const char* path, const char* mode) {
    FILE* file = fopen(path, mode);
    if (!file) perror(path), exit(1);
    return file;
}

/* Reads a header's next number, past any comments. */
static inline int header_number(FILE* file) {
    int value = 0;
    while (fscanf(file, " %1[#]", (char[2]){0}) == 1 && fscanf(file, "%*[^\n]") != EOF) continue;
    return fscanf(file, "%5d", &value) == 1 ? value : 0;
}

/* Reads a binary PGM or PPM with 8-bit samples. `pyhough sobel -o x.pgm` writes such a file. */
static inline PyhoughImage read_image(const char* path) {
    FILE* file = open_file(path, "rb");
    const int kind = fgetc(file) == 'P' ? fgetc(file) : 0;
    const int width = header_number(file), height = header_number(file);
    if ((kind != '5' && kind != '6') || width < 1 || height < 1 || header_number(file) != 255)
        fail(path, "not an 8-bit PGM or PPM");
    fgetc(file);
    const int channels = kind == '6' ? 3 : 1;
    const size_t size = (size_t)width * height * channels;
    void* pixels = allocate(size);
    if (fread(pixels, 1, size, file) != size) fail(path, "truncated");
    fclose(file);
    return (PyhoughImage){.host = pixels, .width = width, .height = height, .channels = channels};
}

static inline PyhoughOutput output_for(PyhoughImage image, size_t sample_bytes) {
    return (PyhoughOutput){.host = allocate(sample_bytes * image.width * image.height)};
}

static inline void print_segments(const PyhoughSegment* each, size_t count) {
    for (; count > 0; count--, each++)
        printf("%.4f %.6f %d %.4f %.4f %.4f %.4f %.4f\n", each->rho, each->theta, each->votes,
               each->x0, each->y0, each->x1, each->y1, each->width);
}

static inline void close_written(FILE* file, const char* path) {
    if (ferror(file) | fclose(file)) fail(path, "cannot be written");
}

static inline void write_pgm(const char* path, const uint8_t* pixels, int width, int height) {
    FILE* file = open_file(path, "wb");
    fprintf(file, "P5\n%d %d\n255\n", width, height);
    fwrite(pixels, width, height, file);
    close_written(file, path);
}

/* PFM holds floats, from the bottom row up. */
static inline void write_pfm(const char* path, const float* values, int width, int height) {
    FILE* file = open_file(path, "wb");
    fprintf(file, "Pf\n%d %d\n-1.0\n", width, height);
    for (int y = height - 1; y >= 0; y--) fwrite(values + y * width, sizeof(float), width, file);
    close_written(file, path);
}
