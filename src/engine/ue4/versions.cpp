#include "engine/ue4/versions.hpp"

#include "base/log.hpp"
#include "engine/lookup.hpp"
#include "engine/strings.hpp"
#include "os/system.hpp"

#include <algorithm>
#include <vector>

namespace uthunk::engine::ue4 {
namespace {

std::vector<const Layout*> tables_of(std::uint32_t versions) {
    std::vector<const Layout*> tables;
    for (std::size_t index = 0; index < stock_layouts().size(); ++index) {
        if ((versions >> index & 1U) != 0) {
            tables.push_back(&stock_layouts()[index]);
        }
    }
    return tables;
}

template <class... Flags>
int count_true(Flags... flags) {
    return (0 + ... + static_cast<int>(flags));
}

// Empty if the game has no function of the usual signature for it.
std::string told_version() {
    const Function function(try_find(Cast::function, "/Script/Engine.KismetSystemLibrary:GetEngineVersion"));
    const Property result = function ? function.first_property() : Property();
    std::string text;
    if (result && result.is(Cast::string) && result.offset() == 0 && !result.next()) {
        TArray string;
        process_event(function.owner().default_object().address(), function.address(), &string);
        read_string(&string, text);
        release(string.data);
    }
    return text;
}

} // namespace

std::uint32_t bit_of(const Layout& stock) {
    return 1U << (&stock - stock_layouts().data());
}

std::uint32_t possible_versions(const Layout& measured, const ValueSizes& sizes) {
    const auto fit = [&](const Layout& stock) {
        return count_true(stock.property.is_object == measured.property.is_object,
                          (stock.major == 5) == (sizes.vector == 24),
                          (std::pair{stock.major, stock.minor} < std::pair{4, 23}) ==
                              measured.names.in_array);
    };
    const int best = fit(*std::ranges::max_element(stock_layouts(), {}, fit));
    std::uint32_t versions = 0;
    for (const Layout& stock : stock_layouts()) {
        versions |= fit(stock) == best ? bit_of(stock) : 0;
    }
    return versions;
}

const Layout& nearest_version(std::uint32_t versions, const Layout& measured, const ValueSizes& sizes) {
    return *std::ranges::max(tables_of(versions), {}, [&](const Layout* stock) {
        const Layout table = os::is_windows ? *stock : with_itanium_abi(*stock);
        const std::pair version{table.major, table.minor};
        // Studios move the later ones often, so those only break ties.
        return std::tuple{count_true(table.item.object == measured.item.object,
                                     table.item.serial == measured.item.serial,
                                     table.property.next == measured.property.next,
                                     table.field_class_name == measured.field_class_name,
                                     table.enumeration.split == measured.enumeration.split,
                                     table.frame.property_chain == measured.frame.property_chain,
                                     table.serial_counter == measured.serial_counter,
                                     (version < std::pair{4, 15}) == measured.enumeration.has_byte_values,
                                     (version >= std::pair{5, 4}) == (sizes.text == 16)),
                          table.type.interfaces == measured.type.interfaces,
                          -std::abs(table.slots.process_event - measured.slots.process_event), version};
    });
}

std::string name_versions(std::uint32_t versions) {
    const std::vector<const Layout*> tables = tables_of(versions);
    return fmt::format("{}.{} to {}.{}", tables.front()->major, tables.front()->minor, tables.back()->major,
                       tables.back()->minor);
}

void ask_for_version(Engine& engine) {
    const std::string told = told_version();
    Layout& layout = engine.layout;
    for (const Layout* table : tables_of(engine.possible_versions)) {
        if (!told.starts_with(fmt::format("{}.{}.", table->major, table->minor))) {
            continue;
        }
        if (engine.version_is_given && (table->major != layout.major || table->minor != layout.minor)) {
            fail("version {}.{} is given, but the game calls itself '{}'", layout.major, layout.minor, told);
        }
        layout.major = table->major;
        layout.minor = table->minor;
        layout.dead_item_flags = table->dead_item_flags;
        engine.possible_versions = bit_of(*table);
    }
}

} // namespace uthunk::engine::ue4
