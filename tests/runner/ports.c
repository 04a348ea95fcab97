// The buffers and images of a kernel test, as `// input:` and `// output:` describe them.
#include "runner.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_COUNT = 256, HALF_SIGN = 0x8000, HALF_FRACTION_BITS = 10, HALF_LEAST_EXPONENT = -24 };

// The number in a word such as `levels=3`.
static unsigned setting(char **words, const char *name, unsigned otherwise)
{
    char *prefix = g_strconcat(name, "=", NULL);
    for (; *words; words++)
        if (g_str_has_prefix(*words, prefix))
            return (unsigned)g_ascii_strtoull(*words + strlen(prefix), NULL, 10);
    return otherwise;
}

// The number of the one among `choices` that the directive has, or 0.
static unsigned choice(const Test *test, const char *name, const char *const *choices)
{
    for (unsigned i = 0; choices[i]; i++)
        if (directive_has_word(test, name, choices[i]))
            return i;
    return 0;
}

static Port opened(Port port)
{
    if (!port.memory)
        fail("cannot make a buffer or an image");
    return port;
}

Port open_port(const Test *test, Host *host, const char *name, unsigned binding)
{
    char **words = directive_words(test, name);
    for (char **word = words; *word; word++)
        if (!matches("^(uniforms|texture|image|halves|half-twin|nearest|(bi|tri)linear|clamp|repeat|mirror|border|"
                     "(count|width|height|depth|levels)=\\d+)$",
                     *word))
            fail("'// %s:' does not take '%s'", name, *word);
    HostImage shape = {setting(words, "width", 8), setting(words, "height", 8), setting(words, "depth", 0),
                       setting(words, "levels", 1)};
    HostSampler sampler = {choice(test, name, (const char *[]){"nearest", "bilinear", "trilinear", NULL}),
                           choice(test, name, (const char *[]){"clamp", "repeat", "mirror", "border", NULL})};
    if (directive_has_word(test, name, "texture"))
        return opened((Port){host_texture(host, binding, shape, sampler), 4 * host_texel_count(&shape), false});
    if (directive_has_word(test, name, "image"))
        return opened((Port){host_storage_image(host, binding, shape), 4 * host_texel_count(&shape), false});
    size_t count = setting(words, "count", DEFAULT_COUNT);
    void *memory = (directive_has_word(test, name, "uniforms") ? host_uniforms : host_buffer)(host, binding,
                                                                                              count * sizeof(float));
    return opened((Port){memory, count, directive_has_word(test, name, "halves")});
}

Port open_twin(const Test *test, Host *host, const char *name, unsigned binding, size_t count)
{
    return (Port){device_floats(host, binding, count), count, directive_has_word(test, name, "half-twin")};
}

static uint16_t half_bits(double number)
{
    int exponent = MAX(ilogb(number), HALF_LEAST_EXPONENT + HALF_FRACTION_BITS) - HALF_FRACTION_BITS;
    long bits = ((long)(exponent - HALF_LEAST_EXPONENT) << HALF_FRACTION_BITS) + lround(ldexp(fabs(number), -exponent));
    return (uint16_t)(bits | (number < 0 ? HALF_SIGN : 0));
}

static double half_value(uint16_t bits)
{
    int size = bits & ~HALF_SIGN, exponent = MAX((size >> HALF_FRACTION_BITS) - 1, 0);
    return ldexp(size - (exponent << HALF_FRACTION_BITS), exponent + HALF_LEAST_EXPONENT) * (bits & HALF_SIGN ? -1 : 1);
}

void write_port(Port port, const double *numbers)
{
    for (size_t i = 0; i < port.count; i++)
        if (port.halves)
            ((uint16_t *)port.memory)[i] = half_bits(numbers[i]);
        else
            ((float *)port.memory)[i] = (float)numbers[i];
}

double *read_port(Port port)
{
    double *numbers = g_new(double, port.count);
    for (size_t i = 0; i < port.count; i++)
        numbers[i] = port.halves ? half_value(((uint16_t *)port.memory)[i]) : ((float *)port.memory)[i];
    return numbers;
}
