#include "lua/interpreter.hpp"

#include "engine/frame.hpp"
#include "lua/objects.hpp"
#include "lua/values.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

namespace uthunk::lua {
namespace {

constexpr int self_slot = 1;

engine::Object check_self(lua_State* L, const plan::Function& function) {
    try {
        const engine::Object self = check_object(L, self_slot);
        if (!plan::passes(function.owner, self.type())) {
            fail("object {} is not a {}", self.full_name(), function.owner.name);
        }
        return self;
    } catch (const Error& error) {
        fail("bad self ({}) in a call to {}: {}{}", function.owner.name, function.path, error.what(),
             test_object(L, self_slot) == nullptr ? "; is a ':' missing?" : "");
    }
}

void store_arguments(lua_State* L, const plan::Function& function, std::byte* block) {
    int slot = self_slot;
    for (const plan::Param& param : function.params) {
        if (lua_isnil(L, ++slot)) {
            continue;
        }
        try {
            store(L, slot, param.type, block + param.offset);
        } catch (const Error& error) {
            fail("bad argument #{} ({} {}) to {}: {}", slot - self_slot, param.type.name, param.name,
                 function.path, error.what());
        }
    }
}

void enter_exec(const plan::Function& function, void* self, std::byte* block) {
    engine::OutRecords records(UTHUNK_STACK_ARRAY(engine::FOutParmRec, function.reference_count + 1));
    for (const plan::Param& param : function.params) {
        if (param.by_reference()) {
            records.add(param.type.property, block + param.offset);
        }
    }
    engine::FrameStorage frame({.function = function.handle.object,
                                .object = self,
                                .locals = block,
                                .first_property = function.first_property,
                                .out_params = records.head()});
    plan::reflection_of(function).exec()(self, frame.address(),
                                         function.result ? block + function.result->offset : nullptr);
}

// `slot` holds the argument that may receive the value.
void push_output(lua_State* L, const plan::Field& field, const std::byte* block, int slot) {
    const ViewRef* view = field.type.kind == plan::Kind::structure ? test_view(L, slot) : nullptr;
    if (view != nullptr && view->root == Root::owned && view->type == field.type.structure &&
        is_valid(*view)) {
        copy_to_view(*view, block + field.offset);
        lua_pushvalue(L, slot);
    } else {
        push_copy(L, field.type, block + field.offset);
    }
}

} // namespace

void destroy_params(const void* function, void* block) {
    if (const auto& plan = *static_cast<const plan::Function*>(function); plan.owns_memory) {
        plan::destroy_params(plan, static_cast<std::byte*>(block));
    }
}

int interpret_call(lua_State* L, const plan::Function& function, std::uint64_t& calls) {
    if (!function.refusal.empty()) {
        fail("cannot call {}: {}", function.path, function.refusal);
    }
    const int result_slot = self_slot + static_cast<int>(function.params.size()) + 1;
    if (2 * result_slot + 4 > LUA_MINSTACK) {
        luaL_checkstack(L, 2 * result_slot + 4, nullptr);
    }
    lua_settop(L, result_slot);
    const engine::Object self = check_self(L, function);
    std::byte* block = UTHUNK_STACK_BLOCK(function.params_size, function.alignment);
    const Cleanup cleanup(L, destroy_params, &function, block);
    store_arguments(L, function, block);

    ++calls;
    if (function.route == plan::Route::exec) {
        enter_exec(function, self.address(), block);
    } else {
        engine::process_event(self.address(), function.handle.object, block);
    }

    int results = 0;
    if (function.result) {
        push_output(L, *function.result, block, result_slot);
        ++results;
    }
    int slot = self_slot;
    for (const plan::Param& param : function.params) {
        ++slot;
        if (param.is_output()) {
            push_output(L, param, block, slot);
            ++results;
        }
    }
    return results;
}

} // namespace uthunk::lua
