// The built-in world. Types are declared into a schema; what a schema cannot say is added once it is loaded.
#pragma once

#include "engine/object.hpp"
#include "schema/declarer.hpp"

namespace sandbox {

constexpr std::uint32_t exported = stock::exports_functions ? FUNC_RequiredAPI : 0U;
constexpr std::uint32_t callable = FUNC_Public | FUNC_BlueprintCallable;
constexpr std::uint32_t final_callable = callable | FUNC_Final;
constexpr std::uint32_t static_callable = final_callable | FUNC_Static;
constexpr std::uint32_t server_rpc = FUNC_Net | FUNC_NetReliable | FUNC_NetServer;
constexpr std::uint32_t plain_struct =
    STRUCT_Native | STRUCT_IsPlainOldData | STRUCT_NoDestructor | STRUCT_ZeroConstructor;

// What vectors are made of, as a Declarer type.
constexpr const char* real_type = sizeof(stock::Real) == sizeof(float) ? "Float" : "Double";

// In this order: each continues the package that the one before it opened, or opens its own.
void declare_core_types(Declarer& declare);
void declare_engine_types(Declarer& declare);
void declare_kismet_libraries(Declarer& declare);
void declare_test_types(Declarer& declare);
void declare_test_library(Declarer& declare);
void declare_blueprints(Declarer& declare);

void finish_test_types();
void finish_blueprints();

UObject* spawn_drone();

// Types made while the game runs. Each gives null or None for what it cannot make.
UClass* load_temp_class(std::int32_t variant);
void unload_temp_class();
FName make_caller(UFunction* target, std::int32_t opcode);

} // namespace sandbox
