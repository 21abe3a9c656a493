# One network's forward and backward pass over a tile of pixels, which stays in the cache through both.
#
# Activations are (feature, pixel) and end in a row of ones. A layer's weights are (input, output) and
# end in a row of biases, so one product does the layer, and one gives its gradient.

cdef enum:
    TILE = 144  # pixels, and so floats between the rows of an activation


cdef struct Network:
    int layers  # hidden ones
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


cdef inline int rounded(int count) noexcept nogil:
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
    """Set or add to the weights' gradient, given that of the last forward pass's logits in their place."""
    cdef float* error = net.errors[0]
    cdef float* below = net.errors[1]
    cdef const float* outputs
    cdef int layer, units = net.channels * net.values, row = net.output_row
    for layer in range(net.layers, -1, -1):
        # The gradient sums over pixels, so its vectors must run along the units.
        memset(error + <Py_ssize_t>units * TILE, 0, (rounded(units) - units) * TILE * sizeof(float))
        transpose(rounded(units), pixels, error, TILE, net.transposed, row)
        if layer == 0:
            multiply(3, rounded(units), pixels, inputs, stride, 1, net.transposed, row, gradient, row, add)
            return
        outputs = outputs_of(net, layer - 1)
        multiply(
            net.width + 1, rounded(units), pixels, outputs, TILE, 1, net.transposed, row,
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
