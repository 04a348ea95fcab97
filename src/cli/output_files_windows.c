#include "cli/output_files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

enum { LONGEST_PATH = 1 << 15 };

static bool write_and_close(FILE *stream, const char *bytes, size_t length)
{
    if (!stream)
        return false;
    bool written = fwrite(bytes, 1, length, stream) == length;
    return !fclose(stream) && written;
}

/* Writes beside `path` and renames. Ctrl+C is ignored meanwhile, so that it does not leave the draft behind. */
static bool replace_file(const char *path, const char *bytes, size_t length)
{
    char draft[LONGEST_PATH];
    size_t folder = strlen(path);
    while (folder && !strchr("/\\:", path[folder - 1]))
        folder--;
    if (snprintf(draft, sizeof draft, "%.*s.dshade-%lx", (int)folder, path, GetCurrentProcessId()) >= LONGEST_PATH) {
        errno = ENAMETOOLONG;
        return false;
    }
    SetConsoleCtrlHandler(NULL, TRUE);
    bool written = write_and_close(fopen(draft, "wb"), bytes, length);
    bool replaced = written && MoveFileExA(draft, path, MOVEFILE_REPLACE_EXISTING);
    int cause = !written ? errno : GetLastError() == ERROR_INVALID_NAME ? EINVAL : EACCES;
    if (!replaced)
        remove(draft);
    SetConsoleCtrlHandler(NULL, FALSE);
    errno = cause;
    return replaced;
}

bool write_output(const char *path, const char *bytes, size_t length)
{
    if (!path)
        return fwrite(bytes, 1, length, stdout) == length && !fflush(stdout);
    HANDLE file = CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return replace_file(path, bytes, length);
    bool is_device = GetFileType(file) != FILE_TYPE_DISK;
    char behind_links[LONGEST_PATH];
    DWORD found = GetFinalPathNameByHandleA(file, behind_links, sizeof behind_links, VOLUME_NAME_DOS);
    CloseHandle(file);
    if (is_device)
        return write_and_close(fopen(path, "wb"), bytes, length);
    return replace_file(found && found < sizeof behind_links ? behind_links : path, bytes, length);
}
