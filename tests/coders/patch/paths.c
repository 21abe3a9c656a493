/* Train a few networks on each path, and print a hash of all their losses, weights and predictions.
   test_paths.py runs this on processors for which there is no Python at hand. */
#include <stdio.h>
#include <stdlib.h>

#include "paths.h"

static uint32_t seed;
static uint64_t hash;

static float uniform(void) { return ((seed = seed * 1664525 + 1013904223) >> 8) / 8388608.0f - 1; }

static void note(const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211u;
}

static float *zeros(size_t count) { return calloc(count, sizeof(float)); }

/* Returns the last loss as a share of the first. */
static double train(const Path *path, int width, int channels, int values, int pixels) {
    int outputs = channels * values, rows[] = {round_up(width, PADDING), round_up(outputs, PADDING)};
    int64_t start[4] = {0, 3 * rows[0], (width + 4) * rows[0], (width + 4) * rows[0] + (width + 1) * rows[1]};
    Network net = {2, width, channels, values, rows[0], rows[1], start};
    place_scratch(&net, zeros(place_scratch(&net, NULL)));

    float *state = zeros(3 * start[3]), *gradient = zeros(start[3]);
    for (int64_t i = 0; i < start[3]; i++)
        if (i < start[2] ? i % rows[0] < width : (i - start[2]) % rows[1] < outputs) state[i] = uniform() / 4;
    float *inputs = zeros(3 * pixels), *shares = zeros(pixels), *targets = zeros(outputs * pixels);
    for (int p = 0; p < pixels; p++) {
        inputs[p] = uniform(), inputs[pixels + p] = uniform(), inputs[2 * pixels + p] = 1;
        shares[p] = 1.0f / (pixels * channels);
        for (int c = 0; c < channels; c++) targets[(c * values + (inputs[p] > 0)) * pixels + p] = shares[p];
    }

    Sample sample = {inputs, shares, targets, pixels};
    double losses[10] = {0};
    uint64_t mode = flush_subnormals();
    for (int step = 0; step < 10; step++) {
        path->prepare(&net, state);
        for (int first = 0; first < pixels; first += TILE) {
            int count = pixels - first < TILE ? pixels - first : TILE;
            path->run_tile(&net, state, &sample, first, count, &losses[step], gradient);
        }
        double norm = path->inner_product(start[3], gradient, gradient);
        note(&norm, sizeof norm);
        path->update(start[3], state, gradient, (Step){0.9f, 0.9f, 0.999f, 0.999f, 0.003f, 1e-8f});
    }
    restore_subnormals(mode);
    note(losses, sizeof losses);
    note(state, 3 * start[3] * sizeof(float));
    const float *predicted = path->predict_tile(&net, state, inputs, pixels, PADDING);
    for (int i = 0; i < outputs; i++) note(predicted + i * TILE, PADDING * sizeof(float));
    return losses[9] / losses[0];
}

static int keeps_subnormals(void) {
    volatile float tiny = 1e-30f, product = tiny * 1e-10f;
    return product != 0;
}

int main(void) {
    uint64_t mode = flush_subnormals();
    int kept = keeps_subnormals();
    restore_subnormals(mode);
    if (kept || !keeps_subnormals()) return 1;

    const Path *paths[MOST_PATHS];
    for (int i = 0; i < find_paths(paths); i++) {
        seed = hash = 0;
        double left = train(paths[i], 4, 1, 2, 8) + train(paths[i], 20, 2, 7, 200);
        left += train(paths[i], 128, 3, 4, 40) + train(paths[i], 12, 3, 16, 152);
        printf("%s %016llx %f\n", paths[i]->name, (unsigned long long)hash, left / 4);
    }
}
