// Holds the derivatives of a test's `float network(Point)` against finite differences of its `float by_hand(Point)`,
// which reads the same weights without the library. WEIGHTS of them start at FIRST, and results lie below that in
// d_weights: how many values, gradients of inputs and gradients of weights were wrong, and how many weights have a slope.
float miss(float got, float wanted)
{
    return abs(got - wanted) <= TOLERANCE * (abs(wanted) + 0.1) ? 0.0 : 1.0;
}

void check_gradients()
{
    const float h = 1.0 / 256.0;
    DSHADE_ROLLED for (uint w = 0u; w < uint(WEIGHTS); w++) weights[FIRST + w] = 0.6 * sin(float(w * w % 61u) + 0.5);
    Point at = Point(0.3, -0.7, 0.55);
    DifferentialPair<Point> pair = diffPair(at);
    float values = miss(bwd_diff(network)(pair, 1.0), by_hand(at)), inputs = 0.0, wrong = 0.0, sloped = 0.0;
    DSHADE_ROLLED for (int axis = 0; axis < 3; axis++) {
        Point nudge = Point(0.0, 0.0, 0.0);
        nudge[axis] = h;
        inputs += miss(pair.d[axis], (by_hand(at + nudge) - by_hand(at - nudge)) / (2.0 * h));
    }
    DSHADE_ROLLED for (uint i = FIRST; i < FIRST + uint(WEIGHTS); i++) {
        float kept = weights[i];
        weights[i] = kept + h;
        float above = by_hand(at);
        weights[i] = kept - h;
        float slope = (above - by_hand(at)) / (2.0 * h);
        weights[i] = kept;
        wrong += miss(d_weights[i], slope);
        sloped += slope != 0.0 ? 1.0 : 0.0;
    }
    d_weights[0] = values;
    d_weights[1] = inputs;
    d_weights[2] = wrong;
    d_weights[3] = sloped;
}
