// Each loop starts past its end, by a distance that an int does not hold. With b.x = 0, none makes a trip.
// They take the rungs with no state, with a tape, with stretches and with binomial checkpoints.
// also: glsl
// at: 0.5 0.5 0.5 0.5 0 0 0 0 => 4 4 4 4 0 0 0 0
// flags: --budget 512
// contains: from a tape
// contains: in stretches
// contains: binomial
float4 f(float4 a, float4 b) // <- warning: always zero
{
    uint none = uint(b.x);
    int lowest = int(0x80000000u + none), highest = int(0x7fffffffu - none);
    float4 scaled = a, taped = a, stretched = a, unbounded = a;
    for (uint i = none - 2u; i < none + 1u; i++) scaled *= 2.0;
    for (int j = lowest; j >= highest; j -= 4) scaled *= 2.0;
    for (int m = highest; m < lowest + 2; m++) unbounded = sin(unbounded.yzwx);
    for (uint n = none; n > none - 3u; n--) unbounded = sin(unbounded.yzwx);
    for (int k = 0; k < min(lowest, 3); k++) taped = sin(taped.yzwx);
    for (uint l = none - 1u; l <= min(none, 60u); l++) stretched = sin(stretched.yzwx);
    return scaled + taped + stretched + unbounded;
}
