#pragma once

#include "ue4/engine/property.hpp"

namespace sandbox {

enum EExprToken : std::uint8_t {
    EX_LocalVariable = 0x00,
    EX_InstanceVariable = 0x01,
    EX_DefaultVariable = 0x02,
    EX_Return = 0x04,
    EX_Jump = 0x06,
    EX_JumpIfNot = 0x07,
    EX_Nothing = 0x0B,
    EX_Let = 0x0F,
    EX_LetBool = 0x14,
    EX_EndFunctionParms = 0x16,
    EX_Self = 0x17,
    EX_Context = 0x19,
    EX_Context_FailSilent = 0x1A,
    EX_VirtualFunction = 0x1B,
    EX_FinalFunction = 0x1C,
    EX_IntConst = 0x1D,
    EX_FloatConst = 0x1E,
    EX_StringConst = 0x1F,
    EX_ObjectConst = 0x20,
    EX_NameConst = 0x21,
    EX_RotationConst = 0x22,
    EX_VectorConst = 0x23,
    EX_ByteConst = 0x24,
    EX_IntZero = 0x25,
    EX_IntOne = 0x26,
    EX_True = 0x27,
    EX_False = 0x28,
    EX_NoObject = 0x2A,
    EX_IntConstByte = 0x2C,
    EX_StructConst = 0x2F,
    EX_EndStructConst = 0x30,
    EX_UnicodeStringConst = 0x34,
    EX_Int64Const = 0x35,
    EX_UInt64Const = 0x36,
    EX_DoubleConst = 0x37,
    EX_Cast = 0x38,
    EX_StructMemberContext = 0x42,
    EX_LocalVirtualFunction = 0x45,
    EX_LocalFinalFunction = 0x46,
    EX_LocalOutVariable = 0x48,
    EX_PushExecutionFlow = 0x4C,
    EX_PopExecutionFlow = 0x4D,
    EX_ComputedJump = 0x4E,
    EX_PopExecutionFlowIfNot = 0x4F,
    EX_Breakpoint = 0x50,
    EX_EndOfScript = 0x53,
    EX_WireTracepoint = 0x5A,
    EX_SkipOffsetConst = 0x5B,
    EX_Tracepoint = 0x5E,
    EX_LetObj = 0x5F,
    EX_LetValueOnPersistentFrame = 0x64,
    EX_CallMath = 0x68,
};

enum ECastToken : std::uint8_t { CST_DoubleToFloat = 3, CST_FloatToDouble = 4 }; // From 5.0.

struct FOutParmRec {
    FProperty* Property;
    Bytes PropAddr;
    FOutParmRec* NextOutParm;
};

// TArray<uint32> with eight inline elements.
struct FlowStackType {
    std::uint32_t Inline[8];
    std::uint32_t* Heap = nullptr;
    std::int32_t Num = 0;
    std::int32_t Max = 8;
};

union FrameSlot {
    void (*unused)() = unimplemented_virtual;
    void (*log)(FFrame*, const char16_t* message);
};
constexpr int frame_log_slot = abi_slot(1);
extern const VTable<FrameSlot, 12> frame_vtable;

extern NativeFunction GNatives[256];

struct FFrame {
    const FrameSlot* vptr = frame_vtable.slots;
    bool bSuppressEventTag = false;
    bool bAutoEmitLineTerminator = true;
    UFunction* Node;
    UObject* Object;
    Bytes Code;
    Bytes Locals;
    FProperty* MostRecentProperty = nullptr;
    Bytes MostRecentPropertyAddress = nullptr;
    [[no_unique_address]] MemberIf<stock::frame_tracks_container, Bytes, 0> MostRecentPropertyContainer{};
    FlowStackType FlowStack;
    FFrame* PreviousFrame;
    FOutParmRec* OutParms = nullptr;
    Field* PropertyChainForCompiledIn;
    UFunction* CurrentNativeFunction = nullptr;
    [[no_unique_address]] MemberIf<stock::frame_tracks_container, FFrame*, 1> PreviousTrackingFrame{};
    bool bArrayContextFailed = false;
    bool bAbortingExecution = false;

