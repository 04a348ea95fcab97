#include "base/files.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/disk.h"
#include "base/source.h"

/* A file that is not on disk, or the reason why there is none. */
typedef struct MemoryFile {
    Name path;
    Text text;
    int fault;
} MemoryFile;

bool is_built_in_path(const char *path)
{
    return !strncmp(path, BUILT_IN_FOLDER, strlen(BUILT_IN_FOLDER));
}

static bool is_on_disk(Context *context, const char *path)
{
    return !outermost_context(context)->files.supplier && !is_built_in_path(path);
}

/* Off the disk there are no links, so `.` and `..` can be worked out from the text. */
static Name plain_path(Context *context, const char *path)
{
    char *plain = NEW_ARRAY(context->arena, char, strlen(path) + 2);
    size_t root = path_root_length(path), end = root, removable = 0;
    memcpy(plain, path, root);
    path += root;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        bool is_dots = length <= 2 && strspn(path, ".") == length;
        if (is_dots && length == 2 && removable) {
            for (end--, removable--; end > root && plain[end - 1] != '/';)
                end--;
        } else if (!is_dots || length == 2) {
            memcpy(plain + end, path, length);
            end += length;
            plain[end++] = '/';
            removable += !is_dots;
        }
    }
    return intern_bytes(context, plain, end > root ? end - 1 : end);
}

static int find_built_in(const Files *files, const char *path, const char **text, size_t *length)
{
    for (const BuiltInFile *file = files->built_in; file && file->path; file++)
        if (!strcmp(file->path, path + strlen(BUILT_IN_FOLDER))) {
            *text = (const char *)file->bytes;
            *length = file->length;
            return 0;
        }
    return ENOENT;
}

static const MemoryFile *memory_file(Context *context, const char *path)
{
    context = outermost_context(context);
    Files *files = &context->files;
    Name plain = plain_path(context, path);
    files->supplied.arena = context->arena;
    MemoryFile *file = map_get(&files->supplied, plain);
    if (file)
        return file;
    file = NEW(context->arena, MemoryFile);
    *file = (MemoryFile){plain, {.arena = context->arena}, ENOENT};
    const char *text = NULL;
    size_t length = 0;
    if (is_built_in_path(plain))
        file->fault = find_built_in(files, plain, &text, &length);
    else if (files->supplier)
        file->fault = files->supplier(files->data, plain, &text, &length);
    if (!file->fault && length > MAX_SOURCE_BYTES)
        file->fault = EFBIG;
    if (!file->fault)
        text_append(&file->text, text, length);
    map_put(&files->supplied, plain, file);
    return file;
}

const char *find_file(Context *context, const char *path)
{
    if (is_on_disk(context, path))
        return disk_has_file(path) ? path : NULL;
    const MemoryFile *file = memory_file(context, path);
    return file->fault == ENOENT ? NULL : file->path;
}

static const char *in_lower_case(Arena *arena, const char *name)
{
    char *lower = NEW_ARRAY(arena, char, strlen(name) + 1);
    for (size_t i = 0; name[i]; i++)
        lower[i] = (char)tolower((unsigned char)name[i]);
    return lower;
}

const char *entry_like(Context *context, Arena *arena, const char *folder, const char *name)
{
    if (is_built_in_path(folder))
        return in_lower_case(arena, name);
    return is_on_disk(context, folder) ? disk_entry_like(context, arena, folder, name) : name;
}

Name file_identity(Context *context, const char *path)
{
    if (!is_on_disk(context, path))
        return plain_path(context, path);
    Name identity = disk_identity(context, path);
    return identity ? identity : intern(context, path);
}

static int read_stream(FILE *stream, Text *text)
{
    struct stat status;
    if (!fstat(fileno(stream), &status) && status.st_size > 0 && status.st_size <= MAX_SOURCE_BYTES) {
        text->capacity = (size_t)status.st_size + 1;
        text->bytes = NEW_ARRAY(text->arena, char, text->capacity);
    }
    char chunk[1 << 14];
    for (size_t count; (count = fread(chunk, 1, sizeof chunk, stream));) {
        if (text->length + count > MAX_SOURCE_BYTES)
            return EFBIG;
        text_append(text, chunk, count);
    }
    return ferror(stream) ? errno : 0;
}

static void close_file(void *file)
{
    fclose(file);
}

int read_file(Context *context, const char *path, Text *text)
{
    *text = (Text){.arena = context->arena};
    if (!path)
        return read_stream(stdin, text);
    if (!is_on_disk(context, path)) {
        const MemoryFile *file = memory_file(context, path);
        *text = file->text;
        return file->fault;
    }
    FILE *stream = disk_open(path);
    if (!stream)
        return errno;
    hold_outside(context, stream, close_file);
    int fault = read_stream(stream, text);
    release_held(context);
    return fault;
}
