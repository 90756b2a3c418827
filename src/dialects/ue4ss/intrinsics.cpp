// What the compiler puts in the place of the two C functions that every use of a wrapper goes through.

#include "dialects/ue4ss/dialect.hpp"
#include "lua/calls/compiled/engine_ir.hpp"

namespace uthunk::ue4ss {
namespace {

namespace ir = jit::compiler;

constexpr std::size_t most_wrapped = 4;

bool translate_wrap(ir::Translator& t, ir::Call& call) {
    const ir::Value metatable = t.make(t.typed(ir::argument_of(t, call, 0)));
    if (!metatable.is(ir::Type::table) || call.arguments.size() > 1 + most_wrapped) {
        return false;
    }
    t.guard_no_finalizer(metatable);
    ir::Unmade wrapper;
    wrapper.recipe = t.add_recipe({.name = "a wrapper",
                                   .make = call.code,
                                   .types = ir::Type::userdata,
                                   .lasts = ir::Recipe::Lasts::to_the_end,
                                   .has_user_values = true});
    wrapper.metatable = metatable;
    wrapper.metatable.seen = nullptr;
    for (const ir::Value& value : call.arguments) {
        wrapper.fields.push_back({{}, wrapper.fields.empty() ? metatable : value});
    }
    return ir::give(call, {t.add_unmade(std::move(wrapper))});
}

bool translate_live(ir::Translator& t, ir::Call& call) {
    const ir::Value wrapper = t.typed(ir::argument_of(t, call, 0));
    const std::optional<ir::Value> object =
        wrapper.is(ir::Type::userdata) ? t.user_value(wrapper, 1) : std::nullopt;
    lua::EngineIr engine(t);
    const bool is_live = object && engine.is_any_object(*object) && t.branch(engine.is_alive(*object));
    return ir::give(call, {is_live ? t.expect(*object, ir::Type::userdata) : t.value_of(ir::Type::nil)});
}

} // namespace

void add_intrinsics(lua_State* L) {
    ir::Intrinsics& intrinsics = lua::State::of(L).compiler->intrinsics;
    for (const auto& [name, intrinsic] : {std::pair{"wrap", &translate_wrap}, {"live", &translate_live}}) {
        lua_getfield(L, -1, name);
        intrinsics[lua_tocfunction(L, -1)] = intrinsic;
        lua_pop(L, 1);
    }
}

} // namespace uthunk::ue4ss
