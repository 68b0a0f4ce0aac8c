// What a tiling function, or a program that launches kernels itself, can ask about the chip.
#pragma once

#include "platform/platform_infos_def.h"
#include "platform/soc_spec.h"

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

// clang-format off
enum class SocVersion {
    ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND950, ASCEND910_55, ASCEND910_95 = ASCEND950, AS31XM1,
    ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93, BS9SX1A, BS9SX2A, HI3796CV300CS,
    HI3796CV300ES, MC61AM21A, MC62, SD3403, KIRINX90, KIRIN9030, MC32DM11A, ASCEND350, RESERVED_VERSION = 99999
};
// clang-format on

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* info) : info_(info) {}
    uint32_t GetCoreNum() const { return info_->cores; }
    uint32_t GetCoreNumAiv() const { return info_->vectorCores; }
    uint32_t GetCoreNumAic() const { return info_->cubeCores; }
    // Only the 310P has vector cores beside its AI cores: seven beside eight, and eight beside ten.
    uint32_t GetCoreNumVector() const
    {
        return GetSocVersion() != SocVersion::ASCEND310P ? 0 : info_->cubeCores > 8 ? 8 : 7;
    }
    uint32_t GetLibApiWorkSpaceSize() const { return info_->systemWorkspace; }
    SocVersion GetSocVersion() const { return static_cast<SocVersion>(info_->version); }
    NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(info_->arch); }
    uint32_t GetVecRegLen() const { return GetCurNpuArch() == NpuArch::DAV_3510 ? 256 : 0; }
    void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192 << static_cast<int>(size); }

    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const
    {
        size = type < CoreMemType::RESERVED ? info_->bytes[static_cast<int>(type)] : 0;
        if (GetSocVersion() == SocVersion::ASCEND910B && (type == CoreMemType::UB || type == CoreMemType::L1)) {
            size -= 256;
        }
        size -= type == CoreMemType::UB ? reserved_ : 0;
    }

    // The blocks of a mixed kernel that give this many vector cores, or 0 if it has too few cube cores for them.
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
    {
        const uint32_t ratio = cubeCores == 0 || vectorCores < cubeCores ? 1 : vectorCores / cubeCores;
        const uint32_t blocks = (slices + ratio - 1) / ratio;
        return ratio == 2 && blocks > cubeCores ? 0 : blocks;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const
    {
        return CalcTschNumBlocks(slices, cubeCores, vectorCores);
    }

private:
    fe::PlatFormInfos* info_;
    uint32_t reserved_ = 0;
};

class PlatformAscendCManager {
public:
    // It is the chip that the model runs, whichever is named.
    static PlatformAscendC* GetInstance(const char* = nullptr)
    {
        static PlatformAscendC instance(&fe::PlatFormInfos::OpgenCurrent());
        return &instance;
    }
};

} // namespace platform_ascendc
