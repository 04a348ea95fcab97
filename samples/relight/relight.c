// Photographs a ring, forgets its material and its sky, recovers them from the photos, and shows it in a new light.
#include <math.h>
#include <stdio.h>

#include "ring.h"
#include "sample.h"

enum { SIDE = 256, PIXELS = SIDE * SIDE, PHOTOS = 32, MAP_SIDE = 48, SKY_SIDE = 8, FACES = 6, GROUP = 64 };
enum { TEXELS = MAP_SIDE * MAP_SIDE, SKY_TEXELS = FACES * SKY_SIDE * SKY_SIDE };

// The numbers of all four maps. The parameters are their logits.
typedef struct {
    float albedo[TEXELS][3], tilt[TEXELS][2], roughness[TEXELS], sky[SKY_TEXELS][3];
} Look;

enum { MAPS = 4, PARAMETERS = sizeof(Look) / sizeof(float) };

typedef union {
    Look look;
    float numbers[PARAMETERS];
} Maps;

// In the order of a Look.
static const struct {
    const char *name;
    size_t rank, shape[4];
} textures[MAPS] = {{"albedo_map", 3, {MAP_SIDE, MAP_SIDE, 3}},
                    {"normal_map", 3, {MAP_SIDE, MAP_SIDE, 2}},
                    {"roughness_map", 3, {MAP_SIDE, MAP_SIDE, 1}},
                    {"sky", 4, {FACES, SKY_SIDE, SKY_SIDE, 3}}};

typedef struct {
    Vector eye, lamp;
} View;

typedef struct {
    dshade_kernel *make_map, *shade, *compare;
    dshade_array *logits, *maps[MAPS], *positions, *frame, *depth, *losses;
    Ring ring;
    View views[PHOTOS];
    Colour photos[PHOTOS][PIXELS], backdrop[PIXELS];
    float farthest[PIXELS];
    int next_photo;
} Studio;

static void open_studio(Studio *studio, Run *run)
{
    studio->make_map = load_kernel(run, "relight/map.comp", "logits");
    studio->shade = load_kernel(run, "relight/forward.frag", "albedo_map,normal_map,roughness_map,sky");
    studio->compare = load_kernel(run, "relight/compare.comp", "frame");
    studio->logits = make_array(run, DSHADE_FLOAT32, PARAMETERS, NULL);
    studio->losses = make_array(run, DSHADE_FLOAT32, PIXELS, NULL);
    studio->positions = make_grid(run, 2, (size_t[]){VERTICES, 4});
    studio->frame = make_grid(run, 3, (size_t[]){SIDE, SIDE, 4});
    studio->depth = make_grid(run, 2, (size_t[]){SIDE, SIDE});
    for (int i = 0; i < MAPS; i++) {
        studio->maps[i] = make_grid(run, textures[i].rank, textures[i].shape);
        must(dshade_bind(studio->shade, textures[i].name, studio->maps[i]));
    }
    Ring *ring = &studio->ring;
    make_ring(ring);
    must(dshade_bind(studio->shade, "surface",
                     make_array(run, DSHADE_FLOAT32, VERTICES * (sizeof(Vertex) / sizeof(float)), ring->vertices)));
    must(dshade_bind(studio->shade, "@indices", make_array(run, DSHADE_UINT32, INDICES, ring->indices)));
    must(dshade_bind(studio->shade, "@positions", studio->positions));
    must(dshade_bind(studio->shade, "@depth", studio->depth));
    must(dshade_bind(studio->shade, "colour", studio->frame));
    must(dshade_bind(studio->make_map, "logits", studio->logits));
    must(dshade_bind(studio->compare, "frame", studio->frame));
    must(dshade_bind(studio->compare, "losses", studio->losses));
    for (int i = 0; i < PIXELS; i++) {
        studio->backdrop[i] = (Colour){0.12F, 0.12F, 0.14F, 0};
        studio->farthest[i] = 1;
    }
}

