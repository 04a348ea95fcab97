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
        d_state += d_step * float2(state.y, -sin(state.x)) + step * float2(d_state.y, -d_state.x * cos(state.x));
        state += step * float2(state.y, -sin(state.x));
    }
    d_result = d_state;
    return state;
}

// Backward derivative of swing (carried-slopes.hlsl:2).
float2 swing_bwd(float2 state, inout float2 d_state, float step, inout float d_step, float2 d_result)
{
    float2 state_x_by_first_state = float2(1.0, 0.0);
    float2 state_y_by_first_state = float2(0.0, 1.0);
    float state_x_by_step = 0.0, state_y_by_step = 0.0;
    // The loop at carried-slopes.hlsl:4 runs forward, with the slopes of the two floats that feed back; stores nothing.
    for (int i = 0; i < 8; i++) {
        float2 old_state = state;
        state += step * float2(state.y, -sin(state.x));

        // The slopes of the next state_x.
        // state += step * float2(state.y, -sin(state.x));
        float next_state_x_by_step = old_state.y;
        float2 next_state_x_by_state = float2(1.0, step);

        // The slopes of the next state_y.
        float next_state_y_by_step = -sin(old_state.x);
        float2 next_state_y_by_state = float2(-step * cos(old_state.x), 1.0);

        // The chain rule, through the earlier trips.
        float2 old_state_y_by_first_state = state_y_by_first_state;
        state_y_by_first_state = next_state_y_by_state.x * state_x_by_first_state
            + next_state_y_by_state.y * state_y_by_first_state;
        state_x_by_first_state = next_state_x_by_state.x * state_x_by_first_state
            + next_state_x_by_state.y * old_state_y_by_first_state;
        float old_state_y_by_step = state_y_by_step;
        state_y_by_step = next_state_y_by_step
            + (next_state_y_by_state.x * state_x_by_step + next_state_y_by_state.y * state_y_by_step);
        state_x_by_step = next_state_x_by_step
            + (next_state_x_by_state.x * state_x_by_step + next_state_x_by_state.y * old_state_y_by_step);
    }

    // Backward sweep.
    // return state;
    float2 d_new_state = d_result;

    // The loop at carried-slopes.hlsl:4, by its slopes.
    d_step += d_new_state.x * state_x_by_step + d_new_state.y * state_y_by_step;
    d_state += d_new_state.x * state_x_by_first_state + d_new_state.y * state_y_by_first_state;
    return state;
}
