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

// One trip of the loop at checkpoints.glsl:5.
void settle_step(inout vec3 position)
{
    position = sin(position.yzx);
}

// Backward derivative of one trip of the loop at checkpoints.glsl:5.
void settle_step_bwd(vec3 position, inout vec3 d_new_position)
{
    // position = sin(position.yzx);
    d_new_position = (d_new_position * cos(position.yzx)).zxy;
}

// Where to leave the next checkpoint on the way to `goal`, for the fewest replays in all; -1 for nowhere.
int next_checkpoint(int trip, int goal, int stretch, int free_slots)
{
    if (free_slots <= 0) return -1;
    int stretches = (goal - trip) / stretch + 1;
    float earlier = 0.0, before = 0.0, reach = 1.0;
    #ifdef GL_EXT_control_flow_attributes
    [[dont_unroll]]
    #endif
    for (int replays = 1;; replays++) {
        float grown = reach * float(free_slots + replays + 1) / float(replays);
        earlier = before;
        before = reach;
        reach = grown;
        if (grown >= float(stretches)) break;
    }
    int stride = int(max(float(stretches) - (reach - before), earlier) + 0.5);
    return trip + stretch * max(min(stride, stretches - 1), 1);
}

// Backward derivative of settle (checkpoints.glsl:3).
vec3 settle_bwd(vec3 position, inout vec3 d_position, int steps, vec3 d_result)
{
    int stop = 0, top = 0;
    vec3 checkpoint_position[72];
    int checkpoint_trip[72];
    for (int i = 0; i < steps; i++) {
        if (i == stop) {
            top += int(i > 0);
            checkpoint_position[top] = position;
            checkpoint_trip[top] = i;
            stop = next_checkpoint(i, max(steps, 0) - 1, 1, 71 - top);
        }
        settle_step(position);
    }

    // Backward sweep.
    // return position;
    vec3 d_new_position = d_result;

    // The loop at checkpoints.glsl:5 runs backward from 72 binomial checkpoints, because its trips have no proven
    // bound; stores 1152 bytes, and would replay each of 1000 trips 0.9 times.
    #ifdef GL_EXT_control_flow_attributes
    [[dont_unroll]]
    #endif
    for (int trip = max(steps, 0) - 1; trip >= 0; trip--) {
        int from = checkpoint_trip[top];
        vec3 position = checkpoint_position[top];
        stop = from;
        #ifdef GL_EXT_control_flow_attributes
        [[dont_unroll]]
        #endif
        for (int replayed = from; replayed < trip; replayed++) {
            if (replayed == stop) {
                top += int(replayed > from);
                checkpoint_position[top] = position;
                checkpoint_trip[top] = replayed;
                stop = next_checkpoint(replayed, trip, 1, 71 - top);
            }
            settle_step(position);
        }
        top -= int(from == trip);
        settle_step_bwd(position, d_new_position);
    }
    d_position += d_new_position;
    return position;
}