static void render(Studio *studio, View view)
{
    size_t first = 0;
    for (int i = 0; i < MAPS; i++) {
        must(dshade_set_number(studio->make_map, "first", (double)first));
        must(dshade_bind(studio->make_map, "map", studio->maps[i]));
        must(dshade_dispatch(studio->make_map, dshade_array_count(studio->maps[i]) / GROUP, 1, 1));
        first += dshade_array_count(studio->maps[i]);
    }
    float positions[VERTICES][4];
    project_ring(&studio->ring, view.eye, positions);
    must(dshade_array_write(studio->positions, DSHADE_FLOAT32, positions, 4 * VERTICES));
    must(dshade_array_write(studio->frame, DSHADE_FLOAT32, studio->backdrop, 4 * PIXELS));
    must(dshade_array_write(studio->depth, DSHADE_FLOAT32, studio->farthest, PIXELS));
    must(dshade_set(studio->shade, "eye", DSHADE_FLOAT32, &view.eye, 3));
    must(dshade_set(studio->shade, "lamp", DSHADE_FLOAT32, &view.lamp, 3));
    must(dshade_draw(studio->shade));
}

// Takes the photos in turn.
static dshade_array *find_losses(void *model)
{
    Studio *studio = model;
    int photo = studio->next_photo++ % PHOTOS;
    render(studio, studio->views[photo]);
    must(dshade_set(studio->compare, "photo", DSHADE_FLOAT32, studio->photos[photo], 4 * PIXELS));
    must(dshade_dispatch(studio->compare, PIXELS / GROUP, 1, 1));
    return studio->losses;
}

static double mean_loss(Studio *studio)
{
    double sum = 0;
    for (int i = 0; i < PHOTOS; i++)
        sum += mean(find_losses(studio));
    return sum / PHOTOS;
}

static void take_photos(Studio *studio, Run *run)
{
    for (int i = 0; i < PHOTOS; i++) {
        float azimuth = 2.4F * (float)i, elevation = random_between(run, 0.1F, 1.2F) * (i % 2 ? 1.0F : -1.0F);
        float aside = random_between(run, -1, 1), above = random_between(run, -1, 1);
        studio->views[i] = (View){on_sphere(4, azimuth, elevation), on_sphere(4, azimuth + aside, elevation + above)};
        render(studio, studio->views[i]);
        read_floats(studio->frame, studio->photos[i]);
    }
}

// The shader shows the square root of light, so a picture's colour is squared to give an albedo.
static void make_truth(Look *look, Picture given)
{
    const float turn = 6.2831853F;
    Colour colours[TEXELS];
    draw_picture((Picture){MAP_SIDE, MAP_SIDE, colours}, 0, 0, MAP_SIDE, given);
    for (int i = 0; i < TEXELS; i++) {
        int row = i / MAP_SIDE;
        float u = turn * (float)(i % MAP_SIDE) / MAP_SIDE, v = turn * (float)row / MAP_SIDE;
        const float shown[] = {colours[i].r, colours[i].g, colours[i].b};
        for (int k = 0; k < 3; k++)
            look->albedo[i][k] = 0.02F + 0.9F * shown[k] * shown[k];
        look->tilt[i][0] = 0.5F + 0.15F * cosf(5 * u) * sinf(5 * v);
        look->tilt[i][1] = 0.5F + 0.15F * sinf(5 * u) * cosf(5 * v);
        look->roughness[i] = 0.5F + 0.2F * tanhf(3 * sinf(2 * u + v));
    }
    for (int i = 0; i < SKY_TEXELS; i++) {
        int face = i / (SKY_SIDE * SKY_SIDE), row = i / SKY_SIDE % SKY_SIDE;
        float height = face == 2 ? 1 : face == 3 ? 0 : 1 - (float)row / (SKY_SIDE - 1);
        bool is_window = face < 2 && row > 0 && row < 4 && i % 4 > 1;
        for (int k = 0; k < 3; k++)
            look->sky[i][k] = is_window ? 0.95F : 0.3F - 0.1F * (float)k + height * (0.35F * (float)k - 0.05F);
    }
}

