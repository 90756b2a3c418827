#include "angelscript/compiler/engine_calls.hpp"

#include "angelscript/compiler/machine.hpp"
#include "angelscript/compiler/references.hpp"
#include "angelscript/compiler/values.hpp"
#include "angelscript/generator/instances.hpp"
#include "base/log.hpp"
#include "engine/frame.hpp"
#include "engine/names.hpp"
#include "jit/engine/call_record.hpp"
#include "plan/describe.hpp"
#include "plan/enter.hpp"
#include "plan/lifetime.hpp"
#include "plan/mode.hpp"
#include "plan/target_params.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

void copy_in(const plan::Type& type, std::byte* value, std::byte* scripts) {
    copy_planned(type, value, scripts);
}

void swap_out(const plan::Type& type, std::byte* value, std::byte* scripts) {
    std::swap_ranges(value, value + type.size, scripts);
}

constexpr jit::StackHelpers helpers{plan::initialize_params, copy_in, swap_out, plan::destroy, world_context};

std::byte* value_at(std::byte* stack, const jit::StackSlot& slot) {
    return slot.indirect ? engine::load<std::byte*>(stack, slot.offset) : stack + slot.offset;
}

} // namespace

EngineCall::EngineCall(engine::Function function, const Signature& signature)
    : function_(plan::function_of(function)), stack_(stack_of(signature).first) {
    engine::FrameStorage frame({.function = function.address()});
    std::memcpy(record_.frame, frame.address(), sizeof record_.frame);
    for (const plan::Param* param = function_->params.data(); const Parameter& own : signature.params) {
        is_written_.push_back(param->is_output() && own.is_output());
        has_outputs_ |= param->is_output();
        drops_outputs_ |= param->is_output() && !own.is_output();
        ++param;
    }
}

void EngineCall::choose_back_end() {
    mode_version_ = plan::mode_version;
    const bool compiles = plan::mode_of(*function_) != Mode::generic && !drops_outputs_ &&
                          jit::thunk_obstacle(*function_) == nullptr && function_->target_params.empty();
    if (compiles && !code_) {
        code_ = jit::Code(jit::assemble_stack_call(engine::layout(), *function_, stack_, helpers, record_));
    }
    thunk_ = compiles ? code_.entry<jit::StackCall>() : nullptr;
}

void EngineCall::run(void* self, std::byte* stack, std::byte* result) {
    if (mode_version_ != plan::mode_version) {
        choose_back_end();
    }
    const EngineVisit visit;
    // An outer call of the same function may have the ready frame. An output may be an element that moves.
    if (thunk_ != nullptr && engine::Frame(record_.frame).object() == nullptr &&
        !(is_watching_references && has_outputs_)) {
        thunk_(self, stack, result);
    } else {
        run_generically(self, stack, result);
    }
    has_new_instances ? finish_new_instances() : void();
}

void EngineCall::run_generically(void* self, std::byte* stack, std::byte* result) const {
    const plan::Function& function = *function_;
    std::byte* block = UTHUNK_STACK_BLOCK(function.params_size, function.alignment);
    plan::initialize_params(function, block);
    for (const jit::StackSlot* slot = stack_.params.data(); const plan::Param& param : function.params) {
        if (slot->supplied) {
            engine::store(block, param.offset, world_context());
        } else if (param.is_input() && param.type.plain) {
            convert(param.type, block + param.offset, param.type.size, value_at(stack, *slot), slot->size);
        } else if (param.is_input()) {
            copy_in(param.type, block + param.offset, value_at(stack, *slot));
        }
        ++slot;
    }
    plan::check_targets_or_destroy(function, block);
    plan::enter_engine(function, self, block);
    is_watching_references ? watch_references() : void();
    for (const jit::StackSlot* slot = stack_.params.data(); const plan::Param& param : function.params) {
        const bool is_written = is_written_[static_cast<std::size_t>(slot - stack_.params.data())];
        if (is_written && param.type.plain) {
            convert(param.type, value_at(stack, *slot), slot->size, block + param.offset, param.type.size);
        } else if (is_written) {
            swap_out(param.type, block + param.offset, value_at(stack, *slot));
        }
        plan::destroy(param.type, block + param.offset);
        ++slot;
    }
    if (const auto& returned = function.result) {
        convert(returned->type, result, stack_.result_size, block + returned->offset, returned->type.size);
    }
}

EngineCall& CallsByName::search(engine::Object object, engine::FName name) {
    const engine::Handle type = object.type().handle();
    EngineCall*& call = by_class_[{type.serial, name.id, name.number}];
    if (call == nullptr) {
        const engine::Function function = object.type().find_function(engine::to_string(name));
        if (!function) {
            fail("{} has no UFUNCTION '{}'", script_name(object.type()), engine::to_string(name));
        }
        const auto planned = plan::function_of(function);
        if (targets_ != Targets::overrides ? !fits(signature_, *planned, targets_ == Targets::any_width)
                                           : planned->params.size() != signature_.params.size() ||
                                                 !plan::can_run_on(*planned, object.address())) {
            fail("{} does not have the signature {}", planned->path, shown(signature_));
        }
        call = &by_function_.try_emplace(function.handle().serial, function, signature_).first->second;
    }
    last_class_ = type;
    last_name_ = name;
    last_call_ = call;
    return *call;
}

} // namespace uthunk::angelscript
