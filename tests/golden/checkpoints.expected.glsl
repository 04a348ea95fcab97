// flags: --bwd settle
#version 450

#ifdef GL_EXT_control_flow_attributes
#extension GL_EXT_control_flow_attributes : enable
#endif

vec3 settle(vec3 position, int steps)
{
    for (int i = 0; i < steps; i++)
        position = sin(position.yzx);
    return position;
}

// How many of `trips` to run before the next checkpoint, for the fewest replays in all.
int checkpoint_stride(int trips, int free_slots)
{
    float earlier = 0.0;
    float before = 0.0;
    float reach = 1.0;
    #ifdef GL_EXT_control_flow_attributes
    [[dont_unroll]]
    #endif
    for (int replays = 1;; replays++) {
        float grown = reach * float(free_slots + replays + 1) / float(replays);
        earlier = before;
        before = reach;
        reach = grown;
        if (grown >= float(trips)) break;
    }
    int stride = int(max(float(trips) - (reach - before), earlier) + 0.5);
    return max(min(stride, trips - 1), 1);
}

// Backward derivative of settle (checkpoints.glsl:3).
vec3 settle_bwd(vec3 position, inout vec3 d_position, int steps, vec3 d_result)
{
    int difference = max(steps, 0) - 1;
    int stop = 0;
    int top = 0;
    vec3 checkpoint_position[64];
    int checkpoint_trip[64];
    for (int i = 0; i < steps; i++) {
        if (i == stop) {
            top += int(i > 0);
            checkpoint_position[top] = position;
            checkpoint_trip[top] = i;
            int difference_2 = 63 - top;
            int checkpoint_stride_value = checkpoint_stride(difference - i + 1, difference_2);
            stop = difference_2 > 0 ? i + checkpoint_stride_value : -1;
        }
        position = sin(position.yzx);
    }
    // The loop at checkpoints.glsl:5 runs backward from 64 binomial checkpoints, because its trips have no proven
    // bound; stores 1024 bytes, and replays each of 1000 trips 0.9 times.
    #ifdef GL_EXT_control_flow_attributes
    [[dont_unroll]]
    #endif
    for (int i = difference; i >= 0; i--) {
        int from = checkpoint_trip[top];
        vec3 position_2 = checkpoint_position[top];
        stop = from;
        #ifdef GL_EXT_control_flow_attributes
        [[dont_unroll]]
        #endif
        for (int i_2 = from; i_2 < i; i_2++) {
            if (i_2 == stop) {
                top += int(i_2 > from);
                checkpoint_position[top] = position_2;
                checkpoint_trip[top] = i_2;
                int difference_2 = 63 - top;
                int checkpoint_stride_value = checkpoint_stride(i - i_2 + 1, difference_2);
                stop = difference_2 > 0 ? i_2 + checkpoint_stride_value : -1;
            }
            position_2 = sin(position_2.yzx);
        }
        top -= int(from == i);

        d_result = (d_result * cos(position_2.yzx)).zxy;
    }
    d_position += d_result;
    return position;
}
