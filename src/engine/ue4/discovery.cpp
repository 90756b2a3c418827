#include "engine/ue4/discovery.hpp"

#include "engine/discovery/allocator.hpp"
#include "engine/discovery/code.hpp"
#include "engine/generation.hpp"
#include "engine/ue4/building_offsets.hpp"
#include "engine/ue4/engine_functions.hpp"
#include "engine/ue4/member_offsets.hpp"
#include "engine/ue4/value_slots.hpp"
#include "engine/ue4/versions.hpp"
#include "os/system.hpp"

#include <fmt/core.h>

#include <array>

namespace uthunk::engine::ue4 {
namespace {

using namespace discovery;

Layout for_this_system(const Layout& stock) {
    return os::is_windows ? stock : with_itanium_abi(stock);
}

// Each step fills in part of the binding, or throws a DiscoveryFailure.
class Discovery {
public:
    Discovery(const Overrides& given, Findings& findings)
        : given_(given), image_(findings.image), findings_(findings), layout_(findings.layout) {}

    Binding run() {
        findings_.reset(for_this_system(stock_layouts().back()));
        object_array();
        names();
        landmarks();
        version();
        measure_building_members(findings_, names_, known_);
        allocator();
        natives();
        tick();
        settle_value_slots(findings_, table_.slots, as_address(binding_.allocator), known_);
        engine_functions();
        binding_.generation = &ue4_generation();
        binding_.layout = layout_;
        binding_.game_engine = reinterpret_cast<void*>(known_.live_engine);
        return binding_;
    }

    void report() {
        if (binding_.possible_versions != 0) {
            findings_.report.add_remark(fmt::format("Names are {} bytes, and properties are {}.",
                                                    layout_.names.size,
                                                    layout_.property.is_object ? "objects" : "fields"));
            findings_.report.set_version(table_, version_source_);
        }
        if (image_.modules().size() > 1) {
            findings_.report.add_remark(
                fmt::format("The engine lies in {} libraries.", image_.modules().size() - 1));
        }
        if (names_.global != 0) {
            findings_.report_members();
        }
    }

private:
    // A given address is checked where it lies. If it is wrong, the search says what would be right.
    template <class Check, class Search>
    auto locate(std::string_view key, const char* step, const char* what, Check check, Search search,
                auto address_of) {
        const auto given = findings_.given_address(key);
        const auto there = given ? check(*given) : std::nullopt;
        const auto found = there ? there : search();
        if (given && !there) {
            wrong_address_ = findings_.wrong_address(key, step, what, found ? (*found).*address_of : 0);
            wrong_address_->may_be_early = !found || check(*given);
        }
        if (given && !found) {
            throw DiscoveryFailure(*wrong_address_);
        }
        if (!found) {
            throw DiscoveryFailure{step, fmt::format("nothing in the program's data looks like {}", what),
                                   true, key};
        }
        findings_.note_address(key, (*found).*address_of, "by its shape");
        return *found;
    }

    void object_array() {
        const int index = layout_.object.index;
        // A wrong offset of the index must not hide the array, whose objects then show the right one.
        const auto search = [&] {
            const auto found = find_object_array(image_, index);
            return found || index == table_.object.index ? found
                                                         : find_object_array(image_, table_.object.index);
        };
        objects_ = locate(
            "object_array", "object array", "GUObjectArray",
            [&](Address given) { return object_array_at(given, index); }, search, &ObjectArray::address);
        binding_.object_array = reinterpret_cast<std::byte*>(objects_.address);
    }

    void names() {
        names_ = locate(
            "name_pool", "names", "FNamePool", name_table_at, [&] { return find_name_table(image_); },
            &NameTable::global);
        layout_.names = names_.shape;
    }

    // The object array has its final shape only once the engine is up, so no given value is refused sooner.
    void landmarks() {
        layout_.table = objects_.table;
        layout_.item = {objects_.item.object, layout_.item.flags, objects_.item.serial, objects_.item.size};
        try {
            known_ = find_landmarks(layout_, objects_, names_, measure_object(findings_, objects_, names_));
            look_for_earlier_serials();
        } catch (const DiscoveryFailure& failure) {
            if (!wrong_address_) {
                throw;
            }
            wrong_address_->may_be_early = failure.may_be_early;
        }
        if (wrong_address_) {
            throw DiscoveryFailure(*wrong_address_);
        }
    }

