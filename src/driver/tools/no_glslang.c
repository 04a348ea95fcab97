/* For ./configure --without-glslang. */
#include "driver/tools/tools.h"

const bool has_glslang = false;

ToolAnswer run_glslang(const GlslangRequest *request)
{
    (void)request;
    return (ToolAnswer){.status = TOOL_ABSENT};
}
