// GM and L2. Each serves one request after another at its own rate, so cores that copy together slow one another.
//
// A burst goes in aligned pieces of 128, 256 or 512 bytes, and each costs its whole size. L2 holds lines of 512 bytes
// and drops the oldest. A write stays there until its line is dropped, which is when GM pays for it.
#include <algorithm>

#include "clock.h"

namespace opgen_model::timeline {

namespace {

constexpr int64_t TURN = 8192; // the bytes that one core moves before another has its turn

} // namespace

void MemorySystem::BeginLaunch(int64_t cores)
{
    traffic = {};
    gmFree_ = l2Free_ = 0;
    epoch_ = latest_;
    missLatency_ = costs_.gmLatency + costs_.gmLatencyPerCore * cores;
}

MemorySystem::Line& MemorySystem::LineAt(int64_t address)
{
    const int64_t line = address / LINE;
    if (line / PAGE_LINES != lastPage_) {
        std::unique_ptr<Line[]>& page = pages_[lastPage_ = line / PAGE_LINES];
        if (page == nullptr) {
            page = std::make_unique<Line[]>(PAGE_LINES);
        }
        lastLines_ = page.get();
    }
    return lastLines_[line % PAGE_LINES];
}

void MemorySystem::Touch(
    const Action& copy, int64_t begin, int64_t end, int64_t piece, double now, int core, Load& load)
{
    Line& line = LineAt(begin);
    const uint16_t blocks = (2u << (end - 1) % LINE / 32) - (1u << begin % LINE / 32);
    const bool contended = line.core != core && line.busyUntil > epoch_ + now;
    const double factor = contended ? costs_.sameAddress : 1;
    traffic.contended += contended ? piece : 0;
    line.core = core;
    touched_.push_back(&line);
    if (copy.bypass) {
        load.gm +=
            factor * std::max<double>(piece, costs_.leastPastL2) / (copy.write ? costs_.gmWriteRate : costs_.gmRate);
        load.missed = true;
        (copy.write ? traffic.writtenBack : traffic.missed) += piece;
        return;
    }
    load.l2 += factor * piece / costs_.l2Rate;
    if (copy.write) {
        line.dirty = true;
        traffic.written += piece;
    } else if ((line.blocks & blocks) == blocks) {
        traffic.hit += piece;
    } else {
        load.gm += piece / costs_.gmRate;
        load.missed = true;
        traffic.missed += piece;
    }
    if (line.blocks == 0) {
        held_.push_back(&line);
    }
    line.blocks |= blocks;
    if (held_.size() * LINE > costs_.l2Bytes && held_.size() > 1) {
        Line& oldest = *held_.front();
        held_.pop_front();
        load.gm += oldest.dirty ? LINE / costs_.gmWriteRate : 0;
        traffic.writtenBack += oldest.dirty ? LINE : 0;
        oldest.blocks = 0;
        oldest.dirty = false;
    }
}

Served MemorySystem::Serve(const Action& copy, int64_t address, Cursor& cursor, double now, int core, double portRate)
{
    // Bursts that lie back to back are one to GM, though the core still starts each.
    const auto& [x, y, z] = copy.axes;
    const int64_t joined = x.stride == copy.length ? x.count : 1;
    const int64_t length = copy.length * joined, across = x.count / joined, bursts = across * y.count * z.count;
    const int64_t piece = length <= 128 ? 128 : length <= 256 ? 256 : LINE;
    const double perPiece =
        std::max({costs_.burst, piece / portRate, costs_.burst * joined * std::min(piece, length) / length});
    Load load;
    int64_t pieces = 0;
    touched_.clear();
    while (cursor.burst < bursts && pieces * piece < TURN) {
        const int64_t outer = cursor.burst / across;
        const int64_t start =
            address + cursor.burst % across * x.stride + outer % y.count * y.stride + outer / y.count * z.stride;
        for (; cursor.offset < length && pieces * piece < TURN; ++pieces) {
            const int64_t begin = start + cursor.offset, end = std::min(start + length, (begin | (piece - 1)) + 1);
            Touch(copy, begin, end, piece, now, core, load);
            cursor.offset = end - start;
        }
        if (cursor.offset == length) {
            cursor = {cursor.burst + 1, 0};
        }
    }
    Served served{
        pieces * perPiece, now, load.missed ? missLatency_ : costs_.l2Latency, pieces * piece, cursor.burst == bursts};
    if (load.gm > 0) {
        served.end = gmFree_ = std::max(gmFree_, now) + load.gm;
    }
    if (load.l2 > 0) {
        l2Free_ = std::max(l2Free_, now) + load.l2;
        served.end = std::max(served.end, l2Free_);
    }
    const double until = epoch_ + std::max(served.end, now + served.port) + served.latency;
    latest_ = std::max(latest_, until);
    for (Line* line : touched_) {
        line->busyUntil = until;
    }
    return served;
}

} // namespace opgen_model::timeline
