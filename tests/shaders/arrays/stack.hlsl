// An explicit stack: a cell is written, popped and written again, under an index that the loop carries.
// also: glsl
[[vk::binding(2)]] StructuredBuffer<float> data;

float4 f(float4 a, float4 b)
{
    float2 stack[5];
    for (int n = 0; n < 5; n++)
        stack[n] = a.zw;
    int top = 0;
    stack[top++] = a.xy;
    for (int i = 0; i < 40; i++) {
        if (top < 2 || (top < 5 && data[i] > 0.0)) {
            float2 pushed = cos(stack[top - 1].yx * b.xy);
            stack[top++] = pushed;
        } else {
            float2 popped = stack[--top];
            stack[top - 1] += 0.2 * popped * b.zw;
        }
    }
    return float4(stack[0], stack[top - 1] * stack[4]);
}
