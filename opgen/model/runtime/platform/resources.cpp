// The chip's figures by the labels and keys of the toolkit's platform files.
#include "tiling/platform/platform_ascendc.h"

namespace opgen_model::platform {

bool FindResource(const fe::PlatFormInfos& info, const std::string& label, const std::string& key, std::string& value)
{
    using platform_ascendc::CoreMemType;
    const auto size = [&](CoreMemType type) { return std::to_string(info.bytes[static_cast<int>(type)]); };
    const bool apart = info.vectorCores != info.cubeCores;
    const struct {
        const char *label, *key;
        std::string value;
    } resources[] = {
        {"version", "SoC_version", info.chip},
        {"version", "Short_SoC_version", info.family},
        {"version", "NpuArch", std::to_string(info.arch)},
        {"SoCInfo", "ai_core_cnt", std::to_string(info.cubeCores)},
        {"SoCInfo", "cube_core_cnt", std::to_string(info.cubeCores)},
        {"SoCInfo", "vector_core_cnt", std::to_string(info.vectorCores)},
        {"SoCInfo", "core_type_list", apart ? "CubeCore,VectorCore" : "AICore,VectorCore"},
        {"SoCInfo", "l2_size", size(CoreMemType::L2)},
        {"AICoreSpec", "l0_a_size", size(CoreMemType::L0_A)},
        {"AICoreSpec", "l0_b_size", size(CoreMemType::L0_B)},
        {"AICoreSpec", "l0_c_size", size(CoreMemType::L0_C)},
        {"AICoreSpec", "l1_size", size(CoreMemType::L1)},
        {"AICoreSpec", "ub_size", size(CoreMemType::UB)},
        {"AICoreSpec", "fb0_size", size(CoreMemType::FB)},
        {"AICoreSpec", "bt_size", size(CoreMemType::BT)},
        {"AICoreSpec", "ubblock_size", "32"},
    };
    for (const auto& resource : resources) {
        if (label == resource.label && key == resource.key) {
            value = resource.value;
            return true;
        }
    }
    return false;
}

} // namespace opgen_model::platform
