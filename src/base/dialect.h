/* The language of a file, which is also that of its output. */
#ifndef DSHADE_BASE_DIALECT_H
#define DSHADE_BASE_DIALECT_H

#include <stdbool.h>

typedef enum Language { LANGUAGE_HLSL, LANGUAGE_GLSL } Language;

/* Whose file it is, where that matters. ShaderLab is the form of Unity's .shader. */
typedef enum Engine { ENGINE_NONE, ENGINE_UNITY, ENGINE_SHADERLAB, ENGINE_GODOT, ENGINE_SLANG } Engine;

typedef struct Dialect {
    Language language;
    int version; /* HLSL: 2018 or 2021. GLSL: as in #version, or 0 where the file has none. */
    bool es;
    Engine engine;
} Dialect;

#endif
