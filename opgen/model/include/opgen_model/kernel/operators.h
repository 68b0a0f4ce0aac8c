// Operators on whole tensors: `c = a * b` takes its length from c, and `bits = a < b` from a.
#pragma once

#include "vector.h"

namespace opgen_model {

// The right side of an operator, which remembers where it was written.
template <typename T>
struct RightSide {
    using Of = RightSide; // so that T is deduced from the left side alone
    RightSide(const AscendC::LocalTensor<T>& tensor, Site where = Site::Here()) : operand(tensor.Strided()), site(where)
    {
    }
    Operand operand;
    Site site;
};

template <typename T>
struct TensorArithmetic {
    using TensorExpression = void;
    void AssignTo(const AscendC::LocalTensor<T>& dst) const
    {
        const bool words = (op == Op::AND || op == Op::OR) && (a.type == Type::I32 || a.type == Type::U32);
        const Type type = words ? Type::U16 : a.type;
        const Operand x{a.at, type}, y{b.at, type};
        Map(call, op, {dst.at, type}, &x, &y, nullptr, First(dst.GetSize() * (words ? 2 : 1)));
    }
    Call call;
    Op op;
    Operand a, b;
};

struct TensorComparison {
    using TensorExpression = void;
    template <typename U>
    void AssignTo(const AscendC::LocalTensor<U>& bits) const
    {
        CompareLanes({"Compare", site}, bits.at, a, &b, nullptr, relation, First(count));
    }
    Site site;
    Relation relation;
    Operand a, b;
    int64_t count;
};

} // namespace opgen_model

namespace AscendC {

#define OPGEN_ARITHMETIC(symbol, Name, op) \
    template <typename T> \
    opgen_model::TensorArithmetic<T> operator symbol( \
        const LocalTensor<T>& a, typename opgen_model::RightSide<T>::Of b) \
    { \
        return {{#Name, b.site}, opgen_model::Op::op, a.Strided(), b.operand}; \
    }
OPGEN_ARITHMETIC(+, Add, ADD)
OPGEN_ARITHMETIC(-, Sub, SUB)
OPGEN_ARITHMETIC(*, Mul, MUL)
OPGEN_ARITHMETIC(/, Div, DIV)
OPGEN_ARITHMETIC(&, And, AND)
OPGEN_ARITHMETIC(|, Or, OR)
#undef OPGEN_ARITHMETIC

#define OPGEN_COMPARISON(symbol, relation) \
    template <typename T> \
    opgen_model::TensorComparison operator symbol(const LocalTensor<T>& a, typename opgen_model::RightSide<T>::Of b) \
    { \
        return {b.site, opgen_model::Relation::relation, a.Strided(), b.operand, a.GetSize()}; \
    }
OPGEN_COMPARISON(<, LT)
OPGEN_COMPARISON(>, GT)
OPGEN_COMPARISON(==, EQ)
OPGEN_COMPARISON(<=, LE)
OPGEN_COMPARISON(>=, GE)
OPGEN_COMPARISON(!=, NE)
#undef OPGEN_COMPARISON

} // namespace AscendC
