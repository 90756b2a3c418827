// ue.define, ue.class and ue.delegate.

#include "base/profile.hpp"
#include "builder/objects.hpp"
#include "builder/placement.hpp"
#include "builder/types.hpp"
#include "engine/delegates.hpp"
#include "engine/instances.hpp"
#include "engine/lookup.hpp"
#include "lua/calls/bodies.hpp"
#include "lua/calls/functions.hpp"
#include "lua/calls/type_arguments.hpp"
#include "lua/core/objects.hpp"
#include "lua/ue/specs.hpp"
#include "lua/ue/ue.hpp"
#include "lua/values/delegates.hpp"
#include "lua/values/drafts.hpp"
#include "os/thread.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

#include <map>

namespace uthunk::lua {
namespace {

using builder::Body;
using builder::FunctionDescription;

int define(lua_State* L) {
    lua_settop(L, 4);
    const engine::Class owner = check_loaded_class(L, 1);
    check_keys(L, 3, {"params", "returns", "static", "exec"});
    const FunctionDescription description = read_function(L, 3, std::string(check_text(L, 2)));
    const engine::Function function =
        builder::make_function(owner, description, make_body(L, 4, description));
    at_close(L, [function] { builder::set_body(function, nullptr); });
    builder::publish(function);
    push_object(L, function);
    return 1;
}

constexpr int class_spec = 2;

struct ClassSpec {
    builder::ClassDescription description;
    std::vector<std::unique_ptr<Body>> bodies;
};

// With the entry on top.
void read_method(lua_State* L, ClassSpec& spec, const std::string& name, bool is_event) {
    const engine::Function inherited = spec.description.inherited_function(name);
    if (is_event && !inherited) {
        fail("{} has no function of that name{}", spec.description.parent.name(),
             engine::suggest_function(spec.description.parent, name));
    }
    if (!lua_istable(L, -1) || is_event) {
        spec.description.functions.push_back(
            inherited ? builder::describe(inherited)
                      : FunctionDescription{name, {}, builder::method_flags & ~FUNC_Final});
    } else {
        check_keys(L, -1, {"params", "returns", "static", "exec", "body"});
        spec.description.functions.push_back(read_function(L, -1, name, spec.description.name));
        push_field(L, -1, "body");
    }
    spec.bodies.push_back(make_body(L, -1, spec.description.functions.back()));
}

ClassSpec read_class(lua_State* L) {
    ClassSpec spec;
    builder::ClassDescription& description = spec.description;
    description.name = check_text(L, 1);
    check_keys(L, class_spec,
               {"parent", "properties", "functions", "events", "defaults", "interfaces", "abstract"});
    description.parent =
        push_field(L, class_spec, "parent") ? check_loaded_class(L, -1) : engine::core_class("Object");
    description.flags = is_set(L, class_spec, "abstract") ? CLASS_Abstract : 0;
    for_each_listed(L, class_spec, "interfaces", [&] {
        description.interfaces.push_back({check_loaded_class(L, -1).address(), 0, true});
    });
    for_each_listed(L, class_spec, "properties",
                    [&] { description.properties.push_back(read_member(L, -1, description.name)); });
    for (const bool is_event : {false, true}) {
        for_each_named(L, class_spec, is_event ? "events" : "functions", [&](const std::string& name) {
            try {
                read_method(L, spec, name, is_event);
            } catch (const Error& error) {
                fail("function '{}': {}", builder::quotable(name), error.what());
            }
        });
    }
    return spec;
}

// To the value on top.
void set_default(lua_State* L, engine::Class type, std::string_view name) {
    const engine::Property property = type.find_property(name);
    if (!property) {
        fail("{} has no property '{}'{}", type.name(), name, engine::suggest_property(type, name));
    }
    try {
        assign(L, lua_gettop(L), plan::field_of(property, type).type,
               type.default_object().address() + property.offset(),
               {Root::object, type.default_object().address()});
    } catch (const Error& error) {
        fail("bad default for property '{}': {}", name, error.what());
    }
}

void set_defaults(lua_State* L, engine::Class type) {
    for_each_listed(L, class_spec, "properties", [&] {
        lua_rawgeti(L, -1, 1);
        if (push_field(L, -2, "default")) {
            set_default(L, type, text_at(L, -2));
        }
    });
    for_each_named(L, class_spec, "defaults", [&](const std::string& name) { set_default(L, type, name); });
}

int define_class(lua_State* L) {
    lua_settop(L, class_spec);
    ClassSpec spec = read_class(L);
    // Made first, since it may fail.
    const auto owned = std::make_shared<engine::Class>();
    at_close(L, [owned] { *owned ? builder::release_class(*owned) : void(); });
    *owned = builder::define_class(spec.description, std::move(spec.bodies));
    try {
        set_defaults(L, *owned);
    } catch (const Error&) {
        // Only a class can say whether a value fits. One that is in use waits for the next attempt.
        const engine::Class type = std::exchange(*owned, {});
        engine::next_instance(type, false, 0) ? builder::release_class(type) : builder::retire_class(type);
        throw;
    }
    push_object(L, *owned);
    return 1;
}

// A delegate names an object and a function. So each Lua function gets an object, and each signature a
// function.
struct Delegates {
    engine::Class type;
    std::map<std::string, engine::Function> by_signature;
    std::map<std::pair<const void*, const void*>, std::shared_ptr<Body>> by_object; // and function
};

Delegates& delegates() {
    static auto& instance = *new Delegates;
    return instance;
}

class DelegateBody final : public Body {
public:
    void run(const builder::Call& call) override {
        const bool on_game_thread = os::thread_token() == engine::current().game_thread;
        // A delegate can be bound by hand to the function of another signature.
        if (on_game_thread && delegates().by_object.contains({call.self, call.function.handle.object})) {
            const std::shared_ptr<Body> body =
                delegates().by_object[{call.self, call.function.handle.object}];
            const base::Sample sample(body->owner, "delegates");
            body->run(call);
        } else if (call.function.result) {
            plan::reset(call.function.result->type, call.result);
        }
    }
};

FunctionDescription read_signature(lua_State* L) {
    if (lua_istable(L, 1)) {
        check_keys(L, 1, {"params", "returns"});
        return read_function(L, 1, "Invoke");
    }
    if (const View* view = test_container(L, 1)) {
        open_view(*view);
        if (const engine::Property property(view->value_type->property);
            property.is(engine::Cast::multicast_delegate)) {
            return builder::describe(engine::Function(engine::Object(property.extra<void*>())));
        }
    }
    return builder::describe(lua_type(L, 1) == LUA_TSTRING ? builder::find_signature(text_at(L, 1))
                                                           : check_function(L, 1));
}

engine::Function function_for(FunctionDescription signature) {
    Delegates& all = delegates();
    if (!all.type) {
        builder::ClassDescription description;
        description.name = "LuaDelegate";
        description.package = builder::own_package;
        description.parent = engine::core_class("Object");
        all.type = builder::define_class(description);
    }
    signature.name = fmt::format("Invoke{}", all.by_signature.size() + 1);
    signature.flags = builder::method_flags;
    const std::string key = builder::lay_out(signature).signature(true);
    if (!all.by_signature.contains(key)) {
        all.by_signature.emplace(
            key, builder::make_function(all.type, signature, std::make_unique<DelegateBody>()));
        builder::publish(all.by_signature[key]);
    }
    return all.by_signature[key];
}

int delegate(lua_State* L) {
    lua_settop(L, 2);
    const FunctionDescription signature = read_signature(L);
    std::unique_ptr<Body> body = make_body(L, 2, signature);
    const engine::Function function = function_for(signature);
    const engine::Object object =
        builder::new_object({.type = delegates().type, .flags = builder::object_flags().transient});
    builder::keep(object);
    delegates().by_object[{object.address(), function.address()}] = std::move(body);
    at_close(L, [object, function] {
        delegates().by_object.erase({object.address(), function.address()});
        builder::let_go(object);
    });
    push_delegate(L, {engine::make_weak(object), function.fname()});
    return 1;
}

} // namespace

std::span<const luaL_Reg> ue_building() {
    static constexpr std::array entries{
        luaL_Reg{"define", define},
        luaL_Reg{"class", define_class},
        luaL_Reg{"delegate", delegate},
    };
    return entries;
}

} // namespace uthunk::lua
