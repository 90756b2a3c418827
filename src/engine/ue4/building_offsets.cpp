#include "engine/ue4/building_offsets.hpp"

#include "engine/sets.hpp"

namespace uthunk::engine::discovery {
namespace {

constexpr int set_bytes = Set::size_in_memory;
constexpr int array_bytes = sizeof(TArray);

// A set has one bit for each of its slots, and no free slot until something is removed.
bool looks_like_growing_set(Address owner, int at) {
    const auto slots = peek<TArray>(owner, at);
    return is_well_formed(slots) && peek<std::int32_t>(owner, at + 0x28) == slots.count &&
           peek<std::int32_t>(owner, at + 0x30) == -1;
}

void measure_for_functions(Findings& findings, const Landmarks& known) {
    Layout& layout = findings.layout;
    Layout::Building& building = layout.building;
    const auto first = peek<Address>(known.guid_struct, layout.structure.properties);
    findings.measure_optional(building.chain_heads, {layout.structure.script, layout.structure.end - 8},
                              [&](int at) { return peek<Address>(known.guid_struct, at) == first; });
    findings.measure_optional(
        building.chain_links, {layout.property.flags, layout.property.end - 8},
        [&](int at) { return peek<Address>(first, at) == peek<Address>(first, layout.property.next); });
    findings.measure_optional(building.param_count, {layout.function.flags + 4, layout.function.exec, 2},
                              [&](int at) {
                                  return peek<std::uint8_t>(known.string_length, at) == 2 &&
                                         peek<std::uint16_t>(known.string_length, at + 4) == array_bytes;
                              });

    const auto library = peek<Address>(known.string_length, layout.object.outer);
    const int last_set = layout.type.interfaces - set_bytes;
    const int behind_name = (layout.names.size + 7) / 8 * 8;
    findings.measure_optional(building.function_map, {layout.type.default_object + 8, last_set}, [&](int at) {
        const auto function = peek<Address>(peek<Address>(library, at), behind_name);
        return looks_like_growing_set(library, at) && peek<Address>(function, layout.object.outer) == library;
    });
    findings.measure_optional(
        building.function_cache, {building.function_map + set_bytes, last_set},
        [&](int at) { return building.function_map != 0 && looks_like_growing_set(library, at); });
    if (layout.property.is_object) {
        findings.insist(building.field_constructor, 0);
    } else { // It is an FFieldClass's only pointer to code.
        findings.measure_optional(
            building.field_constructor, {layout.field_class_cast_flags + 8, 0x40}, [&](int at) {
                return findings.image.is_code(peek<Address>(peek<Address>(first, layout.property.type), at));
            });
    }
}

void measure_for_classes(Findings& findings, const NameTable& names, const Landmarks& known) {
    Layout& layout = findings.layout;
    Layout::Building& building = layout.building;
    const auto root = peek<Address>(known.plain_object, layout.object.type);
    const auto is_code_at = [&](int at) { return findings.image.is_code(peek<Address>(root, at)); };
    // The builder also replaces ClassAddReferencedObjects, which is the third of these.
    findings.measure_optional(building.constructor, {layout.structure.end, layout.type.flags}, [&](int at) {
        return !is_code_at(at - 8) && is_code_at(at) && is_code_at(at + 16);
    });
    const Range behind_flags{layout.type.cast_flags + 8, layout.type.default_object - 4};
    findings.measure_optional(building.within, behind_flags,
                              [&](int at) { return peek<Address>(root, at) == root; });
    findings.measure_optional(building.config_name, {behind_flags.first, behind_flags.last, 4}, [&](int at) {
        return at >= building.within + 8 && names.is(root + static_cast<Address>(at), "Engine");
    });
    // It lies between two arrays, the second of which ends the class.
    const int end = peek<std::int32_t>(known.class_class, layout.structure.size) - array_bytes;
    const int start = layout.type.interfaces + array_bytes;
    findings.measure_optional(building.token_stream, {start, start}, [&](int at) {
        return end - at >= 8 && end - at <= 0x60 && is_well_formed(peek<TArray>(root, end));
    });
}

} // namespace

void measure_building_members(Findings& findings, const NameTable& names, const Landmarks& known) {
    measure_for_functions(findings, known);
    measure_for_classes(findings, names, known);
}

} // namespace uthunk::engine::discovery
