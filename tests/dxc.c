// The `dxc` command that tests/toolchain builds around DXC's library, which is packaged without one.
// Options go to the library as they are. The result goes to the file after -Fo; without -Fo it is dropped.
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <wchar.h>

// The library speaks COM: an object starts with its table of methods, of which IUnknown takes the first five.
typedef void (*Method)(void);
typedef struct {
    const Method *methods;
} Object;
enum { BLOB_POINTER = 5, BLOB_SIZE = 6 };
enum { RESULT_STATUS = 5, RESULT_OUTPUT = 6, RESULT_MESSAGES = 7 };
enum { UTILS_LOAD_FILE = 9, UTILS_INCLUDE_HANDLER = 11 };
enum { COMPILER_COMPILE = 5 };

typedef struct {
    uint32_t a;
    uint16_t b, c;
    uint8_t d[8];
} Guid;
static const Guid compiler_class = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const Guid compiler_api = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const Guid utils_class = {0x6245d6af, 0x66e0, 0x48fd, {0x80, 0xb4, 0x4d, 0x27, 0x17, 0x96, 0x74, 0x8c}};
static const Guid utils_api = {0x4605c4cb, 0x2019, 0x492a, {0xad, 0xa4, 0x65, 0xf2, 0x0b, 0xb7, 0xd6, 0x7f}};
static const Guid result_api = {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

enum { UTF8 = 65001 };
typedef struct {
    const void *data;
    size_t size;
    uint32_t encoding;
} Bytes;

typedef int32_t (*LoadFile)(Object *, const wchar_t *, uint32_t *, Object **);
typedef int32_t (*Compile)(Object *, const Bytes *, wchar_t **, uint32_t, Object *, const Guid *, Object **);
int32_t DxcCreateInstance(const Guid *class, const Guid *api, Object **object);

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "dxc: error: cannot %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void get(Object *object, int method, void *result)
{
    require(((int32_t(*)(Object *, void *))object->methods[method])(object, result) >= 0, "query the library");
}

static Bytes bytes_of(Object *blob)
{
    if (!blob)
        return (Bytes){"", 0, UTF8};
    return (Bytes){((void *(*)(Object *))blob->methods[BLOB_POINTER])(blob),
                   ((size_t(*)(Object *))blob->methods[BLOB_SIZE])(blob), UTF8};
}

static wchar_t *widen(const char *text)
{
    wchar_t *wide = calloc(strlen(text) + 1, sizeof *wide);
    require(wide && mbstowcs(wide, text, strlen(text)) != (size_t)-1, "read an argument as UTF-8");
    return wide;
}

static Object *compile(const wchar_t *input, wchar_t **arguments, uint32_t count)
{
    Object *compiler, *utils, *includes, *file, *result;
    require(DxcCreateInstance(&compiler_class, &compiler_api, &compiler) >= 0, "start the compiler");
    require(DxcCreateInstance(&utils_class, &utils_api, &utils) >= 0, "start the library");
    get(utils, UTILS_INCLUDE_HANDLER, &includes);
    require(((LoadFile)utils->methods[UTILS_LOAD_FILE])(utils, input, NULL, &file) >= 0, "read the input file");
    Bytes source = bytes_of(file);
    Compile run = (Compile)compiler->methods[COMPILER_COMPILE];
    require(run(compiler, &source, arguments, count, includes, &result_api, &result) >= 0, "run the compiler");
    return result;
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "C.UTF-8");
    wchar_t *arguments[argc];
    const wchar_t *input = NULL;
    const char *output = NULL;
    for (int i = 1; i < argc; i++) {
        struct stat status;
        arguments[i] = widen(argv[i]);
        if (!strcmp(argv[i - 1], "-Fo"))
            output = argv[i];
        else if (argv[i - 1][0] != '-' || !strchr("DEIT", argv[i - 1][1]) || argv[i - 1][2])
            input = !stat(argv[i], &status) && S_ISREG(status.st_mode) ? arguments[i] : input;
    }
    require(input != NULL, "find an input file among the arguments");

    Object *result = compile(input, arguments + 1, (uint32_t)argc - 1), *blob;
    int32_t status;
    get(result, RESULT_STATUS, &status);
    get(result, RESULT_MESSAGES, &blob);
    Bytes messages = bytes_of(blob);
    fprintf(stderr, "%.*s", (int)messages.size, (const char *)messages.data);
    if (status < 0)
        return EXIT_FAILURE;
    if (output) {
        get(result, RESULT_OUTPUT, &blob);
        Bytes code = bytes_of(blob);
        FILE *file = fopen(output, "wb");
        require(file && fwrite(code.data, 1, code.size, file) == code.size && !fclose(file), "write the output file");
    }
    return EXIT_SUCCESS;
}
