// Exec functions that go by reflection, chiefly for the natives of a dump, whose code the sandbox does not
// have.
//
// An exec function is told nothing about which UFunction it serves, so each needs an address of its own.
// The image holds a row of entry points that pass their own number on to one implementation.
#include "ue4/engine/place.hpp"
#include "ue4/engine/reflection.hpp"

namespace sandbox {
namespace {

struct {
    const UFunction* function;
    ReflectedBody body;
    NativeBody native; // In place of the body.
} entries[exec_entry_count];
int used_entries;

} // namespace

void step_and_discard(FFrame& stack, const FProperty* parameter) {
    const int size = parameter->size() + 4; // A bool's temporary is 32 bits wide.
    const int alignment = parameter->alignment();
    Bytes temporary = SANDBOX_STACK_BLOCK(size, alignment);
    std::memset(temporary, 0, to_size(size));
    parameter->initialize(temporary);
    stack.MostRecentPropertyAddress = nullptr;
    stack.StepCompiledIn(temporary);
    const bool is_output = parameter->has(CPF_OutParm) && !parameter->has(CPF_ReferenceParm | CPF_ConstParm);
    for (int i = 0; is_output && stack.MostRecentPropertyAddress != nullptr && i < parameter->ArrayDim; ++i) {
        parameter->clear(parameter->element(stack.MostRecentPropertyAddress, i));
    }
    parameter->destroy(temporary);
}

static void run_bodiless(const UFunction* function, UObject* /*context*/, FFrame& stack, void* result) {
    for (const FProperty* parameter = first_property(function);
         parameter != nullptr && parameter->has(CPF_Parm); parameter = parameter->next()) {
        if (!parameter->has(CPF_ReturnParm)) {
            step_and_discard(stack, parameter);
        } else if (stack.Code == nullptr) {
            // A dump may list the result before a parameter.
            stack.PropertyChainForCompiledIn = parameter->Next;
        }
    }
    stack.finish_parameters();
    clear_result(function, result);
}

[[gnu::noinline]] static void run_native(const UFunction* function, NativeBody body, UObject* context,
                                         FFrame& stack, void* result) {
    const Arguments arguments(function, stack);
    clear_result(function, result);
    body({function,
          context,
          arguments.all(),
          {result != nullptr ? return_property(function) : nullptr, static_cast<Bytes>(result)}});
}

extern "C" [[gnu::used]] void sandbox_run_entry(UObject* context, FFrame& stack, void* result, int entry) {
    const auto& [function, body, native] = entries[entry];
    native != nullptr ? run_native(function, native, context, stack, result)
                      : body(function, context, stack, result);
}

NativeFunction make_exec(const UFunction* function, ReflectedBody body) {
    if (used_entries == exec_entry_count) {
        fatal("too many natives without a body");
    }
    entries[used_entries] = {function, body, nullptr};
    return reinterpret_cast<NativeFunction>(const_cast<void*>(exec_entry(used_entries++)));
}

NativeFunction make_native(const UFunction* function, NativeBody body) {
    const NativeFunction exec = make_exec(function, nullptr);
    entries[used_entries - 1].native = body;
    return exec;
}

NativeFunction make_bodiless_exec(const UFunction* function) {
    return make_exec(function, run_bodiless);
}

void rebind(UFunction* native, NativeFunction exec) {
    native->Func = exec;
    for (auto& entry : static_cast<UClass*>(native->OuterPrivate)->NativeFunctionLookupTable) {
        if (entry.Name == native->NamePrivate) {
            entry.Pointer = exec;
        }
    }
}

} // namespace sandbox
