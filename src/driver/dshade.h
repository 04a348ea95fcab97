/* libdshade: the compiler, from memory to memory.
 *
 * A job takes the command line's own options, and keeps all that the program would write. It writes no file, prints
 * nothing and never ends the process. Any number of jobs may run at once, each used by one thread at a time.
 *
 * Later versions only add functions, options, enumerators, and fields at the end of dshade_diagnostic. */
#ifndef DSHADE_H
#define DSHADE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.1.0". */
const char *dshade_version(void);

typedef struct dshade_job dshade_job;

/* NULL if there is no memory. */
dshade_job *dshade_create(void);
/* Frees the job and all that it has given. It may be NULL. */
void dshade_destroy(dshade_job *job);

/* Settings. Each is optional, and holds for every later dshade_compile. A callback must return, and not use its job. */

/* The text to compile, in place of the contents of the FILE that the arguments name. It is not copied, so it must last
 * until dshade_compile returns. With NULL, FILE is read. */
void dshade_set_source(dshade_job *job, const char *text, size_t length);

typedef enum dshade_reading { DSHADE_UNREADABLE, DSHADE_NO_SUCH_FILE, DSHADE_READ } dshade_reading;

/* Gives the text of `path`, which is copied before the next call. */
typedef dshade_reading dshade_reader(void *data, const char *path, const char **text, size_t *length);

/* Takes the place of the disk, for includes and for FILE. dshade searches as it does on disk, and asks once about each
 * path that it tries: "lib/../a.h" comes as "a.h". The shader libraries, <dshade/...>, are built in. */
void dshade_set_reader(dshade_job *job, dshade_reader *reader, void *data);

/* Called just before glslang runs, with the messages to show if it crashes, and just after, with NULL. */
typedef void dshade_guard(void *data, const char *last_words);

/* SPIR-V of HLSL that dshade cannot write itself comes from glslang, which crashes on some such source. So that is an
 * error unless the job has a guard. One that does nothing accepts the risk. */
void dshade_set_guard(dshade_job *job, dshade_guard *guard, void *data);

/* Runs `PROGRAM --order` with those bytes as its standard input, and gives its standard output, however it ends; or
 * NULL if it cannot. The program is dshade-vulkan or dshade-fit. The answer is copied before the next call. */
typedef const char *dshade_runner(void *data, const char *program, const char *order, size_t length);

/* --fit, and --check on an entry point, need a device, and are errors without this. That check reads includes from
 * disk. */
void dshade_set_runner(dshade_job *job, dshade_runner *runner, void *data);

/* Needing more is an error. The default is 1,536 MiB. What glslang and SPIRV-Tools take is not counted. */
void dshade_set_memory_limit(dshade_job *job, size_t bytes);

/* dshade_compile waits for a thread of its own, which the callbacks run on too, so that the caller's stack may be
 * small. If this says that the calling thread's stack has 8 MiB or more, nearly all free, it starts none, except on
 * Windows. */
void dshade_set_stack_size(dshade_job *job, size_t bytes);

/* Whether DSHADE_MESSAGES and a guard's last words have a terminal's colours. They have none by default. */
void dshade_set_colour(dshade_job *job, int has_colour);

/* The program's exit statuses. Running out of memory and failing a check count as wrong input. */
typedef enum dshade_status { DSHADE_DONE, DSHADE_WRONG_INPUT, DSHADE_WRONG_CALL } dshade_status;

/* The arguments are those of the command line, without the program's name. Frees the job's earlier results. */
dshade_status dshade_compile(dshade_job *job, size_t count, const char *const *arguments);

/* Results. They last until the job compiles again or is destroyed. */

typedef enum dshade_part {
    DSHADE_OUTPUT,       /* source; or SPIR-V, where -o names a .spv file */
    DSHADE_MESSAGES,     /* errors, warnings and notes, as the program prints them; never NULL after a run */
    DSHADE_REPORT_JSON,  /* of --report-json */
    DSHADE_REPORT,       /* of --report */
    DSHADE_VERDICTS,     /* of --check */
    DSHADE_DEPENDENCIES, /* of -MD or -MF */
    DSHADE_IR            /* of --dump-ir */
} dshade_part;

/* The part's bytes, aligned for any type and followed by a NUL. `length` may be NULL. Gives NULL where the part was not
 * asked for or not made: a run that fails has no output, JSON report or dependencies. */
const char *dshade_result(const dshade_job *job, dshade_part part, size_t *length);

/* The file that the arguments name for the part, or NULL. Writing it is up to the caller. */
const char *dshade_result_path(const dshade_job *job, dshade_part part);

typedef enum dshade_severity { DSHADE_NOTE, DSHADE_WARNING, DSHADE_ERROR } dshade_severity;

/* A note belongs to the error or warning before it, if there is one. */
typedef struct dshade_diagnostic {
    dshade_severity severity;
    const char *message;
    const char *file;      /* NULL where it has no place */
    unsigned line, column; /* from 1, the column in bytes; 0 where it has no place */
} dshade_diagnostic;

/* Each of DSHADE_MESSAGES, counted from 0; NULL after the last. */
const dshade_diagnostic *dshade_diagnostic_at(const dshade_job *job, size_t index);

/* Each file that was included, once, counted from 0; NULL after the last. A run that fails lists those that it got to.
 * The built-in shader libraries are left out. */
const char *dshade_include_at(const dshade_job *job, size_t index);

#ifdef __cplusplus
}
#endif

#endif
