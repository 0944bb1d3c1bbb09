/* frames.h: kernels that pack a frame of 32-bit words into as few bits as their range needs.
 * Word i goes to lane i % FRAME_LANES, and each lane is packed apart, so that every level gives the
 * same bytes with whole vectors. */
#pragma once
#include "common/kernels/level.h"

enum { FRAME_LANES = 8, FRAME_WORDS = 32 * FRAME_LANES };

typedef struct Frame {
    uint32_t least;
    uint8_t bits;
    bool has_steps; /* it holds each word less the one FRAME_LANES before it */
} Frame;

static inline size_t frame_bytes(Frame frame)
{
    return (size_t)frame.bits * FRAME_WORDS / 8;
}

/* Both read the FRAME_LANES words before `words`. */
typedef struct FrameKernels {
    Frame (*pack)(const uint32_t *words, char *out);
    void (*unpack)(Frame frame, const char *packed, uint32_t *words);
} FrameKernels;

DECLARE_KERNELS(FrameKernels, frame_kernels)
