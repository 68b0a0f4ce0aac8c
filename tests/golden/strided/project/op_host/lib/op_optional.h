// Tensors that a caller may leave out. The contexts then give a null pointer, or an undefined dtype.
#ifndef OP_OPTIONAL_H
#define OP_OPTIONAL_H

#include "exe_graph/runtime/storage_shape.h"
#include "graph/types.h"
#include "shape_unknown.h"

namespace op_utils {

// An unknown rank meets every demand on a shape.
inline gert::Shape OrUnknown(const gert::Shape* shape)
{
    return shape == nullptr ? gert::Shape({UNKNOWN_RANK}) : *shape;
}

inline gert::Shape OrUnknown(const gert::StorageShape* shape)
{
    return OrUnknown(shape == nullptr ? nullptr : &shape->GetOriginShape());
}

inline const gert::Shape& OrEmpty(const gert::StorageShape* shape)
{
    static const gert::Shape empty({0});
    return shape == nullptr ? empty : shape->GetStorageShape();
}

inline bool AbsentOr(ge::DataType wanted, ge::DataType given)
{
    return given == ge::DT_UNDEFINED || given == wanted;
}

} // namespace op_utils

#endif // OP_OPTIONAL_H
