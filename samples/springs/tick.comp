#version 450
// One tick of the soft body, with a thread for each mass. Every spring is a muscle, whose length follows a rhythm.
#include <dshade/activations.h>
#include "state.glsl"

layout(binding = 1) writeonly buffer Next { Mass next[]; };
layout(binding = 2) readonly buffer Controls { float controls[]; };
layout(push_constant) uniform Clock { int tick; };

const float DT = 0.004, GRAVITY = 6.0, RHYTHM = 20.0, REACH = 0.15;
const float STIFFNESS = 5000.0, DAMPING = 20.0;
const float GROUND_STIFFNESS = 8000.0, GROUND_SOFTNESS = 0.0015, FRICTION = 0.8, SLIP_SPEED = 0.15;
const ivec2 NEIGHBOURS[4] = {ivec2(1, 0), ivec2(-1, 1), ivec2(0, 1), ivec2(1, 1)};

float contraction(int spring)
{
    float phase = RHYTHM * DT * float(tick);
    return tanh(controls[3 * spring] * sin(phase) + controls[3 * spring + 1] * cos(phase) + controls[3 * spring + 2]);
}

vec2 spring_force(Mass own, Mass other, float rest)
{
    vec2 direction = normalize(other.place - own.place);
    float stretch = distance(other.place, own.place) - rest;
    return (STIFFNESS * stretch + DAMPING * dot(other.velocity - own.velocity, direction)) * direction;
}

// The ground is soft, and its friction smooth: a hard contact would have no useful gradient.
vec2 ground_force(Mass own)
{
    float push = GROUND_STIFFNESS * GROUND_SOFTNESS * softplus(-own.place.y / GROUND_SOFTNESS);
    return push * vec2(-FRICTION * tanh(own.velocity.x / SLIP_SPEED), 1.0 - tanh(own.velocity.y));
}

layout(local_size_x = MASSES) in;
void main()
{
    int mass = int(gl_GlobalInvocationID.x);
    Mass own = now[mass];
    vec2 force = ground_force(own) - vec2(0.0, GRAVITY);
    for (int i = 0; i < 8; i++) {
        ivec2 offset = i < 4 ? NEIGHBOURS[i % 4] : -NEIGHBOURS[i % 4];
        ivec2 cell = ivec2(mass % COLUMNS, mass / COLUMNS) + offset;
        if (cell.x < 0 || cell.x >= COLUMNS || cell.y < 0 || cell.y >= ROWS) continue;
        int other = cell.y * COLUMNS + cell.x;
        float rest = SPACING * length(vec2(offset)) * (1.0 - REACH * contraction(4 * min(mass, other) + i % 4));
        force += spring_force(own, now[other], rest);
    }
    own.velocity += DT * force;
    own.place += DT * own.velocity;
    next[mass] = own;
}
