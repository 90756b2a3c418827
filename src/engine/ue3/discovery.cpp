#include "engine/ue3/discovery.hpp"

#include "engine/discovery/allocator.hpp"
#include "engine/discovery/code.hpp"
#include "engine/generation.hpp"
#include "engine/ue3/member_offsets.hpp"
#include "os/system.hpp"

#include <array>

namespace uthunk::engine::ue3 {
namespace {

using namespace discovery;

std::optional<Layout::Names> names_of(const Findings& findings) {
    const auto given = findings.given_address("name_pool");
    const auto there = given ? names_at(*given) : std::nullopt;
    return there ? there : find_names(findings.image);
}

// Each step fills in part of the binding, or throws a DiscoveryFailure.
class Discovery {
public:
    Discovery(const Overrides& given, Findings& findings)
        : given_(given), image_(findings.image), findings_(findings), layout_(findings.layout) {
        findings_.reset(ue3_layout());
    }

    Binding run() {
        tables();
        Survey survey(layout_, as_address(binding_.object_array));
        measure_head(findings_, survey);
        measure_members(findings_, survey, image_);
        if (!post_render(survey)) {
            server_tick(survey);
        }
        natives(survey);
        allocator(survey);
        process_event(survey);
        binding_.generation = &ue3_generation();
        binding_.layout = layout_;
        return binding_;
    }

    void report() {
        findings_.report.set_version(layout_, given_.version != nullptr ? "given" : "by its names");
        findings_.report_members();
    }

private:
    void tables() {
        const auto names = names_of(findings_);
        if (!names) {
            throw DiscoveryFailure{"names", "nothing in the program's data looks like GNames", true,
                                   "name_pool"};
        }
        layout_.names = *names;
        findings_.settle_address("name_pool", "GNames", as_address(names->table), "by its shape", {});

        const Address given = findings_.given_address("object_array").value_or(0);
        const Address table = index_offset_in(image_, given) ? given : find_objects(image_);
        const auto index = index_offset_in(image_, table);
        if (!index) {
            throw DiscoveryFailure{"object array", "nothing in the program's data looks like GObjects", true,
                                   "object_array"};
        }
        findings_.measure(layout_.object.index, {*index, *index}, [&](int at) { return at == *index; });
        binding_.object_array = reinterpret_cast<std::byte*>(table);
        layout_.marks.objects = binding_.object_array;
        findings_.settle_address("object_array", "GObjects", table, "by its shape", {});
    }

    // 0 if there is none.
    Address first_instance(Survey& survey, Address type,
                           const std::function<bool(Address)>& test = {}) const {
        const auto found = std::ranges::find_if(survey.objects, [&](Address object) {
            return survey.derives_from(survey.read<Address>(object, layout_.object.type), type) &&
                   (survey.read<std::uint64_t>(object, layout_.object.flags) &
                    (layout_.object.template_flags | layout_.object.dead_flags)) == 0 &&
                   (!test || test(object));
        });
        return found != survey.objects.end() ? *found : 0;
    }

    // Exec pointers are bound while packages link, which is over by the time that there is a viewport.
    bool post_render(Survey& survey) {
        const Address base = require(survey, "Engine.GameViewportClient");
        const Address viewport = first_instance(survey, base);
        if (viewport == 0) {
            return false;
        }
        if (findings_.is_given(layout_.slots.tick) && layout_.slots.tick != 0) {
            throw DiscoveryFailure{"engine tick", "a slot is given, but only a dedicated server uses one",
                                   false, "tick"};
        }
        findings_.take(layout_.slots.tick, 0, "a game with a viewport needs none");
        for (auto type = peek<Address>(viewport, layout_.object.type); survey.derives_from(type, base);
             type = peek<Address>(type, layout_.structure.super)) {
            const auto function = std::ranges::find_if(survey.objects, [&](Address object) {
                return survey.read<Address>(object, layout_.object.outer) == type &&
                       survey.is_named(object, "PostRender");
            });
            if (function != survey.objects.end() && peek<Address>(*function, layout_.function.exec) != 0) {
                binding_.tick_slot =
                    reinterpret_cast<void**>(*function + static_cast<Address>(layout_.function.exec));
                binding_.game_engine = peek<void*>(viewport, layout_.object.outer);
                return true;
            }
        }
        throw DiscoveryFailure{"engine tick", "the viewport has no PostRender that is bound", true};
    }

