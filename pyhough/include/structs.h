/* The structs that the libraries share. `make generate` writes this file from cuda/. */
#ifndef PYHOUGH_STRUCTS_H
#define PYHOUGH_STRUCTS_H

#include <stdint.h>

typedef struct {
    int64_t pitch;
    int32_t width;
    int32_t height;
    int32_t channels;
    int32_t sampleBytes;
} PyhoughPictureShape;

typedef struct {
    float rho;
    float theta;
    int32_t votes;
    float x0;
    float y0;
    float x1;
    float y1;
} PyhoughLine;

typedef struct {
    float rho;
    float theta;
    int32_t votes;
    float x0;
    float y0;
    float x1;
    float y1;
    float width;
} PyhoughSegment;

typedef struct {
    float x;
    float y;
    float radius;
    float coverage;
} PyhoughCircle;

typedef struct {
    uint32_t edges;
    uint32_t bestVotes;
    uint32_t count;
    uint32_t unused;
} PyhoughReport;

typedef struct {
    int64_t strideImage;
    int64_t strideY;
    int64_t strideX;
    int64_t strideChannel;
    int32_t width;
    int32_t height;
    uint32_t channels;
    uint32_t kind;
    uint32_t size;
} PyhoughImageLayout;

#endif
