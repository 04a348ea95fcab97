// Teaches a soft body to walk to a goal. The gradient goes back through the whole simulation, a dispatch for each tick.
#include <stdlib.h>

#include "sample.h"
#include "shape.h"

enum { MOMENTS = 5, MOMENT_HEIGHT = PANEL_SIDE / MOMENTS };

typedef struct {
    float x, y, velocity_x, velocity_y;
} Mass;

typedef struct {
    Mass masses[MASSES];
} Body;

typedef struct {
    dshade_kernel *tick, *miss;
    dshade_array *bodies[2], *losses; // each tick reads one body, and overwrites the other
    Body *moments;                    // to fill in, or NULL
} World;

static Body body_at(float left)
{
    Body body;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            body.masses[row * COLUMNS + column] = (Mass){left + SPACING * column, SPACING * row, 0, 0};
    return body;
}

static dshade_array *simulate(void *model)
{
    const World *world = model;
    Body start = body_at(0);
    must(dshade_array_write(world->bodies[0], DSHADE_FLOAT32, &start, sizeof start / sizeof(float)));
    for (int tick = 0;; tick++) {
        if (world->moments && tick % (TICKS / (MOMENTS - 1)) == 0)
            read_floats(world->bodies[tick % 2], &world->moments[tick / (TICKS / (MOMENTS - 1))]);
        if (tick == TICKS)
            break;
        must(dshade_set_number(world->tick, "tick", tick));
        must(dshade_bind(world->tick, "now", world->bodies[tick % 2]));
        must(dshade_bind(world->tick, "next", world->bodies[1 - tick % 2]));
        must(dshade_dispatch(world->tick, 1, 1, 1));
    }
    must(dshade_bind(world->miss, "now", world->bodies[TICKS % 2]));
    must(dshade_bind(world->miss, "losses", world->losses));
    must(dshade_dispatch(world->miss, 1, 1, 1));
    return world->losses;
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
            draw_body(panel, moment, &history[moment], body_colour);
        else if (moment == 0 || moment == MOMENTS - 1)
            draw_body(panel, moment, moment ? &goal : &start, body_colour);
    }
    return true;
}

static bool show_walk(Run *run, World world, const char *label, double *loss)
{
    Body moments[MOMENTS];
    world.moments = moments;
    *loss = mean(simulate(&world));
    return draw_walk(run, label, moments);
}

static bool train(Run *run)
{
    float start[CONTROLS];
    for (int i = 0; i < CONTROLS; i++)
        start[i] = random_between(run, -0.2F, 0.2F);
    dshade_array *controls = make_array(run, DSHADE_FLOAT32, CONTROLS, start);
    World world = {
        load_kernel(run, "springs/tick.comp", "controls,now"),
        load_kernel(run, "springs/miss.comp", "now"),
        {make_array(run, DSHADE_FLOAT32, 4 * MASSES, NULL), make_array(run, DSHADE_FLOAT32, 4 * MASSES, NULL)},
        .losses = make_array(run, DSHADE_FLOAT32, MASSES, NULL)};
    must(dshade_bind(world.tick, "controls", controls));
    return draw_walk(run, "target", NULL) && show_walk(run, world, "start", &run->first_loss) &&
           descend(run, "", (Descent){controls, .rate = 0.03F, .beta2 = 0.99F, simulate, &world}) &&
           show_walk(run, world, "result", &run->last_loss);
}

int main(int argc, char **argv)
{
    return sample_main(&(Sample){"Teaches a soft body to walk to a goal.", false, 80, train}, argc, argv);
}