    // Before 4.13 the serial number follows an item's flags, also where a studio has made the item larger.
    void look_for_earlier_serials() {
        Layout oldest = layout_;
        oldest.item.serial = stock_layouts().front().item.serial;
        if (known_.highest_serial != 0 || !names_.shape.in_array ||
            oldest.item.serial == objects_.item.serial) {
            return;
        }
        Landmarks found = find_landmarks(oldest, objects_, names_, known_.class_class);
        if (found.highest_serial > first_serial) {
            objects_.item.serial = oldest.item.serial;
            known_ = std::move(found);
        }
    }

    void measure_head() {
        for (const auto member : {&Layout::Table::items, &Layout::Table::count, &Layout::Table::chunk_size,
                                  &Layout::Table::first_collected}) {
            findings_.insist(layout_.table.*member, objects_.table.*member);
        }
        Layout::Item& item = layout_.item;
        findings_.insist(item.object, objects_.item.object);
        findings_.insist(item.size, objects_.item.size);
        // The first calls confirm it.
        findings_.take(item.serial, objects_.item.serial, "by its neighbour");
        if (std::max(item.flags, item.serial) + 4 > item.size) {
            throw DiscoveryFailure{
                "object array",
                fmt::format("the given item.* offsets do not fit its items of {:#x} bytes", item.size), false,
                "item.serial"};
        }
        layout_.names = names_.shape;
        measure_object(findings_, objects_, names_);
    }

    // Measuring needs no table, but the right one breaks ties and says where to look first.
    void version() {
        const Layout* stated = find_version(image_);
        const std::array<std::pair<const Layout*, std::string_view>, 3> offers{
            {{given_.version, "given"},
             {stated, "stated by the program"},
             {given_.proposed_version, "from UE4SS's settings"}}};
        const Layout& first = stated != nullptr       ? *stated
                              : names_.shape.in_array ? stock_layouts().front()
                                                      : stock_layouts().back();
        measure_with(first);

        const auto text = peek<Address>(peek<Address>(known_.string_to_text, layout_.structure.properties),
                                        layout_.property.next);
        const ValueSizes sizes{peek<std::int32_t>(known_.vector_struct, layout_.structure.size),
                               peek<std::int32_t>(text, layout_.property.element_size)};
        const std::uint32_t possible = possible_versions(layout_, sizes);
        if (given_.version != nullptr && (bit_of(*given_.version) & possible) == 0) {
            throw DiscoveryFailure{"version",
                                   fmt::format("{}.{} is given, but the program is shaped like {}",
                                               given_.version->major, given_.version->minor,
                                               name_versions(possible)),
                                   false, "version"};
        }
        const auto* offer = std::ranges::find_if(offers, [&](const auto& it) {
            return it.first != nullptr && (bit_of(*it.first) & possible) != 0;
        });
        const Layout& chosen =
            offer != offers.end() ? *offer->first : nearest_version(possible, layout_, sizes);
        version_source_ = offer != offers.end() ? offer->second : "the nearest in shape";
        binding_.possible_versions = possible;
        binding_.version_is_given = given_.version != nullptr;
        if (&chosen != &first) {
            measure_with(chosen);
        }
    }

    void measure_with(const Layout& stock) {
        table_ = for_this_system(stock);
        findings_.reset(table_);
        measure_head();
        measure_members(findings_, objects_, names_, known_);
        process_event();
        frame();
    }

    [[nodiscard]] Address exec_of(Address function) const {
        return peek<Address>(function, layout_.function.exec);
    }

    // The first calls confirm it.
    void process_event() {
        const auto by_flags = find_process_event_slot(image_, known_.plain_object, layout_);
        findings_.require_slot(
            layout_.slots.process_event,
            by_flags ? by_flags : find_caller_of_exec(image_, known_.plain_object, layout_),
            known_.plain_object, "ProcessEvent",
            "no virtual function of Object tests a function's flags or calls its exec pointer");
    }

    void frame() {
        exec_ = trace_exec(image_, exec_of(known_.string_length));
        Layout::Frame& frame = layout_.frame;
        if (const auto chain = find_property_chain_offset(exec_, layout_)) {
            findings_.insist(frame.property_chain, *chain);
        } else if (!findings_.is_given(frame.property_chain)) {
            frame.property_chain = 0;
        }
        if (frame.property_chain < 0x80 || frame.property_chain > frame_size - 0x20) {
            throw DiscoveryFailure{"FFrame",
                                   "KismetStringLibrary.Len does not advance a property chain in its frame",
                                   false, "frame.property_chain"};
        }
        const Layout::Frame usual = frame_with_chain_at(frame.property_chain);
        for (const auto member : {&Layout::Frame::flow_stack, &Layout::Frame::previous,
                                  &Layout::Frame::out_params, &Layout::Frame::current_native}) {
            findings_.take(frame.*member, usual.*member, "by its neighbour");
        }
        check_order_in_frame(usual);
        // Stepping a parameter uses these, and the first calls confirm the function and the object.
        for (const auto member : {&Layout::Frame::code, &Layout::Frame::locals, &Layout::Frame::out_params}) {
            findings_.try_measure(frame.*member, {usual.*member, usual.*member},
                                  [&](int at) { return exec_.reads_from(Trace::argument(1).plus(at)); });
        }
        knows_recent_address_ = findings_.try_measure(
            frame.recent_address, {usual.recent_address, usual.recent_address}, [&](int at) {
                return std::ranges::count(exec_.stores, Trace::argument(1).plus(at),
                                          &Trace::Store::address) != 0;
            });
    }

