// Discovery in the process of the game. tests/engine/discovery.sh has the loader's side of it.
#include "engine/discovery/discovery.hpp"

#include "engine/discovery/allocator.hpp"
#include "engine/lookup.hpp"
#include "engine/ue4/object_table.hpp"
#include "engine/ue4/value_slots.hpp"
#include "engine/ue4/versions.hpp"
#include "support/game.hpp"
#include "uthunk/uthunk.hpp"

#include <sandbox/game.hpp>

#include <map>

namespace uthunk::test {
namespace {

std::string failed_step(const Addresses& known,
                        std::vector<os::Module> modules = engine::discovery::game_modules()) {
    const auto found = engine::discover(known, std::move(modules));
    const auto* failure = std::get_if<engine::DiscoveryFailure>(&found);
    return failure != nullptr ? failure->step : "none";
}

TEST(Discovery, FindsWhereThingsReallyAre) {
    const sandbox::Facts facts = sandbox::facts();
    const engine::Engine& found = engine::current();
    const engine::Layout& layout = found.layout;
    EXPECT_EQ((std::array{layout.major, layout.minor, layout.names.size}),
              (std::array{facts.major, facts.minor, facts.name_size}));
    EXPECT_EQ(
        (std::array<const void*, 4>{found.object_array, found.allocator, found.natives, found.game_engine}),
        (std::array<const void*, 4>{facts.object_array, facts.gmalloc, facts.gnatives, facts.engine}));
    EXPECT_EQ(
        (std::array{layout.slots.process_event, layout.slots.tick, layout.slots.malloc, layout.slots.realloc,
                    layout.slots.free, layout.frame.property_chain, layout.frame.out_params}),
        (std::array{facts.process_event_slot, facts.tick_slot, facts.malloc_slot, facts.realloc_slot,
                    facts.free_slot, static_cast<int>(facts.frame_property_chain_offset),
                    static_cast<int>(facts.frame_out_parms_offset)}));
}

TEST(Discovery, MeasuresEveryMember) {
    const sandbox::Facts facts = sandbox::facts();
    const sandbox::Offsets& at = facts.offsets;
    const std::map<std::string_view, int> real{{"object_array.serial_counter", at.serial_counter},
                                               {"object_array.create_listeners", at.create_listeners},
                                               {"item.object", at.item_object},
                                               {"item.flags", at.item_flags},
                                               {"item.serial", at.item_serial},
                                               {"object.outer", at.object_outer},
                                               {"field.next", at.ufield_next},
                                               {"struct.base_chain", at.struct_base_chain},
                                               {"struct.super", at.struct_super},
                                               {"struct.children", at.struct_children},
                                               {"struct.properties", at.struct_properties},
                                               {"struct.size", at.struct_size},
                                               {"struct.alignment", at.struct_alignment},
                                               {"struct.script", at.struct_script},
                                               {"struct.flags", at.struct_flags},
                                               {"class.flags", at.class_flags},
                                               {"class.cast_flags", at.class_cast_flags},
                                               {"class.default_object", at.class_default_object},
                                               {"class.interfaces", at.class_interfaces},
                                               {"function.flags", at.function_flags},
                                               {"function.event_graph", at.function_event_graph},
                                               {"function.exec", at.function_func},
                                               {"enum.names", at.enum_names},
                                               {"property.class", at.field_class},
                                               {"property.next", at.field_next},
                                               {"property.name", at.field_name},
                                               {"property.array_dim", at.property_array_dim},
                                               {"property.element_size", at.property_element_size},
                                               {"property.flags", at.property_flags},
                                               {"property.offset", at.property_offset},
                                               {"property.end", at.property_target},
                                               {"property.array_inner", at.array_inner - at.property_target},
                                               {"identical", facts.slots.identical},
                                               {"copy_values", facts.slots.copy_values},
                                               {"hash_value", facts.slots.value_hash},
                                               {"destroy_value", facts.slots.destroy_value},
                                               {"initialize_value", facts.slots.initialize_value},
                                               {"initialize_struct", facts.slots.initialize_struct}};
    engine::Layout layout = engine::layout();
    std::map<std::string_view, int> found;
    for (const engine::LayoutMember& member : engine::members_of(layout)) {
        if (real.contains(member.key)) {
            found[member.key] = *member.value;
        }
    }
    EXPECT_EQ(found, real);
}

TEST(Discovery, TakesTheVersionThatTheGameTellsOnlyIfItFits) {
    const engine::Layout& real = engine::layout();
    const engine::Layout& oldest = engine::stock_layouts().front();
    engine::Engine guess = engine::current();
    guess.layout = oldest;
    guess.possible_versions = engine::ue4::bit_of(oldest);
    engine::ue4::ask_for_version(guess);
    EXPECT_EQ(guess.layout.minor, oldest.minor);

    guess.possible_versions |= engine::current().possible_versions;
    guess.version_is_given = true;
    expect_error("version 4.11 is given, but the game calls itself",
                 [&] { engine::ue4::ask_for_version(guess); });
    guess.version_is_given = false;
    engine::ue4::ask_for_version(guess);
    EXPECT_EQ(std::pair(guess.layout.minor, guess.layout.dead_item_flags),
              std::pair(real.minor, real.dead_item_flags));
}

TEST(Discovery, TakesNoListOfListenersThatItsNeighboursContradict) {
    const sandbox::Facts facts = sandbox::facts();
    std::array<std::byte, 0x400> array{};
    std::memcpy(array.data(), facts.object_array, static_cast<std::size_t>(facts.offsets.serial_counter) + 4);
    const auto listeners_found = [&] {
        const auto found =
            engine::discover(Addresses{.object_array = array.data(), .tick_slot = facts.tick_slot});
        if (const auto* failure = std::get_if<engine::DiscoveryFailure>(&found)) {
            throw Error(failure->message());
        }
        return std::get<engine::Binding>(found).layout.create_listeners;
    };
    const engine::Handle newest = engine::find_function("Actor.K2_DestroyActor").handle();
    engine::store(array.data(), facts.offsets.serial_counter, newest.serial + 100000);
    EXPECT_EQ(listeners_found(), facts.offsets.create_listeners);
    engine::store(array.data(), facts.offsets.delete_listeners, engine::TArray{nullptr, 5, 2});
    EXPECT_EQ(listeners_found(), 0);
}

// The linker may put any variable before the array, and half of a pointer can look like a capacity.
TEST(Discovery, IsNotMisledByTheNumbersBeforeTheObjectArray) {
    const sandbox::Facts facts = sandbox::facts();
    constexpr int before = 0x40;
    for (const std::int32_t neighbour : {0x3000000, 0xA1F000, 0x300000, 0x20000}) {
        std::array<std::int32_t, 0x100> words{};
        for (int index = 0; index < before / 4; ++index) {
            words.at(static_cast<std::size_t>(index)) = neighbour - 0x1000 * (index % 4);
        }
        std::memcpy(&words[before / 4], facts.object_array,
                    static_cast<std::size_t>(facts.offsets.serial_counter) + 4);
        const auto found = engine::discovery::object_array_at(
            engine::discovery::as_address(&words[before / 4]), facts.offsets.object_index);
        EXPECT_EQ(found ? found->count() : 0, engine::object_count()) << neighbour;
    }
}

TEST(Discovery, ChecksWhatAnEmbedderGivesAndNamesTheStepThatFails) {
    const sandbox::Facts facts = sandbox::facts();
    EXPECT_EQ(failed_step({facts.object_array, facts.name_pool, facts.gmalloc, facts.gnatives,
                           facts.process_event_slot, facts.tick_slot}),
              "none");
    // Dumper-7 prints the address of the table within the array.
    const auto from_table = engine::discover(Addresses{
        .object_array = static_cast<std::byte*>(facts.object_array) + 0x10, .tick_slot = facts.tick_slot});
    ASSERT_TRUE(std::holds_alternative<engine::Binding>(from_table));
    EXPECT_EQ(std::get<engine::Binding>(from_table).object_array, facts.object_array);
    static std::array<char, 4096> zeros{};
    for (void* wrong : {static_cast<void*>(zeros.data()), reinterpret_cast<void*>(8)}) {
        EXPECT_EQ(failed_step({.object_array = wrong}), "object array");
        EXPECT_EQ(failed_step({.name_pool = wrong}), "names");
        EXPECT_EQ(failed_step({.allocator = wrong}), "GMalloc");
        EXPECT_EQ(failed_step({.natives = wrong}), "GNatives");
    }
    EXPECT_EQ(failed_step({.process_event_slot = 1 << 27}), "ProcessEvent");
    EXPECT_EQ(failed_step({}, {}), "object array");
    expect_error("already attached", [] { attach(); });
}

TEST(Discovery, TakesNoOtherVirtualForMallocOrRealloc) {
    const auto tell = [](const std::set<int>& called, int free, const engine::Layout::Slots& table) {
        const auto [malloc, realloc] = engine::discovery::tell_apart(called, free, table);
        return std::pair{malloc.value_or(0), realloc.value_or(0)};
    };
    constexpr engine::Layout::Slots ue3{.malloc = 1, .realloc = 2, .free = 3};
    constexpr engine::Layout::Slots with_try_forms{.malloc = 2, .realloc = 4, .free = 6};
    EXPECT_EQ(tell({1, 2}, 4, ue3), std::pair(1, 2)) << "a virtual before Free";
    EXPECT_EQ(tell({1, 2, 3}, 4, ue3), std::pair(2, 3)) << "QuantizeSize comes first";
    EXPECT_EQ(tell({1, 3}, 4, ue3), std::pair(0, 3)) << "the same, and no call of Malloc is seen";
    EXPECT_EQ(tell({5, 7, 8}, 9, with_try_forms), std::pair(5, 7)) << "TryRealloc is called too";
    EXPECT_EQ(tell({4}, 6, with_try_forms), std::pair(0, 4)) << "only Realloc is seen";
    EXPECT_EQ(tell({4}, 8, with_try_forms), std::pair(0, 0)) << "Realloc lies where Malloc is expected";
}

TEST(Discovery, TellsAStringsVirtualsByTheirOwnCodeToo) {
    namespace discovery = engine::discovery;
    const engine::Overrides none;
    const discovery::Image image;
    engine::Report report;
    discovery::Findings findings(none, image, report);
    findings.layout = engine::layout();
    const sandbox::Slots real = sandbox::facts().slots;
    const auto allocator = discovery::as_address(sandbox::facts().gmalloc);
    const auto string =
        discovery::as_address(engine::find_function("KismetStringLibrary.Len").first_property().address());
    for (int slot = real.identical; slot <= real.min_alignment; ++slot) {
        EXPECT_EQ(
            (std::array{discovery::copies_strings(findings, allocator, string, slot),
                        discovery::destroys_strings(findings, allocator, string, slot),
                        discovery::initializes_strings(findings, string, slot)}),
            (std::array{slot == real.copy_values, slot == real.destroy_value, slot == real.initialize_value}))
            << "slot " << slot;
    }
}

TEST(Discovery, TakesAProposalOnlyWhereItFindsNothingAndTheGameBearsItOut) {
    const auto measure = [](int proposed, std::vector<int> passing) {
        engine::Overrides given;
        given.proposals["function.exec"] = {proposed, "a file"};
        const engine::discovery::Image image(std::vector<os::Module>{});
        engine::Report report;
        engine::discovery::Findings findings(given, image, report);
        findings.measure_optional(findings.layout.function.exec, {8, 0x80},
                                  [&](int at) { return std::ranges::count(passing, at) != 0; });
        return findings.layout.function.exec;
    };
    EXPECT_EQ(measure(0x500, {0x500}), 0x500);
    EXPECT_EQ(measure(0x500, {0x40, 0x500}), 0x40);
    EXPECT_EQ(measure(0x500, {}), 0);
}

} // namespace
} // namespace uthunk::test
