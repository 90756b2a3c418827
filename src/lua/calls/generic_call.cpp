#include "lua/calls/generic_call.hpp"

#include "builder/default_arguments.hpp"
#include "builder/permanent.hpp"
#include "jit/lua/thunks.hpp"
#include "lua/calls/spare_strings.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/values.hpp"
#include "plan/describe.hpp"
#include "plan/enter.hpp"
#include "plan/lifetime.hpp"
#include "plan/target_params.hpp"

namespace uthunk::lua {
namespace {

constexpr int self_slot = 1;

bool is_table_to_fill(lua_State* L, const plan::Function& function, int slot) {
    const auto index = static_cast<std::size_t>(slot - first_argument_slot);
    return index < function.params.size() && jit::fills_table(function.params[index]) && lua_istable(L, slot);
}

} // namespace

void destroy_params(const void* function, void* block) {
    const auto& planned = *static_cast<const plan::Function*>(function);
    for (std::size_t index = 0; planned.owns_memory && index < planned.params.size(); ++index) {
        if (const plan::Param& param = planned.params[index]; jit::is_recycled(param)) {
            recycle_string(static_cast<std::byte*>(block) + param.offset);
        }
    }
    plan::destroy_params(planned, static_cast<std::byte*>(block));
}

void pad_arguments(lua_State* L, const plan::Function& function) {
    const int result_slot = first_argument_slot + static_cast<int>(function.params.size());
    if (const int needed = 2 * result_slot + 6; needed > LUA_MINSTACK) {
        luaL_checkstack(L, needed, nullptr);
    }
    lua_settop(L, result_slot);
}

void* check_self(lua_State* L, const plan::Function& function) {
    try {
        const engine::Object self = check_object(L, self_slot);
        if (!plan::can_run_on(function, self.address())) {
            fail("object {} is not a {}", self.full_name(), function.owner.name);
        }
        return self.address();
    } catch (const Error& error) {
        fail("bad self ({}) in a call to {}: {}{}", function.owner.name, function.path, error.what(),
             test_object(L, self_slot) == nullptr ? "; is a ':' missing?" : "");
    }
}

void store_argument(lua_State* L, const plan::Function* function, std::size_t index, std::byte* block) {
    const plan::Param& param = function->params[index];
    const int slot = first_argument_slot + static_cast<int>(index);
    if (const auto* defaults = lua_isnil(L, slot) ? builder::default_arguments(*function) : nullptr) {
        (*defaults)(index, block + param.offset);
    }
    if (lua_isnil(L, slot) || is_table_to_fill(L, *function, slot)) {
        return;
    }
    try {
        store(L, slot, param.type, block + param.offset);
    } catch (const Error& error) {
        fail("bad argument #{} ({} {}) to {}: {}", index + 1, param.type.name, param.name, function->path,
             error.what());
    }
}

void store_arguments(lua_State* L, const plan::Function& function, std::byte* block) {
    for (std::size_t index = 0, count = function.params.size(); index < count; ++index) {
        store_argument(L, &function, index, block);
    }
}

void prepare_call(lua_State* /*L*/, const plan::Function* function, void* self, const std::byte* block) {
    if (!function->target_params.empty()) {
        plan::check_targets(*function, block);
    }
    if (function->may_store_objects) {
        builder::keep_contents_alive(engine::Object(self));
    }
}

int push_outputs(lua_State* L, const plan::Function& function, const std::byte* block) {
    int results = 0;
    for_each_output(function, [&](const plan::Field& field, int slot) {
        ++results;
        const View* view = field.type.kind == plan::Kind::structure ? test_view(L, slot) : nullptr;
        if (view != nullptr && view->root == Root::owned && view->type == field.type.structure &&
            is_current(*view)) {
            copy_to_view(*view, field.type, block + field.offset);
            lua_pushvalue(L, slot);
            return;
        }
        push_copy(L, field.type, block + field.offset);
        if (is_table_to_fill(L, function, slot)) {
            push_text(L, field.name);
            lua_pushvalue(L, -2);
            lua_rawset(L, slot);
        }
    });
    return results;
}

int call_generically(lua_State* L, const plan::Function& function, std::uint64_t& calls) {
    if (!function.refusal.empty()) {
        fail("cannot call {}: {}", function.path, function.refusal);
    }
    pad_arguments(L, function);
    void* self = check_self(L, function);
    std::byte* block = UTHUNK_STACK_BLOCK(function.params_size, function.alignment);
    plan::initialize_params(function, block);
    const Cleanup cleanup(L, destroy_params, &function, block);
    store_arguments(L, function, block);
    prepare_call(L, &function, self, block);
    ++calls;
    plan::enter_engine(function, self, block);
    return push_outputs(L, function, block);
}

} // namespace uthunk::lua
