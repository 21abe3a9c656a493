/* The three AVX-512 bf16 instructions that the trainer uses, as Intel's manual defines them, for a processor
   that has AVX-512 without them. A build that includes this file first offers the bf16 path there:

       CFLAGS="-include $PWD/tests/coders/patch/bf16.h" python setup.py build_ext --inplace --force

   It is for checking answers, and says nothing of the instructions' speed. */
#define _GNU_SOURCE 1 /* Python.h wants this before any system header. */
#include <cpuid.h>
#include <immintrin.h>
#include <stdint.h>

#define EMULATED static inline __attribute__((target("avx512f"), always_inline))

typedef uint32_t words __attribute__((vector_size(64)));

/* VCVTNEPS2BF16: to the nearest, with ties to even. A subnormal becomes zero, and a NaN stays one. */
EMULATED __m256i rounded_to_bf16(__m512 x) {
    words bits = (words)x, size = bits & 0x7FFFFFFF, rounded = bits + 0x7FFF + (bits >> 16 & 1);
    words subnormal = (words)(size < 0x00800000), nan = (words)(size > 0x7F800000);
    words chosen = (subnormal & bits & 0x80000000) | (nan & (bits | 0x00400000)) | (~(subnormal | nan) & rounded);
    return _mm512_cvtepi32_epi16((__m512i)(chosen >> 16));
}

/* VCVTNE2PS2BF16: the second operand fills the lower half. */
EMULATED __m512i both_rounded_to_bf16(__m512 upper, __m512 lower) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(rounded_to_bf16(lower)), rounded_to_bf16(upper), 1);
}

/* VDPBF16PS: a fused multiply-add of the odd elements, then one of the even ones. It also flushes subnormal
   sums to zero, which here is left to the mode that training sets. */
EMULATED __m512 add_pair_products(__m512 sum, words a, words b) {
    sum = _mm512_fmadd_ps((__m512)(a & 0xFFFF0000), (__m512)(b & 0xFFFF0000), sum);
    return _mm512_fmadd_ps((__m512)(a << 16), (__m512)(b << 16), sum);
}

#undef _mm512_cvtneps_pbh
#undef _mm512_cvtne2ps_pbh
#undef _mm512_dpbf16_ps
#define _mm512_cvtneps_pbh(x) ((__m256bh)rounded_to_bf16(x))
#define _mm512_cvtne2ps_pbh(upper, lower) ((__m512bh)both_rounded_to_bf16(upper, lower))
#define _mm512_dpbf16_ps(sum, a, b) add_pair_products(sum, (words)(a), (words)(b))
#define __get_cpuid_count(leaf, subleaf, a, b, c, d) (*(a) = 1 << 5, *(b) = *(c) = *(d) = 0, 1)
