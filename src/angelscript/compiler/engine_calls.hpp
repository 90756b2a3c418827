#pragma once

// A script calls a UFunction, with its arguments on the script's stack.

#include "angelscript/compiler/value_types.hpp"
#include "jit/x64/code.hpp"

namespace uthunk::angelscript {

class EngineCall {
public:
    // The signature must have the function's types, except for the widths of numbers.
    EngineCall(engine::Function function, const Signature& signature);
    EngineCall(const EngineCall&) = delete;
    EngineCall& operator=(const EngineCall&) = delete;
    ~EngineCall() = default;

    // The result goes into raw memory.
    void run(void* self, std::byte* stack, std::byte* result);

private:
    void choose_back_end();
    void run_generically(void* self, std::byte* stack, std::byte* result) const;

    std::shared_ptr<const plan::Function> function_;
    jit::StackLayout stack_;
    std::vector<bool>
        is_written_; // for each parameter: whether the script takes what the function leaves there
    bool drops_outputs_ = false;
    bool has_outputs_ = false;
    jit::CallRecord record_{};
    jit::Code code_;
    jit::StackCall thunk_ = nullptr;
    std::uint32_t mode_version_ = 0;
};

// The calls of one signature, to whichever function an object's class has by a name.
class CallsByName {
public:
    // Overrides are taken on trust, and may have numbers of another width. Any other target has to fit.
    // With `any_width`, its floating-point numbers need not.
    enum class Targets : std::uint8_t { overrides, any, any_width };
    CallsByName(Signature signature, Targets targets) : signature_(std::move(signature)), targets_(targets) {}

    [[nodiscard]] const Signature& signature() const { return signature_; }
    // Throws if the function is missing or does not fit.
    EngineCall& find(engine::Object object, engine::FName name) {
        const bool is_last = object.type().address() == last_class_.object && name == last_name_ &&
                             engine::exists(last_class_);
        return is_last ? *last_call_ : search(object, name);
    }

private:
    EngineCall& search(engine::Object object, engine::FName name);

    Signature signature_;
    Targets targets_;
    std::map<std::tuple<std::int32_t, std::uint32_t, std::uint32_t>, EngineCall*> by_class_;
    std::map<std::int32_t, EngineCall> by_function_;
    engine::Handle last_class_;
    engine::FName last_name_;
    EngineCall* last_call_ = nullptr;
};

} // namespace uthunk::angelscript
