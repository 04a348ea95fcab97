// flags: --fwd swing --bwd swing
float2 swing(float2 state, float step)
{
    for (int i = 0; i < 8; i++)
        state += step * float2(state.y, -sin(state.x));
    return state;
}

// Forward derivative of swing (carried-slopes.hlsl:2).
float2 swing_fwd(float2 state, float2 d_state, float step, float d_step, out float2 d_result)
{
    for (int i = 0; i < 8; i++) {
        float2 joined = float2(state.y, -sin(state.x));
        d_state += d_step * joined + step * float2(d_state.y, -d_state.x * cos(state.x));
        state += step * joined;
    }
    d_result = d_state;
    return state;
}

// Backward derivative of swing (carried-slopes.hlsl:2).
float2 swing_bwd(float2 state, inout float2 d_state, float step, inout float d_step, float2 d_result)
{
    float2 state_by_first_state = float2(1.0, 0.0);
    float2 state_by_first_state_2 = float2(0.0, 1.0);
    float state_by_step = 0.0;
    float state_by_step_2 = 0.0;
    // The loop at carried-slopes.hlsl:4 runs forward, with the slopes of the two floats that feed back; stores nothing.
    for (int i = 0; i < 8; i++) {
        float d_step_2 = state.y;
        float d_step_3 = -sin(state.x);

        float product = step * cos(state.x);
        float2 product_2 = step * state_by_first_state_2;
        state += step * float2(d_step_2, d_step_3);
        float step_state_by_step = step * state_by_step_2;
        state_by_first_state_2 -= product * state_by_first_state;
        state_by_first_state += product_2;
        state_by_step_2 += d_step_3 - product * state_by_step;
        state_by_step = d_step_2 + state_by_step + step_state_by_step;
    }
    d_step = d_step + d_result.x * state_by_step + d_result.y * state_by_step_2;
    d_state += d_result.x * state_by_first_state + d_result.y * state_by_first_state_2;
    return state;
}
