/* Has libdshade make a kernel's passes, in a form that the device can run. */
#include <errno.h>
#include <stdio.h>

#include "kernel.h"

/* It is more than the compiler takes, so that the message is the compiler's. */
enum { MOST_FILE_BYTES = 257 << 20, READING_BYTES = 1 << 16 };

typedef VEC(const char *) Words;

static dshade_reading read_whole(const char *path, SourceFile *file)
{
    FILE *stream = open_to_read(path);
    VEC(char) text = {0};
    bool has_room = true;
    while (stream && text.count < MOST_FILE_BYTES && (has_room = RESERVE(text, text.count + READING_BYTES)) &&
           !feof(stream) && !ferror(stream))
        text.count += fread(text.items + text.count, 1, READING_BYTES, stream);
    dshade_reading reading = stream && has_room && !ferror(stream)                    ? DSHADE_READ
                             : errno == ENOENT || errno == ENOTDIR || errno == EISDIR ? DSHADE_NO_SUCH_FILE
                                                                                      : DSHADE_UNREADABLE;
    if (stream)
        fclose(stream);
    file->text = text.items;
    file->length = text.count;
    return reading;
}

/* Each file is read once, so that a derivative fits the plain kernel even if the file or the folder has changed. */
static dshade_reading read_once(void *data, const char *path, const char **text, size_t *length)
{
    dshade_kernel *kernel = data;
    size_t at = 0;
    while (at < kernel->files.count && !is_same(kernel->files.items[at].path, path))
        at++;
    if (at == kernel->files.count) {
        if (!PUSH(kernel->files, (SourceFile){.path = copy_text(path, strlen(path))}))
            return DSHADE_UNREADABLE;
        LAST(kernel->files).reading = read_whole(path, &LAST(kernel->files));
    }
    *text = kernel->files.items[at].text;
    *length = kernel->files.items[at].length;
    return kernel->files.items[at].reading;
}

static dshade_job *create_job(const dshade_device *device, const char *source)
{
    dshade_job *job = dshade_create();
    if (!job) {
        note_failure(DSHADE_RUN_NO_MEMORY, "the host is out of memory");
        return NULL;
    }
    dshade_set_source(job, source, source ? strlen(source) : 0);
    dshade_set_guard(job, device->guard, device->guard_data);
    return job;
}

/* Its message starts at the first error, past the notes of where the twins are. */
static bool run_job(dshade_job *job, size_t count, const char *const *words)
{
    dshade_status status = dshade_compile(job, count, words);
    const char *messages = dshade_result(job, DSHADE_MESSAGES, NULL);
    while (!strncmp(messages, "dshade: note: ", strlen("dshade: note: ")) && strchr(messages, '\n'))
        messages = strchr(messages, '\n') + 1;
    return status == DSHADE_DONE || fail(status == DSHADE_WRONG_CALL ? DSHADE_RUN_WRONG_CALL : DSHADE_RUN_WRONG_SHADER,
                                         "%.*s", (int)strlen(messages) - 1, messages);
}

static bool keep_warnings(dshade_kernel *kernel, const dshade_job *job)
{
    const dshade_diagnostic *said;
    for (size_t i = 0; (said = dshade_diagnostic_at(job, i)); i++)
        if (said->severity == DSHADE_WARNING && !(kernel->warnings && strstr(kernel->warnings, said->message)) &&
            !append_text(&kernel->warnings, "%s:%u:%u: warning: %s\n", said->file ? said->file : kernel->path,
                         said->line, said->column, said->message))
            return false;
    return true;
}

static bool is_option(const char *flag, const char *options)
{
    char name[32] = {0};
    memcpy(name, flag, MIN(strcspn(flag, "="), sizeof name - 1));
    return place_among(name, options) >= 0;
}

static bool has_option(const dshade_kernel *kernel, const char *options)
{
    FOR_EACH (i, kernel->flags)
        if (is_option(kernel->flags.items[i], options))
            return true;
    return false;
}

/* Each of those that are `left_out` takes a value. */
static bool add_flags(Words *words, const dshade_kernel *kernel, const char *left_out)
{
    FOR_EACH (i, kernel->flags) {
        const char *flag = kernel->flags.items[i];
        if (is_option(flag, left_out))
            i += !strchr(flag, '=');
        else if (!PUSH(*words, flag))
            return false;
    }
    return PUSH(*words, "--entry") && PUSH(*words, kernel->entry) &&
           (*kernel->path != '-' || fail(DSHADE_RUN_WRONG_CALL, "a shader's path cannot start with '-'")) &&
           PUSH(*words, kernel->path);
}

static bool add_pair(Words *words, const char *option, const char *value)
{
    return PUSH(*words, option) && PUSH(*words, value);
}

/* Gives false too where there is nothing else to try. */
static bool ask_for_less(const dshade_kernel *kernel, const Module *module, Words *words, unsigned *tried)
{
    const char *feature = first_lack(module, "features");
    bool lacks_atomics = feature && strstr(feature, "Float") && strstr(feature, "Atomic");
    if (lacks_atomics && !(*tried & 1) && !has_option(kernel, "--atomics")) {
        *tried |= 1;
        return add_pair(words, "--atomics", "exchange");
    }
    if ((first_lack(module, "subgroup_operations") || is_same(feature, "shaderSubgroupExtendedTypes")) &&
        !(*tried & 2)) {
        *tried |= 2;
        return PUSH(*words, "--no-waves");
    }
    return false;
}

