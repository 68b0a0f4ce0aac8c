#pragma once

#include "graph/types.h"

namespace ge {

class TypeUtils {
public:
    static bool GetDataTypeLength(DataType type, uint32_t& length)
    {
        const int size = GetSizeByDataType(type);
        length = size > 0 ? static_cast<uint32_t>(size) : length;
        return size > 0;
    }
};

} // namespace ge
