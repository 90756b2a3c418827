#include "engine/discovery/overrides.hpp"

#include "base/ini.hpp"
#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "base/suggest.hpp"

#include <algorithm>
#include <array>

namespace uthunk::engine {
namespace {

// No engine type is larger, so more is a slip of the keyboard.
constexpr std::int32_t largest_member = 0x1000;

constexpr std::int32_t largest_chunk = 0x400000;

constexpr std::array<std::string_view, 7> address_keys{
    "object_array",          "name_pool",       "allocator", "natives", "construct_object",
    "assemble_token_stream", "unreachable_flag"};

// The constants of Dumper-7's Basic.hpp, with our key for each. Discovery has no use for those without one.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> dumper_keys{
    {{"GObjects", "object_array"},
     {"GNames", "name_pool"},
     {"ProcessEventIdx", "process_event"},
     {"AppendString", ""},
     {"GetNameEntry", ""},
     {"GWorld", ""},
     {"ProcessEvent", ""}}};

// Every key applies to a layout of no version.
bool applies_to(int major, std::string_view key) {
    constexpr std::string_view only_ue3 = " object.state_frame function.native_index property.meta_class ";
    constexpr std::string_view shared =
        " object.flags object.index object.class object.name object.outer field.next struct.super "
        "struct.children"
        " struct.properties struct.size struct.script class.default_object class.interfaces function.flags"
        " function.exec enum.names property.class property.next property.name property.array_dim"
        " property.element_size property.flags property.offset property.end process_event malloc realloc "
        "free tick ";
    const std::string word = fmt::format(" {} ", key);
    return major == 0 || shared.find(word) != std::string_view::npos ||
           (major == 3) == (only_ue3.find(word) != std::string_view::npos);
}

} // namespace

std::vector<LayoutMember> members_of(Layout& layout) {
    Layout::Building& building = layout.building;
    std::vector<LayoutMember> members{{false, "object_array.items", &layout.table.items},
                                      {false, "object_array.count", &layout.table.count},
                                      {false, "object_array.chunk_size", &layout.table.chunk_size},
                                      {false, "object_array.first_collected", &layout.table.first_collected},
                                      {false, "object_array.serial_counter", &layout.serial_counter},
                                      {false, "object_array.create_listeners", &layout.create_listeners},
                                      {false, "item.object", &layout.item.object},
                                      {false, "item.flags", &layout.item.flags},
                                      {false, "item.serial", &layout.item.serial},
                                      {false, "item.size", &layout.item.size},
                                      {false, "object.flags", &layout.object.flags},
                                      {false, "object.index", &layout.object.index},
                                      {false, "object.class", &layout.object.type},
                                      {false, "object.name", &layout.object.name},
                                      {false, "object.outer", &layout.object.outer},
                                      {false, "field.next", &layout.object.next},
                                      {false, "struct.base_chain", &layout.structure.base_chain},
                                      {false, "struct.depth", &layout.structure.depth},
                                      {false, "struct.super", &layout.structure.super},
                                      {false, "struct.children", &layout.structure.children},
                                      {false, "struct.properties", &layout.structure.properties},
                                      {false, "struct.size", &layout.structure.size},
                                      {false, "struct.alignment", &layout.structure.alignment},
                                      {false, "struct.script", &layout.structure.script},
                                      {false, "struct.flags", &layout.structure.end},
                                      {false, "struct.property_link", &building.chain_heads},
                                      {false, "class.base_chain", &building.class_chain},
                                      {false, "class.constructor", &building.constructor},
                                      {false, "class.within", &building.within},
                                      {false, "class.config_name", &building.config_name},
                                      {false, "class.function_map", &building.function_map},
                                      {false, "class.function_cache", &building.function_cache},
                                      {false, "class.token_stream", &building.token_stream},
                                      {false, "class.flags", &layout.type.flags},
                                      {false, "class.cast_flags", &layout.type.cast_flags},
                                      {false, "class.default_object", &layout.type.default_object},
                                      {false, "class.interfaces", &layout.type.interfaces},
                                      {false, "function.flags", &layout.function.flags},
                                      {false, "function.param_count", &building.param_count},
                                      {false, "function.event_graph", &layout.function.event_graph},
                                      {false, "function.exec", &layout.function.exec},
                                      {false, "enum.names", &layout.enumeration.names},
                                      {false, "property.class", &layout.property.type},
                                      {false, "property.next", &layout.property.next},
                                      {false, "property.name", &layout.property.name},
                                      {false, "property.array_dim", &layout.property.array_dim},
                                      {false, "property.element_size", &layout.property.element_size},
                                      {false, "property.flags", &layout.property.flags},
                                      {false, "property.offset", &layout.property.offset},
                                      {false, "property.link_next", &building.chain_links},
                                      {false, "property.end", &layout.property.end},
                                      {false, "property.array_inner", &layout.array_inner},
                                      {false, "field_class.name", &layout.field_class_name},
                                      {false, "field_class.constructor", &building.field_constructor},
                                      {false, "field_class.cast_flags", &layout.field_class_cast_flags},
                                      {false, "frame.node", &layout.frame.node},
                                      {false, "frame.object", &layout.frame.object},
                                      {false, "frame.code", &layout.frame.code},
                                      {false, "frame.locals", &layout.frame.locals},
                                      {false, "frame.recent_address", &layout.frame.recent_address},
                                      {false, "frame.flow_stack", &layout.frame.flow_stack},
                                      {false, "frame.previous", &layout.frame.previous},
                                      {false, "frame.out_params", &layout.frame.out_params},
                                      {false, "frame.property_chain", &layout.frame.property_chain},
                                      {false, "frame.current_native", &layout.frame.current_native},
                                      {true, "process_event", &layout.slots.process_event},
                                      {true, "tick", &layout.slots.tick},
                                      {true, "initialize_struct", &layout.slots.initialize_struct},
                                      {true, "malloc", &layout.slots.malloc},
                                      {true, "realloc", &layout.slots.realloc},
                                      {true, "free", &layout.slots.free},
                                      {true, "identical", &layout.slots.identical},
                                      {true, "copy_values", &layout.slots.copy_values},
                                      {true, "hash_value", &layout.slots.hash_value},
                                      {true, "destroy_value", &layout.slots.destroy_value},
                                      {true, "initialize_value", &layout.slots.initialize_value},
                                      {true, "add_delegate", &layout.slots.add_delegate},
                                      {false, "property.meta_class", &layout.meta_class},
                                      {false, "object.state_frame", &layout.object.state_frame},
                                      {false, "function.native_index", &layout.function.native_index}};
    std::erase_if(members, [&](const LayoutMember& member) { return !applies_to(layout.major, member.key); });
    return members;
}

