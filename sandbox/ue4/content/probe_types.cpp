// The engine types that SDK dumpers calibrate their offsets on. The natives that only they need have no
// bodies.
#include "ue4/content/content.hpp"
#include "ue4/engine/object.hpp"

namespace sandbox {
namespace {

constexpr int filler_classes = 800;
constexpr int asset_user_data_offset = sizeof(UObject);

// The values count from 0, and end with the `_MAX` that the engine adds.
void add_counted_enum(Declarer& declare, const std::string& name, std::vector<std::string> names) {
    names.push_back(name + "_MAX");
    std::vector<Enumerator> enumerators;
    enumerators.reserve(names.size());
    for (std::string& text : names) {
        enumerators.push_back({std::move(text), std::ssize(enumerators)});
    }
    declare.add_enum(name, EnumForm::EnumClass, enumerators);
}

void declare_probe_enums(Declarer& declare) {
    add_counted_enum(declare, "EComponentCreationMethod",
                     {"Native", "SimpleConstructionScript", "UserConstructionScript", "Instance"});
    add_counted_enum(declare, "EAutoPossessAI",
                     {"Disabled", "PlacedInWorld", "Spawned", "PlacedInWorldOrSpawned"});
    std::vector<std::string> queries;
    for (int i = 1; i <= 32; ++i) {
        queries.push_back("TraceTypeQuery" + std::to_string(i));
    }
    queries.emplace_back("TraceTypeQuery_MAX");
    add_counted_enum(declare, "ETraceTypeQuery", queries);
}

// A class's first child is the function that was declared last.
void declare_controllers(Declarer& declare) {
    constexpr std::uint32_t native = FUNC_Native | exported;
    constexpr std::uint32_t console_command = native | FUNC_Exec | FUNC_Public;
    declare.add_class("Controller", "Actor", by_generation(672, 832));
    declare.member("PlayerState* PlayerState", by_generation(560, 688), object_ptr);
    declare.member("Pawn* Pawn", by_generation(600, 744), object_ptr);
    declare.member("SceneComponent* TransformComponent", by_generation(624, 768), object_ptr);
    declare_controller_members(declare);
    declare.function("UnPossess", native | final_callable, "");

    declare.add_class("PlayerController", "Controller", by_generation(1424, 1848)).cast_flags =
        CASTCLASS_APlayerController;
    declare_player_controller_members(declare);
    declare.member("Bool bAutoManageActiveCameraTarget", by_generation(728, 880), CPF_Edit);
    declare.function("ToggleSpeaking", console_command, "Bool bInSpeaking");
    declare_key_events(declare);
}

} // namespace

// A dumper takes nothing for an object array that has fewer than 2,048 objects or starts with few classes.
void declare_filler(Declarer& declare) {
    if constexpr (is_windows) {
        declare.package("/Script/SandboxFiller");
        for (int i = 0; i < filler_classes; ++i) {
            declare.add_class("SandboxFiller" + std::to_string(i), "Object");
        }
    }
}

void declare_probe_types(Declarer& declare) {
    declare_probe_enums(declare);
    declare_controllers(declare);
    declare_components(declare);
    declare.add_class("Info", "Actor").flags |= CLASS_Abstract;
    declare.add_class("PlayerState", "Info", by_generation(808, 864));
    declare.member("Pawn* PawnPrivate", by_generation(648, 800), CPF_BlueprintVisible | object_ptr);
    declare_game_types(declare);
    declare.add_class("NavigationObjectBase", "Actor", by_generation(592, 720)).flags |= CLASS_Abstract;
    declare.add_class("PlayerStart", "NavigationObjectBase");
    declare.member("Name PlayerStartTag", automatic, visible);
    declare.add_class("UserDefinedEnum", "Enum");
    declare.member("Map<Name,Text> DisplayNameMap");
    declare.add_struct("LevelCollection", 120, 8, STRUCT_Native);
    declare.member("Set<Level*> Levels", 40);
    declare.add_struct("DebugDisplayProperty", 32, 8, STRUCT_Native);
    declare.member("Object* Obj", 0, object_ptr);
    declare.member("Class<Object> WithinClass", 8, CPF_UObjectWrapper);

    declare.package("/Script/InputCore");
    declare.add_struct("Key", align_up(int{sizeof(FName)}, 8) + 16, 8, STRUCT_Native).hashable = true;
    declare.member("Name KeyName");
}

// The interface has no functions here, so its sub-object needs no vtable.
void finish_probe_types() {
    require<UClass>("/Script/Engine.ActorComponent")
        ->Interfaces.add(
            {require<UClass>("/Script/Engine.Interface_AssetUserData"), asset_user_data_offset, false});
}

} // namespace sandbox
