// The chip's figures. They need no part of the runtime, unless they are asked for by name.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace fe {
class PlatFormInfos;
}

namespace opgen_model {
namespace platform {
bool FindResource(const fe::PlatFormInfos& info, const std::string& label, const std::string& key, std::string& value);
} // namespace platform
} // namespace opgen_model

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
public:
    uint32_t GetCoreNum() const { return cores; }
    uint32_t GetCoreNumWithLock() const { return cores; }
    uint32_t GetCoreNumByType(const std::string& type) const { return type == "VectorCore" ? vectorCores : cubeCores; }
    void GetLocalMemSize(const LocalMemType& type, uint64_t& size) const
    {
        size = type < LocalMemType::RESERVED ? bytes[static_cast<int>(type)] : 0;
    }
    bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const
    {
        return opgen_model::platform::FindResource(*this, label, key, value);
    }
    bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value) const
    {
        return GetPlatformRes(label, key, value);
    }

    // Reads the text that opgen/model/chip_facts.py writes.
    static PlatFormInfos OpgenRead(const char* text)
    {
        PlatFormInfos info;
        int used = 0;
        std::sscanf(text, "%31[^,],%31[^,],%u,%u,%u,%u,%u,%u%n", info.chip, info.family, &info.version, &info.arch,
            &info.cores, &info.vectorCores, &info.cubeCores, &info.systemWorkspace, &used);
        char* rest = const_cast<char*>(text) + used;
        for (uint64_t& size : info.bytes) {
            size = *rest == ',' ? std::strtoull(rest + 1, &rest, 10) : 0;
        }
        return info;
    }
    // The chip of the call in hand, or else the one that the program was started for.
    static PlatFormInfos& OpgenCurrent()
    {
        static PlatFormInfos current = OpgenRead(std::getenv("OPGEN_PLATFORM") ? std::getenv("OPGEN_PLATFORM") : "");
        return current;
    }

    char chip[32] = {}, family[32] = {};
    uint32_t version = 0, arch = 0, cores = 0, vectorCores = 0, cubeCores = 0, systemWorkspace = 0;
    uint64_t bytes[9] = {}; // in the order of CoreMemType
};

} // namespace fe
