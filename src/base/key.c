#include "base/key.h"

Key key_of_bytes(Context *context, const void *bytes, size_t length)
{
    return intern_bytes(context, bytes, length);
}

Key key_with_number(Context *context, Key key, size_t number)
{
    const uintptr_t parts[] = {(uintptr_t)key, number};
    return key_of_bytes(context, parts, sizeof parts);
}
