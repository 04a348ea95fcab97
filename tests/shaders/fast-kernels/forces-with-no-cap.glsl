#version 450
// If `to` overflowed, the stored force would be a NaN, so its gradient is owed no cap.
// groups: 1
// lacks: capped
// contains: 3.0 *
layout(binding = 0) readonly buffer X { float x[]; };
[DerivativeOf(x)] layout(binding = 1) buffer DX { float d_x[]; };
layout(binding = 2) buffer Y { float y[]; };
[DerivativeOf(y)] layout(binding = 3) buffer DY { float d_y[]; };
layout(local_size_x = 8) in;

void main()
{
    uint i = gl_GlobalInvocationID.x;
    vec2 own = vec2(x[2u * i], x[2u * i + 1u]), force = vec2(0.0);
    for (uint row = 0u; row < 2u; row++)
        for (uint k = 4u * row; k < 4u * row + 4u; k++) {
            vec2 to = vec2(x[2u * k], x[2u * k + 1u]) - own;
            float nearness = inversesqrt(dot(to, to) + 0.5);
            force += to * (nearness * nearness * nearness);
        }
    for (uint c = 0u; c < 2u; c++) y[2u * i + c] = force[c];
}
