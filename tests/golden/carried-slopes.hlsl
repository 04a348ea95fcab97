// flags: --fwd swing --bwd swing
float2 swing(float2 state, float step)
{
    for (int i = 0; i < 8; i++)
        state += step * float2(state.y, -sin(state.x));
    return state;
}