    // A dedicated server says so in its world, once that has been loaded.
    void server_tick(Survey& survey) {
        constexpr std::uint8_t dedicated_server = 1;
        const Address net_mode = survey.find("Engine.WorldInfo.NetMode");
        const Address world = first_instance(survey, require(survey, "Engine.WorldInfo"), [&](Address info) {
            return net_mode != 0 &&
                   peek<std::uint8_t>(info, peek<std::int32_t>(net_mode, layout_.property.offset)) ==
                       dedicated_server;
        });
        const Address engine = first_instance(survey, require(survey, "Engine.GameEngine"));
        if (world == 0 || engine == 0) {
            throw DiscoveryFailure{"engine tick",
                                   "the game has no GameViewportClient, and is no dedicated server", true};
        }
        int& slot = layout_.slots.tick;
        findings_.require_slot(
            slot, find_tick_slot(image_, require(survey, "Engine.Default__GameEngine"), {}), engine,
            "engine tick", "no virtual function of GameEngine refers to 'causeevent='");
        binding_.tick_slot = peek<void**>(engine) + slot;
        binding_.game_engine = reinterpret_cast<void*>(engine);
    }

    void natives(Survey& survey) {
        const Address sine = require(survey, "Core.Object.Sin");
        const auto index_of = [&](Address function) {
            return peek<std::uint16_t>(function, layout_.function.native_index);
        };
        const auto exec_of = [&](Address function) { return peek<Address>(function, layout_.function.exec); };
        const auto fits = [&](Address table) {
            return std::ranges::all_of(
                std::array{sine, require(survey, "Engine.Actor.SetLocation")},
                [&](Address function) { return peek_slot(table, index_of(function)) == exec_of(function); });
        };
        Address found = 0;
        image_.scan(8, sizeof(Address), [&, exec = exec_of(sine)](Address address, const std::byte* bytes) {
            const Address table = address - Address{8} * index_of(sine);
            found = load<Address>(bytes) == exec && fits(table) ? table : 0;
            return found != 0;
        });
        binding_.natives = reinterpret_cast<const Exec*>(
            findings_.settle_address("natives", "GNatives", found, "by the natives in it", fits));
        if (binding_.natives == nullptr) {
            throw DiscoveryFailure{"GNatives", "no table has Sin and SetLocation at their indices", false,
                                   "natives"};
        }
    }

    void allocator(Survey& survey) {
        const auto exec_of = [&](Address function) { return peek<Address>(function, layout_.function.exec); };
        constexpr int new_opcode = 0x11;
        const std::array allocating{exec_of(survey.find("Core.Object.Concat_StrStr")),
                                    peek_slot(as_address(binding_.natives), new_opcode)};
        binding_.allocator = reinterpret_cast<void**>(
            settle_allocator(findings_, trace_exec(image_, exec_of(require(survey, "Core.Object.Len"))),
                             allocating, ue3_layout().slots));
    }

    void process_event(Survey& survey) {
        const Address object = require(survey, "Core.Default__Object");
        findings_.require_slot(layout_.slots.process_event, find_caller_of_exec(image_, object, layout_),
                               object, "ProcessEvent",
                               "no virtual function of Object calls the exec pointer of its first argument");
    }

    const Overrides& given_;
    const Image& image_;
    Findings& findings_;
    Layout& layout_;
    Binding binding_;
};

} // namespace

bool is_present(const Findings& findings) {
    return names_of(findings).has_value();
}

Binding discover(const Overrides& given, Findings& findings) {
    return run_and_report(Discovery(given, findings));
}

} // namespace uthunk::engine::ue3
