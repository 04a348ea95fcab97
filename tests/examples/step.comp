#version 450
layout(local_size_x = 64) in;
[WriteOnce] layout(binding = 0) buffer State { float state[]; };
[DerivativeOf(state)] layout(binding = 1) buffer DState { float d_state[]; };
layout(push_constant) uniform Time { uint t; };

void main()
{
    uint i = 64u * t + gl_LocalInvocationID.x;
    state[i + 64u] = state[i] - 0.1 * sin(state[i]);
}
