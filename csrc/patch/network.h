/* A network's shape and scratch memory, and the routines that each instruction set provides for it. */
#ifndef COMPSTRUCT_NETWORK_H
#define COMPSTRUCT_NETWORK_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    PADDING = 8, /* Rows of weights and of pixels come in multiples of this many floats on every path. */
    WIDEST = 16, /* The floats in the widest vector, and in a cache line. */
    TILE = 144   /* The pixels that pass through all layers together, and the floats in a row of scratch. */
};

/* Activations are (feature, pixel) and end in a row of ones. A layer's weights are (input, output) and end
   in a row of biases, so one product does the layer, and one gives its gradient. */
typedef struct {
    int layers; /* How many are hidden. */
    int width, channels, values;
    int hidden_row, output_row; /* The floats in a row of weights, with padding that stays 0. */
    const int64_t *start;       /* Where each layer's weights begin, and where the last one's end. */

    /* Scratch for one tile: */
    float *inputs;    /* Row, column and 1. */
    float *hidden;    /* For each layer its outputs, the ones, and the slopes of its Gaussians. */
    float *errors[2]; /* The first also takes the logits. */
    float *transposed;
    /* Scratch for bf16, where each float's place holds two numbers: */
    float *pairs;
    float *paired_inputs, *paired_outputs; /* The weights, paired along either axis. */
} Network;

/* One network's training pixels, or its held-out pixels. */
typedef struct {
    const float *inputs;  /* (3, stride) */
    const float *shares;  /* (stride): each pixel's share of the loss, and 0 for padding. */
    const float *targets; /* (output, stride), times the shares. */
    ptrdiff_t stride;
} Sample;

/* One step of AdamW, with the bias corrections folded into `rate` and `epsilon`. */
typedef struct {
    float clip; /* The factor of the gradient. */
    float beta1, beta2, decay, rate, epsilon;
} Step;

/* The trainer in one instruction set. passes.h and elementwise.h describe the routines. */
typedef struct {
    const char *name;
    void (*prepare)(const Network *, const float *weights);
    void (*run_tile)(
        const Network *, const float *weights, const Sample *, ptrdiff_t first, int pixels, double *loss,
        float *gradient
    );
    const float *(*predict_tile)(
        const Network *, const float *weights, const float *inputs, ptrdiff_t stride, int pixels
    );
    double (*inner_product)(ptrdiff_t count, const float *a, const float *b);
    void (*update)(ptrdiff_t count, float *state, const float *gradient, Step);
} Path;

static inline ptrdiff_t round_up(ptrdiff_t count, int unit) { return (count + unit - 1) / unit * unit; }

static inline ptrdiff_t hidden_rows(const Network *net) { return net->width + 1 + net->width / 4; }

static inline float *outputs_of(const Network *net, int layer) {
    return net->hidden + layer * hidden_rows(net) * TILE;
}

static inline float *slopes_of(const Network *net, int layer) {
    return outputs_of(net, layer) + (net->width + 1) * TILE;
}

/* Returns the floats of scratch that the network needs. Unless `zeros` is NULL, it is that many zeros, which
   start on a cache line, and the network's arrays are placed in it. */
static inline size_t place_scratch(Network *net, float *zeros) {
    ptrdiff_t row = net->hidden_row > net->output_row ? net->hidden_row : net->output_row;
    size_t tile = round_up(row + 1, WIDEST) * TILE, used = 0;
    size_t half_weights = round_up(net->start[net->layers + 1] / 2, WIDEST) + WIDEST;
    struct {
        float **array;
        size_t floats;
    } arrays[] = {
        {&net->inputs, 3 * TILE},
        {&net->hidden, (size_t)net->layers * hidden_rows(net) * TILE},
        {&net->errors[0], tile},
        {&net->errors[1], tile},
        {&net->transposed, tile},
        {&net->pairs, tile},
        {&net->paired_inputs, half_weights},
        {&net->paired_outputs, half_weights},
    };
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; used += arrays[i++].floats)
        if (zeros) *arrays[i].array = zeros + used;
    for (int layer = 0; zeros && layer < net->layers; layer++)
        for (int pixel = 0; pixel < TILE; pixel++) outputs_of(net, layer)[net->width * TILE + pixel] = 1;
    return used;
}

#endif
