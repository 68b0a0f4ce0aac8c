#pragma once

#include <cstdint>
#include <map>

namespace opgen_model {

// The latest value given to each byte of an address space, kept as disjoint ranges [begin, end).
template <typename Value>
class RangeMap {
public:
    void Assign(int64_t begin, int64_t end, const Value& value)
    {
        auto next = ranges_.upper_bound(begin);
        if (next != ranges_.end() && next->first == end && next->second.begin == begin) {
            next->second.value = value;
            return;
        }
        if (next != ranges_.end() && next->second.begin < begin) {
            ranges_.emplace_hint(next, begin, next->second);
        }
        while (next != ranges_.end() && next->first <= end) {
            next = ranges_.erase(next);
        }
        if (next != ranges_.end() && next->second.begin < end) {
            next->second.begin = end;
        }
        ranges_.emplace_hint(next, end, Range{begin, value});
    }

    // Calls visit(begin, end, value) for each stored range, clipped to the one given.
    template <typename Visitor>
    void Visit(int64_t begin, int64_t end, Visitor visit) const
    {
        for (auto it = ranges_.upper_bound(begin); it != ranges_.end() && it->second.begin < end; ++it) {
            visit(it->second.begin > begin ? it->second.begin : begin, it->first < end ? it->first : end,
                it->second.value);
        }
    }

    void Clear() { ranges_.clear(); }

private:
    struct Range {
        int64_t begin;
        Value value;
    };
    std::map<int64_t, Range> ranges_; // by end
};

} // namespace opgen_model