    // No code of Len shows these three, but the runtime writes them, so a given one must not cover a
    // neighbour.
    void check_order_in_frame(const Layout::Frame& usual) {
        Layout::Frame& frame = layout_.frame;
        const int flow_stack_size = usual.previous - usual.flow_stack;
        if (frame.previous >= usual.out_params || frame.previous <= usual.recent_address + flow_stack_size) {
            findings_.insist(frame.previous, usual.previous);
        }
        if (frame.flow_stack <= usual.recent_address || frame.flow_stack + flow_stack_size > frame.previous) {
            findings_.insist(frame.flow_stack, usual.flow_stack);
        }
        if (frame.current_native < usual.current_native) {
            findings_.insist(frame.current_native, usual.current_native);
        }
    }

    // Stepping through that table writes to the frame's recent address, so each is of no use without the
    // other.
    void natives() {
        binding_.natives = reinterpret_cast<const Exec*>(findings_.settle_address(
            "natives", "GNatives", knows_recent_address_ ? find_natives(image_, exec_) : 0,
            "by the code of Len", [&](Address given) { return is_natives_table(image_, given); }));
    }

    void allocator() {
        const std::array allocating{exec_of(known_.concatenate), exec_of(known_.string_to_text),
                                    exec_of(known_.spawn_object)};
        binding_.allocator =
            reinterpret_cast<void**>(settle_allocator(findings_, exec_, allocating, table_.slots));
    }

    void tick() {
        int& slot = layout_.slots.tick;
        // The live engine may be of a subclass, and may still be under construction. Its default object is
        // not.
        const auto defaults = peek<Address>(peek<Address>(known_.live_engine, layout_.object.type),
                                            layout_.type.default_object);
        const int expected = table_.slots.tick + layout_.slots.process_event - table_.slots.process_event;
        const std::array likely{findings_.proposal_for(slot).value_or(expected), expected};
        findings_.require_slot(slot, find_tick_slot(image_, known_.default_engine, likely), defaults,
                               "engine tick", "no virtual function of GameEngine refers to 'causeevent='");
        binding_.tick_slot = peek<void**>(defaults) + slot;
    }

    void engine_functions() {
        const auto is_code = [&](Address given) { return image_.is_code(given); };
        const Address construction =
            findings_.settle_address("construct_object", "StaticConstructObject_Internal",
                                     find_construction(image_, layout_, known_), "by its code", is_code);
        binding_.construct_object = reinterpret_cast<void*>(construction);
        if (const ClassArgument form = class_argument_of(image_, layout_, construction);
            form != ClassArgument::none) {
            layout_.building.construction_takes_struct = form == ClassArgument::first_in_struct;
        }
        binding_.assemble_token_stream = reinterpret_cast<void*>(findings_.settle_address(
            "assemble_token_stream", "AssembleReferenceTokenStream", find_token_assembler(image_, layout_),
            "by its message and its code", is_code));
        const Address flag = find_unreachable_flag(image_, layout_, known_);
        if (flag != 0 || findings_.given_address("unreachable_flag")) {
            layout_.unreachable_flag = reinterpret_cast<const std::uint32_t*>(findings_.settle_address(
                "unreachable_flag", "the Unreachable flag", flag, "by the code of weak pointers",
                [&](Address given) { return could_hold_unreachable_flag(image_, given); }));
        }
    }

    const Overrides& given_;
    const Image& image_;
    Findings& findings_;
    Layout& layout_;
    Layout table_; // the stock layout that discovery goes by, for this system
    std::string_view version_source_;
    std::optional<DiscoveryFailure> wrong_address_;
    ObjectArray objects_;
    NameTable names_;
    Landmarks known_;
    Trace exec_;
    bool knows_recent_address_ = false;
    Binding binding_;
};

} // namespace

Binding discover(const Overrides& given, Findings& findings) {
    return run_and_report(Discovery(given, findings));
}

} // namespace uthunk::engine::ue4
