// A call of a UFunction, whose parameter block lies in the compiled code's own frame.

#include "builder/default_arguments.hpp"
#include "jit/engine/frames.hpp"
#include "jit/engine/liveness.hpp"
#include "lua/calls/compiled/engine_ir.hpp"
#include "lua/values/views.hpp"

#include <algorithm>

namespace uthunk::lua {
namespace {

using ir::Memory;
using ir::Ref;
using ir::Value;
using ir::Width;

constexpr std::uint32_t largest_block = 2048;
constexpr int saving_of_engine_call = 30; // in nanoseconds

// Whatever owns memory, or tells the engine what to run, goes through the function's thunk.
bool can_call_in_place(const plan::Function& function) {
    return !function.owns_memory && !function.needs_construction && function.target_params.empty() &&
           !function.owner.is_interface && function.params_size <= largest_block &&
           builder::default_arguments(function) == nullptr;
}

} // namespace

bool EngineIr::call_function(ir::Call& call, const plan::Function& function, jit::CallRecord& record) {
    const Value self = ir::argument_of(t, call, 0);
    if (!call.is_by_name || !can_call_in_place(function) || !is_object(self)) {
        return false;
    }
    const auto emit_check = [handle = function.handle](const ir::NativeSite& site) {
        jit::guard_exists(site.a, engine::layout(), handle, jit::x86::rax, site.fail);
    };
    t.native({"the function is loaded", nullptr, emit_check}, function.handle.serial, Ref::none, Ref::none,
             Memory::until_call, "a function is no longer loaded");
    guard_class(self, function.owner);
    const Ref object = live_object(self);
    if (function.may_store_objects && layout_.first_collected_index != 0) {
        t.guard(!ir::Condition{ir::Test::less,
                               t.load(Width::i32, object, layout_.object.index, Memory::fixed),
                               t.integer(layout_.first_collected_index)},
                "a permanent object is given another");
    }
    if (function.route == plan::Route::exec) {
        t.guard(
            t.equals(t.load(Width::i64, t.address(record.frame), layout_.frame.object, Memory::scratch), 0),
            "the function is called within itself");
    }

    std::vector<const plan::Field*> outputs;
    Conversion arguments;
    for (std::size_t position = 1; const plan::Param& param : function.params) {
        Value value = ir::argument_of(t, call, position++);
        // An argument that receives an output is left to the thunk.
        value = param.is_output() ? t.typed(value) : value;
        if (param.is_output() && value.is(jit::fills_table(param) ? ir::Type::table : ir::Type::userdata) &&
            param.type.kind != plan::Kind::object) {
            return false;
        }
        if (!is_nil_argument(value) && !convert(param.type, value, param.offset, arguments)) {
            return false;
        }
        if (param.is_output()) {
            outputs.push_back(&param);
        }
    }
    const Value receiver = ir::argument_of(t, call, function.params.size() + 1);
    std::optional<Ref> filled;
    if (function.result) {
        if (function.result->type.kind == plan::Kind::structure && !t.typed(receiver).is(ir::Type::nil)) {
            filled = struct_to_fill(receiver, *function.result->type.structure);
            if (!filled) {
                return false;
            }
        }
        outputs.insert(outputs.begin(), &*function.result);
    }

    const std::int32_t self_place = t.reserve(sizeof(void*));
    const std::int32_t block = t.reserve(function.params_size);
    const std::int32_t records =
        t.reserve(function.reference_count != 0 ? jit::out_records_size(function) : 0);
    t.make_for_host_call();
    const auto emit_zeros = [block, size = function.params_size](const ir::NativeSite& site) {
        site.a.zero_bytes(jit::at(site.frame, block), size);
    };
    t.native({"clear the parameters", nullptr, emit_zeros}, 0, Ref::none, Ref::none, Memory::scratch);
    std::erase_if(arguments.writes, [&](const Write& it) { return it.value == t.integer(0); });
    write(arguments, t.frame_address(block), Memory::scratch);
    t.store(Width::i64, t.frame_address(self_place), 0, object, Memory::scratch);
    t.weigh(saving_of_engine_call);
    t.call_host({function.path, nullptr,
                 [&function, &record, self_place, block, records](const ir::NativeSite& site) {
                     jit::enter_engine(site.a,
                                       {engine::layout(), function, record, jit::at(site.frame, self_place),
                                        jit::at(site.frame, block), jit::at(site.frame, records)});
                 }},
                filled.has_value());
    for (const plan::Field* output : outputs) {
        if (filled && output == outputs.front()) {
            Conversion copy;
            copy_bytes(output->type, t.frame_address(block + std::int64_t{output->offset}), 0, copy);
            write(copy, t.load(Width::i64, *filled, offsetof(ViewRef, data), Memory::until_call),
                  Memory::host);
            call.results.push_back(t.typed(receiver));
        } else if (call.wanted == LUA_MULTRET || std::ssize(call.results) < call.wanted) {
            call.results.push_back(
                copy_soon(output->type, t.frame_address(block + std::int64_t{output->offset})));
        }
    }
    return true;
}

// Gives the reference's payload if it is a ue.struct of numbers, whose memory no call can take away.
std::optional<Ref> EngineIr::struct_to_fill(Value value, const plan::Struct& type) {
    static const char* const cause = "another kind of value takes the result than before";
    value = t.typed(value);
    const auto is_number = [](const plan::Field& it) {
        return plan::is_floating(it.type.kind) || plan::is_integer(it.type.kind);
    };
    if (t.unmade(value) != nullptr || !is_simple_struct(type, false) ||
        !std::ranges::all_of(type.fields, is_number) || !value.is(ir::Type::userdata) ||
        t.metatable_of(value) != state_.world.view_metatable) {
        return std::nullopt;
    }
    const Ref view = t.offset_by(value.payload, view_payload);
    const auto field = [&](Width width, std::int64_t offset) {
        return t.load(width, view, offset, Memory::until_call);
    };
    t.guard(t.equals(field(Width::i64, offsetof(ViewRef, type)), t.address(&type)), cause);
    t.guard(t.equals(field(Width::u8, offsetof(ViewRef, root)), static_cast<int>(jit::Root::owned)), cause);
    t.guard(t.equals(t.load(Width::i32, field(Width::i64, offsetof(ViewRef, stamp)), 0, Memory::until_call),
                     field(Width::i32, offsetof(ViewRef, expected))),
            cause);
    return view;
}

// Branches only if it has been nil. Otherwise the conversion's own guard tells.
bool EngineIr::is_nil_argument(Value value) {
    const ir::Condition is_nil = t.has_type(value, ir::Type::nil);
    const bool has_been_nil = value.seen == nullptr || value.seen->types.overlaps(ir::Type::nil);
    return t.decide(is_nil).value_or(false) || (has_been_nil && t.typed(value).is(ir::Type::nil));
}

} // namespace uthunk::lua
