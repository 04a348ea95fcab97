/* For ./configure --without-spirv-tools. */
#include "driver/tools/tools.h"

ToolAnswer validate_spirv(SpirvBinary module, Leniency leniency)
{
    (void)module;
    (void)leniency;
    return (ToolAnswer){.status = TOOL_ABSENT};
}

ToolAnswer disassemble_spirv(SpirvBinary module)
{
    (void)module;
    return (ToolAnswer){.status = TOOL_ABSENT};
}
