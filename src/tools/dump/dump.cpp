#include "tools/dump/dump.hpp"

#include "hook/hooks.hpp"
#include "os/memory.hpp"
#include "os/system.hpp"
#include "plan/describe.hpp"
#include "tools/dump/types.hpp"
#include "tools/dump/values.hpp"
#include "uthunk/version.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <unordered_set>

namespace uthunk::dump {
namespace {

using engine::Cast;
using engine::Object;
using engine::Struct;

constexpr std::uint32_t ue3_shared_function_flags = 0x3FE2EC1;

struct Entry {
    Object object;
    std::vector<std::string_view> children;
    bool has_defaults = false;
};

using Entries = std::map<std::string, Entry>;

void include(Entries& entries, Object object) {
    const auto [entry, is_new] = entries.try_emplace(path_of(object), Entry{object, {}});
    if (is_new && object.outer()) {
        include(entries, object.outer());
        entries.at(path_of(object.outer())).children.push_back(entry->first);
    }
}

// Their subobjects hold default values too.
void include_default_objects(Entries& entries, const std::unordered_set<const void*>& defaults) {
    for (std::int32_t index = 0, count = engine::object_count(); index < count; ++index) {
        const Object object = engine::live_object_at(index);
        Object holder = object;
        while (holder && !defaults.contains(holder.address())) {
            holder = holder.outer();
        }
        if (holder && !is_type(object) && !object.is_loading()) {
            include(entries, object);
            entries.at(path_of(object)).has_defaults = true;
        }
    }
}

std::string base64(std::span<const std::byte> bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
        std::uint32_t group = 0;
        for (std::size_t index = 0; index < count; ++index) {
            group |= std::to_integer<std::uint32_t>(bytes[at + index]) << (16 - 8 * index);
        }
        for (std::size_t index = 0; index < 4; ++index) {
            text += index <= count ? digits[group >> (18 - 6 * index) & 63U] : '=';
        }
    }
    return text;
}

void write_struct(Writer& out, Struct type) {
    out.reference("super_struct", type.super() && is_type(type.super()) ? type.super() : Object());
    out.properties(type);
    out.number("properties_size", type.size());
    out.number("min_alignment", std::max(type.alignment(), 1U));
    const auto script = engine::load<engine::TArray>(type.address(), engine::layout().structure.script);
    out.text("script", is_ue3() ? "" : base64({script.data, static_cast<std::size_t>(script.count)}));
}

void write_function(Writer& out, engine::Function function) {
    // A hook changes both.
    const plan::Function* hooked = hooks::plan_if_hooked(function);
    const std::uint32_t flags = hooked != nullptr ? hooked->flags : function.function_flags();
    out.flags("function_flags", FlagSet::function,
              flags & (is_ue3() ? ue3_shared_function_flags : UINT32_MAX));
    out.address("func",
                reinterpret_cast<void*>(hooked != nullptr ? hooks::original_exec(*hooked) : function.exec()));
    if (is_ue3()) {
        out.flags("ue3_flags", FlagSet::ue3_function, flags);
        out.hex("ue3_flag_bits", flags);
        out.number("ue3_native_index",
                   engine::load<std::uint16_t>(function.address(), engine::layout().function.native_index));
    }
}

void write_class(Writer& out, engine::Class type) {
    const std::uint32_t known_in_ue3 = type.is_interface() ? engine::class_flag::interface : 0;
    out.flags("class_flags", FlagSet::type, is_ue3() ? known_in_ue3 : type.class_flags());
    out.flags("class_cast_flags", FlagSet::cast, is_ue3() ? 0 : type.cast_flags());
    const Object defaults = type.default_object();
    out.reference("class_default_object", defaults);
    defaults ? out.address("instance_vtable", engine::load<void*>(defaults.address()))
             : out.reference("instance_vtable", {});
}

void write_enum(Writer& out, Object enumeration) {
    const engine::EnumValues values = engine::enum_values(enumeration);
    out.text("cpp_type", enumeration.name());
    out.reference("enum_flags", {});
    out.text("cpp_form",
             !values.empty() && values[0].first.find("::") != std::string::npos ? "EnumClass" : "Regular");
    out.Key("names");
    out.StartArray();
    for (const auto& [name, value] : values) {
        out.StartArray();
        out.value(name);
        out.Int64(value);
        out.EndArray();
    }
    out.EndArray();
}

const char* kind_of(Object object) {
    if (!is_type(object)) {
        return object.outer() ? "Object" : "Package";
    }
    return object.is(Cast::class_object)  ? "Class"
           : object.is(Cast::function)    ? "Function"
           : object.is(Cast::enumeration) ? "Enum"
                                          : "ScriptStruct";
}

std::uint32_t object_flags_of(Object object) {
    namespace flag = engine::object_flag;
    return !is_ue3() ? object.flags() : object.is_template() ? flag::class_default | flag::archetype : 0;
}

void write_entry(Writer& out, ValueWriter& values, Entry& entry) {
    const Object object = entry.object;
    const std::string_view kind = kind_of(object);
    out.StartObject();
    out.text("type", kind);
    out.address("address", object.address());
    out.address("vtable", engine::load<void*>(object.address()));
    out.flags("object_flags", FlagSet::object, object_flags_of(object));
    out.reference("outer", object.outer());
    out.reference("class", object.type());
    out.Key("children");
    out.StartArray();
    std::ranges::sort(entry.children);
    for (const std::string_view child : entry.children) {
        out.value(child);
    }
    out.EndArray();
    out.Key("property_values");
    // An enum has its display names there.
    entry.has_defaults || kind == "Enum" ? values.properties(object)
                                         : void(out.RawValue("{}", 2, rapidjson::kObjectType));
    if (kind == "Enum") {
        write_enum(out, object);
    } else if (is_type(object)) {
        write_struct(out, Struct(object));
        kind == "Class"      ? write_class(out, engine::Class(object))
        : kind == "Function" ? write_function(out, engine::Function(object))
                             : out.flags("struct_flags", FlagSet::structure, Struct(object).struct_flags());
    }
    out.EndObject();
}

void write_metadata(Writer& out) {
    std::array<char, 32> time{};
    const std::time_t now = std::time(nullptr);
    const std::u8string program = os::program_file().filename().u8string();
    out.Key("metadata");
    out.StartObject();
    out.text("tool", fmt::format("uthunk {}", version));
    out.text("timestamp",
             {time.data(), std::strftime(time.data(), time.size(), "%Y-%m-%dT%H:%M:%SZ", std::gmtime(&now))});
    out.text("source", std::string(program.begin(), program.end()));
    out.Key("engine_version");
    out.StartObject();
    out.number("major", engine::layout().major);
    out.number("minor", engine::layout().minor);
    out.EndObject();
    out.reference("build_change_list", {});
    out.EndObject();
}

} // namespace

std::string reflection_as_json() {
    Entries entries;
    std::unordered_set<const void*> defaults;
    for (const Object type : game_types()) {
        include(entries, type);
        if (const Object object =
                type.is(Cast::class_object) ? engine::Class(type).default_object() : Object()) {
            include(entries, object);
            defaults.insert(object.address());
        }
    }
    include_default_objects(entries, defaults);
    rapidjson::StringBuffer buffer;
    Writer out(buffer);
    ValueWriter values(out);
    out.StartObject();
    write_metadata(out);
    out.hex("image_base_address", os::main_module_segments().at(0).begin);
    out.Key("vtables");
    out.RawValue("{}", 2, rapidjson::kObjectType);
    out.Key("objects");
    out.StartObject();
    for (auto& [path, entry] : entries) {
        out.value(path);
        write_entry(out, values, entry);
    }
    out.EndObject();
    out.EndObject();
    return {buffer.GetString(), buffer.GetSize()};
}

} // namespace uthunk::dump
