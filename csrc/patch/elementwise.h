/* All of a training step but its products. Tiles are (feature, pixel), with rows `stride` floats apart,
   and `pixels` is a multiple of LANES. */
#include "vectors.h"

#ifdef VECTORS

#define EACH(units)                    \
    for (int u = 0; u < (units); u++) \
        for (ptrdiff_t at = u * stride; at < u * stride + pixels; at += LANES)

/* Four blocks of units, in place: z, sigmoid(5z), tanh(2.5z) and exp(−5z²), whose slope is kept. */
SIMD void activate(int block, int pixels, ptrdiff_t stride, float *z, float *gauss_slope) {
    float *sigmoid = z + block * stride, *tanh = sigmoid + block * stride, *gauss = tanh + block * stride;
    EACH(block) {
        vec below = exponential(clamp(load(sigmoid + at) * -5.0f, 40)) + 1.0f;
        vec tanh_below = exponential(clamp(load(tanh + at) * -5.0f, 40)) + 1.0f;
        store(sigmoid + at, 1.0f / below);
        store(tanh + at, 2.0f / tanh_below - 1.0f);
        vec x = clamp(load(gauss + at), 3), scaled = x * -5.0f, y = exponential(scaled * x);
        store(gauss + at, y);
        store(gauss_slope + at, (scaled + scaled) * y);
    }
}

/* Turn the gradient of those outputs into that of z. */
SIMD void differentiate(
    int block, int pixels, ptrdiff_t stride, const float *output, const float *gauss_slope, float *gradient
) {
    ptrdiff_t sigmoid = block * stride, tanh = 2 * sigmoid, gauss = 3 * sigmoid;
    EACH(block) {
        vec s = load(output + sigmoid + at), t = load(output + tanh + at);
        store(gradient + sigmoid + at, load(gradient + sigmoid + at) * 5.0f * s * (1.0f - s));
        store(gradient + tanh + at, load(gradient + tanh + at) * 2.5f * fmadd(-t, t, splat(1)));
        store(gradient + gauss + at, load(gradient + gauss + at) * load(gauss_slope + at));
    }
}

SIMD_INLINE vec largest(const float *logits, int values, ptrdiff_t stride) {
    vec most = load(logits);
    for (int v = 1; v < values; v++) most = _mm256_max_ps(most, load(logits + v * stride));
    return most;
}

SIMD_INLINE vec weight_of(vec below_largest) { return exponential(_mm256_max_ps(splat(-60), below_largest)); }

/* One channel's logits, in place, as log-probabilities. */
SIMD void normalise(int values, int pixels, ptrdiff_t stride, float *logits) {
    for (float *at = logits; at < logits + pixels; at += LANES) {
        vec most = largest(at, values, stride), sum = splat(0);
        for (int v = 0; v < values; v++) sum += weight_of(load(at + v * stride) - most);
        sum = logarithm(sum);
        for (int v = 0; v < values; v++) store(at + v * stride, load(at + v * stride) - most - sum);
    }
}

/* One channel's logits, in place, as the gradient of the loss: softmax × shares − targets. */
SIMD void to_errors(
    int values, int pixels, ptrdiff_t stride, float *logits, const float *shares, const float *targets,
    ptrdiff_t target_stride
) {
    for (int p = 0; p < pixels; p += LANES) {
        float *at = logits + p;
        vec most = largest(at, values, stride), sum = splat(0);
        for (int v = 0; v < values; v++) {
            vec weight = weight_of(load(at + v * stride) - most);
            store(at + v * stride, weight);
            sum += weight;
        }
        vec scale = load(shares + p) / sum;
        for (int v = 0; v < values; v++)
            store(at + v * stride, fmadd(load(at + v * stride), scale, -load(targets + v * target_stride + p)));
    }
}

/* `count` is a multiple of LANES. */
SIMD double dot(ptrdiff_t count, const float *a, const float *b) {
    vec even = splat(0), odd = splat(0);
    ptrdiff_t i = 0;
    for (; i + LANES < count; i += 2 * LANES) {
        even = fmadd(load(a + i), load(b + i), even);
        odd = fmadd(load(a + i + LANES), load(b + i + LANES), odd);
    }
    if (i < count) even = fmadd(load(a + i), load(b + i), even);
    return total(even + odd);
}

/* With the bias corrections folded into `rate` and `epsilon`, and the gradient scaled by `clip`. */
SIMD void adamw(
    ptrdiff_t count, float *weights, const float *gradient, float *means, float *squares, float clip,
    float beta1, float beta2, float decay, float rate, float epsilon
) {
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        vec g = load(gradient + i) * clip;
        vec mean = fmadd(load(means + i), splat(beta1), g * (1 - beta1));
        vec square = fmadd(load(squares + i), splat(beta2), g * g * (1 - beta2));
        store(means + i, mean);
        store(squares + i, square);
        vec direction = mean / (_mm256_sqrt_ps(square) + epsilon);
        store(weights + i, fmadd(direction, splat(-rate), load(weights + i) * decay));
    }
}

#undef EACH

#else
#define activate(...) ((void)0)
#define differentiate(...) ((void)0)
#define normalise(...) ((void)0)
#define to_errors(...) ((void)0)
#define dot(...) 0
#define adamw(...) ((void)0)
#endif
