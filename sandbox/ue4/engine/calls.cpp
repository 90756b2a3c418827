// Every route into a function: ProcessEvent and the five call opcodes.
#include "ue4/engine/frame.hpp"
#include "ue4/engine/reflection.hpp"

namespace sandbox {
namespace {

// Tools find ProcessEvent by its tests of the whole FunctionFlags dword, which a compiler may narrow to
// bytes.
template <std::uint32_t Flag>
[[gnu::always_inline]] inline bool test_flags_dword(const UFunction* function) {
    bool set = false;
    if constexpr (stock::build.shifts_flags) {
        std::uint32_t flags = function->FunctionFlags;
        asm volatile("shrl %2, %1; testb $1, %b1" : "=@ccnz"(set), "+q"(flags) : "i"(__builtin_ctz(Flag)));
        return set;
    }
    // "Q" leaves out the base registers that would need an index byte.
    asm volatile("testl %3, %c2(%1)"
                 : "=@ccnz"(set)
                 : "Q"(function), "i"(offsetof(UFunction, FunctionFlags)), "i"(Flag),
                   "m"(function->FunctionFlags));
    return set;
}

UClass* owner_of(const UFunction* function) {
    return static_cast<UClass*>(function->OuterPrivate);
}

void initialize_locals(const UFunction* function, Bytes locals) {
    for (const FProperty* local = function->FirstPropertyToInit; local != nullptr; local = local->next()) {
        local->initialize(local->in(locals));
    }
}

Bytes persistent_frame_if_ubergraph(const UObject* object, const UFunction* function) {
    return (function->FunctionFlags & FUNC_UbergraphFunction) != 0 ? persistent_frame(object, function)
                                                                   : nullptr;
}

[[gnu::noinline]] void ProcessLocalScriptFunction(UObject* /*context*/, FFrame& stack, void* result) {
    alignas(16) std::uint8_t scratch[64];
    while (*stack.Code != EX_Return) {
        step(stack, stack.Object, scratch);
    }
    ++stack.Code;
    if (*stack.Code != EX_Nothing) {
        step(stack, stack.Object, result);
    } else {
        ++stack.Code;
    }
}

// Evaluates the arguments into a new frame and runs `body` on it. Func plays no part.
void process_script_function(UObject* context, UFunction* function, FFrame& stack, void* result,
                             NativeFunction body) {
    Bytes locals = persistent_frame_if_ubergraph(context, function);
    const bool persistent = locals != nullptr;
    if (!persistent) {
        locals = SANDBOX_STACK_BLOCK(function->PropertiesSize, function->MinAlignment);
        std::memset(locals, 0, to_size(function->PropertiesSize));
    }
    FFrame frame(context, function, locals, &stack);
    auto* records = static_cast<FOutParmRec*>(__builtin_alloca(function->NumParms * sizeof(FOutParmRec)));
    FOutParmRec** tail = &frame.OutParms;
    for (FProperty* parameter = first_property(function); parameter != nullptr && parameter->has(CPF_Parm);
         parameter = parameter->next()) {
        Bytes address = parameter->in(locals);
        if (parameter->has(CPF_ReturnParm)) {
            address = static_cast<Bytes>(result);
        } else if (parameter->has(CPF_OutParm)) {
            stack.MostRecentPropertyAddress = nullptr;
            step(stack, stack.Object, nullptr);
            address = stack.MostRecentPropertyAddress != nullptr ? stack.MostRecentPropertyAddress : address;
        } else {
            if (!parameter->has(CPF_ZeroConstructor)) {
                parameter->initialize(address);
            }
            step(stack, stack.Object, address);
            continue;
        }
        *records = {parameter, address, nullptr};
        *tail = records;
        tail = &records++->NextOutParm;
    }
    ++stack.Code; // EX_EndFunctionParms
    if (!persistent) {
        initialize_locals(function, locals);
    }
    if (function->Script.Num != 0) {
        body(context, frame, result);
    }
    for (const FProperty* property = persistent ? nullptr : function->DestructorLink; property != nullptr;
         property = property->DestructorLinkNext) {
        if (!property->has(CPF_OutParm)) {
            property->destroy(property->in(locals));
        }
    }
}

// Consumes the arguments of a native call that does not run here.
[[gnu::noinline]] void send_or_skip_call(UObject* context, FFrame& stack, UFunction* function, bool send) {
    Bytes parms = SANDBOX_STACK_BLOCK(function->PropertiesSize, function->MinAlignment);
    initialize_struct(function, parms, 1);
    for (FProperty* parameter = first_property(function); *stack.Code != EX_EndFunctionParms;
         parameter = parameter->next()) {
        if (!parameter->has(CPF_ReturnParm)) {
            step(stack, stack.Object, parameter->in(parms));
        }
    }
    ++stack.Code;
    if (send) {
        context->CallRemoteFunction(function, parms, stack.OutParms, &stack);
    }
    destroy_struct(function, parms, 1);
}

[[gnu::noinline]] void CallFunction(UObject* context, FFrame& stack, void* result, UFunction* function) {
    if ((function->FunctionFlags & FUNC_Native) == 0) {
        process_script_function(context, function, stack, result, ProcessInternal);
        return;
    }
    constexpr std::uint32_t routed = FUNC_Net | FUNC_BlueprintAuthorityOnly | FUNC_BlueprintCosmetic;
    if ((function->FunctionFlags & routed) != 0) {
        const std::int32_t callspace = context->GetFunctionCallspace(function, nullptr, &stack);
        if (callspace != Callspace::Local) {
            Bytes arguments = stack.Code;
            send_or_skip_call(context, stack, function, (callspace & Callspace::Remote) != 0);
            if ((callspace & Callspace::Local) == 0) {
                clear_result(function, result);
                return;
            }
            stack.Code = arguments;
        }
    }
    function->Invoke(context, stack, result);
}

void call_local_function(UObject* context, FFrame& stack, void* result, UFunction* function) {
    if ((function->FunctionFlags & FUNC_Native) != 0) {
        function->Invoke(context, stack, result);
    } else {
        process_script_function(context, function, stack, result, ProcessLocalScriptFunction);
    }
}

UFunction* read_virtual_target(const UObject* context, FFrame& stack) {
    UFunction* function = find_function(context->ClassPrivate, stack.read_name());
    if (function == nullptr) {
        fatal("bytecode calls a function that the object's class lacks");
    }
    return function;
}

} // namespace

Bytes persistent_frame(const UObject* object, const UFunction* ubergraph) {
    const FProperty* pointer = ubergraph_frame_property(owner_of(ubergraph));
    return pointer != nullptr ? *at<Bytes>(object, pointer->Offset_Internal) : nullptr;
}

void clear_result(const UFunction* function, void* result) {
    if (const FProperty* property = result != nullptr ? return_property(function) : nullptr) {
        property->clear(result);
    }
}

[[gnu::noinline]] void UFunction::Invoke(UObject* object, FFrame& stack, void* result) {
    // A delegate signature's outer is a package.
    if (has_cast_flag(OuterPrivate, CASTCLASS_UClass) &&
        (owner_of(this)->ClassFlags & CLASS_Interface) != 0) {
        object = interface_address(object, owner_of(this));
    }
    UFunction* previous = std::exchange(stack.CurrentNativeFunction, this);
    Func(object, stack, result);
    stack.CurrentNativeFunction = previous;
}

[[gnu::noinline]] void ProcessInternal(UObject* context, FFrame& stack, void* result) {
    UFunction* function = stack.Node;
    // Not `context`, which for an interface's function is no UObject.
    const std::int32_t callspace = stack.Object->GetFunctionCallspace(function, stack.Locals, nullptr);
    if ((callspace & Callspace::Remote) != 0) {
        stack.Object->CallRemoteFunction(function, stack.Locals, stack.OutParms, nullptr);
    }
    if ((callspace & Callspace::Local) != 0) {
        ProcessLocalScriptFunction(context, stack, result);
    } else {
        clear_result(function, result);
    }
}

[[gnu::noinline]] void object_process_event(UObject* self, UFunction* function, void* parms) {
    if (is_garbage(self)) {
        return;
    }
    if (test_flags_dword<FUNC_Native>(function)) {
        const std::int32_t callspace = self->GetFunctionCallspace(function, parms, nullptr);
        if ((callspace & Callspace::Remote) != 0) {
            self->CallRemoteFunction(function, parms, nullptr, nullptr);
        }
        if ((callspace & Callspace::Local) == 0) {
            return;
        }
    } else if (function->Script.Num == 0) {
        return;
    }

    std::int32_t entry_point = 0;
    if (function->EventGraphFunction != nullptr) {
        entry_point = function->EventGraphCallOffset;
        parms = &entry_point;
        function = function->EventGraphFunction;
    }

    Bytes locals = persistent_frame_if_ubergraph(self, function);
    const bool persistent = locals != nullptr;
    if (!persistent) {
        locals = SANDBOX_STACK_BLOCK(function->PropertiesSize, function->MinAlignment);
        if (function->PropertiesSize > function->ParmsSize) {
            std::memset(locals + function->ParmsSize, 0,
                        to_size(function->PropertiesSize - function->ParmsSize));
        }
    }
    if (function->ParmsSize != 0) {
        std::memcpy(locals, parms, function->ParmsSize);
    }
    FFrame frame(self, function, locals, nullptr);

    if (test_flags_dword<FUNC_HasOutParms>(function)) {
        auto* record = static_cast<FOutParmRec*>(__builtin_alloca(function->NumParms * sizeof(FOutParmRec)));
        FOutParmRec** tail = &frame.OutParms;
        for (FProperty* parameter = first_property(function);
             parameter != nullptr && parameter->has(CPF_Parm); parameter = parameter->next()) {
            if (parameter->has(CPF_OutParm)) {
                *record = {parameter, parameter->in(parms), nullptr};
                *tail = record;
                tail = &record++->NextOutParm;
            }
        }
    }
    if (!persistent) {
        initialize_locals(function, locals);
    }

    const bool returns = function->ReturnValueOffset != no_return_value;
    function->Invoke(self, frame, returns ? at(parms, function->ReturnValueOffset) : nullptr);

    for (const FProperty* property = persistent ? nullptr : function->DestructorLink; property != nullptr;
         property = property->DestructorLinkNext) {
        if (!property->has(CPF_Parm)) {
            property->destroy(property->in(locals));
        } else if (!property->has(CPF_OutParm)) {
            // The body may have reallocated it, and the caller is the one who destroys it.
            std::memcpy(property->in(parms), property->in(locals), to_size(property->size()));
        }
    }
}

void exec_final_function(UObject* context, FFrame& stack, void* result) {
    CallFunction(context, stack, result, stack.read<UFunction*>());
}

void exec_virtual_function(UObject* context, FFrame& stack, void* result) {
    CallFunction(context, stack, result, read_virtual_target(context, stack));
}

void exec_local_final_function(UObject* context, FFrame& stack, void* result) {
    call_local_function(context, stack, result, stack.read<UFunction*>());
}

void exec_local_virtual_function(UObject* context, FFrame& stack, void* result) {
    call_local_function(context, stack, result, read_virtual_target(context, stack));
}

// There is no Invoke, so CurrentNativeFunction keeps whatever it held.
void exec_call_math(UObject* /*context*/, FFrame& stack, void* result) {
    const auto* function = stack.read<UFunction*>();
    function->Func(owner_of(function)->ClassDefaultObject, stack, result);
}

} // namespace sandbox
