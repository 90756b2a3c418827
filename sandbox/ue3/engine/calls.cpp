// ProcessEvent, CallFunction and ProcessInternal.
#include "ue3/engine/arguments.hpp"

namespace sandbox::ue3 {
namespace {

constexpr VTable<ObjectSlot, 4> frame_vtable;

bool went_remote(UObject* self, UFunction* function) {
    return function->has(FUNC_Net) && self->vptr[call_remote_slot].call_remote(self, function);
}

bool is_probing(const UObject* self, FName name) {
    const std::uint32_t bit = probe_bit(name);
    return bit == 0 || self->StateFrame == nullptr || (self->StateFrame->ProbeMask & bit) != 0;
}

// Steps the callee's own entry for an optional parameter, which supplies the default if it is told to.
void step_default(FFrame& callee, Bytes value, bool omitted) {
    GRuntimeFlags = (GRuntimeFlags & ~argument_omitted) | (omitted ? argument_omitted : 0);
    callee.Step(callee.Object, value);
    GRuntimeFlags &= ~argument_omitted;
}

class OutRecords {
public:
    OutRecords(FFrame& frame, Bytes storage) : frame_(frame), next_(at<FOutParmRec>(storage, 0)) {}

    void add(const UProperty* property, Bytes address) {
        *next_ = {property, address, nullptr};
        (frame_.OutParms == nullptr ? frame_.OutParms : next_[-1].NextOutParm) = next_;
        ++next_;
    }

private:
    FFrame& frame_;
    FOutParmRec* next_;
};

int records_size(const UFunction* function) {
    return function->has(FUNC_HasOutParms) ? function->NumParms * int{sizeof(FOutParmRec)} : 0;
}

void bind_argument(FFrame& caller, FFrame& callee, const UProperty* parameter, OutRecords& records) {
    Bytes value = parameter->in(callee.Locals);
    bool given = *caller.Code != EX_EndFunctionParms;
    if (parameter->has(CPF_OutParm)) {
        Bytes variable = given ? caller.step_to_variable(caller.Object) : nullptr;
        given = variable != nullptr;
        records.add(parameter, given ? variable : value);
    } else if (given) {
        given = caller.step_optional(value);
        if (parameter->kind() == Kind::Bool) {
            write_bool(parameter, value, std::exchange(*at<UBOOL>(value, 0), 0) != 0);
        }
    }
    if (parameter->has(CPF_OptionalParm)) {
        step_default(callee, value, !given);
    }
}

} // namespace

FFrame::FFrame(UObject* object, UStruct* node, Bytes locals, FFrame* previous)
    : vptr(frame_vtable.slots), Node(node), Object(object), Code(node->Script.begin()), Locals(locals),
      PreviousFrame(previous) {}

[[gnu::noinline]] void ProcessInternal(UObject* self, FFrame& stack, void* result) {
    auto* function = static_cast<UFunction*>(stack.Node);
    const bool singular = function->has(FUNC_Singular);
    if (went_remote(self, function) || (singular && self->flagged(RF_InSingularFunc))) {
        clear_result(function, result);
        return;
    }
    if (singular) {
        self->ObjectFlags |= RF_InSingularFunc;
    }
    alignas(16) std::uint8_t scratch[scratch_size];
    while (*stack.Code != EX_Return) {
        stack.Step(stack.Object, scratch);
    }
    ++stack.Code;
    stack.Step(stack.Object, result);
    if (*stack.Code == EX_DebugInfo) {
        stack.Step(stack.Object, result);
    }
    if (singular) {
        self->ObjectFlags &= ~RF_InSingularFunc;
    }
}

[[gnu::noinline]] void CallFunction(UObject* self, FFrame& stack, void* result, UFunction* function) {
    if (function->has(FUNC_Native)) {
        return went_remote(self, function) ? run_bodiless(function, self, stack, result)
                                           : function->Func(self, stack, result);
    }
    Bytes locals = SANDBOX_STACK_BLOCK(function->PropertySize, 16);
    std::memset(locals, 0, to_size(function->PropertySize));
    FFrame frame(self, function, locals, &stack);
    Bytes record_storage = SANDBOX_STACK_BLOCK(records_size(function), 16);
    OutRecords records(frame, record_storage);
    for (const UProperty* parameter = function->PropertyLink;
         parameter != nullptr && parameter->has(CPF_Parm); parameter = parameter->PropertyLinkNext) {
        if (!parameter->has(CPF_ReturnParm)) {
            bind_argument(stack, frame, parameter, records);
        }
    }
    stack.finish_parameters();
    ProcessInternal(self, frame, result);
    destroy_struct(function, locals);
}

[[gnu::noinline]] void object_process_event(UObject* self, UFunction* function, void* parms,
                                            void* /*unused_result*/) {
    if (!function->has(FUNC_Native | FUNC_Defined) || function->iNative != 0 ||
        !is_probing(self, function->Name) || self->flagged(RF_PendingKill) ||
        (function->has(FUNC_Native) && went_remote(self, function))) {
        return;
    }
    Bytes locals = SANDBOX_STACK_BLOCK(function->PropertySize, 16);
    if (function->ParmsSize != 0) {
        std::memcpy(locals, parms, function->ParmsSize);
    }
    std::memset(locals + function->ParmsSize, 0, to_size(function->PropertySize - function->ParmsSize));
    FFrame frame(self, function, locals);
    Bytes record_storage = SANDBOX_STACK_BLOCK(records_size(function), 16);
    OutRecords records(frame, record_storage);
    if (function->has(FUNC_HasOutParms | FUNC_HasOptionalParms)) {
        for (const UProperty* parameter = function->PropertyLink;
             parameter != nullptr && parameter->has(CPF_Parm); parameter = parameter->PropertyLinkNext) {
            if (parameter->has(CPF_OptionalParm)) {
                step_default(frame, parameter->in(locals), false);
            }
            if (parameter->has(CPF_OutParm) && function->has(FUNC_HasOutParms)) {
                records.add(parameter, parameter->in(parms));
            }
        }
    }
    // Without a result, that is a wild pointer.
    function->Func(self, frame, at(parms, function->ReturnValueOffset));
    for (const UProperty* owner = function->ConstructorLink; owner != nullptr;
         owner = owner->ConstructorLinkNext) {
        if (!owner->has(CPF_Parm)) {
            clear_whole(owner, owner->in(locals));
        }
    }
    for (const UProperty* parameter = function->PropertyLink;
         parameter != nullptr && parameter->has(CPF_Parm); parameter = parameter->PropertyLinkNext) {
        if (!parameter->has(CPF_OutParm)) {
            std::memcpy(parameter->in(parms), parameter->in(locals), to_size(parameter->size()));
        }
    }
}

void raise_event(UObject* self, UFunction* function, const void* first, std::size_t size) {
    if (function == nullptr) {
        return;
    }
    Bytes parms = SANDBOX_STACK_BLOCK(function->PropertySize, 16);
    std::memset(parms, 0, to_size(function->PropertySize));
    if (size != 0 && size <= function->ParmsSize && to_size(function->PropertyLink->size()) == size) {
        std::memcpy(parms, first, size);
    }
    self->ProcessEvent(function, parms);
    destroy_struct(function, parms);
}

} // namespace sandbox::ue3