static Colour colour_of(const float *light)
{
    return (Colour){sqrtf(light[0]), sqrtf(light[1]), sqrtf(light[2]), 0};
}

// A quarter of the panel for each map. The sky's faces lie in two rows.
static bool show_maps(Run *run, const char *label, const Look *look)
{
    enum { WIDTH = 2 * MAP_SIDE, ZOOM = MAP_SIDE / (3 * SKY_SIDE) };
    static Colour quarters[WIDTH][WIDTH];
    for (int i = 0; i < TEXELS; i++) {
        int x = i % MAP_SIDE, y = i / MAP_SIDE, face = x / ZOOM / SKY_SIDE + y / ZOOM / SKY_SIDE * 3;
        int in_sky = (face * SKY_SIDE + y / ZOOM % SKY_SIDE) * SKY_SIDE + x / ZOOM % SKY_SIDE;
        quarters[y][x] = colour_of(look->albedo[i]);
        quarters[y][MAP_SIDE + x] = (Colour){look->tilt[i][0], look->tilt[i][1], 1, 0};
        quarters[MAP_SIDE + y][x] = (Colour){look->roughness[i], look->roughness[i], look->roughness[i], 0};
        if (face < FACES)
            quarters[MAP_SIDE + y][MAP_SIDE + x] = colour_of(look->sky[in_sky]);
    }
    return sheet_add_picture(&run->sheet, label, (Picture){WIDTH, WIDTH, &quarters[0][0]});
}

// No photo has this eye, or a lamp so far to the side.
static bool show_relit(Studio *studio, Run *run, const char *label)
{
    static Colour colours[PIXELS];
    render(studio, (View){on_sphere(4, 0.4F, 0.7F), on_sphere(3.5F, 1.7F, 0.8F)});
    read_floats(studio->frame, colours);
    return sheet_add_picture(&run->sheet, label, (Picture){SIDE, SIDE, colours});
}

static void read_maps(const Studio *studio, const Maps *truth, Maps *found)
{
    size_t first = 0;
    for (int i = 0; i < MAPS; i++) {
        size_t count = dshade_array_count(studio->maps[i]);
        double error = 0;
        read_floats(studio->maps[i], &found->numbers[first]);
        for (size_t k = first; k < first + count; k++)
            error += fabsf(found->numbers[k] - truth->numbers[k]);
        printf("%-14s is off by %.4f in the mean\n", textures[i].name, error / (double)count);
        first += count;
    }
}

static bool train(Run *run)
{
    static Studio studio;
    static Maps truth, logits, found;
    open_studio(&studio, run);
    make_truth(&truth.look, run->given);
    for (int i = 0; i < PARAMETERS; i++)
        logits.numbers[i] = logf(truth.numbers[i] / (1 - truth.numbers[i]));
    must(dshade_array_write(studio.logits, DSHADE_FLOAT32, logits.numbers, PARAMETERS));
    take_photos(&studio, run);
    if (!show_relit(&studio, run, "target"))
        return false;

    must(dshade_array_write(studio.logits, DSHADE_FLOAT32, NULL, PARAMETERS));
    run->first_loss = mean_loss(&studio);
    if (!show_relit(&studio, run, "start") ||
        !descend(run, "", (Descent){studio.logits, .rate = 0.08F, .beta2 = 0.97F, find_losses, &studio}))
        return false;
    run->last_loss = mean_loss(&studio);
    read_maps(&studio, &truth, &found);
    return show_relit(&studio, run, "result") && show_maps(run, "true maps", &truth.look) &&
           show_maps(run, "recovered maps", &found.look);
}

int main(int argc, char **argv)
{
    const char *summary = "Recovers a material and a sky through a fragment shader. The picture is the albedo.";
    return sample_main(&(Sample){summary, true, 400, train}, argc, argv);
}
