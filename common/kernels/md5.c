#include "common/kernels/md5.h"

enum { BLOCK_BYTES = 64, BLOCK_WORDS = 16, STATE_WORDS = 4, STEPS = 64, ROUND_STEPS = 16 };

typedef uint32_t Lanes __attribute__((vector_size(MD5_LANES * sizeof(uint32_t))));

/* The whole part of 2^32 * |sin(step + 1)|. */
static const uint32_t sines[STEPS] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391};
static const uint8_t rotations[4][4] = {
    {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
/* Each round reads the words from a first one, by a stride. */
static const uint8_t first_words[4] = {0, 1, 5, 0};
static const uint8_t word_strides[4] = {1, 5, 3, 7};

/* A text is followed by one set bit, zeros, and its length in bits. */
static size_t block_count(Text text)
{
    return (text.length + sizeof(uint64_t)) / BLOCK_BYTES + 1;
}

static ALWAYS_INLINE void read_block(Text text, size_t block, uint32_t words[BLOCK_WORDS])
{
    const size_t start = block * BLOCK_BYTES;
    if (start < text.length)
        memcpy(words, text.bytes + start, MIN(text.length - start, (size_t)BLOCK_BYTES));
    if (text.length / BLOCK_BYTES == block)
        ((uint8_t *)words)[text.length - start] = 0x80;
    if (block + 1 == block_count(text))
        memcpy(&words[BLOCK_WORDS - 2], &(uint64_t){8 * text.length}, sizeof(uint64_t));
}

static ALWAYS_INLINE void mix_block(const Lanes words[BLOCK_WORDS], Lanes state[STATE_WORDS])
{
    Lanes a = state[0], b = state[1], c = state[2], d = state[3];
#pragma GCC unroll 64
    for (unsigned step = 0; step < STEPS; step++) {
        const unsigned round = step / ROUND_STEPS;
        const Lanes mixes[] = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
        const Lanes sum = a + sines[step] +
                          words[(first_words[round] + step * word_strides[round]) % BLOCK_WORDS] +
                          mixes[round];
        const unsigned bits = rotations[round][step % 4];
        a = d;
        d = c;
        c = b;
        b += sum << bits | sum >> (32 - bits);
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
}

static ALWAYS_INLINE void read_blocks(const Text *texts, size_t count, size_t block,
                                      Lanes words[BLOCK_WORDS])
{
    uint32_t blocks[MD5_LANES][BLOCK_WORDS] = {0};
    for (size_t lane = 0; lane < count; lane++)
        read_block(texts[lane], block, blocks[lane]);
    uint32_t columns[BLOCK_WORDS][MD5_LANES];
    for (size_t lane = 0; lane < MD5_LANES; lane++)
        for (size_t word = 0; word < BLOCK_WORDS; word++)
            columns[word][lane] = blocks[lane][word];
    memcpy(words, columns, sizeof columns);
}

static void digest(const Text *texts, size_t count, uint8_t (*digests)[MD5_BYTES])
{
    const Lanes zero = {0};
    Lanes state[STATE_WORDS] = {zero + 0x67452301U, zero + 0xefcdab89U, zero + 0x98badcfeU,
                                zero + 0x10325476U};
    for (size_t block = 0, finished = 0; finished < count; block++) {
        Lanes words[BLOCK_WORDS];
        read_blocks(texts, count, block, words);
        mix_block(words, state);
        for (size_t lane = 0; lane < count; lane++) {
            if (block + 1 != block_count(texts[lane]))
                continue;
            for (size_t word = 0; word < STATE_WORDS; word++)
                memcpy(digests[lane] + word * sizeof(uint32_t), &(uint32_t){state[word][lane]},
                       sizeof(uint32_t));
            finished++;
        }
    }
}

const Md5Kernels KERNEL_TABLE(md5_kernels) = {.digest = digest};
