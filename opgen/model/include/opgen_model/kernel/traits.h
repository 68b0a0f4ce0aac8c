// The toolkit's stand-ins for the standard library, and its questions about types.
#pragma once

#include <utility>

#include "types.h"

namespace AscendC {

namespace Std {

#define OPGEN_TRANSFORM(name) using std::name, std::name##_t;
#define OPGEN_QUESTION(name) using std::name, std::name##_v;
// clang-format off
OPGEN_TRANSFORM(add_const) OPGEN_TRANSFORM(add_cv) OPGEN_TRANSFORM(add_volatile) OPGEN_TRANSFORM(add_pointer)
OPGEN_TRANSFORM(add_lvalue_reference) OPGEN_TRANSFORM(add_rvalue_reference) OPGEN_TRANSFORM(conditional)
OPGEN_TRANSFORM(decay) OPGEN_TRANSFORM(enable_if) OPGEN_TRANSFORM(remove_const) OPGEN_TRANSFORM(remove_cv)
OPGEN_TRANSFORM(remove_extent) OPGEN_TRANSFORM(remove_pointer) OPGEN_TRANSFORM(remove_reference)
OPGEN_TRANSFORM(remove_volatile)
OPGEN_QUESTION(is_array) OPGEN_QUESTION(is_base_of) OPGEN_QUESTION(is_class) OPGEN_QUESTION(is_const)
OPGEN_QUESTION(is_convertible) OPGEN_QUESTION(is_function) OPGEN_QUESTION(is_lvalue_reference)
OPGEN_QUESTION(is_pointer) OPGEN_QUESTION(is_reference) OPGEN_QUESTION(is_rvalue_reference) OPGEN_QUESTION(is_same)
OPGEN_QUESTION(is_union) OPGEN_QUESTION(is_void)
#undef OPGEN_TRANSFORM
#undef OPGEN_QUESTION
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::declval, std::forward, std::move;
using std::index_sequence, std::index_sequence_for, std::make_index_sequence;
// clang-format on

template <size_t value>
using Int = integral_constant<size_t, value>;
template <typename T>
using remove_cvref = remove_cv<remove_reference_t<T>>;
template <typename T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <typename T, typename... Choices>
constexpr bool is_one_of_v = (is_same_v<T, Choices> || ...);
template <typename T, typename... Choices>
using is_one_of = bool_constant<is_one_of_v<T, Choices...>>;

template <typename T>
constexpr bool is_floating_point_v = std::is_floating_point_v<T> || is_same_v<remove_cv_t<T>, half>;
template <typename T>
using is_floating_point = bool_constant<is_floating_point_v<T>>;

template <typename T>
struct is_integral : std::is_integral<T> {};
template <typename T, T value>
struct is_integral<integral_constant<T, value>> : true_type {};
template <typename T>
constexpr bool is_integral_v = is_integral<T>::value;

template <typename A, typename B>
constexpr auto min(const A& a, const B& b)
{
    return a < b ? a : b;
}

template <typename A, typename B>
constexpr auto max(const A& a, const B& b)
{
    return a > b ? a : b;
}

template <typename... Types>
class tuple {};

template <typename Head, typename... Rest>
class tuple<Head, Rest...> {
public:
    constexpr tuple() : head(), tail() {}
    constexpr tuple(const Head& first, const Rest&... rest) : head(first), tail(rest...) {}
    template <typename... Others>
    constexpr tuple& operator=(const tuple<Others...>& other)
    {
        head = other.head;
        tail = other.tail;
        return *this;
    }

    Head head;
    tuple<Rest...> tail;
};

template <typename T>
struct is_tuple : false_type {};
template <typename... Types>
struct is_tuple<tuple<Types...>> : true_type {};
template <typename T>
constexpr bool is_tuple_v = is_tuple<remove_cv_t<T>>::value;

template <typename T>
struct tuple_size;
template <typename T>
struct tuple_size<const T> : tuple_size<T> {};
template <typename... Types>
struct tuple_size<tuple<Types...>> : Int<sizeof...(Types)> {};
template <typename T>
constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t index, typename Tuple>
struct tuple_element : tuple_element<index - 1, decltype(Tuple::tail)> {};
template <typename Tuple>
struct tuple_element<0, Tuple> {
    using type = decltype(Tuple::head);
};

template <size_t index, typename Tuple, typename = enable_if_t<is_tuple_v<remove_reference_t<Tuple>>>>
constexpr auto& get(Tuple&& values)
{
    if constexpr (index == 0) {
        return values.head;
    } else {
        return get<index - 1>(values.tail);
    }
}

template <typename... Types>
constexpr tuple<decay_t<Types>...> make_tuple(Types&&... values)
{
    return {values...};
}

template <typename... Types>
constexpr tuple<Types&...> tie(Types&... values)
{
    return {values...};
}

} // namespace Std

using TrueType = std::true_type;
using FalseType = std::false_type;
template <bool condition, typename Then, typename Else>
struct Conditional : std::conditional<condition, Then, Else> {};
template <typename... Types>
struct Tuple {};

template <typename T, typename... Choices>
constexpr bool SupportType()
{
    return Std::is_one_of_v<T, Choices...>;
}

template <auto value, auto... choices>
constexpr bool SupportEnum()
{
    return ((value == choices) || ...);
}

template <typename T, int... sizes>
constexpr bool SupportBytes()
{
    return ((sizeof(T) == sizes) || ...);
}

template <typename T>
constexpr bool IsHalfByteDataType()
{
    return std::is_same_v<T, int4b_t>;
}

template <typename T>
struct SizeOfBits : std::integral_constant<uint32_t, IsHalfByteDataType<T>() ? 4 : 8 * sizeof(T)> {};

} // namespace AscendC
