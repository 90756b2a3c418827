#include "engine/discovery/discovery.hpp"

#include "engine/discovery/code.hpp"
#include "engine/discovery/shapes.hpp"

#include <fmt/core.h>

namespace uthunk::engine {
namespace {

using namespace discovery;

Address number(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

// Each step fills in part of the binding and returns true, or leaves a failure.
class Discovery {
public:
    Discovery(const Addresses& known, std::vector<os::Segment> module)
        : known_(known), image_(std::move(module)) {}

    std::variant<Binding, DiscoveryFailure> run() {
        if (object_array() && names() && landmarks() && version() && process_event() && exec_protocol() &&
            tick()) {
            return binding_;
        }
        return failure_;
    }

private:
    bool not_yet(std::string step, std::string reason) {
        failure_ = {std::move(step), std::move(reason), true};
        return false;
    }

    bool failed(std::string step, std::string reason) {
        failure_ = {std::move(step), std::move(reason), false};
        return false;
    }

    bool object_array() {
        const bool given = known_.object_array != nullptr;
        const auto found = given ? object_array_at(number(known_.object_array)) : find_object_array(image_);
        if (!found) {
            return not_yet("object array", given ? "the given address is not that of GUObjectArray"
                                                 : "nothing in the program's data looks like GUObjectArray");
        }
        objects_ = *found;
        binding_.object_array = reinterpret_cast<std::byte*>(objects_.address);
        return true;
    }

    bool names() {
        const bool given = known_.name_pool != nullptr;
        const Address blocks = given ? name_blocks_of(number(known_.name_pool)) : find_name_blocks(image_);
        binding_.name_blocks = reinterpret_cast<const std::byte* const*>(blocks);
        return blocks != 0 || not_yet("names", given ? "the given address is not that of FNamePool"
                                                     : "nothing in the program's data looks like FNamePool");
    }

    bool landmarks() {
        landmarks_ = find_landmarks(objects_, number(binding_.name_blocks));
        if (landmarks_.live_engine == 0) {
            return not_yet("game engine", "there is no live GameEngine object");
        }
        binding_.game_engine = reinterpret_cast<void*>(landmarks_.live_engine);
        for (const auto& [object, name] : {std::pair{landmarks_.actor_class, "the class Actor"},
                                           std::pair{landmarks_.guid_struct, "the struct Guid"},
                                           std::pair{landmarks_.plain_object, "Default__Object"},
                                           std::pair{landmarks_.default_engine, "Default__GameEngine"},
                                           std::pair{landmarks_.string_length, "KismetStringLibrary.Len"}}) {
            // The names were read before the objects, so the game may have added one in between.
            if (object == 0) {
                return not_yet("known objects", fmt::format("{} is missing", name));
            }
        }
        return true;
    }

    bool version() {
        for (const Layout& stock : stock_layouts()) {
            if (const Layout layout = with_itanium_abi(stock); layout_fits(layout, objects_, landmarks_)) {
                candidates_.push_back(layout);
            }
        }
        if (candidates_.empty()) {
            return failed("layout", "Guid, Actor and Object fit the layout of no version from 4.22 to 5.7");
        }
        const auto stated = find_version(image_);
        const auto same = std::ranges::find_if(candidates_, [&](const Layout& layout) {
            return stated && layout.major == stated->major && layout.minor == stated->minor;
        });
        version_is_stated_ = same != candidates_.end();
        binding_.layout = version_is_stated_ ? *same : candidates_.back();
        return true;
    }

    // A slot that neither the caller nor the code gives is taken from the table only for a stated version,
    // since a call through a wrong slot would crash the game.
    std::optional<int> choose_slot(std::optional<int> found, int stock, Address object) const {
        if (!found && version_is_stated_) {
            found = stock;
        }
        return found && image_.is_code(peek_slot(peek<Address>(object), *found)) ? found : std::nullopt;
    }

    bool process_event() {
        Layout& layout = binding_.layout;
        const Address object = landmarks_.plain_object;
        const auto slot =
            choose_slot(known_.process_event_slot ? known_.process_event_slot
                                                  : find_process_event_slot(image_, object, layout),
                        layout.slots.process_event, object);
        if (!slot) {
            return failed("ProcessEvent",
                          "no virtual function of Object tests a function's flags as it does");
        }
        for (const Layout& candidate : candidates_) {
            if (!version_is_stated_ && candidate.slots.process_event == *slot) {
                layout = candidate;
            }
        }
        layout.slots.process_event = *slot;
        return true;
    }

    bool exec_protocol() {
        const Trace exec =
            trace_exec(image_, peek<Address>(landmarks_.string_length, binding_.layout.function.exec));
        return frame(exec) && natives(exec) && allocator(exec);
    }

    bool frame(const Trace& exec) {
        const auto chain = find_property_chain_offset(exec, binding_.layout);
        if (!chain || *chain < 0x80 || *chain > frame_size - 0x20) {
            return failed("FFrame", "KismetStringLibrary.Len does not advance a property chain in its frame");
        }
        binding_.layout.frame = frame_with_chain_at(*chain);
        return true;
    }

    bool natives(const Trace& exec) {
        const bool given = known_.natives != nullptr;
        const Address table = given ? number(known_.natives) : find_natives(image_, exec);
        binding_.natives = reinterpret_cast<const Exec*>(table);
        return is_natives_table(image_, table) ||
               failed("GNatives", given ? "the given address is not that of GNatives"
                                        : "KismetStringLibrary.Len leads to no table of opcode handlers");
    }

    bool allocator(const Trace& exec) {
        Layout::Slots& slots = binding_.layout.slots;
        const bool given = known_.allocator != nullptr;
        const auto found = given ? Allocator{number(known_.allocator), slots.free}
                                 : find_allocator(image_, exec, binding_.layout);
        if (!found || !is_allocator_global(image_, found->global, found->free_slot)) {
            return failed("GMalloc",
                          given ? "the given address is not that of GMalloc"
                                : "KismetStringLibrary.Len frees its string through no global allocator");
        }
        // Builds differ in the virtuals that come before these three.
        const int shift = found->free_slot - slots.free;
        slots.malloc += shift;
        slots.realloc += shift;
        slots.free += shift;
        binding_.allocator = reinterpret_cast<void**>(found->global);
        return true;
    }

    bool tick() {
        Layout& layout = binding_.layout;
        // The live engine may be of a subclass, and may still be under construction. Its default object is
        // not.
        const auto defaults = peek<Address>(peek<Address>(landmarks_.live_engine, layout.object.type),
                                            layout.type.default_object);
        const auto slot = choose_slot(known_.tick_slot ? known_.tick_slot
                                                       : find_tick_slot(image_, landmarks_.default_engine),
                                      layout.slots.tick, defaults);
        if (!slot) {
            return failed("engine tick", "no virtual function of GameEngine refers to 'causeevent='");
        }
        layout.slots.tick = *slot;
        binding_.tick_slot = reinterpret_cast<void**>(peek<Address>(defaults)) + *slot;
        return true;
    }

    const Addresses& known_;
    Image image_;
    ObjectArray objects_;
    Landmarks landmarks_;
    std::vector<Layout> candidates_;
    bool version_is_stated_ = false;
    Binding binding_;
    DiscoveryFailure failure_;
};

} // namespace

std::string DiscoveryFailure::message() const {
    return fmt::format("discovery failed at step '{}': {}", step, reason);
}

std::variant<Binding, DiscoveryFailure> discover(const Addresses& known, std::vector<os::Segment> module) {
    return Discovery(known, std::move(module)).run();
}

} // namespace uthunk::engine
