// Classes and functions that appear while the game runs, as a level's Blueprints do.
#include "content/content.hpp"
#include "content/script_writer.hpp"
#include "engine/reflection.hpp"

#include <cstdio>

namespace sandbox {
namespace {

constexpr std::uint32_t loaded = RF_Public | RF_Transactional | RF_WasLoaded;
constexpr const char* temp_package_path = "/Game/Sandbox/BP_Temp";
constexpr const char* temp_class_path = "/Game/Sandbox/BP_Temp.BP_Temp_C";

// The function whose signature Compute has, and which it calls, by variant.
constexpr const char* computed_by[] = {"/Script/Engine.KismetMathLibrary:Add_IntInt",
                                       "/Script/Engine.KismetStringLibrary:Concat_StrStr"};

// A script function of `owner` that has the target's parameters and passes them all on to it.
UFunction* add_forwarder(UClass* owner, FName name, std::uint32_t flags, UFunction* target,
                         EExprToken opcode) {
    auto* function = static_cast<UFunction*>(
        new_object(require<UClass>("/Script/CoreUObject.Function"), owner, name, loaded));
    function->FunctionFlags = flags | callable;
    function->Func = ProcessInternal;
    function->MinAlignment = target->MinAlignment;
    function->PropertiesSize = align_up<int>(target->ParmsSize, target->MinAlignment);
    ScriptWriter script(function);
    Expression arguments;
    for (const FProperty* original = first_property(target); original != nullptr && original->has(CPF_Parm);
         original = original->next()) {
        FProperty* parameter = clone_property(original, FFieldVariant::of(function, true));
        add_property(function, parameter);
        function->FunctionFlags |= parameter->has(CPF_OutParm) ? FUNC_HasOutParms : 0U;
        if (!parameter->has(CPF_ReturnParm)) {
            arguments += script.variable(parameter);
        }
    }
    link_struct(function);
    const Expression call = script.call(opcode, target, {arguments});
    if (const FProperty* result = return_property(function)) {
        script.let(result, call);
    } else {
        script.statement(call);
    }
    script.finish();
    add_function(owner, function);
    return function;
}

// A class that has not been collected yet gives way, so that no two objects share a path.
void move_old_package_aside() {
    static std::uint32_t count = 0;
    if (UObject* package = find_by_path(temp_package_path)) {
        forget_path(package);
        package->NamePrivate = {make_name("/Game/Sandbox/TRASH_BP_Temp").ComparisonIndex, ++count};
    }
}

bool can_call(const UFunction* target, std::int32_t opcode) {
    constexpr std::uint32_t static_native = FUNC_Static | FUNC_Native;
    if (opcode == EX_CallMath) {
        return (target->FunctionFlags & static_native) == static_native;
    }
    return opcode == EX_FinalFunction || opcode == EX_VirtualFunction || opcode == EX_LocalFinalFunction ||
           opcode == EX_LocalVirtualFunction;
}

} // namespace

UClass* load_temp_class(std::int32_t variant) {
    if (to_size(variant) >= std::size(computed_by)) {
        return nullptr;
    }
    unload_temp_class();
    move_old_package_aside();
    UObject* package = new_object(require<UClass>("/Script/CoreUObject.Package"), nullptr,
                                  make_name(temp_package_path), loaded);
    auto* type = static_cast<UClass*>(new_object(require<UClass>("/Script/Engine.BlueprintGeneratedClass"),
                                                 package, make_name("BP_Temp_C"), loaded));
    auto* super = require<UClass>("/Script/CoreUObject.Object");
    type->SuperStruct = super;
    type->PropertiesSize = super->PropertiesSize;
    type->MinAlignment = super->MinAlignment;
    type->ClassConstructor = super->ClassConstructor;
    type->ClassFlags = CLASS_CompiledFromBlueprint | CLASS_Constructed | CLASS_TokenStreamAssembled;
    type->ClassWithin = super->ClassWithin;
    type->ClassConfigName = super->ClassConfigName;
    link_struct(type);
    add_forwarder(type, make_name("Compute"), FUNC_BlueprintEvent, require<UFunction>(computed_by[variant]),
                  EX_CallMath);
    default_object(type);
    set_rooted(type, true);
    return type;
}

void unload_temp_class() {
    if (const UObject* type = find_by_path(temp_class_path)) {
        set_rooted(type, false);
    }
}

FName make_caller(UFunction* target, std::int32_t opcode) {
    if (target == nullptr || !has_cast_flag(target->OuterPrivate, CASTCLASS_UClass) ||
        target->Func == nullptr || !can_call(target, opcode)) {
        return {};
    }
    char suffix[16];
    std::snprintf(suffix, sizeof suffix, "_Via%02X", static_cast<unsigned>(opcode));
    FString text = to_string(target->NamePrivate);
    text.append_latin1(suffix);
    const FName name = make_name(text.view());
    auto* owner = static_cast<UClass*>(target->OuterPrivate);
    if (find_child(owner, name) == nullptr) {
        const UFunction* caller = add_forwarder(owner, name, target->FunctionFlags & FUNC_Static, target,
                                                static_cast<EExprToken>(opcode));
        set_rooted(caller, is_permanent(owner)); // Any other class keeps its own functions alive.
    }
    return name;
}

} // namespace sandbox