    FFrame(UObject* object, UFunction* function, Bytes locals, FFrame* previous)
        : Node(function), Object(object), Code(function->Script.begin()), Locals(locals),
          PreviousFrame(previous), PropertyChainForCompiledIn(field_list(function)) {}
    FFrame(const FFrame&) = delete;
    FFrame& operator=(const FFrame&) = delete;
    ~FFrame() {
        if (FlowStack.Heap != nullptr) {
            FMemory::Free(FlowStack.Heap);
        }
    }

    [[gnu::noinline]] void Step(UObject* context, void* result);
    [[gnu::noinline]] void StepExplicitProperty(void* result, FProperty* property);

    // How an exec function reads its next parameter, whoever called it.
    [[gnu::always_inline]] void StepCompiledIn(void* result) {
        if (Code != nullptr) {
            if constexpr (stock::build.step_is_inlined) {
                GNatives[*Code++](Object, *this, result);
            } else {
                Step(Object, result);
            }
        } else {
            auto* property = static_cast<FProperty*>(PropertyChainForCompiledIn);
            PropertyChainForCompiledIn = property->Next;
            StepExplicitProperty(result, property);
        }
    }

    void finish_parameters() { Code += Code != nullptr ? 1 : 0; }

    template <class T>
    T read() {
        struct [[gnu::packed]] Unaligned {
            T value;
        };
        return reinterpret_cast<const Unaligned*>(std::exchange(Code, Code + sizeof(Unaligned)))->value;
    }

    FName read_name() {
        const auto comparison_id = read<std::uint32_t>();
        const auto display_id = read<std::uint32_t>();
        return FName::of(comparison_id, display_id, read<std::uint32_t>());
    }

    // There is no test for the end of the list, as in the engine: a missing record is a crash.
    Bytes out_address(const FProperty* property) const {
        const FOutParmRec* record = OutParms;
        while (record->Property != property) {
            record = record->NextOutParm;
        }
        return record->PropAddr;
    }
};
static_assert(offsetof(FFrame, Node) == 0x10 && offsetof(FFrame, Code) == 0x20 &&
              offsetof(FFrame, MostRecentPropertyAddress) == 0x38 && sizeof(FlowStackType) == 0x30 &&
              offsetof(FFrame, OutParms) == stock::offset::frame_out_parms &&
              offsetof(FFrame, PropertyChainForCompiledIn) == stock::offset::frame_property_chain &&
              offsetof(FFrame, CurrentNativeFunction) == stock::offset::frame_property_chain + 8);

void register_opcodes();

// Step, as the VM's own code has it inlined.
[[gnu::always_inline]] inline void step(FFrame& stack, UObject* context, void* result) {
    GNatives[*stack.Code++](context, stack, result);
}

void ProcessInternal(UObject* context, FFrame& stack, void* result);

// The handlers of the five call opcodes.
void exec_final_function(UObject* context, FFrame& stack, void* result);
void exec_virtual_function(UObject* context, FFrame& stack, void* result);
void exec_local_final_function(UObject* context, FFrame& stack, void* result);
void exec_local_virtual_function(UObject* context, FFrame& stack, void* result);
void exec_call_math(UObject* context, FFrame& stack, void* result);

// Null if the function's class gives its instances no such frame.
Bytes persistent_frame(const UObject* object, const UFunction* ubergraph);

// Resets a function's result, if it has one.
void clear_result(const UFunction* function, void* result);

// Reads a parameter that the body has no use for. An output is reset.
void step_and_discard(FFrame& stack, const FProperty* parameter);

// An exec function of its own for a native that has no body.
NativeFunction make_bodiless_exec(const UFunction* function);

// An exec function of its own that tells `body` which function it serves.
using ReflectedBody = void (*)(const UFunction* function, UObject* context, FFrame& stack, void* result);
NativeFunction make_exec(const UFunction* function, ReflectedBody body);

// Sets Func, and what Bind would set it to.
void rebind(UFunction* native, NativeFunction exec);

} // namespace sandbox
