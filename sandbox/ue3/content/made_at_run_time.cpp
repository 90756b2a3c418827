// Classes and functions that appear while the game runs, as those of a map's packages do.
#include "ue3/content/content.hpp"

#include <cstdio>

namespace sandbox::ue3 {
namespace {

constexpr const char* temp_class_path = "SandboxTemp.BP_Temp";

// The function whose signature Compute has, and which it calls, by variant.
constexpr const char* computed_by[] = {"Core.Object.Add_IntInt", "Core.Object.Concat_StrStr"};

// A script function with the parameters of `model` and no body yet.
UFunction* new_function_like(const UFunction* model, UClass* owner, FName name, std::uint32_t flags) {
    auto* function = static_cast<UFunction*>(StaticConstructObject(known.function, owner, name, RF_Public));
    function->FunctionFlags =
        scripted | flags | (model->FunctionFlags & (FUNC_HasOutParms | FUNC_HasOptionalParms));
    function->MinAlignment = model->MinAlignment;
    function->PropertySize = model->ParmsSize;
    for (const UProperty* original = model->PropertyLink; original != nullptr && original->has(CPF_Parm);
         original = original->PropertyLinkNext) {
        UProperty* parameter = clone_property(original, function);
        parameter->PropertyFlags &= ~CPF_SkipParm;
        add_child(function, parameter);
    }
    link(function);
    bind(function);
    add_child(owner, function);
    return function;
}

// It has the target's parameters and passes them all on to it.
void add_forwarder(UClass* owner, FName name, std::uint32_t flags, const UFunction* target, int opcode) {
    UFunction* function = new_function_like(target, owner, name, flags);
    std::vector<Expression> arguments;
    for (const UProperty* parameter : parameters_of(function)) {
        arguments.push_back(variable(parameter));
    }
    ScriptWriter script(function);
    if (return_property(function) != nullptr) {
        script.return_value(call(opcode, target, arguments));
    } else {
        script.statement(call(opcode, target, arguments));
    }
    script.finish();
}

UClass* new_loaded_class(const std::string& package, const std::string& name, UClass* super) {
    UObject* outer = find_by_path(package);
    return new_class(outer != nullptr
                         ? outer
                         : StaticConstructObject(known.package, nullptr, make_name(package), RF_Public),
                     name, super);
}

std::string drone_subclass_name(std::int32_t number) {
    return "Drone" + std::to_string(number);
}

UClass* find_drone_subclass(std::int32_t number) {
    return static_cast<UClass*>(
        find_by_path("Sandbox" + drone_subclass_name(number) + '.' + drone_subclass_name(number)));
}

void unroot(UObject* type) {
    if (type != nullptr) {
        type->ObjectFlags &= ~RF_RootSet;
    }
}

} // namespace

UClass* load_temp_class(std::int32_t variant) {
    if (to_size(variant) >= std::size(computed_by)) {
        return nullptr;
    }
    unload_temp_class();
    // A class that has not been collected yet gives way, so that no two objects share a path.
    if (UObject* package = find_by_path("SandboxTemp")) {
        static std::int32_t count = 0;
        rename_object(package, {make_name("TRASH_SandboxTemp").Index, ++count});
    }
    UClass* type = new_loaded_class("SandboxTemp", "BP_Temp", known.object);
    const auto* target = require<UFunction>(computed_by[variant]);
    add_forwarder(type, make_name("Compute"), FUNC_Event, target,
                  has_native_slot(target) ? EX_FirstNative : EX_FinalFunction);
    default_object(type);
    type->ObjectFlags |= RF_RootSet;
    return type;
}

void unload_temp_class() {
    unroot(find_by_path(temp_class_path));
}

UClass* load_drone_subclass(std::int32_t number) {
    if (number < 0) {
        return nullptr;
    }
    UClass* type = find_drone_subclass(number);
    if (type == nullptr) {
        const std::string name = drone_subclass_name(number);
        type = new_loaded_class("Sandbox" + name, name, require<UClass>("Sandbox.Drone"));
        auto* overridden = require<UFunction>("Sandbox.Drone.TakeHit");
        UFunction* function = new_function_like(overridden, type, overridden->Name, 0);
        function->SuperField = overridden;
        write_take_hit(function, true);
        default_object(type);
    }
    type->ObjectFlags |= RF_RootSet;
    return type;
}

void unload_drone_subclass(std::int32_t number) {
    unroot(find_drone_subclass(number));
}

FName make_caller(UFunction* target, std::int32_t opcode) {
    if (target == nullptr || !target->Outer->is_a(known.type) || target->Func == nullptr ||
        target->has(FUNC_Iterator) || !opcode_can_call(target, opcode)) {
        return {};
    }
    char suffix[16];
    std::snprintf(suffix, sizeof suffix, "_Via%02X", static_cast<unsigned>(opcode));
    const FName name =
        make_name(to_text(target->Name) + std::u16string(suffix, suffix + std::strlen(suffix)));
    if (find_child(target->Outer, name) == nullptr) {
        add_forwarder(static_cast<UClass*>(target->Outer), name, target->has(FUNC_Static) ? FUNC_Static : 0,
                      target, opcode);
    }
    return name;
}

} // namespace sandbox::ue3
