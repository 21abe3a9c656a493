/* Matrix products of the sizes that small networks have. A BLAS would spend its time packing them.
   Included once for each path.

   Each element of a product is summed in one lane, from the first term to the last. So its bits depend
   neither on the width of a vector nor on the sizes of the blocks. */
#ifndef COMPSTRUCT_PRODUCT
#define COMPSTRUCT_PRODUCT
/* c = a·b. The rows of b must be readable up to whole vectors. */
typedef struct {
    int rows, columns, depth; /* `columns` is a multiple of PADDING. */
    const float *a;           /* Element (i, k) is a[i·a_row + k·a_step]. */
    ptrdiff_t a_row, a_step;
    const float *b;
    ptrdiff_t b_row;
    float *c;
    ptrdiff_t c_row;
    int add;             /* Whether the sums start from c. */
    const float *biases; /* Otherwise each row's start, or NULL for 0. */
} Product;

#define UNROLLED _Pragma("GCC unroll 16") /* Arrays of vectors stay in registers only if all loops unroll. */
#endif

#undef accumulate
#ifdef BF16
#define accumulate(paired, a, b, sum) \
    ((paired) ? _mm512_dpbf16_ps(sum, (__m512bh)(b), (__m512bh)(a)) : fmadd(a, b, sum))
#else
#define accumulate(paired, a, b, sum) fmadd(a, b, sum)
#endif

/* `rows` × `vectors` of c, from (top, left) on, stay in registers throughout. The first three arguments are
   constants once this is inlined. */
SIMD_INLINE void multiply_block(int paired, int rows, int vectors, const Product *p, int top, int left) {
    const ptrdiff_t a_row = p->a_row, a_step = p->a_step, b_row = p->b_row, c_row = p->c_row;
    const float *a = p->a + top * a_row, *b = p->b + left;
    float *c = p->c + top * c_row + left;
    const int last = vectors - 1, room = p->columns - left - last * LANES;
    vec sums[8][4], line[4];
    if (p->add) {
        UNROLLED for (int i = 0; i < rows; i++)
            UNROLLED for (int j = 0; j < vectors; j++)
                sums[i][j] = load_upto(c + i * c_row + j * LANES, j < last ? LANES : room);
    } else {
        UNROLLED for (int i = 0; i < rows; i++)
            UNROLLED for (int j = 0; j < vectors; j++)
                sums[i][j] = splat(paired && p->biases ? p->biases[top + i] : 0);
    }
    for (int k = p->depth; k; k--, a += a_step, b += b_row) {
        UNROLLED for (int j = 0; j < vectors; j++) line[j] = load(b + j * LANES);
        UNROLLED for (int i = 0; i < rows; i++)
            UNROLLED for (int j = 0; j < vectors; j++)
                sums[i][j] = accumulate(paired, splat(a[i * a_row]), line[j], sums[i][j]);
    }
    UNROLLED for (int i = 0; i < rows; i++)
        UNROLLED for (int j = 0; j < vectors; j++)
            store_upto(c + i * c_row + j * LANES, j < last ? LANES : room, sums[i][j]);
    (void)room;
}

/* This strip of b stays in the first cache while all of a passes by. A block has as many rows as the
   registers hold beside one line of b and one element of a. */
SIMD_INLINE void multiply_strip(int paired, int vectors, const Product *p, int left) {
    int top = 0;
#define BLOCKS(n)                            \
    if ((n + 1) * vectors < REGISTERS)       \
        for (; top + n <= p->rows; top += n) \
    multiply_block(paired, n, vectors, p, top, left)
    BLOCKS(8);
    BLOCKS(4);
    BLOCKS(3);
    BLOCKS(1);
#undef BLOCKS
}

