// Dumps through raw pointers, clocks, and the marks of the profiler. Included by debug.h.
#pragma once

namespace opgen_model::debug {

// `memory` is GM where the call does not name one, and then only GM and UB can be told from the address.
void DumpRaw(Call call, AscendC::Hardware memory, const void* address, Type type, uint32_t label, int64_t count);
// It only ever grows, and says nothing of the chip's time.
int64_t ReadClock();
void PrintStamp(uint32_t label);
void Trap(Site site);

} // namespace opgen_model::debug

#define OPGEN_RAW_DUMP(name, memory) \
    template <typename T> \
    void name(T* address, uint32_t label, uint32_t count, OPGEN_SITE) \
    { \
        if constexpr (opgen_model::debug::ENABLED) { \
            opgen_model::debug::DumpRaw({#name, site}, AscendC::Hardware::memory, address, \
                opgen_model::TypeOf<std::remove_cv_t<T>>(), label, count); \
        } \
    }
OPGEN_RAW_DUMP(asc_dump, GM)
OPGEN_RAW_DUMP(asc_dump_gm, GM)
OPGEN_RAW_DUMP(asc_dump_ubuf, UB)
OPGEN_RAW_DUMP(asc_dump_l1buf, L1)
OPGEN_RAW_DUMP(asc_dump_cbuf, L0C)
#undef OPGEN_RAW_DUMP

inline void asc_time_stamp([[maybe_unused]] uint32_t label)
{
#ifdef ASCENDC_TIME_STAMP_ON
    opgen_model::debug::PrintStamp(label);
#endif
}

// These mark places for the profiler, and change no result.
inline void asc_prof_start() {}
inline void asc_prof_stop() {}
#define TRACE_START(...)
#define TRACE_STOP(...)

namespace AscendC {

inline void MetricsProfStart() {}
inline void MetricsProfStop() {}
inline void PrintTimeStamp(uint32_t label) { asc_time_stamp(label); }
inline int64_t GetSystemCycle() { return opgen_model::debug::ReadClock(); }
inline void Trap(OPGEN_SITE) { opgen_model::debug::Trap(site); }

} // namespace AscendC
