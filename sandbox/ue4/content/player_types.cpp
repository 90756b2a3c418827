// The player, the game's mode and state, keys and the console.
#include "ue4/content/natives.hpp"
#include "ue4/engine/console.hpp"
#include "ue4/engine/exec.hpp"
#include "ue4/engine/keys.hpp"
#include "ue4/engine/players.hpp"

namespace sandbox {
namespace {

constexpr std::uint32_t query = final_callable | FUNC_BlueprintPure | FUNC_Const;
constexpr std::uint64_t transient_pointer = CPF_Transient | object_ptr;

template <bool (*Query)(FName key)>
void ask_about_key(Call call) {
    const bool has_keyboard = call.self == player_controller() && is_local_controller(call.self);
    call.result.set_integer(has_keyboard && Query(call[0]["KeyName"].name()) ? 1 : 0);
}

void client_restart(UObject* controller, UObject* pawn) {
    set_member(controller, "AcknowledgedPawn", Kind::Object, pawn);
}

void switch_level(UObject* /*controller*/, In<FString> map) {
    open_level(make_name(map->view()));
}

bool is_player_controller(UObject* controller) {
    return has_cast_flag(controller, CASTCLASS_APlayerController);
}

bool is_local_player_controller(UObject* controller) {
    return is_local_controller(controller);
}

UObject* pawn_of(UObject* controller) {
    return object_member(controller, "Pawn");
}

bool is_player_controlled(UObject* pawn) {
    return object_member(pawn, "PlayerState") != nullptr;
}

UObject* controller_by_index(UObject* context, std::int32_t index) {
    return context != nullptr ? player_controller(index) : nullptr;
}

void execute_console_command(UObject* context, In<FString> line, UObject* given) {
    UObject* controller = given != nullptr || is_dedicated_server() ? given : controller_by_index(context, 0);
    if (controller != nullptr ? is_logged_in(controller) : context != nullptr) {
        run_console_command(controller, line.value);
    }
}

} // namespace

void declare_pawn_members(Declarer& declare) {
    declare.member("PlayerState* PlayerState", by_generation(584, 712),
                   CPF_BlueprintVisible | CPF_Net | object_ptr);
    declare.member("Controller* Controller", by_generation(608, 728), CPF_Net | CPF_RepNotify | object_ptr);
    declare.function("IsPlayerControlled", (query & ~FUNC_Final) | exported, "-> Bool",
                     exec_method<is_player_controlled>());
}

void declare_controller_members(Declarer& declare) {
    declare.function("IsPlayerController", query, "-> Bool", exec_method<is_player_controller>());
    declare.function("IsLocalPlayerController", query, "-> Bool", exec_method<is_local_player_controller>());
    declare.function("K2_GetPawn", query | exported, "-> Pawn*", exec_method<pawn_of>());
    declare.member("Rotator ControlRotation", by_generation(656, 800));
    declare_natives(
        declare,
        {
            {"IsLocalController", virtual_getter, "-> Bool",
             [](Call call) { call.result.set_integer(is_local_controller(call.self) ? 1 : 0); }},
            {"GetControlRotation", virtual_getter | FUNC_HasDefaults, "-> Rotator", get_namesake},
            {"SetControlRotation", callable | FUNC_HasDefaults, "in Rotator NewRotation", set_namesake},
        });
}

void declare_player_controller_members(Declarer& declare) {
    declare.member("Player* Player", by_generation(680, 840), object_ptr);
    declare.member("Pawn* AcknowledgedPawn", by_generation(688, 848), object_ptr);
    declare.function("ClientRestart",
                     FUNC_Net | FUNC_NetReliable | FUNC_NetClient | FUNC_Event | FUNC_Public | exported,
                     "Pawn* NewPawn", exec_method<client_restart>());
    declare_natives(declare, {{"IsInputKeyDown", query, "Key Key -> Bool", ask_about_key<is_key_down>}});
    declare.function("SwitchLevel", FUNC_Exec | FUNC_Public | exported, "Str URL",
                     exec_method<switch_level>());
}

void declare_key_events(Declarer& declare) {
    declare_natives(declare,
                    {{"WasInputKeyJustPressed", query, "Key Key -> Bool", ask_about_key<was_key_pressed>},
                     {"WasInputKeyJustReleased", query, "Key Key -> Bool", ask_about_key<was_key_released>}});
}

void declare_player_getter(Declarer& declare) {
    declare.function("GetPlayerController", static_callable | FUNC_BlueprintPure | exported,
                     "const Object* WorldContextObject, Int PlayerIndex -> PlayerController*",
                     exec_static<controller_by_index>());
}

void declare_console_function(Declarer& declare) {
    declare.function("ExecuteConsoleCommand", static_callable | exported,
                     "const Object* WorldContextObject, Str Command, PlayerController* SpecificPlayer",
                     exec_static<execute_console_command>());
}

void declare_game_types(Declarer& declare) {
    declare.add_class("Player", "Object", 72).flags |= CLASS_Abstract;
    declare.member("PlayerController* PlayerController", 48, transient_pointer);
    declare.add_class("LocalPlayer", "Player", by_generation(600, 688));
    declare.member("GameViewportClient* ViewportClient", by_generation(112, 120), object_ptr);
    declare.add_class("GameInstance", "Object", by_generation(424, 448));
    declare.member("Array<LocalPlayer*> LocalPlayers", 56);
    declare.function("ReceiveShutdown", FUNC_RequiredAPI | FUNC_Event | FUNC_Public | FUNC_BlueprintEvent, "")
        .essential = true;
    declare.add_class("GameModeBase", "Info", by_generation(712, 832));
    declare.member("GameStateBase* GameState", by_generation(648, 776), transient_pointer);
    declare.add_class("GameStateBase", "Info", by_generation(632, 768));
    declare.member("GameModeBase* AuthorityGameMode", by_generation(560, 688),
                   CPF_BlueprintVisible | transient_pointer);
    declare.member("Array<PlayerState*> PlayerArray", by_generation(576, 704),
                   CPF_BlueprintVisible | CPF_Transient);
    declare.add_class("WorldSettings", "Info", by_generation(936, 1240));
    declare.member("Float TimeDilation", by_generation(752, 992), CPF_Net | CPF_Transient);
}

void declare_input_functions(Declarer& declare) {
    declare.function("SetKeyDown", static_callable, "Name Key, Bool bDown", exec_static<set_key_down>());
    declare.function("InputKey", static_callable, "Name Key, Bool bDown", exec_static<input_key>());
    declare.function("TakeConsoleOutput", static_callable, "-> Str", exec_static<take_console_output>());
}

} // namespace sandbox
