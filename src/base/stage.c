#include "base/stage.h"

#include "base/text.h"

Stage stage_named(const char *name)
{
    static const char *const names[] = {
#define X(stage, extension, others) [STAGE_##stage] = extension " " others,
        STAGES(X)
#undef X
    };
    for (Stage stage = STAGE_VERTEX; stage < COUNT_OF(names); stage++)
        if (is_listed(name, names[stage]))
            return stage;
    return STAGE_UNSAID;
}

const char *stage_extension(Stage stage)
{
    static const char *const extensions[] = {
#define X(stage, extension, others) [STAGE_##stage] = (extension),
        STAGES(X)
#undef X
    };
    return extensions[stage];
}
