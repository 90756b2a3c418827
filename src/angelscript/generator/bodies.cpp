#include "angelscript/generator/bodies.hpp"

#include "angelscript/compiler/references.hpp"
#include "angelscript/compiler/values.hpp"
#include "base/log.hpp"
#include "os/thread.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

#include <algorithm>

namespace uthunk::angelscript {

ScriptBody::ScriptBody(std::string mod, const Signature& signature)
    : Body(std::move(mod)), stack_{stack_of(signature).first, finish},
      result_owns_memory_(signature.result != nullptr && !signature.result->plain) {
    direct = {reinterpret_cast<const void*>(begin), this, jit::host_abi, &stack_};
}

void ScriptBody::point_at(const Method* method) {
    method_ = method;
    direct.is_paused = method == nullptr;
    failures_ = 0;
}

void ScriptBody::set_function(engine::Function function) {
    function_ = plan::function_of(function);
}

engine::Function ScriptBody::function() const {
    return plan::reflection_of(*function_);
}

builder::DefaultArguments ScriptBody::default_arguments() const {
    return [weak = std::weak_ptr(while_alive_)](std::size_t index, std::byte* value) {
        if (const auto body = weak.lock()) {
            body->store_default(index, value);
        }
    };
}

void ScriptBody::store_default(std::size_t index, std::byte* value) const {
    const Method* method = method_;
    for (const auto& [param, code] :
         method != nullptr ? method->default_arguments : decltype(method->default_arguments)()) {
        if (param == index) {
            engine::store(code->begin(nullptr), 0, value);
            const CallScope scope(false);
            execute_call();
        }
    }
    has_loans ? watch_references() : void();
}

void ScriptBody::report(std::string_view message) noexcept {
    builder::report_failure(failures_, owner, function_->path, message);
}

std::byte* ScriptBody::begin(void* body, void* self) noexcept {
    auto& own = *static_cast<ScriptBody*>(body);
    const Method* method = own.method_.load(std::memory_order_relaxed);
    if (os::thread_token() != engine::current().game_thread) {
        if (!own.warned_.exchange(true)) {
            base::log(base::Level::warning,
                      fmt::format("{} was called off the game thread, where its script does not run",
                                  own.function_->path));
        }
        return nullptr;
    }
    try {
        // Each override of an event has a UFunction of its own.
        std::byte* stack =
            method == nullptr
                ? nullptr
                : (method->event != engine::FName() ? *method : method->version_for(self)).begin(self);
        return stack != nullptr || method == nullptr ? stack
                                                     : static_cast<std::byte*>(body); // it has no arguments
    } catch (const std::exception& error) {
        own.report(
            fmt::format("{}:{}: {}", method->description->file, method->description->line, error.what()));
        return nullptr;
    }
}

bool ScriptBody::execute(std::byte* result) noexcept {
    try {
        std::byte* returned = execute_call();
        if (const auto& field = function_->result; field && result_owns_memory_) {
            std::swap_ranges(returned, returned + field->type.size, result);
        } else if (field) {
            convert(field->type, result, field->type.size, returned, stack_.layout.result_size);
        }
        return true;
    } catch (const std::exception& error) {
        report(error.what());
        // A tick that never ends would hold up every frame.
        if (is_stopped()) {
            point_at(nullptr);
            builder::apply_modes();
        }
        return false;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is the thunk's
void ScriptBody::finish(void* body, std::byte* stack, std::byte* result) noexcept {
    auto& own = *static_cast<ScriptBody*>(body);
    const bool has_run = stack != nullptr && own.execute(result);
    if (const auto& field = own.function_->result; field && !has_run) {
        plan::reset(field->type, result);
    }
    if (stack != nullptr) {
        end_call(own.result_owns_memory_);
        has_loans ? watch_references() : void(); // the engine goes on
    }
}

// The reference for what the exec thunk does.
void ScriptBody::run(const builder::Call& call) {
    if (method_ == nullptr) {
        builder::run_without_body(call);
        return;
    }
    const auto& params = call.function.params;
    const auto& slots = stack_.layout.params;
    // For variables that the script has in another width.
    std::byte* widened = UTHUNK_STACK_BLOCK(8 * params.size(), 8);
    const auto is_widened = [&](std::size_t index) {
        return slots[index].indirect && slots[index].size != params[index].type.size;
    };
    std::byte* stack = begin(this, call.self);
    for (std::size_t index = 0; stack != nullptr && index < params.size(); ++index) {
        const jit::StackSlot& slot = slots[index];
        std::byte* value = !slot.indirect      ? stack + slot.offset
                           : is_widened(index) ? widened + 8 * index
                                               : call.arguments[index];
        if (value != call.arguments[index]) {
            convert(params[index].type, value, slot.size, call.arguments[index], params[index].type.size);
        }
        if (slot.indirect) {
            engine::store(stack, slot.offset, value);
        }
    }
    finish(this, stack, call.result);
    for (std::size_t index = 0; stack != nullptr && index < params.size(); ++index) {
        if (is_widened(index) && params[index].is_output()) {
            convert(params[index].type, call.arguments[index], params[index].type.size, widened + 8 * index,
                    slots[index].size);
        }
    }
}

} // namespace uthunk::angelscript
