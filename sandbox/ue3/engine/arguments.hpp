// Natives that learn their signature from reflection, and the binding of every native to its code.
#pragma once

#include "ue3/engine/frame.hpp"
#include "ue3/engine/reflection.hpp"

namespace sandbox::ue3 {

struct Variable {
    const UProperty* property;
    Bytes address;
};
using Variables = std::vector<Variable>;

// Zeroed values for all of a function's parameters, at their offsets. The block is not GMalloc's.
class ParameterBlock {
public:
    explicit ParameterBlock(const UFunction* function);
    ParameterBlock(const ParameterBlock&) = delete;
    ParameterBlock& operator=(const ParameterBlock&) = delete;
    ~ParameterBlock() { destroy_struct(function_, data); }

    Bytes data;
    Variables parameters; // In order, without the result.
    Variable result{};    // All null if there is none.

private:
    const UFunction* function_;
    std::vector<std::uint8_t> storage_;
};

// Steps every parameter and finishes, as a compiled exec function does.
class Arguments {
public:
    Arguments(const UFunction* function, FFrame& stack);

    const Variable& operator[](std::size_t index) const { return values_[index]; }
    [[nodiscard]] const Variables& all() const { return values_; }

    // The fallback if there is no such parameter of that kind, or its argument was left out.
    template <class T>
    [[nodiscard]] T get(std::string_view name, Kind kind, T fallback) const {
        const void* value = find(name, kind, sizeof(T));
        return value != nullptr ? *static_cast<const T*>(value) : fallback;
    }

private:
    [[nodiscard]] const void* find(std::string_view name, Kind kind, std::size_t size) const;

    ParameterBlock temporaries_;
    Variables values_;
    std::vector<const UProperty*> omitted_;
};

// Reads the `18 len` before the right side of `&&` or `||`, and returns the length.
int read_skip(FFrame& stack);

void clear_result(const UFunction* function, void* result);

using ReflectedBody = void (*)(const UFunction* function, UObject* context, FFrame& stack, void* result);

// Steps the parameters and returns a zero value. An iterator yields nothing.
void run_bodiless(const UFunction* function, UObject* context, FFrame& stack, void* result);

// An exec function with an address of its own.
Native make_exec(const UFunction* function, ReflectedBody body);

// Makes this the native's code, in GNatives too if it has a slot there. Func follows once it is bound.
void register_native(UFunction* function, Native exec);
Native registered_native(const UFunction* function);
bool has_native_slot(const UFunction* function);

// Sets Func afresh, whatever it was.
void bind(UFunction* function);

} // namespace sandbox::ue3
