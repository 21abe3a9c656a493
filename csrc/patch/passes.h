/* One network's forward and backward pass over a tile of pixels, which stays in the cache through both.
   Included once for each path, which it defines at its end. `pixels` is a multiple of PADDING. */
#include "vectors.h"

#include "products.h"

#include "elementwise.h"

#ifndef COMPSTRUCT_LAYER
#define COMPSTRUCT_LAYER
typedef struct {
    int inputs; /* Without the ones. */
    int units, row;
    ptrdiff_t start;
    const float *below; /* Its inputs. */
} Layer;

static inline Layer layer_of(const Network *net, int index) {
    int last = index == net->layers;
    return (Layer){
        .inputs = index ? net->width : 2,
        .units = last ? net->channels * net->values : net->width,
        .row = last ? net->output_row : net->hidden_row,
        .start = net->start[index],
        .below = index ? outputs_of(net, index - 1) : net->inputs,
    };
}
#endif

/* With bf16, the products of all layers but the first take their factors rounded to 8 bits. The first one
   is cheap, and its coordinates need all their bits. Sums, biases, weights and AdamW stay in float32. */

/* To be called whenever the weights have changed. */
SIMD void pair_weights(const Network *net, const float *weights) {
#ifdef BF16
    for (int index = 1; index <= net->layers; index++) {
        Layer layer = layer_of(net, index);
        const float *own = weights + layer.start;
        pair_rows(layer.inputs, layer.row, own, layer.row, net->paired_inputs + layer.start / 2);
        pair_columns(1, (ptrdiff_t)layer.inputs * layer.row, own, 0, net->paired_outputs + layer.start / 2);
    }
#endif
}

SIMD_INLINE void layer_outputs(const Network *net, Layer layer, const float *weights, int pixels, float *out) {
    Product p = {
        .rows = layer.units, .columns = round_up(pixels, LANES), .depth = layer.inputs + 1,
        .a = weights + layer.start, .a_row = 1, .a_step = layer.row,
        .b = layer.below, .b_row = TILE, .c = out, .c_row = TILE,
    };
#ifdef BF16
    if (layer.start) {
        pair_rows(layer.inputs, p.columns, layer.below, TILE, net->pairs);
        p.biases = p.a + (ptrdiff_t)layer.inputs * layer.row;
        p.a = net->paired_inputs + layer.start / 2, p.b = net->pairs, p.depth = layer.inputs / 2;
        multiply_pairs(p);
        return;
    }
#endif
    multiply(p);
}

/* The gradient sums over pixels, so its vectors must run along the units, and the errors are transposed. */
SIMD_INLINE void layer_gradient(
    const Network *net, Layer layer, const float *error, int pixels, float *gradient, int add
) {
    Product p = {
        .rows = layer.inputs + 1, .columns = round_up(layer.units, PADDING), .depth = pixels,
        .a = layer.below, .a_row = TILE, .a_step = 1,
        .b = net->transposed, .b_row = round_up(layer.row, WIDEST),
        .c = gradient + layer.start, .c_row = layer.row, .add = add,
    };
#ifdef BF16
    if (layer.start) {
        pair_columns(p.columns, pixels, error, TILE, net->pairs);
        transpose(p.columns, pixels / 2, net->pairs, TILE / 2, net->transposed, p.b_row);
        pair_columns(p.rows, pixels, layer.below, TILE, net->pairs);
        p.a = net->pairs, p.a_row = TILE / 2, p.depth = pixels / 2;
        multiply_pairs(p);
        return;
    }
#endif
    transpose(p.columns, pixels, error, TILE, net->transposed, p.b_row);
    multiply(p);
}

/* The gradient of the layer's inputs. */
SIMD_INLINE void layer_errors(
    const Network *net, Layer layer, const float *weights, const float *error, int pixels, float *out
) {
    Product p = {
        .rows = layer.inputs, .columns = round_up(pixels, LANES), .depth = layer.units,
        .a = weights + layer.start, .a_row = layer.row, .a_step = 1,
        .b = error, .b_row = TILE, .c = out, .c_row = TILE,
    };
#ifdef BF16
    p.depth = (layer.units + 1) / 2;
    pair_rows(2 * p.depth, p.columns, error, TILE, net->pairs);
    p.a = net->paired_outputs + layer.start / 2, p.a_row = layer.row / 2, p.b = net->pairs;
    multiply_pairs(p);
#else
    multiply(p);
#endif
}

/* The logits, for inputs of row, column and 1. */
SIMD float *forward(const Network *net, const float *weights, const float *inputs, ptrdiff_t stride, int pixels) {
    for (int i = 0; i < 3; i++) /* The copy is padded to whole vectors, as all rows of scratch are. */
        for (int p = 0; p < pixels; p += LANES)
            store(net->inputs + i * TILE + p, load_upto(inputs + i * stride + p, pixels - p));
    for (int index = 0;; index++) {
        float *out = index < net->layers ? outputs_of(net, index) : net->errors[0];
        layer_outputs(net, layer_of(net, index), weights, pixels, out);
        if (index == net->layers) return out;
        activate(net->width / 4, pixels, out, slopes_of(net, index));
    }
}

/* Set or add to the weights' gradient. The last forward pass's logits must now hold their gradient. */
SIMD void backward(const Network *net, const float *weights, int pixels, float *gradient, int add) {
    for (int index = net->layers, turn = 0;; index--, turn = !turn) {
        Layer layer = layer_of(net, index);
        float *error = net->errors[turn], *below = net->errors[!turn];
        size_t padding = round_up(layer.units, PADDING) - layer.units;
        memset(error + (ptrdiff_t)layer.units * TILE, 0, padding * TILE * sizeof(float));
        layer_gradient(net, layer, error, pixels, gradient, add);
        if (index == 0) return;
        layer_errors(net, layer, weights, error, pixels, below);
        differentiate(net->width / 4, pixels, layer.below, slopes_of(net, index - 1), below);
    }
}

/* (output, TILE), valid until the next pass. */
SIMD const float *log_probabilities(
    const Network *net, const float *weights, const float *inputs, ptrdiff_t stride, int pixels
) {
    float *logits = forward(net, weights, inputs, stride, pixels);
    for (ptrdiff_t c = 0; c < net->channels; c++) normalise(net->values, pixels, logits + c * net->values * TILE);
    return logits;
}

/* Add the cross-entropy of the pixels from `first` on to `loss`, and their gradient to `gradient`, which the
   first tile sets. Either may be NULL. */
SIMD void train_on_tile(
    const Network *net, const float *weights, const Sample *sample, ptrdiff_t first, int pixels, double *loss,
    float *gradient
) {
    const float *inputs = sample->inputs + first, *targets = sample->targets + first;
    const ptrdiff_t stride = sample->stride, outputs = net->channels * net->values;
    float *logits = net->errors[0];
    if (loss) {
        log_probabilities(net, weights, inputs, stride, pixels);
        for (ptrdiff_t i = 0; i < outputs; i++) *loss -= dot(pixels, logits + i * TILE, targets + i * stride);
    } else {
        forward(net, weights, inputs, stride, pixels);
    }
    if (!gradient) return;
    for (ptrdiff_t i = 0; i < outputs; i += net->values)
        to_errors(net->values, pixels, logits + i * TILE, sample->shares + first, targets + i * stride, stride);
    backward(net, weights, pixels, gradient, first > 0);
}

static const Path NAMED(path) = {NAME, pair_weights, train_on_tile, log_probabilities, dot, adamw};
