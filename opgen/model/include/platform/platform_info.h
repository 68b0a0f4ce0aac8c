// The chip's figures where there is no context to ask, as in InferShape.
#pragma once

#include "platform/platform_infos_def.h"

namespace fe {

struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
    struct {
        uint32_t ai_core_cnt, vector_core_cnt;
        uint64_t l2_size;
    } soc_info;
    struct {
        uint64_t l0_a_size, l0_b_size, l0_c_size, l1_size, ub_size;
    } ai_core_spec;
};

struct OptionalInfo {
    std::string soc_version;
    uint32_t ai_core_num = 0;
};

class OptionalInfos {
public:
    bool Init() { return true; }
    std::string GetSocVersion() const { return PlatFormInfos::OpgenCurrent().chip; }
    uint32_t GetAICoreNum() const { return PlatFormInfos::OpgenCurrent().cubeCores; }
};

class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance()
    {
        static PlatformInfoManager instance;
        return instance;
    }
    static PlatformInfoManager& GeInstance() { return Instance(); }
    uint32_t InitializePlatformInfo() { return 0; }
    uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos& info, OptionalInfos&)
    {
        info = PlatFormInfos::OpgenCurrent();
        return 0;
    }
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional)
    {
        const PlatFormInfos& chip = PlatFormInfos::OpgenCurrent();
        const auto size = [&](LocalMemType type) { return chip.bytes[static_cast<int>(type)]; };
        info.str_info.short_soc_version = chip.family;
        info.soc_info = {chip.cubeCores, chip.vectorCores, size(LocalMemType::L2)};
        info.ai_core_spec = {size(LocalMemType::L0_A), size(LocalMemType::L0_B), size(LocalMemType::L0_C),
            size(LocalMemType::L1), size(LocalMemType::UB)};
        optional.soc_version = chip.chip;
        optional.ai_core_num = chip.cubeCores;
        return 0;
    }
};

} // namespace fe
