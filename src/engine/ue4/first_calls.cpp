#include "engine/ue4/first_calls.hpp"

#include "base/log.hpp"
#include "engine/discovery/image.hpp"
#include "engine/lookup.hpp"
#include "engine/ue4/items.hpp"
#include "engine/ue4/versions.hpp"
#include "os/thread.hpp"

#include <array>

namespace uthunk::engine::ue4 {
namespace {

// Stands in for one native during one call, to see a frame that the engine built.
void probe_frame(void* context, void* frame, void* result) {
    Engine& engine = detail::instance;
    const Layout::Frame& members = engine.layout.frame;
    const Conversion& probed = engine.string_to_name;
    if (os::thread_token() == engine.game_thread && load<void*>(frame, members.node) == probed.function &&
        load<void*>(frame, members.object) == context && load<void*>(frame, members.code) == nullptr &&
        load<void*>(frame, members.property_chain) == probed.parameter &&
        load<void*>(frame, members.previous) == nullptr) {
        engine.frame_vtable = load<const void*>(frame);
    }
    probed.exec(context, frame, result);
}

void borrow_frame_vtable() {
    const Conversion& probed = current().string_to_name;
    if (probed.exec == nullptr) {
        fail("KismetStringLibrary.Conv_StringToName is missing");
    }
    const Function function{Object(probed.function)};
    alignas(16) std::array<std::byte, 64> empty_string_and_name{};
    function.set_exec(probe_frame);
    process_event(probed.library, probed.function, empty_string_and_name.data());
    function.set_exec(probed.exec);
    if (current().frame_vtable == nullptr) {
        fail("ProcessEvent did not hand a native function the frame that the layout describes");
    }
}

void check_allocator() {
    std::byte* block = allocate(sizeof(void*));
    const auto address = discovery::as_address(block);
    if (void* contents = nullptr;
        address % 8 != 0 || !os::try_read(address, static_cast<void*>(&contents), sizeof contents)) {
        fail("the allocator's slot {} returned no memory",
             layout().slots.malloc != 0 ? layout().slots.malloc : layout().slots.realloc);
    }
    release(block);
}

// An integer is its own hash.
void check_comparisons(Layout::Slots& slots) {
    const Property integer = find_script_struct("/Script/CoreUObject.Guid").first_property();
    const std::array<std::int32_t, 3> values{12345, 12345, 54321};
    if (slots.identical != 0 &&
        (!integer.identical(values.data(), &values[1]) || integer.identical(values.data(), &values[2]))) {
        slots.identical = 0;
    }
    if (slots.hash_value != 0 && (integer.flags() & property_flag::hashable) != 0 &&
        integer.hash(values.data()) != 12345) {
        slots.hash_value = 0;
    }
}

// The engine gives an object a serial number as it makes a soft pointer to it, which shows both where the
// number lies and what counts them.
void check_serial_numbers() {
    const Function convert(
        try_find(Cast::function, "/Script/Engine.KismetSystemLibrary:Conv_ObjectToSoftObjectReference"));
    const Property result =
        convert && convert.first_property() ? convert.first_property().next() : Property();
    alignas(16) std::array<std::byte, 0x100> params{};
    if (!result || !result.is(Cast::soft_object) || convert.size() > params.size() ||
        layout().slots.destroy_value == 0) {
        return;
    }
    const auto serial_at = [&](std::int32_t index, int offset) {
        return load<std::int32_t>(item_at(index), offset);
    };
    const auto counter_at = [](int offset) {
        return discovery::peek<std::int32_t>(discovery::as_address(current().object_array), offset);
    };
    std::int32_t index = 0;
    while (index + 1 < object_count() &&
           (serial_at(index, layout().item.serial) != 0 || !live_object_at(index))) {
        ++index;
    }
    const std::int32_t before = counter_at(layout().serial_counter);
    store(params.data(), 0, object_at(index).address());
    process_event(convert.owner().default_object().address(), convert.address(), params.data());
    const auto weak = load<FWeakObjectPtr>(params.data(), result.offset());
    result.destroy(&params.at(result.offset()));
    if (weak.index != index || weak.serial == 0) {
        return;
    }
    if (serial_at(index, layout().item.serial) != weak.serial) {
        int shown = 0;
        while (shown + 4 < layout().item.size && serial_at(index, shown) != weak.serial) {
            shown += 4;
        }
        fail("item.serial is {:#x}, but a new serial number shows at {:#x}", layout().item.serial, shown);
    }
    if (before >= weak.serial || counter_at(layout().serial_counter) < weak.serial) {
        fail("object_array.serial_counter is {:#x}, but that word did not count a new serial number",
             layout().serial_counter);
    }
}

} // namespace

void make_first_calls(Engine& engine) {
    borrow_frame_vtable();
    check_allocator();
    ask_for_version(engine);
    check_comparisons(engine.layout.slots);
    check_serial_numbers();
}

} // namespace uthunk::engine::ue4
