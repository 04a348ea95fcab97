// How the C++ files answer.
#ifndef DSHADE_DRIVER_TOOLS_ANSWERS_HPP
#define DSHADE_DRIVER_TOOLS_ANSWERS_HPP

#include <cstdlib>
#include <cstring>
#include <new>
#include <stdexcept>
#include <string_view>

#include "driver/tools/tools.h"

inline ToolAnswer answer(ToolStatus status, std::string_view bytes)
{
    char *copy = static_cast<char *>(std::malloc(bytes.size() + 1));
    if (!copy)
        return {TOOL_OUT_OF_MEMORY, nullptr, 0};
    return {status, copy, bytes.copy(copy, bytes.size())};
}

// No exception may reach C.
template <typename Work> ToolAnswer catching(Work work)
{
    try {
        return work();
    } catch (const std::bad_alloc &) {
        return {TOOL_OUT_OF_MEMORY, nullptr, 0};
    } catch (const std::exception &exception) {
        return answer(TOOL_REFUSED, exception.what());
    }
}

#endif
