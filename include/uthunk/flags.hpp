#pragma once

// The engine's flags and kinds, under its own names and with the values of UE4 and UE5.

#include <cstdint>

namespace uthunk {

inline constexpr std::uint32_t FUNC_Final = 0x1, FUNC_Net = 0x40, FUNC_Exec = 0x200, FUNC_Native = 0x400,
                               FUNC_Event = 0x800, FUNC_Static = 0x2000, FUNC_MulticastDelegate = 0x10000,
                               FUNC_Public = 0x20000, FUNC_Private = 0x40000, FUNC_Protected = 0x80000,
                               FUNC_Delegate = 0x100000, FUNC_HasOutParms = 0x400000,
                               FUNC_HasDefaults = 0x800000, FUNC_BlueprintCallable = 0x4000000,
                               FUNC_BlueprintEvent = 0x8000000, FUNC_BlueprintPure = 0x10000000,
                               FUNC_Const = 0x40000000;

inline constexpr std::uint64_t CPF_Edit = 0x1, CPF_ConstParm = 0x2, CPF_BlueprintVisible = 0x4,
                               CPF_BlueprintReadOnly = 0x10, CPF_Net = 0x20, CPF_Parm = 0x80,
                               CPF_OutParm = 0x100, CPF_ReturnParm = 0x400, CPF_Transient = 0x2000,
                               CPF_Config = 0x4000, CPF_InstancedReference = 0x80000,
                               CPF_DuplicateTransient = 0x200000, CPF_SaveGame = 0x1000000,
                               CPF_ReferenceParm = 0x8000000, CPF_BlueprintAssignable = 0x10000000,
                               CPF_ContainsInstancedReference = 1ULL << 39,
                               CPF_SkipSerialization = 1ULL << 55;

inline constexpr std::uint32_t RF_Public = 0x1, RF_Standalone = 0x2, RF_MarkAsNative = 0x4,
                               RF_Transactional = 0x8, RF_ClassDefaultObject = 0x10,
                               RF_ArchetypeObject = 0x20, RF_Transient = 0x40, RF_MarkAsRootSet = 0x80;

inline constexpr std::uint32_t CLASS_Abstract = 0x1, CLASS_Config = 0x4, CLASS_Transient = 0x8,
                               CLASS_MatchedSerializers = 0x20, CLASS_Native = 0x80, CLASS_Interface = 0x4000,
                               CLASS_TokenStreamAssembled = 0x400000, CLASS_Intrinsic = 0x10000000,
                               CLASS_Constructed = 0x20000000, CLASS_NewerVersionExists = 0x80000000;

/// The kinds of property. The values are part of the C ABI.
enum class EPropertyClass : std::uint8_t {
    Byte,
    Int8,
    Int16,
    Int,
    Int64,
    UInt16,
    UInt32,
    UInt64,
    UnsizedInt,
    UnsizedUInt,
    Float,
    Double,
    Bool,
    Name,
    Str,
    Text,
    Enum,
    Struct,
    Object,
    Class,
    WeakObject,
    LazyObject,
    SoftObject,
    SoftClass,
    Interface,
    Array,
    Map,
    Set,
    Delegate,
    MulticastDelegate,
};

/// Whether an enum's values are named "Value", or "EType::Value" as in the last two.
enum class ECppForm : std::uint8_t { Regular, Namespaced, EnumClass };

} // namespace uthunk
