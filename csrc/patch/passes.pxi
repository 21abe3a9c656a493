# One network's forward and backward pass over a tile of pixels, which stays in the cache through both.
#
# Activations are (feature, pixel) and end in a row of ones. A layer's weights are (input, output) and
# end in a row of biases, so one product does the layer, and one gives its gradient.
#
# Needs simd.pxi.

from libc.stdint cimport int64_t
from libc.string cimport memset

from common.checks cimport require


cdef enum:
    TILE = 144  # pixels, and so floats between the rows of an activation
    MOST_UNITS = 1 << 22  # in a layer, so that offsets within a tile fit 32 bits


cdef struct Network:
    int layers  # how many are hidden
    int width
    int channels
    int values
    int hidden_row  # floats in a row of weights, with padding that stays 0
    int output_row
    const int64_t* start  # per layer: where its weights begin
    # Scratch for one tile:
    float* hidden  # per layer: its outputs, the ones, and the slopes of its Gaussians
    float* errors[2]  # the first also takes the logits
    float* transposed


cdef int check_network(const Network* net) except -1:
    """The sizes must agree with each other, and with the layout of the weights."""
    cdef int64_t layer, row, inputs = 3, end = 0, outputs = <int64_t>net.channels * net.values
    require(net.width > 0 and net.width % 4 == 0, "width must be a positive multiple of 4")
    require(net.channels > 0 and net.values > 0, "a network needs an output")
    require(net.width <= net.hidden_row <= MOST_UNITS, "a hidden row of weights is too short, or too long")
    require(outputs <= net.output_row <= MOST_UNITS, "the last row of weights is too short, or too long")
    require(net.hidden_row % LANES == net.output_row % LANES == 0, "rows must be padded to whole vectors")
    for layer in range(net.layers + 1):
        require(net.start[layer] == end, "start does not match the sizes of the layers")
        row = net.hidden_row if layer < net.layers else net.output_row
        end += inputs * row
        inputs = net.width + 1
    return require(net.start[net.layers + 1] == end, "start does not match the sizes of the layers")


cdef inline int whole_vectors(int count) noexcept nogil:
    return (count + LANES - 1) // LANES * LANES


cdef inline int hidden_rows(int width) noexcept nogil:
    return width + 1 + width // 4


cdef inline float* outputs_of(const Network* net, int layer) noexcept nogil:
    return net.hidden + <Py_ssize_t>layer * hidden_rows(net.width) * TILE


cdef inline float* slopes_of(const Network* net, int layer) noexcept nogil:
    return outputs_of(net, layer) + (net.width + 1) * TILE


cdef float* forward(
    const Network* net, const float* weights, const float* inputs, Py_ssize_t stride, int pixels
) noexcept nogil:
    """The logits, for inputs of row, column and 1."""
    cdef int layer, depth = 3
    for layer in range(net.layers):
        multiply(
            net.width, pixels, depth, weights + net.start[layer], 1, net.hidden_row, inputs, stride,
            outputs_of(net, layer), TILE, False,
        )
        activate(net.width // 4, pixels, TILE, outputs_of(net, layer), slopes_of(net, layer))
        inputs, stride, depth = outputs_of(net, layer), TILE, net.width + 1
    multiply(
        net.channels * net.values, pixels, depth, weights + net.start[net.layers], 1, net.output_row, inputs,
        TILE, net.errors[0], TILE, False,
    )
    return net.errors[0]


cdef void backward(
    const Network* net, const float* weights, const float* inputs, Py_ssize_t stride, int pixels,
    float* gradient, bint add,
) noexcept nogil:
    """Set or add to the weights' gradient. The last forward pass's logits must now hold their gradient."""
    cdef float* error = net.errors[0]
    cdef float* below = net.errors[1]
    cdef const float* outputs
    cdef int layer, units = net.channels * net.values, row = net.output_row
    for layer in range(net.layers, -1, -1):
        # The gradient sums over pixels, so its vectors must run along the units.
        memset(error + <Py_ssize_t>units * TILE, 0, (whole_vectors(units) - units) * TILE * sizeof(float))
        transpose(whole_vectors(units), pixels, error, TILE, net.transposed, row)
        if layer == 0:
            multiply(
                3, whole_vectors(units), pixels, inputs, stride, 1, net.transposed, row, gradient, row, add
            )
            return
        outputs = outputs_of(net, layer - 1)
        multiply(
            net.width + 1, whole_vectors(units), pixels, outputs, TILE, 1, net.transposed, row,
            gradient + net.start[layer], row, add,
        )
        multiply(
            net.width, pixels, units, weights + net.start[layer], row, 1, error, TILE, below, TILE, False
        )
        differentiate(net.width // 4, pixels, TILE, outputs, slopes_of(net, layer - 1), below)
        error, below, units, row = below, error, net.width, net.hidden_row


cdef inline void to_log_probabilities(const Network* net, float* logits, int pixels) noexcept nogil:
    cdef Py_ssize_t channel
    for channel in range(net.channels):
        normalise(net.values, pixels, TILE, logits + channel * net.values * TILE)
