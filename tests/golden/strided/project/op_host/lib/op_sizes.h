// Reads the sizes that attributes and constant inputs give a formula.
#ifndef OP_SIZES_H
#define OP_SIZES_H

#include "op_shapes.h"
#include "shape_arguments.h"

namespace op_utils {

inline Sizes ToSizes(const Ints& ints)
{
    return ints.known ? Sizes(std::vector<Size>(ints.values.begin(), ints.values.end())) : AnySizes();
}

inline Size ReadSize(const gert::ExtendedKernelContext* context, size_t position)
{
    const Ints value = IntAttr(context, position);
    return value.known ? Size(value.values[0]) : Size(Failure{"an attribute is missing"});
}

inline Sizes ReadSizes(const gert::ExtendedKernelContext* context, size_t position)
{
    const Ints values = ListAttr(context, position);
    return values.known ? ToSizes(values) : Sizes(Failure{"an attribute is missing"});
}

inline std::string ReadText(const gert::ExtendedKernelContext* context, size_t position)
{
    const char* value = context->GetAttrs() == nullptr ? nullptr : context->GetAttrs()->GetStr(position);
    return value == nullptr ? "" : value;
}

// Until the graph has a constant's value, its shape may tell how many entries there are.
template <typename Context>
Sizes ReadConstant(const Context* context, size_t position)
{
    const Ints values = ConstantInput(context, position);
    const Size count = CountOf(InputShape(context, position, "a constant"));
    if (values.known || !count.IsFixed() || count.least > static_cast<int64_t>(MAX_SHAPE_RANK)) {
        return ToSizes(values);
    }
    return std::vector<Size>(count.least, AnyNumber());
}

// For tiling, which needs the value.
inline Failure RequireValue(const char* name, const Sizes& value)
{
    const bool known = value.known && (value.items.empty() || value.items[0].IsFixed());
    return {known ? "" : "the value of " + std::string(name) + " is not known"};
}

} // namespace op_utils

#endif // OP_SIZES_H
