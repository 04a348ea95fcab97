// Teaches a soft body to walk to a goal. The gradient goes back through the whole simulation, a dispatch for each tick.
#include <stdlib.h>

#include "sample.h"
#include "shape.h"

enum { BINDING_HISTORY = SAMPLE_BINDINGS, BINDING_HISTORY_GRADIENTS, BINDING_CLOCK };
enum { MOMENTS = 5, MOMENT_HEIGHT = PANEL_SIDE / MOMENTS };

typedef struct {
    float x, y, velocity_x, velocity_y;
} Mass;

typedef struct {
    Mass masses[MASSES];
} Body;

typedef struct {
    Run *run;
    Passes tick, miss;
    Body *history, *history_gradients;
    int32_t *clock;
    float *losses, *loss_gradients;
} World;

static Body body_at(float left)
{
    Body body;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            body.masses[row * COLUMNS + column] = (Mass){left + SPACING * column, SPACING * row, 0, 0};
    return body;
}

static bool open_world(World *world, Run *run)
{
    *world = (World){.run = run,
                     .history = host_buffer(run->host, BINDING_HISTORY, (TICKS + 1) * sizeof(Body)),
                     .history_gradients = host_buffer(run->host, BINDING_HISTORY_GRADIENTS, (TICKS + 1) * sizeof(Body)),
                     .clock = host_buffer(run->host, BINDING_CLOCK, sizeof(int32_t)),
                     .losses = host_buffer(run->host, BINDING_LOSSES, MASSES * sizeof(float)),
                     .loss_gradients = host_buffer(run->host, BINDING_LOSS_GRADIENTS, MASSES * sizeof(float))};
    if (!world->history || !world->history_gradients || !world->clock || !world->losses || !world->loss_gradients)
        return false;
    world->history[0] = body_at(0);
    return load_passes(run, "tick", &world->tick) && load_passes(run, "miss", &world->miss);
}

static bool dispatch(const World *world, const HostPipeline *pass, int tick)
{
    *world->clock = tick;
    return host_dispatch(world->run->host, pass, 1, 1, 1);
}

static bool simulate(const World *world, double *loss)
{
    for (int tick = 0; tick < TICKS; tick++)
        if (!dispatch(world, world->tick.forward, tick))
            return false;
    if (!dispatch(world, world->miss.forward, TICKS))
        return false;
    *loss = mean(world->losses, MASSES);
    return true;
}

// The backward passes, in the reverse order of the forward ones. Each clears the gradient that it takes.
static bool find_gradient(void *model, double *loss)
{
    const World *world = model;
    for (int i = 0; i < MASSES; i++)
        world->loss_gradients[i] = 1.0F / MASSES;
    bool going = simulate(world, loss) && dispatch(world, world->miss.backward, TICKS);
    for (int tick = TICKS - 1; going && tick >= 0; tick--)
        going = dispatch(world, world->tick.backward, tick);
    return going;
}

static void draw_body(Picture panel, int moment, const Body *body, Colour colour)
{
    const float scale = PANEL_SIDE / (GOAL + (COLUMNS + 3) * SPACING), left = 2 * SPACING * scale;
    const float ground = (moment + 1) * MOMENT_HEIGHT - 4;
    for (int i = 0; i < MASSES; i++)
        for (int k = i; k < MASSES; k++) {
            Mass a = body->masses[i], b = body->masses[k];
            if (abs(i % COLUMNS - k % COLUMNS) <= 1 && k / COLUMNS - i / COLUMNS <= 1)
                draw_line(panel, left + scale * a.x, ground - scale * a.y, left + scale * b.x, ground - scale * b.y,
                          i == k ? 1.5F : 0.4F, colour);
        }
}

// Evenly spaced moments from top to bottom, over the goal. With no history, just the start.
static bool draw_walk(Run *run, const char *label, const Body *history)
{
    Picture panel = sheet_add_panel(&run->sheet, label);
    if (!panel.pixels)
        return false;
    Body start = body_at(0), goal = body_at(GOAL);
    const Colour body_colour = {0.1F, 0.3F, 0.7F, 0};
    draw_box(panel, 0, 0, PANEL_SIDE, PANEL_SIDE, (Colour){0.95F, 0.96F, 0.98F, 0});
    for (int moment = 0; moment < MOMENTS; moment++) {
        draw_box(panel, 0, (moment + 1) * MOMENT_HEIGHT - 2, PANEL_SIDE, 2, (Colour){0.5F, 0.45F, 0.4F, 0});
        draw_body(panel, moment, &goal, (Colour){0.95F, 0.75F, 0.55F, 0});
        if (history)
            draw_body(panel, moment, &history[moment * TICKS / (MOMENTS - 1)], body_colour);
        else if (moment == 0 || moment == MOMENTS - 1)
            draw_body(panel, moment, moment ? &goal : &start, body_colour);
    }
    return true;
}

static bool train(Run *run)
{
    World world;
    if (!start_adam(run, CONTROLS) || !open_world(&world, run))
        return false;
    for (int i = 0; i < CONTROLS; i++)
        run->optimizer.parameters[i] = random_between(run, -0.2F, 0.2F);
    return draw_walk(run, "target", NULL) && simulate(&world, &run->first_loss) &&
           draw_walk(run, "start", world.history) && descend(run, "", 0.03F, find_gradient, &world) &&
           simulate(&world, &run->last_loss) && draw_walk(run, "result", world.history);
}

int main(int argc, char **argv)
{
    return sample_main(&(Sample){"Teaches a soft body to walk to a goal.", false, 80, train}, argc, argv);
}
