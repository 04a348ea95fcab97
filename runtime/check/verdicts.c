/* Says what came of each resource, and of the whole. */
#include <stdio.h>

#include "check.h"
#include "spirv.h"

/* It has no slope to find, by the compiler's own account. Each point still tests that. */
static bool is_flat(const Resource *resource)
{
    return !resource->is_output && !resource->is_twin_used;
}

void find_spare_descriptors(Check *check)
{
    Resource *all = check->resources.items;
    for (size_t first = 0, end = 0; first < check->resources.count; first = end) {
        bool is_used = false;
        for (; end < check->resources.count && all[end].binding == all[first].binding; end++)
            is_used |= all[end].tally.points;
        for (Resource *one = all + first; one < all + end; one++)
            one->is_spare =
                is_used && !one->tally.agreed && !one->tally.left_out && !one->tally.racing && !one->tally.not_finite;
    }
}

bool is_settled(const Resource *resource, size_t points)
{
    bool is_costly = resource->binding->kind == KIND_CONSTANT; /* each step makes a pipeline */
    return !resource->has_twin || resource->fault || is_flat(resource) || resource->is_spare ||
           resource->tally.points >= (is_costly ? 1 : points);
}

/* NULL where enough was compared. */
static const char *shortfall_of(const Resource *resource)
{
    const Tally *tally = &resource->tally;
    if (tally->points || resource->is_spare)
        return NULL;
    if (is_flat(resource) || (!tally->agreed && tally->was_written && !tally->left_out && !tally->racing))
        return NULL;
    if (tally->racing > MAX(tally->left_out, tally->not_finite))
        return "the outputs depend on the order of the threads";
    if (tally->not_finite > tally->left_out)
        return "the outputs or the gradients are not finite";
    if (tally->left_out)
        return "most slopes are at kinks, or lost in rounding";
    return resource->is_output ? "nothing was stored there" : "no output moved with it";
}

static bool has_floats(const Resource *resource)
{
    FOR_EACH (i, resource->fields)
        if (!is_integer(resource->fields.items[i].scalar))
            return true;
    return false;
}

static void print_row(const Resource *resource, int width)
{
    const Tally *tally = &resource->tally;
    size_t left_out = tally->left_out + tally->racing + tally->not_finite;
    printf("say     %-*s  ", width, resource->name);
    if (!resource->has_twin)
        puts("has no twin");
    else if (resource->fault)
        puts("disagrees");
    else if (resource->is_spare)
        puts("was not used");
    else if (shortfall_of(resource))
        printf("too little could be compared: %s\n", shortfall_of(resource));
    else if (!tally->agreed)
        puts("agrees: every slope is 0");
    else if (left_out)
        printf("agrees on %zu slopes; %zu were left out\n", tally->agreed, left_out);
    else
        printf("agrees on %zu slopes\n", tally->agreed);
}

/* Debian 12's lavapipe does, and a backward kernel may run many more trips than its shader. */
static bool cuts_loops_short(dshade_device *device)
{
    static const char source[] = "RWStructuredBuffer<uint> n;\n"
                                 "[numthreads(1, 1, 1)] void main() { while (n[0] < n[1]) InterlockedAdd(n[0], 1); }";
    uint32_t trips[] = {0, 1 << 17};
    dshade_kernel *kernel = dshade_kernel_compile(device, "trips.hlsl", source, NULL, 0, NULL);
    dshade_array *array = dshade_array_create(device, DSHADE_UINT32, 1, (size_t[]){2}, trips);
    MUST(kernel && array && !dshade_bind(kernel, "n", array) && !dshade_dispatch(kernel, 1, 1, 1) &&
         !dshade_array_read(array, DSHADE_UINT32, trips, 2));
    return trips[0] < trips[1];
}

static void report_faults(const Check *check)
{
    enum { MOST_FAULTS = 3 };
    size_t count = 0;
    FOR_EACH (i, check->resources) {
        const Resource *resource = &check->resources.items[i];
        if (resource->fault && count++ < MOST_FAULTS)
            printf("error a derivative of '%s' is wrong along '%s': %s\n", check->order.entry, resource->name,
                   resource->fault);
    }
    if (cuts_loops_short(check->device))
        puts(
            "note this driver ends a thread's loops after 65,535 trips in all; if a derivative runs more, use another");
    puts("disagrees");
}

void give_verdicts(Check *check)
{
    const Module *reference = check->reference->passes[DSHADE_PLAIN];
    size_t width = 0, faults = 0, shortfalls = 0, agreed = 0;
    FOR_EACH (i, check->resources) {
        const Resource *resource = &check->resources.items[i];
        width = has_floats(resource) ? MAX(width, strlen(resource->name)) : width;
        faults += resource->fault != NULL;
        shortfalls += resource->has_twin && shortfall_of(resource);
        agreed += resource->tally.agreed;
    }
    printf("say %s: %s\n", check->order.entry,
           faults                   ? "a derivative disagrees"
           : shortfalls || !agreed  ? "too little could be compared"
           : check->forward_refusal ? "the backward derivative agrees with finite differences"
                                    : "both derivatives agree with finite differences");
    FOR_EACH (i, check->resources)
        if (has_floats(&check->resources.items[i]))
            print_row(&check->resources.items[i], (int)width);
    printf("say     on %s, at %zu points, against the untouched shader as %s compiles it\n",
           dshade_device_name(check->device), check->point, is_from_glslang(reference->words) ? "glslang" : "dshade");
    if (check->forward_refusal)
        printf("say     there is no forward derivative: %.*s\n", (int)strcspn(check->forward_refusal, "\n"),
               check->forward_refusal);
    if (faults)
        report_faults(check);
    else if (shortfalls || !agreed)
        printf("error too few slopes of '%s' could be compared\nchoose sizes and inputs that suit it, with --range or "
               "--at\n",
               check->order.entry);
}
