// Layouts of nested shapes and strides, and the TensorTrait that puts one into a tensor's type.
#pragma once

#include "tensor.h"
#include "traits.h"

namespace opgen_model {

template <typename Shape>
constexpr auto Volume(const Shape& shape)
{
    if constexpr (!AscendC::Std::is_tuple_v<Shape>) {
        return +shape;
    } else if constexpr (AscendC::Std::tuple_size_v<Shape> == 0) {
        return 1;
    } else {
        return Volume(shape.head) * Volume(shape.tail);
    }
}

// The elements that a layout spans: as far as its widest dim reaches.
template <typename Shape, typename Stride>
constexpr size_t Footprint(const Shape& shape, const Stride& stride)
{
    if constexpr (!AscendC::Std::is_tuple_v<Shape>) {
        return shape * stride;
    } else if constexpr (AscendC::Std::tuple_size_v<Shape> == 0) {
        return 0;
    } else {
        return AscendC::Std::max(Footprint(shape.head, stride.head), Footprint(shape.tail, stride.tail));
    }
}

} // namespace opgen_model

namespace AscendC {

#define OPGEN_NAMED_TUPLE(Name) \
    template <typename... Types> \
    using Name = Std::tuple<Types...>; \
    template <typename... Types> \
    constexpr Name<Types...> Make##Name(const Types&... values) \
    { \
        return {values...}; \
    }
OPGEN_NAMED_TUPLE(Shape)
OPGEN_NAMED_TUPLE(Stride)
OPGEN_NAMED_TUPLE(Coord)
#undef OPGEN_NAMED_TUPLE

// A single number for several dims counts through them, the first one fastest.
template <typename Place, typename Dims, typename Steps>
constexpr auto Crd2Idx(const Place& place, const Dims& dims, const Steps& steps)
{
    if constexpr (!Std::is_tuple_v<Dims>) {
        return place * steps;
    } else if constexpr (Std::tuple_size_v<Dims> == 0) {
        return 0;
    } else if constexpr (Std::is_tuple_v<Place>) {
        return Crd2Idx(place.head, dims.head, steps.head) + Crd2Idx(place.tail, dims.tail, steps.tail);
    } else if constexpr (Std::tuple_size_v<Dims> == 1) {
        return Crd2Idx(place, dims.head, steps.head);
    } else {
        const auto first = opgen_model::Volume(dims.head);
        return Crd2Idx(place % first, dims.head, steps.head) + Crd2Idx(place / first, dims.tail, steps.tail);
    }
}

template <typename Dims, typename Steps>
struct Layout {
    static constexpr size_t size = opgen_model::Footprint(Dims{}, Steps{}); // 0 unless both are made of Std::Int

    constexpr Layout(const Dims& shape = {}, const Steps& stride = {}) : shape_(shape), stride_(stride) {}
    constexpr uint32_t GetSize() const { return opgen_model::Footprint(shape_, stride_); }
    constexpr Layout layout() const { return *this; }
    template <size_t... dims>
    constexpr auto GetShape() const
    {
        return Pick<dims...>(shape_);
    }
    template <size_t... dims>
    constexpr auto GetStride() const
    {
        return Pick<dims...>(stride_);
    }
    template <typename Place>
    constexpr auto operator()(const Place& place) const
    {
        return Crd2Idx(place, shape_, stride_);
    }

private:
    template <size_t... dims, typename All>
    static constexpr auto Pick(const All& all)
    {
        if constexpr (sizeof...(dims) == 0) {
            return all;
        } else {
            return Std::make_tuple(Std::get<dims>(all)...);
        }
    }

    Dims shape_;
    Steps stride_;
};

template <typename Dims, typename Steps>
constexpr Layout<Dims, Steps> MakeLayout(const Dims& shape, const Steps& stride)
{
    return {shape, stride};
}

template <typename Place, typename Dims, typename Steps>
constexpr auto Crd2Idx(const Place& place, const Layout<Dims, Steps>& layout)
{
    return layout(place);
}

template <typename T>
struct is_layout : std::false_type {};
template <typename Dims, typename Steps>
struct is_layout<Layout<Dims, Steps>> : std::true_type {};
template <typename T>
constexpr bool is_layout_v = is_layout<T>::value;

template <typename T, TPosition position = TPosition::GM, typename LayoutType = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    using LiteType = T;
    using LiteLayoutType = LayoutType;
    static constexpr TPosition tPos = position;

    TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}
    LayoutType& GetLayout() { return layout_; }
    const LayoutType& GetLayout() const { return layout_; }
    void SetLayout(const LayoutType& layout) { layout_ = layout; }
    auto GetShape() const { return layout_.GetShape(); }
    auto GetStride() const { return layout_.GetStride(); }

private:
    LayoutType layout_;
};

template <typename T, TPosition position, typename LayoutType>
TensorTrait<T, position, LayoutType> MakeTensorTrait(const LayoutType& layout)
{
    return layout;
}

template <typename T>
constexpr bool is_tensorTrait_v = !std::is_same_v<T, PrimT<T>>;
template <typename T>
using is_tensorTrait = std::bool_constant<is_tensorTrait_v<T>>;

template <typename T, TPosition position, typename LayoutType>
class ShapedTensor<TensorTrait<T, position, LayoutType>> {
    using Trait = TensorTrait<T, position, LayoutType>;

public:
    Trait& GetTensorTrait() { return trait_; }
    const Trait& GetTensorTrait() const { return trait_; }
    void SetTensorTrait(const Trait& trait) { trait_ = trait; }
    const LayoutType& GetLayout() const { return trait_.GetLayout(); }
    auto GetShape() const { return trait_.GetShape(); }
    auto GetStride() const { return trait_.GetStride(); }

private:
    Trait trait_;
};

inline uint64_t GetShapeSize(const ShapeInfo& info)
{
    uint64_t size = 1;
    for (int dim = 0; dim < info.shapeDim; ++dim) {
        size *= info.shape[dim];
    }
    return size;
}

} // namespace AscendC
