// What a tiling function can ask about the chip.
#pragma once

#include <cstdint>

namespace fe {
class PlatFormInfos {
public:
    uint32_t version = 0, vectorCores = 0, cubeCores = 0, systemWorkspace = 0;
    uint64_t ubBytes = 0, l2Bytes = 0;
};
} // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, RESERVED_VERSION = 99999 };

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* info) : info_(info) {}
    uint32_t GetCoreNum() const { return info_->vectorCores; }
    uint32_t GetCoreNumAiv() const { return info_->vectorCores; }
    uint32_t GetCoreNumAic() const { return info_->cubeCores; }
    uint32_t GetLibApiWorkSpaceSize() const { return info_->systemWorkspace; }
    SocVersion GetSocVersion() const { return static_cast<SocVersion>(info_->version); }
    // The memories of the cube unit are not modelled, and have size 0.
    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const
    {
        size = type == CoreMemType::UB ? info_->ubBytes : type == CoreMemType::L2 ? info_->l2Bytes : 0;
    }

private:
    fe::PlatFormInfos* info_;
};

} // namespace platform_ascendc
