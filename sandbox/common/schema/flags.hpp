// The engine's flag words. They are the same in every supported version.
#pragma once

#include <cstdint>

namespace sandbox {

constexpr std::uint64_t bit(int number) {
    return std::uint64_t{1} << number;
}

enum EFunctionFlags : std::uint32_t {
    FUNC_Final = 0x1,
    FUNC_RequiredAPI = 0x2,
    FUNC_BlueprintAuthorityOnly = 0x4,
    FUNC_BlueprintCosmetic = 0x8,
    FUNC_Net = 0x40,
    FUNC_NetReliable = 0x80,
    FUNC_Exec = 0x200,
    FUNC_Native = 0x400,
    FUNC_Event = 0x800,
    FUNC_Static = 0x2000,
    FUNC_NetMulticast = 0x4000,
    FUNC_UbergraphFunction = 0x8000,
    FUNC_MulticastDelegate = 0x10000,
    FUNC_Public = 0x20000,
    FUNC_Protected = 0x80000,
    FUNC_Delegate = 0x100000,
    FUNC_NetServer = 0x200000,
    FUNC_HasOutParms = 0x400000,
    FUNC_HasDefaults = 0x800000,
    FUNC_NetClient = 0x1000000,
    FUNC_BlueprintCallable = 0x4000000,
    FUNC_BlueprintEvent = 0x8000000,
    FUNC_BlueprintPure = 0x10000000,
    FUNC_Const = 0x40000000,
};

enum EPropertyFlags : std::uint64_t {
    CPF_Edit = 0x1,
    CPF_ConstParm = 0x2,
    CPF_BlueprintVisible = 0x4,
    CPF_ExportObject = 0x8,
    CPF_BlueprintReadOnly = 0x10,
    CPF_Net = 0x20,
    CPF_Parm = 0x80,
    CPF_OutParm = 0x100,
    CPF_ZeroConstructor = 0x200,
    CPF_ReturnParm = 0x400,
    CPF_Transient = 0x2000,
    CPF_Config = 0x4000,
    CPF_EditConst = 0x20000,
    CPF_InstancedReference = 0x80000,
    CPF_DuplicateTransient = 0x200000,
    CPF_SaveGame = 0x1000000,
    CPF_ReferenceParm = 0x8000000,
    CPF_BlueprintAssignable = 0x10000000,
    CPF_IsPlainOldData = 0x40000000,
    CPF_RepNotify = bit(32),
    CPF_Interp = bit(33),
    CPF_NonTransactional = bit(34),
    CPF_NoDestructor = bit(36),
    CPF_ContainsInstancedReference = bit(39),
    CPF_AdvancedDisplay = bit(42),
    CPF_Protected = bit(43),
    CPF_UObjectWrapper = bit(50),
    CPF_HasGetValueTypeHash = bit(51),
    CPF_NativeAccessSpecifierPublic = bit(52),
    CPF_NativeAccessSpecifierProtected = bit(53),
    CPF_NativeAccessSpecifierPrivate = bit(54),
    CPF_TObjectPtr = bit(56),
    CPF_Shortcuts = CPF_ZeroConstructor | CPF_IsPlainOldData | CPF_NoDestructor,
};

enum EObjectFlags : std::uint32_t {
    RF_Public = 0x1,
    RF_Standalone = 0x2,
    RF_MarkAsNative = 0x4,
    RF_Transactional = 0x8,
    RF_ClassDefaultObject = 0x10,
    RF_ArchetypeObject = 0x20,
    RF_Transient = 0x40,
    RF_MarkAsRootSet = 0x80,
    RF_BeginDestroyed = 0x8000,
    RF_FinishDestroyed = 0x10000,
    RF_DefaultSubObject = 0x40000,
    RF_WasLoaded = 0x80000,
    RF_PendingKill = 0x20000000,
    RF_MirroredGarbage = 0x40000000,
};

enum EClassFlags : std::uint32_t {
    CLASS_Abstract = 0x1,
    CLASS_Native = 0x80,
    CLASS_Interface = 0x4000,
    CLASS_CompiledFromBlueprint = 0x40000,
    CLASS_TokenStreamAssembled = 0x400000,
    CLASS_Intrinsic = 0x10000000,
    CLASS_Constructed = 0x20000000,
};

enum EStructFlags : std::uint32_t {
    STRUCT_Native = 0x1,
    STRUCT_CopyNative = 0x1000,
    STRUCT_IsPlainOldData = 0x2000,
    STRUCT_NoDestructor = 0x4000,
    STRUCT_ZeroConstructor = 0x8000,
};

enum EClassCastFlags : std::uint64_t {
    CASTCLASS_UField = bit(0),
    CASTCLASS_UEnum = bit(2),
    CASTCLASS_UStruct = bit(3),
    CASTCLASS_UScriptStruct = bit(4),
    CASTCLASS_UClass = bit(5),
    CASTCLASS_FInterfaceProperty = bit(12),
    CASTCLASS_FProperty = bit(15),
    CASTCLASS_FObjectProperty = bit(16),
    CASTCLASS_FBoolProperty = bit(17),
    CASTCLASS_UFunction = bit(19),
    CASTCLASS_FStructProperty = bit(20),
    CASTCLASS_FArrayProperty = bit(21),
    CASTCLASS_FNumericProperty = bit(24),
    CASTCLASS_FMulticastDelegateProperty = bit(25),
    CASTCLASS_FObjectPropertyBase = bit(26),
    CASTCLASS_UPackage = bit(34),
    CASTCLASS_ULevel = bit(35),
    CASTCLASS_AActor = bit(36),
    CASTCLASS_APlayerController = bit(37),
    CASTCLASS_APawn = bit(38),
    CASTCLASS_USceneComponent = bit(39),
    CASTCLASS_UPrimitiveComponent = bit(40),
    CASTCLASS_UDelegateFunction = bit(44),
    CASTCLASS_UStaticMeshComponent = bit(45),
    CASTCLASS_FMapProperty = bit(46),
    CASTCLASS_FSetProperty = bit(47),
    CASTCLASS_FEnumProperty = bit(48),
    CASTCLASS_FOptionalProperty = bit(56),
};

} // namespace sandbox
