// The script VM: frames, opcodes, its globals, and the ways into a function.
#pragma once

#include "ue3/engine/object.hpp"

namespace sandbox::ue3 {

enum EExprToken : std::uint8_t {
    EX_LocalVariable = 0x00,
    EX_InstanceVariable = 0x01,
    EX_DefaultVariable = 0x02,
    EX_Return = 0x04,
    EX_Switch = 0x05,
    EX_Jump = 0x06,
    EX_JumpIfNot = 0x07,
    EX_Stop = 0x08,
    EX_Case = 0x0A,
    EX_Nothing = 0x0B,
    EX_EatReturnValue = 0x0E,
    EX_Let = 0x0F,
    EX_DynArrayElement = 0x10,
    EX_New = 0x11,
    EX_ClassContext = 0x12,
    EX_MetaCast = 0x13,
    EX_LetBool = 0x14,
    EX_EndParmValue = 0x15,
    EX_EndFunctionParms = 0x16,
    EX_Self = 0x17,
    EX_Skip = 0x18,
    EX_Context = 0x19,
    EX_ArrayElement = 0x1A,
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
    EX_NativeParm = 0x29,
    EX_NoObject = 0x2A,
    EX_IntConstByte = 0x2C,
    EX_BoolVariable = 0x2D,
    EX_DynamicCast = 0x2E,
    EX_Iterator = 0x2F,
    EX_IteratorPop = 0x30,
    EX_IteratorNext = 0x31,
    EX_UnicodeStringConst = 0x34,
    EX_StructMember = 0x35,
    EX_DynArrayLength = 0x36,
    EX_GlobalFunction = 0x37,
    EX_PrimitiveCast = 0x38,
    EX_ReturnNothing = 0x3A,
    EX_EmptyDelegate = 0x3F,
    EX_DebugInfo = 0x41,
    EX_DelegateFunction = 0x42,
    EX_DelegateProperty = 0x43,
    EX_LetDelegate = 0x44,
    EX_Conditional = 0x45,
    EX_LocalOutVariable = 0x48,
    EX_DefaultParmValue = 0x49,
    EX_EmptyParmValue = 0x4A,
    EX_InterfaceContext = 0x51,
    EX_InterfaceCast = 0x52,
    EX_EndOfScript = 0x53,
    EX_DynArrayAdd = 0x54,
    EX_DynArrayAddItem = 0x55,
    EX_ExtendedNative = 0x60,
    EX_FirstNative = 0x70,
};

enum ECastToken : std::uint8_t {
    CST_ByteToInt = 0x3A,
    CST_IntToByte = 0x3D,
    CST_IntToFloat = 0x3F,
    CST_FloatToInt = 0x44,
    CST_ObjectToBool = 0x47,
    CST_IntToString = 0x53,
    CST_NameToString = 0x57,
    CST_StringToName = 0x60,
};

extern Native GNatives[native_index_limit];

// What the last variable opcode named. They belong to no thread.
extern const UProperty* GProperty;
extern Bytes GPropAddr;

extern std::uint32_t GRuntimeFlags;
constexpr std::uint32_t argument_omitted = 2;

constexpr int scratch_size = 64; // For a statement's unused result.

SANDBOX_BEGIN_PACKING

struct FOutParmRec {
    const UProperty* Property;
    Bytes PropAddr;
    FOutParmRec* NextOutParm;
};

struct FFrame {
    const ObjectSlot* vptr;
    std::uint32_t OutputDeviceFields[3] = {1, 0, 1};
    UStruct* Node;
    UObject* Object;
    Bytes Code;
    Bytes Locals;
    FFrame* PreviousFrame;
    FOutParmRec* OutParms = nullptr;

    FFrame(UObject* object, UStruct* node, Bytes locals, FFrame* previous = nullptr);

    void Step(UObject* context, void* result) {
        const std::uint8_t opcode = *Code++;
        GNatives[opcode](context, *this, result);
    }

    template <class T>
    T read() {
        T value;
        std::memcpy(static_cast<void*>(&value), Code, sizeof(T));
        Code += sizeof(T);
        return value;
    }

    template <class T>
    T evaluate() {
        T value{};
        Step(Object, static_cast<void*>(&value));
        return value;
    }

    // False if the argument was left out.
    bool step_optional(void* result) {
        GRuntimeFlags &= ~argument_omitted;
        Step(Object, result);
        const bool given = (GRuntimeFlags & argument_omitted) == 0;
        GRuntimeFlags &= ~argument_omitted;
        return given;
    }

    // Null if the expression is no variable.
    Bytes step_to_variable(UObject* context) {
        GPropAddr = nullptr;
        GProperty = nullptr;
        Step(context, nullptr);
        return GPropAddr;
    }

    void finish_parameters() { ++Code; }
    void jump_to(int offset) { Code = Node->Script.begin() + offset; }
};

struct FStateFrame : FFrame {
    UState* StateNode = nullptr; // The class itself outside any state.
    std::uint32_t ProbeMask = 0;
    float LatentSeconds = 0;
    std::uint16_t LatentAction = 0;
    FScriptArray StateStack;

    using FFrame::FFrame;
};

#pragma pack(pop)

static_assert(offsetof(FFrame, Node) == stock::offset::frame_node && sizeof(FFrame) == stock::size::frame);

void register_opcodes();

void ProcessInternal(UObject* self, FFrame& stack, void* result);
void CallFunction(UObject* self, FFrame& stack, void* result, UFunction* function);

// Calls it through ProcessEvent with zeros, but for these bytes as its first parameter. Null is ignored.
void raise_event(UObject* self, UFunction* function, const void* first = nullptr, std::size_t size = 0);

// Runs the body of a `foreach` while `advance` gives true. The iterator has stepped its parameters.
template <class Advance>
void iterate(FFrame& stack, Advance advance) {
    const int end = stack.read<std::uint16_t>();
    alignas(16) std::uint8_t scratch[scratch_size];
    for (Bytes body = stack.Code; advance(); stack.Code = body) {
        while (*stack.Code != EX_IteratorNext && *stack.Code != EX_IteratorPop) {
            stack.Step(stack.Object, scratch);
        }
        if (*stack.Code++ == EX_IteratorPop) {
            return;
        }
    }
    stack.jump_to(end + 1);
}

} // namespace sandbox::ue3
