// Reads the description of the chip.
#include <istream>

#include "machine.h"
#include "numbers.h"

namespace opgen_model {

Machine machine __attribute__((init_priority(101))); // a program's own static constructors may make ACL calls

void ReadChipLine(const std::string& key, std::istream& line)
{
    const auto word = [&] {
        std::string text;
        line >> text;
        return text;
    };
    Chip& chip = machine.chip;
    if (key == "chip") {
        line >> chip.name >> chip.cores >> chip.ubBytes >> chip.ubSafeBytes >> chip.eventIds;
        for (std::string trait; line >> trait;) {
            chip.traits.insert(trait);
        }
        saturateHalf = chip.Has("saturating_half");
    } else if (key == "api") {
        uint32_t& types = chip.apiTypes[word()];
        for (std::string type; line >> type;) {
            types |= 1u << static_cast<int>(ParseType(type));
        }
    } else if (key == "cast") {
        const Type from = ParseType(word());
        uint32_t& modes = chip.castModes[{from, ParseType(word())}];
        for (std::string mode; line >> mode;) {
            modes |= 1u << static_cast<int>(ParseRounding(mode));
        }
    }
}

} // namespace opgen_model