static Module *compile_for_device(dshade_kernel *kernel, dshade_job *job, Words *words, dshade_pass pass)
{
    Module *module = NULL;
    unsigned tried = 0;
    do {
        destroy_module(module);
        module = run_job(job, words->count, words->items)
                     ? open_module(kernel->device, dshade_result(job, DSHADE_REPORT_JSON, NULL))
                     : NULL;
    } while (module && ask_for_less(kernel, module, words, &tried));
    if (!module)
        return NULL;
    size_t bytes;
    const char *spirv = dshade_result(job, DSHADE_OUTPUT, &bytes);
    module->primal = pass == DSHADE_SECOND ? kernel->passes[DSHADE_FORWARD] : NULL;
    if (pass != DSHADE_PLAIN && has_text(module->kernel, "pass", "plain"))
        note_failure(DSHADE_RUN_UNSUPPORTED, "the derivative of %s is not supported at its stage", kernel->label);
    else if (keep_warnings(kernel, job) && finish_module(kernel, module, spirv, bytes, false))
        return module;
    destroy_module(module);
    return NULL;
}

static const char *last_part(const char *name)
{
    return name && strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
}

/* The forward derivative is a plain kernel too. Each resource that has a tangent is to get a twin, as is the tangent.
 */
static bool write_forward_source(dshade_kernel *kernel, dshade_job *job, Words *words, char **twinned)
{
    const Module *forward = pass_of(kernel, DSHADE_FORWARD);
    if (!forward || !add_flags(words, kernel, "") || !add_pair(words, "--fwd", kernel->entry) ||
        !PUSH(*words, "--line-directives") || !run_job(job, words->count, words->items))
        return false;
    FOR_EACH (i, forward->bindings) {
        const Binding *twin = &forward->bindings.items[i];
        if (twin->is_tangent &&
            !append_text(twinned, ",%s,%s", last_part(twin->name), last_part(text_at(twin->primal, "name"))))
            return false;
    }
    words->count = 0;
    return *twinned || fail(DSHADE_RUN_WRONG_SHADER, "%s has no tangents", kernel->label);
}

/* Debian 12's lavapipe takes a fence for a barrier, and ends a group once its first wave is done. Those that have
 * Vulkan 1.4 are the first that are trusted not to. */
static bool can_use_tape(const dshade_device *device)
{
    return device->properties.vendorID != VK_VENDOR_ID_MESA ||
           device->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU ||
           device->properties.apiVersion >= VK_MAKE_API_VERSION(0, 1, 4, 0);
}

Module *compile_pass(dshade_kernel *kernel, dshade_pass pass)
{
    if (pass == DSHADE_SECOND && kernel->passes[DSHADE_PLAIN]->is_fragment) {
        note_failure(DSHADE_RUN_UNSUPPORTED, "%s is a fragment shader, whose second derivatives are not supported",
                     kernel->label);
        return NULL;
    }
    dshade_job *job = create_job(kernel->device, kernel->source), *second = NULL;
    if (!job)
        return NULL;
    dshade_set_reader(job, read_once, kernel);
    Words words = {0};
    char *twinned = NULL;
    bool is_ready;
    if (pass == DSHADE_SECOND)
        is_ready = write_forward_source(kernel, job, &words, &twinned) &&
                   (second = create_job(kernel->device, dshade_result(job, DSHADE_OUTPUT, NULL))) &&
                   add_flags(&words, kernel, "--wrt --fwd --bwd --map --share --sampler --edges -include") &&
                   add_pair(&words, "--wrt", twinned) &&
                   add_pair(&words, "--stage", text_at(kernel->passes[DSHADE_FORWARD]->kernel, "stage"));
    else
        is_ready = add_flags(&words, kernel, pass == DSHADE_PLAIN && !has_option(kernel, "--fwd --bwd") ? "--wrt" : "");
    is_ready =
        is_ready && add_pair(&words, "-o", "kernel.spv") && add_pair(&words, "--report-json", "kernel.json") &&
        (!kernel->has_overdraw || PUSH(words, "--overdraw")) &&
        (pass == DSHADE_PLAIN || pass == DSHADE_FORWARD || !can_use_tape(kernel->device) || PUSH(words, "--tape")) &&
        (pass == DSHADE_PLAIN || add_pair(&words, pass == DSHADE_FORWARD ? "--fwd" : "--bwd", kernel->entry));
    Module *module = is_ready ? compile_for_device(kernel, second ? second : job, &words, pass) : NULL;
    dshade_destroy(second);
    dshade_destroy(job);
    free(words.items);
    free(twinned);
    return module;
}

bool compile_vertex_shader(Module *module, const char *source)
{
    static const char *const words[] = {"inputs.vert", "-o", "inputs.spv"};
    dshade_device *device = module->device;
    dshade_job *job = create_job(device, source);
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
    if (job && run_job(job, COUNT_OF(words), words))
        info.pCode = (const void *)dshade_result(job, DSHADE_OUTPUT, &info.codeSize);
    bool is_made = info.pCode && CALL(device, CreateShaderModule, device->handle, &info, NULL, &module->vertex_shader);
    dshade_destroy(job);
    return is_made;
}
