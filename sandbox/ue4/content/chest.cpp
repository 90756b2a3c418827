// BP_Chest, which has what is odd about the types that the Blueprint editor makes.
#include "ue4/content/natives.hpp"
#include "ue4/content/script_writer.hpp"
#include "ue4/engine/reflection.hpp"

namespace sandbox {

void declare_chest(Declarer& declare) {
    constexpr std::uint32_t custom_event = callable | FUNC_BlueprintEvent;
    const bool is_in_core = stock::engine.at_least(5, 5);
    declare.reopen(is_in_core ? "Object" : "Actor");
    const Entry& user_struct = declare.add_class("UserDefinedStruct", "ScriptStruct");

    // Deleting an entry in the editor leaves a gap in the names, and none in the values.
    declare.package("/Game/Sandbox/E_Rarity");
    declare
        .add_counted_enum("E_Rarity", EnumForm::Namespaced,
                          "NewEnumerator0 NewEnumerator1 NewEnumerator3 E_MAX")
        .meta_class.path = "/Script/Engine.UserDefinedEnum";

    declare.package("/Game/Sandbox/S_Loot");
    declare.add_struct("S_Loot", automatic, 8, 0).meta_class.path = user_struct.path;
    declare.members(
        "Int Count_2_6B1F0C9A4D2E47A1B3C5D7E9F0A1B2C3, Str Display Name_5_0D4E8A2C6F1B43579A8B7C6D5E4F3A2B, "
        "Byte<E_Rarity> Rarity_8_F3A9C1E75B2D4068A1C2E3F4A5B6C7D8",
        visible);

    declare.package("/Game/Sandbox/BP_Chest");
    declare.add_class("BP_Chest_C", "Actor");
    declare.members("S_Loot Loot, Array<S_Loot> Extras, Byte<E_Rarity> Rarity, Int Opened", visible);
    declare.function("Fill", custom_event, "S_Loot NewLoot, Byte<E_Rarity> NewRarity");
    declare.function("GameplayCue.Chest.Open", custom_event, "");
    declare.function("MulticastOpen", custom_event | FUNC_Net | FUNC_NetReliable | FUNC_NetMulticast,
                     "Int Amount");
}

void finish_chest() {
    auto* chest = require<UClass>("/Game/Sandbox/BP_Chest.BP_Chest_C");
    ScriptWriter fill(find_function(chest, make_name("Fill")));
    fill.let("Loot", fill.variable("NewLoot"));
    fill.let("Rarity", fill.variable("NewRarity"));
    fill.finish();
    for (const char* name : {"GameplayCue.Chest.Open", "MulticastOpen"}) {
        UFunction* function = find_function(chest, make_name(name));
        ScriptWriter script(function);
        const Expression amount = function->NumParms != 0 ? script.variable("Amount") : int_constant(1);
        script.let("Opened",
                   script.call_math("KismetMathLibrary", "Add_IntInt", {script.variable("Opened"), amount}));
        script.finish();
    }

    const Place names = member_of(require_object("/Game/Sandbox/E_Rarity.E_Rarity"), "DisplayNameMap");
    for (const auto& entry : {std::pair{"NewEnumerator0", "Common"},
                              {"NewEnumerator1", "Very Rare"},
                              {"NewEnumerator3", "Legendary"}}) {
        names.add_element(
            [&](int part, Place place) { place.set_text(part == 0 ? entry.first : entry.second); });
    }
}

} // namespace sandbox
