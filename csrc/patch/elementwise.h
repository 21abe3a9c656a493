/* All of a training step but its products. Included once for each path.
   Tiles are (feature, pixel), with rows TILE floats apart, and are worked on in whole vectors. */

#define EACH(units)                   \
    for (int u = 0; u < (units); u++) \
        for (ptrdiff_t at = u * TILE; at < u * TILE + pixels; at += LANES)

/* Four blocks of units, in place: z, sigmoid(5z), tanh(2.5z) and exp(−5z²), whose slope is kept. */
SIMD void activate(int block, int pixels, float *z, float *gauss_slope) {
    float *sigmoid = z + block * TILE, *tanh = sigmoid + block * TILE, *gauss = tanh + block * TILE;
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
SIMD void differentiate(int block, int pixels, const float *output, const float *gauss_slope, float *gradient) {
    ptrdiff_t sigmoid = block * TILE, tanh = 2 * sigmoid, gauss = 3 * sigmoid;
    EACH(block) {
        vec s = load(output + sigmoid + at), t = load(output + tanh + at);
        store(gradient + sigmoid + at, load(gradient + sigmoid + at) * 5.0f * s * (1.0f - s));
        store(gradient + tanh + at, load(gradient + tanh + at) * 2.5f * fmadd(-t, t, splat(1)));
        store(gradient + gauss + at, load(gradient + gauss + at) * load(gauss_slope + at));
    }
}

#undef EACH

SIMD_INLINE vec largest(const float *logits, int values) {
    vec most = load(logits);
    for (int v = 1; v < values; v++) most = maximum(most, load(logits + v * TILE));
    return most;
}

SIMD_INLINE vec weight_of(vec below_largest) { return exponential(maximum(splat(-60), below_largest)); }

/* One channel's logits, in place, as log-probabilities. */
SIMD void normalise(int values, int pixels, float *logits) {
    for (float *at = logits; at < logits + pixels; at += LANES) {
        vec most = largest(at, values), sum = splat(0);
        for (int v = 0; v < values; v++) sum += weight_of(load(at + v * TILE) - most);
        sum = logarithm(sum);
        for (int v = 0; v < values; v++) store(at + v * TILE, load(at + v * TILE) - most - sum);
    }
}

/* One channel's logits, in place, as the gradient of the loss: softmax × shares − targets. */
SIMD void to_errors(
    int values, int pixels, float *logits, const float *shares, const float *targets, ptrdiff_t stride
) {
    for (int p = 0; p < pixels; p += LANES) {
        float *at = logits + p;
        vec most = largest(at, values), sum = splat(0);
        for (int v = 0; v < values; v++) {
            vec weight = weight_of(load(at + v * TILE) - most);
            store(at + v * TILE, weight);
            sum += weight;
        }
        vec scale = load_upto(shares + p, pixels - p) / sum;
        for (int v = 0; v < values; v++) {
            vec target = load_upto(targets + v * stride + p, pixels - p);
            store(at + v * TILE, fmadd(load(at + v * TILE), scale, -target));
        }
    }
}

/* Every path keeps WIDEST running sums and adds them up in one order, so that all get the same bits.
   `count` is a multiple of PADDING. */
SIMD double dot(ptrdiff_t count, const float *a, const float *b) {
    vec sums[WIDEST / LANES] = {0};
    ptrdiff_t i = 0;
    for (; i + WIDEST <= count; i += WIDEST)
        UNROLLED for (int j = 0; j < WIDEST; j += LANES)
            sums[j / LANES] = fmadd(load(a + i + j), load(b + i + j), sums[j / LANES]);
    if (i < count)
        UNROLLED for (int j = 0; j < PADDING; j += LANES)
            sums[j / LANES] = fmadd(load_upto(a + i + j, PADDING), load_upto(b + i + j, PADDING), sums[j / LANES]);
    float lanes[WIDEST];
    UNROLLED for (int j = 0; j < WIDEST; j += LANES) store(lanes + j, sums[j / LANES]);
    double total = 0;
    for (int j = 0; j < PADDING; j++) total += lanes[j] + lanes[j + PADDING];
    return total;
}

/* `state` holds `count` weights, then their means, then their squares. */
SIMD void adamw(ptrdiff_t count, float *state, const float *gradient, Step step) {
    float *weights = state, *means = state + count, *squares = means + count;
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        vec g = load_upto(gradient + i, count - i) * step.clip;
        vec mean = fmadd(load_upto(means + i, count - i), splat(step.beta1), g * (1 - step.beta1));
        vec square = fmadd(load_upto(squares + i, count - i), splat(step.beta2), g * g * (1 - step.beta2));
        store_upto(means + i, count - i, mean);
        store_upto(squares + i, count - i, square);
        vec direction = mean / (square_root(square) + step.epsilon);
        vec decayed = load_upto(weights + i, count - i) * step.decay;
        store_upto(weights + i, count - i, fmadd(direction, splat(-step.rate), decayed));
    }
}
