/* A library cannot choose its host's code page, so this uses the calls that take UTF-16. */
#include "base/disk.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <windows.h>

enum { LONGEST_PATH = 1 << 15 };

const bool disk_may_ignore_case = true;

const char *with_plain_slashes(Arena *arena, const char *path)
{
    char *plain = NEW_ARRAY(arena, char, strlen(path) + 1);
    for (size_t i = 0; path[i]; i++)
        plain[i] = (char)(path[i] == '\\' ? '/' : path[i]);
    return plain;
}

size_t path_root_length(const char *path)
{
    size_t drive = isalpha((unsigned char)path[0]) && path[1] == ':' ? 2 : 0, slashes = strspn(path + drive, "/\\");
    return slashes == 2 && !drive ? 2 : drive + (slashes > 0);
}

/* One that is too long becomes empty, which names no file. */
static const wchar_t *widened(const char *path, wchar_t wide[LONGEST_PATH])
{
    return MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, LONGEST_PATH) ? wide : L"";
}

bool disk_has_file(const char *path)
{
    wchar_t wide[LONGEST_PATH];
    DWORD attributes = GetFileAttributesW(widened(path, wide));
    return attributes != INVALID_FILE_ATTRIBUTES && !(attributes & FILE_ATTRIBUTE_DIRECTORY);
}

FILE *disk_open(const char *path)
{
    wchar_t wide[LONGEST_PATH];
    return _wfopen(widened(path, wide), L"rb");
}

Name disk_identity(Context *context, const char *path)
{
    wchar_t wide[LONGEST_PATH], final[LONGEST_PATH];
    HANDLE file = CreateFileW(widened(path, wide), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    /* Some file systems give many files one number, so the name behind all links is surer. */
    DWORD length = GetFinalPathNameByHandleW(file, final, LONGEST_PATH, VOLUME_NAME_NT);
    CloseHandle(file);
    if (!length || length >= LONGEST_PATH)
        return NULL;
    char narrow[3 * LONGEST_PATH];
    return WideCharToMultiByte(CP_UTF8, 0, final, -1, narrow, sizeof narrow, NULL, NULL) ? intern(context, narrow)
                                                                                         : NULL;
}

const char *disk_entry_like(Context *context, Arena *arena, const char *folder, const char *name)
{
    (void)context;
    wchar_t wide[LONGEST_PATH];
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(widened(format_string(arena, "%s%s", folder, name), wide), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return name;
    FindClose(search);
    char found[3 * MAX_PATH] = "";
    WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, found, sizeof found, NULL, NULL);
    return strcasecmp(found, name) ? name : format_string(arena, "%s", found); /* ".." finds a folder's own name */
}
