/* Matrix products of the sizes that small networks have. A BLAS would spend its time packing them. */
#include "vectors.h"

#ifdef VECTORS

/* `rows` × `vectors` of c stay in registers throughout. Both are constants once this is inlined. */
SIMD_INLINE void multiply_block(
    const int rows, const int vectors, int depth, const float *a, ptrdiff_t a_row, ptrdiff_t a_step,
    const float *b, ptrdiff_t b_row, float *c, ptrdiff_t c_row, int add
) {
    vec sums[4][3], line[3];
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < vectors; j++) sums[i][j] = add ? load(c + i * c_row + j * LANES) : splat(0);
    for (int k = 0; k < depth; k++, a += a_step, b += b_row) {
        for (int j = 0; j < vectors; j++) line[j] = load(b + j * LANES);
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < vectors; j++) sums[i][j] = fmadd(splat(a[i * a_row]), line[j], sums[i][j]);
    }
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < vectors; j++) store(c + i * c_row + j * LANES, sums[i][j]);
}

/* This strip of b stays in the first cache while all of a passes by. */
SIMD_INLINE void multiply_strip(
    int rows, const int vectors, int depth, const float *a, ptrdiff_t a_row, ptrdiff_t a_step,
    const float *b, ptrdiff_t b_row, float *c, ptrdiff_t c_row, int add
) {
#define BLOCKS(n)                                                   \
    for (; rows >= n; rows -= n, a += n * a_row, c += n * c_row) \
    multiply_block(n, vectors, depth, a, a_row, a_step, b, b_row, c, c_row, add)
    BLOCKS(4);
    BLOCKS(3);
    BLOCKS(1);
#undef BLOCKS
}

/* c = a·b, or c += a·b. Element (i, k) of a is a[i·a_row + k·a_step]; `columns` is a multiple of LANES. */
SIMD void multiply(
    int rows, int columns, int depth, const float *a, ptrdiff_t a_row, ptrdiff_t a_step, const float *b,
    ptrdiff_t b_row, float *c, ptrdiff_t c_row, int add
) {
    int left = columns / LANES;
#define STRIPS(n, condition)                                   \
    for (; condition; left -= n, b += n * LANES, c += n * LANES) \
    multiply_strip(rows, n, depth, a, a_row, a_step, b, b_row, c, c_row, add)
    STRIPS(3, left >= 3 && left != 4); /* a strip of one is too narrow to keep the multipliers busy */
    STRIPS(2, left >= 2);
    STRIPS(1, left);
#undef STRIPS
}

/* Both sizes are multiples of LANES. */
SIMD void transpose(int rows, int columns, const float *in, ptrdiff_t in_row, float *out, ptrdiff_t out_row) {
    for (int i = 0; i < rows; i += LANES)
        for (int j = 0; j < columns; j += 4) {
            vec x[4];
            for (int k = 0; k < 4; k++) {
                const float *upper = in + (i + k) * in_row + j;
                x[k] = _mm256_set_m128(_mm_loadu_ps(upper + 4 * in_row), _mm_loadu_ps(upper));
            }
            vec low = _mm256_unpacklo_ps(x[0], x[1]), next_low = _mm256_unpacklo_ps(x[2], x[3]);
            vec high = _mm256_unpackhi_ps(x[0], x[1]), next_high = _mm256_unpackhi_ps(x[2], x[3]);
            float *corner = out + j * out_row + i;
            store(corner, _mm256_shuffle_ps(low, next_low, 0x44));
            store(corner + out_row, _mm256_shuffle_ps(low, next_low, 0xEE));
            store(corner + 2 * out_row, _mm256_shuffle_ps(high, next_high, 0x44));
            store(corner + 3 * out_row, _mm256_shuffle_ps(high, next_high, 0xEE));
        }
}

#else
#define multiply(...) ((void)0)
#define transpose(...) ((void)0)
#endif