std::string_view section_of(std::string_view key) {
    Layout layout;
    const std::vector<LayoutMember> members = members_of(layout);
    const auto member = std::ranges::find(members, key, &LayoutMember::key);
    return member == members.end() ? "addresses" : member->is_slot ? "slots" : "offsets";
}

Overrides::Overrides(const Addresses& known) {
    for (const auto& [key, address] : {std::pair{"object_array", known.object_array},
                                       {"name_pool", known.name_pool},
                                       {"allocator", known.allocator},
                                       {"natives", known.natives}}) {
        if (address != nullptr) {
            addresses[key] = {.offset = reinterpret_cast<std::uintptr_t>(address), .is_absolute = true};
        }
    }
    if (known.process_event_slot) {
        members["process_event"] = *known.process_event_slot;
    }
    if (known.tick_slot) {
        members["tick"] = *known.tick_slot;
    }
}

void Overrides::set(std::string_view section, std::string_view key, std::int32_t value,
                    std::string_view module) {
    // A line of Dumper-7's has its type before the name, and 0 for what it has not found. Under [slots], a
    // bare ProcessEvent is a misspelt key.
    const std::string words = base::fold_ini_name(key);
    const std::string_view last_word = std::string_view(words).substr(words.find_last_of(" \t") + 1);
    for (const auto& [theirs, ours] : dumper_keys) {
        if (base::equal_ignoring_case(last_word, theirs) &&
            (!ours.empty() || section == "addresses" || last_word != words)) {
            return ours.empty() || value == 0 ? void() : set(section_of(ours), ours, value, module);
        }
    }
    base::Suggestions suggestions(key);
    for (const std::string_view name : address_keys) {
        if (section == "addresses" && base::equal_ignoring_case(key, name)) {
            addresses[name] = {static_cast<std::uintptr_t>(value), std::string(module)};
            return;
        }
        suggestions.consider(section == "addresses" ? std::string(name) : "");
    }
    Layout layout;
    for (const LayoutMember& member : members_of(layout)) {
        if (section != (member.is_slot ? "slots" : "offsets")) {
            continue;
        }
        if (base::equal_ignoring_case(key, member.key)) {
            if (!module.empty()) {
                fail("{} is no address, so it cannot count from '{}'", key, module);
            }
            const int limit = member.key.starts_with("frame.")           ? frame_size - 8
                              : member.value == &layout.table.chunk_size ? largest_chunk
                                                                         : largest_member;
            if (value > limit) {
                fail("{} is {:#x}, and can be at most {:#x}", key, value, limit);
            }
            members[member.key] = value;
            return;
        }
        suggestions.consider(std::string(member.key));
    }
    fail("[{}] has no key '{}'{}", section, key, suggestions.text());
}

void Overrides::set_version(std::string_view text) {
    if (text == "3" || text == "3.0") {
        version = &ue3_layout();
        return;
    }
    for (const Layout& layout : stock_layouts()) {
        const std::string name = fmt::format("{}.{}", layout.major, layout.minor);
        if (text == name || text.starts_with(name + '.')) {
            version = &layout;
            return;
        }
    }
    const Layout& oldest = stock_layouts().front();
    const Layout& newest = stock_layouts().back();
    fail("version must be 3, or a release from {}.{} to {}.{}, and is '{}'", oldest.major, oldest.minor,
         newest.major, newest.minor, text);
}

} // namespace uthunk::engine
