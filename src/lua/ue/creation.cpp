// ue.new_object and its kin.

#include "builder/objects.hpp"
#include "builder/placement.hpp"
#include "engine/names.hpp"
#include "lua/calls/type_arguments.hpp"
#include "lua/core/objects.hpp"
#include "lua/ue/specs.hpp"
#include "lua/ue/ue.hpp"

namespace uthunk::lua {
namespace {

using builder::object_flags;
using engine::Object;

std::uint64_t usual_flags() {
    return object_flags().is_public | object_flags().standalone;
}

Object find_existing(const builder::NewObject& request) {
    return request.name.empty() ? Object() : builder::find_child(builder::outer_for(request), request.name);
}

// For a request that find_existing() has found nothing for.
Object create(builder::NewObject request) {
    request.is_name_free = true;
    try {
        return builder::new_object(request);
    } catch (const Error& error) {
        fail("could not create {} '{}': {}", request.type.name(),
             request.name.empty() ? "None" : builder::quotable(request.name), error.what());
    }
}

void require_same_class(Object existing, engine::Class type) {
    if (existing.type() != type) {
        fail("{} already exists with another class", existing.full_name());
    }
    if (!existing.is_alive()) {
        fail("{} is destroyed, and has its name until it is collected", existing.full_name());
    }
}

int new_object(lua_State* L) {
    constexpr int options = 2;
    lua_settop(L, options);
    builder::NewObject request{.type = check_loaded_class(L, 1), .flags = usual_flags()};
    bool replace = false;
    if (!lua_isnil(L, options)) {
        check_keys(L, options, {"name", "outer", "template", "flags", "archetype", "replace"});
        request.name = push_field(L, options, "name") ? check_text(L, -1) : "";
        request.outer = push_field(L, options, "outer") ? check_object(L, -1) : Object();
        request.pattern = push_field(L, options, "template") ? check_object(L, -1) : Object();
        request.flags = push_field(L, options, "flags") ? static_cast<std::uint64_t>(check_integer(L, -1))
                                                        : request.flags;
        request.flags |= is_set(L, options, "archetype") ? object_flags().archetype : 0;
        replace = is_set(L, options, "replace");
    }
    const Object existing = find_existing(request);
    if (existing && !replace) {
        fail("{} already exists (pass replace = true to reconstruct it)", existing.full_name());
    }
    if (existing) {
        require_same_class(existing, request.type);
        builder::reset_object(existing, request.pattern);
    }
    push_object(L, existing ? existing : create(request));
    return 1;
}

int clone(lua_State* L) {
    const Object source = check_object(L, 1);
    const builder::NewObject request{
        .type = source.type(),
        .outer = to_object(L, 3, 0),
        .name = std::string(check_text(L, 2)),
        .flags = usual_flags() | (source.flags() & object_flags().archetype) |
                 static_cast<std::uint64_t>(lua_isnoneornil(L, 4) ? 0 : check_integer(L, 4)),
        .pattern = source};
    const Object existing = find_existing(request);
    if (existing) {
        require_same_class(existing, request.type);
    }
    push_object(L, existing ? existing : create(request));
    lua_pushboolean(L, existing ? 0 : 1);
    return 2;
}

int package(lua_State* L) {
    const std::string_view name = check_text(L, 1);
    Object found;
    try {
        found = builder::package(name);
    } catch (const Error& error) {
        fail("could not create package '{}': {}", builder::quotable(name), error.what());
    }
    push_object(L, found);
    return 1;
}

int name(lua_State* L) {
    const std::string_view text = check_text(L, 1);
    try {
        engine::make_name(text);
    } catch (const Error& error) {
        fail("could not create name '{}': {}", builder::quotable(text), error.what());
    }
    lua_settop(L, 1);
    return 1;
}

int can_create(lua_State* L) {
    const std::string obstacle = builder::creation_obstacle();
    lua_pushboolean(L, obstacle.empty() ? 1 : 0);
    if (obstacle.empty()) {
        return 1;
    }
    push_text(L, obstacle);
    return 2;
}

} // namespace

std::span<const luaL_Reg> ue_creation() {
    static constexpr std::array entries{
        luaL_Reg{"new_object", new_object}, luaL_Reg{"clone", clone},
        luaL_Reg{"package", package},       luaL_Reg{"name", name},
        luaL_Reg{"can_create", can_create},
    };
    return entries;
}

void push_object_flags(lua_State* L) {
    const builder::ObjectFlags& flags = object_flags();
    lua_newtable(L);
    for (const auto& [key, value] : {std::pair{"Public", flags.is_public},
                                     {"Standalone", flags.standalone},
                                     {"Transient", flags.transient},
                                     {"Archetype", flags.archetype},
                                     {"RootSet", flags.root_set}}) {
        set_field(L, key, static_cast<lua_Integer>(value));
    }
}

} // namespace uthunk::lua
