// The built-in world. Types are declared into a schema; what a schema cannot say is added once it is loaded.
#pragma once

#include "common/schema/declarer.hpp"
#include "ue4/engine/object.hpp"

namespace sandbox {

constexpr std::uint64_t visible = CPF_Edit | CPF_BlueprintVisible;
constexpr std::uint64_t object_ptr = stock::has_object_ptr ? CPF_UObjectWrapper | CPF_TObjectPtr : 0U;
constexpr std::uint32_t exported = stock::exports_functions ? FUNC_RequiredAPI : 0U;
constexpr std::uint32_t callable = FUNC_Public | FUNC_BlueprintCallable;
constexpr std::uint32_t final_callable = callable | FUNC_Final;
constexpr std::uint32_t static_callable = final_callable | FUNC_Static;
constexpr std::uint32_t pure_getter = final_callable | FUNC_BlueprintPure | FUNC_Const;
constexpr std::uint32_t server_rpc = FUNC_Net | FUNC_NetReliable | FUNC_NetServer;
constexpr std::uint32_t plain_struct =
    STRUCT_Native | STRUCT_IsPlainOldData | STRUCT_NoDestructor | STRUCT_ZeroConstructor;

// What vectors are made of, as a Declarer type.
constexpr const char* real_type = sizeof(stock::Real) == sizeof(float) ? "Float" : "Double";

// An offset or size as a game of 4.27 and one of 5.6 have it.
constexpr int by_generation(int ue4, int ue5) {
    return stock::major == 4 ? ue4 : ue5;
}

// In this order: each continues the package that the one before it opened, or opens its own.
void declare_core_types(Declarer& declare);
void declare_filler(Declarer& declare);
void declare_engine_types(Declarer& declare);
void declare_kismet_libraries(Declarer& declare);
void declare_probe_types(Declarer& declare);
void declare_abilities(Declarer& declare);
void declare_test_types(Declarer& declare);
void declare_test_library(Declarer& declare);
void declare_blueprints(Declarer& declare);

// After those, in any order: each reopens the types that it adds to.
void declare_chest(Declarer& declare);
void declare_assets(Declarer& declare);
void declare_game_framework(Declarer& declare);
void declare_meshes(Declarer& declare);
void declare_traces(Declarer& declare);
void declare_widgets(Declarer& declare);
void declare_sparse_delegates(Declarer& declare);

// Gives the engine's sparse delegates their signatures, where they have none. After a dump is merged.
void sign_sparse_delegates(Schema& schema);

void set_project_directory(const std::string& folder);

// Parts of the Kismet libraries.
void declare_timer_functions(Declarer& declare);
void declare_gameplay_statics(Declarer& declare);

// Each adds to the class that is open, or the last two to its package.
void declare_actor_components(Declarer& declare);
void declare_pawn_members(Declarer& declare);
void declare_controller_members(Declarer& declare);
void declare_player_controller_members(Declarer& declare);
void declare_key_events(Declarer& declare);
void declare_player_getter(Declarer& declare);
void declare_console_function(Declarer& declare);
void declare_input_functions(Declarer& declare);
void declare_components(Declarer& declare);
void declare_game_types(Declarer& declare);

// Parts of the test library. The last ends its class.
void declare_lookup_function(Declarer& declare);
void declare_crowd_functions(Declarer& declare);
void declare_odd_structs(Declarer& declare);

void finish_odd_structs(); // Before any object holds one.
void finish_probe_types();
void finish_test_library();
void finish_test_types();
void finish_blueprints();
void finish_meshes();
void finish_chest();
void finish_assets();
void finish_game_framework();
void finish_widgets();

UObject* spawn_drone();

// Types made while the game runs. Each gives null or None for what it cannot make.
UClass* load_temp_class(std::int32_t variant);
void unload_temp_class();
UClass* load_drone_subclass(std::int32_t number);
void unload_drone_subclass(std::int32_t number);
FName make_caller(UFunction* target, std::int32_t opcode);
bool opcode_can_call(const UFunction* target, std::int32_t opcode);

void write_take_hit(UFunction* function, bool doubled);

} // namespace sandbox
