// What the library routines share. A routine is modelled by its meaning: it reads its operands whole, computes, and
// writes its results. Reading and writing make the checks.
#pragma once

#include <cmath>
#include <vector>

#include "../kernel/lanes.h"
#include "opgen_model/scratch_sizes.h"

namespace opgen_model::routine {

// A number that knows whether it came from real data. It does not, until it is given a value.
struct Real {
    float value = 0;
    bool known = false;
    Real() = default;
    Real(float number, bool isKnown = true) : value(number), known(isKnown) {}
};
using Reals = std::vector<Real>;

inline Real operator+(Real a, Real b) { return {a.value + b.value, a.known && b.known}; }
inline Real operator-(Real a, Real b) { return {a.value - b.value, a.known && b.known}; }
inline Real operator*(Real a, Real b) { return {a.value * b.value, a.known && b.known}; }
inline Real operator/(Real a, Real b) { return {a.value / b.value, a.known && b.known}; }
inline Real Max(Real a, Real b) { return {Larger(a.value, b.value), a.known && b.known}; }
inline Real Min(Real a, Real b) { return {Smaller(a.value, b.value), a.known && b.known}; }
inline Real Exp(Real a) { return {std::exp(a.value), a.known}; }
inline Real Sqrt(Real a) { return {std::sqrt(a.value), a.known}; }
inline Real Rounded(Type type, Real a) { return {RoundTo(type, a.value), a.known}; }

// Combines term(0) to term(count - 1) pairwise, as the vector unit does.
template <typename Term, typename Combine>
Real Pairwise(int64_t count, Term term, Combine combine)
{
    Reals terms(count);
    for (int64_t i = 0; i < count; ++i) {
        terms[i] = term(i);
    }
    for (int64_t step = 1; step < count; step *= 2) {
        for (int64_t i = 0; i + step < count; i += 2 * step) {
            terms[i] = combine(terms[i], terms[i + step]);
        }
    }
    return terms.front();
}

template <typename Term>
Real Total(int64_t count, Term term)
{
    return Pairwise(count, term, [](Real a, Real b) { return a + b; });
}

// An element of any type, with its shadow.
struct Cell {
    uint64_t bits = 0, shadow = 0;
};
using Cells = std::vector<Cell>;

inline Cell Known(uint64_t bits) { return {bits, ~uint64_t{0}}; }
inline bool IsKnown(Cell cell) { return cell.shadow == ~uint64_t{0}; }

// In bytes: what a routine cannot work without, the least that the manual allows, and the most that it touches. It
// spreads that over so many `pieces` of whatever space it gets.
struct Need {
    int64_t least, stated, most, pieces = 1;
};
inline Need AtLeast(int64_t least, sizes::Span span) { return {least, span.least, span.most}; }
inline Need AllOf(sizes::Span span) { return AtLeast(span.least, span); }

constexpr std::initializer_list<Type> REALS = {Type::F16, Type::F32};

class Routine {
public:
    explicit Routine(Call made) : call(made) {}

    // Tells whether the routine is to run: not on a cube core, nor on one that a sampled launch has sent to sleep, nor
    // where only the time counts. That goes by the `elements` of its largest operand.
    bool Begin(Type type, std::initializer_list<Type> types, std::initializer_list<Operand> results, int64_t elements);
    bool Runs(Type type, std::initializer_list<Operand> results, int64_t elements) const;

    // Two operands may start at the same address. If that is only tolerated, it works but the manual forbids it.
    void Allow(const Operand& a, const Operand& b);
    void Tolerate(const Operand& a, const Operand& b);
    // Checks that no result overlaps another operand.
    void Claim(const char* role, Local at, int64_t bytes, bool write);
    // Lets results overlap what has been read so far.
    void ForgetSources();

    Reals Read(const char* role, const Operand& from, int64_t count);
    Cells ReadCells(const char* role, const Operand& from, int64_t count);
    void Write(const char* role, const Operand& to, const Reals& values, Pipe pipe = Pipe::V);
    void WriteCells(const char* role, const Operand& to, const Cells& cells, Pipe pipe = Pipe::V);
    // Checks a result's bounds, for a routine whose sources do not limit its size.
    void Bound(const char* role, const Operand& to, int64_t count) const;
    // Overwrites a source with nothing that the caller can use, except where a result lies.
    void Spoil(const char* role, const Operand& source, int64_t count);
    // The space is either given or left unallocated. It comes last, to be checked against every operand.
    void UseScratch(const Local* scratch, Need need);

    void Require(bool holds, const char* rule, const char* kind = "range") const;
    void RequireWithin(const char* what, int64_t value, int64_t least, int64_t most = UINT32_MAX >> 8) const;
    void RequireWholeBlocks(const char* what, int64_t count, Type type) const;
    // A flag that the routine sets and waits for.
    void Order(Pipe from, Pipe to) const;

    const Call call;
    bool sameAsOnA2 = false; // it is modelled on this chip, though routines at large are not

private:
    struct Span {
        const char* role;
        int64_t begin, bytes;
        bool write;
    };
    void Use(const char* role, const Operand& operand, int64_t count, bool write, Pipe pipe = Pipe::V);
    void PoisonScratch(const Local& scratch, int64_t begin, int64_t bytes);

    std::vector<Span> spans_;
    std::vector<int64_t> allowed_, tolerated_;
};

// The elements from the start of the first row to the end of the last.
constexpr int64_t Reach(int64_t rows, int64_t pitch, int64_t length) { return (rows - 1) * pitch + length; }
// The elements of a tensor.
int64_t CountOf(const Operand& operand);
inline int64_t CountOf(const Operand& operand, int64_t given)
{
    return given == WHOLE_SOURCE ? CountOf(operand) : given;
}
// An elementwise routine works in so many copies of at least 32 elements, and the manual asks for 256 bytes of each.
Need InCopies(int64_t copies, Type type, int64_t count);

} // namespace opgen_model::routine
