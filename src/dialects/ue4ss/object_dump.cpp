// The text of UE4SS_ObjectDump.txt, which other tools parse: a line for each object, property and name of an
// enum.

#include "dialects/ue4ss/dialect.hpp"
#include "engine/names.hpp"
#include "hook/hooks.hpp"
#include "mods/host/time_limit.hpp"
#include "mods/services/files.hpp"
#include "os/system.hpp"

#include <array>
#include <iterator>

namespace uthunk::ue4ss {
namespace {

using engine::Cast;
using engine::Object;
using engine::Property;

std::uint32_t comparison_index(engine::FName name) {
    std::array<std::uint32_t, 3> stored{};
    engine::store_name(stored.data(), name);
    return stored[0];
}

class ObjectDump {
public:
    // A type brings its properties and its functions along, so those are passed over here.
    void add(Object object) {
        const bool is_member =
            object.is(Cast::function) && object.outer() && object.outer().is(Cast::structure);
        if (!is_member && !object.is(Cast::property)) {
            add_with_members(object);
        }
    }

    std::string text;

private:
    void add_with_members(Object object) {
        start_line(object.address(), object.full_name());
        add_number("n", comparison_index(object.fname()));
        add_address("c", object.type().address());
        add_address("or", object.outer().address());
        if (object.is(Cast::function)) {
            const engine::Function function(object);
            const plan::Function* hooked = hooks::plan_if_hooked(function);
            add_address("f", reinterpret_cast<const void*>(hooked != nullptr ? hooks::original_exec(*hooked)
                                                                             : function.exec()));
        } else if (object.is(Cast::structure)) {
            add_address("sps", engine::Struct(object).super().address());
        }
        text += '\n';
        if (object.is_loading()) {
            return;
        }
        if (object.is(Cast::enumeration)) {
            add_names(object);
        } else if (object.is(Cast::structure)) {
            add_members(engine::Struct(object));
        }
    }

    void add_names(Object enumeration) {
        for (const auto& [name, value] : engine::enum_values(enumeration)) {
            start_line(nullptr, name);
            add_number("n", comparison_index(engine::make_name(name)));
            fmt::format_to(std::back_inserter(text), " [v: {}]\n", value);
        }
    }

    void add_members(engine::Struct type) {
        const std::string prefix = type.path() + ':';
        for (Property property = type.first_property(); property; property = property.next()) {
            add_property(property, prefix, type.address());
        }
        for (const engine::Function function : type.own_functions()) {
            add_with_members(function);
        }
    }

    void add_property(Property property, const std::string& prefix, const void* owner) {
        const engine::Layout& at = engine::layout();
        const std::string path = prefix + engine::to_string(property.fname());
        start_line(property.address(), property.class_name() + ' ' + path);
        add_number("o", property.offset());
        add_number("n", comparison_index(property.fname()));
        add_address("c", engine::load<void*>(property.address(), at.property.type));
        if (!at.property.is_object) {
            add_address("owr", owner);
        }
        std::vector<Property> parts;
        const auto is = [&](auto... casts) { return (property.is(casts) || ...); };
        const auto add_link = [&](std::string_view tag, int offset) {
            add_address(tag, property.extra<void*>(offset));
            return Property(property.extra<void*>(offset));
        };
        if (is(Cast::array)) {
            parts = {add_link("ai", at.array_inner)};
        } else if (is(Cast::map)) {
            parts = {add_link("kp", 0), add_link("vp", 8)};
        } else if (is(Cast::class_property, Cast::soft_class)) {
            add_link("mc", at.meta_class);
        } else if (is(Cast::object, Cast::object_pointer, Cast::weak_object, Cast::lazy_object,
                      Cast::soft_object, Cast::field_path)) {
            add_link("pc", 0);
        } else if (is(Cast::delegate, Cast::multicast_delegate)) {
            add_link("df", 0);
        } else if (is(Cast::interface, Cast::struct_property)) {
            add_link(is(Cast::interface) ? "ic" : "ss", 0);
        } else if (is(Cast::enum_property)) {
            add_link("em", 8);
        } else if (is(Cast::boolean) && property.bool_masks().field_mask != 0xFF) {
            add_number("fm", property.bool_masks().field_mask);
            add_number("bm", property.bool_masks().byte_mask);
        }
        text += '\n';
        for (const Property part : parts) {
            part ? add_property(part, path + '.', property.address()) : void();
        }
    }

    void start_line(const void* address, std::string_view name) {
        fmt::format_to(std::back_inserter(text), "[{:016X}] {}", reinterpret_cast<std::uintptr_t>(address),
                       name);
    }
    void add_number(std::string_view tag, std::uint32_t number) {
        fmt::format_to(std::back_inserter(text), " [{}: {:X}]", tag, number);
    }
    void add_address(std::string_view tag, const void* address) {
        fmt::format_to(std::back_inserter(text), " [{}: {:016X}]", tag,
                       reinterpret_cast<std::uintptr_t>(address));
    }
};

// write_object_dump(path). The text can be larger than a state's memory may be.
int write_object_dump(lua_State* L) {
    ObjectDump dump;
    for (std::int32_t index = 0; index < engine::object_count(); ++index) {
        if (const Object object = engine::live_object_at(index)) {
            dump.add(object);
        }
    }
    mods::write_whole(os::to_path(lua::check_text(L, 1)), dump.text);
    return 0;
}

// untimed(fn) runs work that grows with the game outside the time limit. It returns as pcall does.
int untimed(lua_State* L) {
    lua_settop(L, 1);
    const mods::UntimedLua pause(L);
    lua_pushboolean(L, lua_pcall(L, 0, 1, 0) == LUA_OK ? 1 : 0);
    lua_insert(L, 1);
    return 2;
}

} // namespace

void add_dump_functions(lua_State* L) {
    lua::set_functions(L, {{"write_object_dump", lua::guarded<write_object_dump>}, {"untimed", untimed}});
}

} // namespace uthunk::ue4ss
