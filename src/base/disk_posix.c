#include "base/disk.h"

#include <dirent.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#ifdef __APPLE__
const bool disk_may_ignore_case = true;
#else
const bool disk_may_ignore_case = false;
#endif

const char *with_plain_slashes(Arena *arena, const char *path)
{
    (void)arena;
    return path;
}

size_t path_root_length(const char *path)
{
    return *path == '/';
}

bool disk_has_file(const char *path)
{
    struct stat status;
    return !stat(path, &status) && !S_ISDIR(status.st_mode);
}

FILE *disk_open(const char *path)
{
    return fopen(path, "rb");
}

Name disk_identity(Context *context, const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return NULL;
    return intern_format(context, "%jx:%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

static void close_folder(void *folder)
{
    closedir(folder);
}

const char *disk_entry_like(Context *context, Arena *arena, const char *folder, const char *name)
{
    struct stat status;
    if (!disk_may_ignore_case && !stat(format_string(arena, "%s%s", folder, name), &status))
        return name;
    const char *best = NULL;
    DIR *entries = opendir(*folder ? folder : ".");
    if (!entries)
        return name;
    hold_outside(context, entries, close_folder);
    for (const struct dirent *entry; best != name && (entry = readdir(entries));)
        if (!strcmp(entry->d_name, name))
            best = name;
        else if (!strcasecmp(entry->d_name, name) && (!best || strcmp(entry->d_name, best) < 0))
            best = format_string(arena, "%s", entry->d_name);
    release_held(context);
    return best ? best : name;
}
