// Shapes that travel in GM: the tables of tensor lists, and the shapes that a kernel reports for its outputs.
#include <algorithm>
#include <cstring>

#include "launch.h"
#include "numbers.h"

namespace opgen_model {

namespace {

constexpr int64_t SLOT_WORDS = 9;
constexpr uint64_t UINT64_FLAG = uint64_t{1} << 31;

// Reads a table that a program built for itself, laid out as in MapList.
const Region& DecodeList(Call call, const void* table)
{
    const Global at = Locate(table);
    const auto word = [&](uint64_t index) {
        const Global place{at.region, at.address + index * sizeof(uint64_t)};
        const Region& region = BoundGm(call, place, sizeof(uint64_t), false);
        uint64_t value;
        uint8_t shadow[sizeof(value)];
        ReadGm(region, place.address - region.data, sizeof(value), reinterpret_cast<uint8_t*>(&value), shadow);
        if (!AllKnown(shadow, sizeof(value))) {
            Fault("uninitialised", call.site,
                Format("%s: word %lld of the list's table holds no value", call.api, static_cast<Long>(index)));
        }
        return value;
    };
    const uint64_t addresses = word(0) / sizeof(uint64_t);
    const uint64_t rank = word(1) & UINT32_MAX;
    const uint64_t pitch = 1 + std::max<uint64_t>(rank, 1);
    // The first member's index may hold the count; else the last member's does, less one.
    const uint64_t count = word(1) >> 32 != 0 ? word(1) >> 32 : (word(addresses - pitch) >> 32) + 1;
    static Region list;
    list.name = machine.regions[at.region].name;
    list.members.clear();
    for (uint64_t i = 0; i < count; ++i) {
        Member& member = list.members.emplace_back(Member{reinterpret_cast<uint8_t*>(word(addresses + i)), {}});
        for (uint64_t dim = 0; dim < rank; ++dim) {
            member.dims.push_back(word(2 + i * pitch + dim));
        }
    }
    return list;
}

const Region& FindList(Call call, const void* table)
{
    if (!machine.chip.Has("tensor_lists")) {
        Fault("unsupported", call.site, Format("%s has no ListTensorDesc", machine.chip.name.c_str()));
    }
    const auto found = std::find_if(machine.regions.begin(), machine.regions.end(),
        [&](const Region& region) { return region.data == table && !region.members.empty(); });
    if (found == machine.regions.end() && program.vetGm != nullptr) {
        return DecodeList(call, table);
    }
    if (found == machine.regions.end()) {
        Fault("gm-bounds", call.site, Format("%s: the ListTensorDesc was not given an input that is a list", call.api));
    }
    return *found;
}

const Member& FindMember(Call call, const Region& list, uint32_t index)
{
    if (index >= list.members.size()) {
        Fault("gm-bounds", call.site,
            Format(
                "%s asks for member %u of %s, which has %zu", call.api, index, list.name.c_str(), list.members.size()));
    }
    return list.members[index];
}

} // namespace

// In words: the byte offset of the addresses; each member's rank and index, then its dims; the addresses.
void MapList(Region& list)
{
    std::vector<uint64_t> words(1);
    for (uint64_t i = 0; i < list.members.size(); ++i) {
        const std::vector<uint64_t>& dims = list.members[i].dims;
        words.push_back(i << 32 | dims.size());
        words.insert(words.end(), dims.begin(), dims.end());
    }
    words[0] = words.size() * sizeof(uint64_t);
    for (const Member& member : list.members) {
        words.push_back(reinterpret_cast<uintptr_t>(member.data));
    }
    list.bytes = static_cast<int64_t>(words.size() * sizeof(uint64_t));
    MapRegion(list);
    std::memcpy(list.data, words.data(), list.bytes);
}

uint32_t ListSize(const void* table, Site site)
{
    return static_cast<uint32_t>(FindList({"ListTensorDesc", site}, table).members.size());
}

void* ListMember(const void* table, uint32_t index, Site site)
{
    const Call call{"GetDataPtr", site};
    return FindMember(call, FindList(call, table), index).data;
}

uint64_t ListShape(const void* table, uint32_t index, uint64_t* dims, Site site)
{
    const Call call{"GetDesc", site};
    const Region& list = FindList(call, table);
    const Member& member = FindMember(call, list, index);
    const size_t rank = list.members[0].dims.size();
    const auto differs = [&](const Member& other) { return other.dims.size() != rank; };
    if (rank == 0 || std::any_of(list.members.begin(), list.members.begin() + index + 1, differs)) {
        Fault("unsupported", site,
            Format("GetDesc cannot find member %u of %s: it needs members of one rank, which is not 0", index,
                list.name.c_str()));
    }
    if (dims == nullptr) {
        FailAssertion("SetShapeAddr comes before GetDesc", site);
    }
    std::copy(member.dims.begin(), member.dims.end(), dims);
    return rank;
}

void ReadReportedShapes()
{
    const auto shapes = std::find_if(machine.regions.begin(), machine.regions.end(),
        [](const Region& region) { return region.role == Region::SHAPES; });
    for (Region& output : machine.regions) {
        if (output.shapeSlot < 0) {
            continue;
        }
        const auto word = [&](int64_t index) {
            const int64_t at = (output.shapeSlot * SLOT_WORDS + index) * 8;
            uint64_t value = 0;
            std::memcpy(&value, shapes->data + at, 8);
            if (!AllKnown(shapes->shadow + at, 8) && value == 0x0101010101010101U * GARBAGE) {
                Fault("unwritten", {},
                    Format("word %lld of the shape of output %s is never written", Long{index}, output.name.c_str()));
            }
            return value;
        };
        const uint64_t rank = word(0) & ~UINT64_FLAG;
        if (rank >= SLOT_WORDS) {
            Fault("range", {}, Format("the kernel gives output %s more than 8 dims", output.name.c_str()));
        }
        double elements = 1; // exact for all that memory can hold, and it cannot wrap around
        for (uint64_t i = 1; i <= rank; ++i) {
            elements *= static_cast<double>(word(i));
            if (word(i) > INT64_MAX) {
                Fault("range", {}, Format("the kernel gives output %s a negative dim", output.name.c_str()));
            }
        }
        const int64_t size = SizeOf(output.type);
        if (elements > output.bytes / size) {
            Fault("gm-bounds", {},
                Format("the kernel gives output %s a shape of %.0f elements, and it has room for %lld",
                    output.name.c_str(), elements, Long{output.bytes / size}));
        }
        output.spareBytes = output.bytes - static_cast<int64_t>(elements) * size;
    }
}

} // namespace opgen_model