SIMD_INLINE void multiply_strips(int paired, const Product *p) {
    int vectors = (p->columns + LANES - 1) / LANES, left = 0;
#define STRIPS(n, condition) \
    for (; condition; vectors -= n, left += n * LANES) multiply_strip(paired, n, p, left)
    STRIPS(3, vectors >= 3 && vectors != 4); /* A strip of one is too narrow to keep the multipliers busy. */
    STRIPS(2, vectors >= 2);
    STRIPS(1, vectors);
#undef STRIPS
}

SIMD void multiply(Product p) { multiply_strips(0, &p); }

/* `rows` is a multiple of PADDING, and `columns` of 4. */
SIMD void transpose(int rows, int columns, const float *in, ptrdiff_t in_row, float *out, ptrdiff_t out_row) {
#ifdef NEON
    for (int i = 0; i < rows; i += 4)
        for (int j = 0; j < columns; j += 4) {
            const float *from = in + i * in_row + j;
            float32x4x2_t even = vzipq_f32(load(from), load(from + 2 * in_row));
            float32x4x2_t odd = vzipq_f32(load(from + in_row), load(from + 3 * in_row));
            for (int k = 0; k < 2; k++) {
                float32x4x2_t two = vzipq_f32(even.val[k], odd.val[k]);
                store(out + (j + 2 * k) * out_row + i, two.val[0]);
                store(out + (j + 2 * k + 1) * out_row + i, two.val[1]);
            }
        }
#else
    for (int i = 0; i < rows; i += 8)
        for (int j = 0; j < columns; j += 4) {
            __m256 x[4];
            for (int k = 0; k < 4; k++) {
                const float *upper = in + (i + k) * in_row + j;
                x[k] = _mm256_set_m128(_mm_loadu_ps(upper + 4 * in_row), _mm_loadu_ps(upper));
            }
            __m256 low = _mm256_unpacklo_ps(x[0], x[1]), next_low = _mm256_unpacklo_ps(x[2], x[3]);
            __m256 high = _mm256_unpackhi_ps(x[0], x[1]), next_high = _mm256_unpackhi_ps(x[2], x[3]);
            float *corner = out + j * out_row + i;
            _mm256_storeu_ps(corner, _mm256_shuffle_ps(low, next_low, 0x44));
            _mm256_storeu_ps(corner + out_row, _mm256_shuffle_ps(low, next_low, 0xEE));
            _mm256_storeu_ps(corner + 2 * out_row, _mm256_shuffle_ps(high, next_high, 0x44));
            _mm256_storeu_ps(corner + 3 * out_row, _mm256_shuffle_ps(high, next_high, 0xEE));
        }
#endif
}

#ifdef BF16
/* The bf16 instruction multiplies two pairs and adds both products to a float32 sum. So a pair of neighbours
   along the depth takes the place of one float, and the depth is halved. */
SIMD void multiply_pairs(Product p) { multiply_strips(1, &p); }

/* Round to bf16, and pair each even row with the next. `rows` is even. */
SIMD void pair_rows(int rows, int columns, const float *in, ptrdiff_t row, float *out) {
    const __m512i interleaved = _mm512_add_epi32(
        _mm512_set1_epi32(16 << 16),
        (__m512i)((ivec){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * 0x10001)
    );
    for (int i = 0; i < rows; i += 2, in += 2 * row, out += row)
        for (int j = 0; j < columns; j += LANES) {
            int left = columns - j;
            __m512bh both = _mm512_cvtne2ps_pbh(load_upto(in + row + j, left), load_upto(in + j, left));
            store_upto(out + j, left, (vec)_mm512_permutexvar_epi16(interleaved, (__m512i)both));
        }
}

/* Round to bf16, which pairs each even column with the next. The rows of `out` are half as long. */
SIMD void pair_columns(int rows, ptrdiff_t columns, const float *in, ptrdiff_t row, float *out) {
    for (int i = 0; i < rows; i++, in += row, out += row / 2)
        for (ptrdiff_t j = 0; j < columns; j += LANES)
            _mm256_storeu_ps(out + j / 2, (__m256)_mm512_cvtneps_pbh(load_upto(in + j, columns - j)));
}
#endif
