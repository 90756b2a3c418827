#include "engine/generation.hpp"
#include "engine/features.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "engine/tick.hpp"
#include "engine/ue4/first_calls.hpp"
#include "engine/ue4/items.hpp"
#include "os/system.hpp"

#include <atomic>

namespace uthunk::engine {
namespace {

Conversion find_conversion(std::string_view path) {
    const Function function(try_find(Cast::function, path));
    if (!function) {
        return {};
    }
    return {function.exec(), function.address(), function.owner().default_object().address(),
            function.first_property().address()};
}

using Tick = void (*)(void* engine, float delta_seconds, bool idle);

// Written before the patch that publishes it.
Tick original_tick = nullptr;

void hooked_tick(void* engine, float delta_seconds, bool idle) {
    if (begin_frame()) {
        advance(delta_seconds);
    }
    original_tick(engine, delta_seconds, idle);
}

using ue4::item_at;

// GUObjectArray has this index and the one before it.
std::int32_t first_collected_index() {
    const auto first = load<std::int32_t>(current().object_array, layout().table.first_collected);
    const auto last_permanent =
        load<std::int32_t>(current().object_array, layout().table.first_collected + 4);
    return first > 0 && first - 1 == last_permanent && first <= object_count() ? first : 0;
}

std::atomic_ref<std::int32_t> atomic_at(std::byte* address) {
    return std::atomic_ref(*reinterpret_cast<std::int32_t*>(address));
}

template <class... Arguments>
void call_virtual(const void* object, int slot, Arguments... arguments) {
    if (slot == 0) {
        require(Feature::owning_values);
    }
    virtual_function<void (*)(const void*, Arguments...)>(object, slot)(object, arguments...);
}

class Ue4 final : public Generation {
public:
    void attach(Engine& engine) const override {
        engine.layout.first_collected_index = first_collected_index();
        engine.string_to_name = find_conversion("/Script/Engine.KismetStringLibrary:Conv_StringToName");
        engine.string_to_text = find_conversion("/Script/Engine.KismetTextLibrary:Conv_StringToText");
        engine.text_to_string = find_conversion("/Script/Engine.KismetTextLibrary:Conv_TextToString");
        ue4::make_first_calls(engine);
    }

    [[nodiscard]] void* tick_hook(const Layout& /*found*/, void* original) const override {
        original_tick = reinterpret_cast<Tick>(original);
        return reinterpret_cast<void*>(hooked_tick);
    }

    [[nodiscard]] std::string_view core_package() const override { return "/Script/CoreUObject"; }
    [[nodiscard]] char subobject_separator() const override { return ':'; }

    [[nodiscard]] std::int32_t object_count() const override {
        return load<std::int32_t>(current().object_array, layout().table.count);
    }

    [[nodiscard]] Object object_at(std::int32_t index) const override {
        const std::byte* item = item_at(index);
        const bool condemned = (load<std::uint32_t>(item, layout().item.flags) &
                                (unreachable_item_flag | moving_unreachable_flag())) != 0;
        return Object(condemned ? nullptr : load<void*>(item, layout().item.object));
    }

    [[nodiscard]] Object live_object_at(std::int32_t index) const override {
        const std::byte* item = item_at(index);
        const Object object(load<void*>(item, layout().item.object));
        return object && !has_dead_flag(item, object) ? object : Object();
    }

    [[nodiscard]] bool is_loading(Object object) const override {
        const auto item_flags = load<std::uint32_t>(item_at(object.index()), layout().item.flags);
        return object.has_flags(layout().object.loading_flags) ||
               (item_flags & async_loading_item_flags) != 0;
    }

    [[nodiscard]] Handle handle_of(Object object) const override {
        std::byte* item = item_at(object.index());
        const auto serial = atomic_at(item + layout().item.serial);
        if (serial.load() == 0) {
            // The engine's threads do the same, and the first one wins.
            std::int32_t none = 0;
            serial.compare_exchange_strong(none,
                                           ++atomic_at(current().object_array + layout().serial_counter));
        }
        return {object.address(), item, serial.load()};
    }

    [[nodiscard]] Object resolve(FWeakObjectPtr weak) const override {
        return load<std::int32_t>(item_at(weak.index), layout().item.serial) == weak.serial
                   ? live_object_at(weak.index)
                   : Object();
    }

    void mark_all_as(Object reached) const override {
        // From 5.4 the three lowest bits take turns at meaning "reached".
        const bool marks_rotate = std::pair{layout().major, layout().minor} >= std::pair{5, 4};
        const auto marks = static_cast<std::int32_t>(unreachable_item_flag | (marks_rotate ? 7U : 0U));
        const std::int32_t mark = atomic_at(item_at(reached.index()) + layout().item.flags).load() & marks;
        for (std::int32_t index = layout().first_collected_index, count = object_count(); index < count;
             ++index) {
            if (std::byte* item = item_at(index); load<void*>(item, layout().item.object) != nullptr) {
                const auto flags = atomic_at(item + layout().item.flags);
                flags |= mark;
                flags &= ~marks | mark;
            }
        }
    }

    [[nodiscard]] NameEntry name_entry(std::uint32_t id) const override {
        const Layout::Names& names = layout().names;
        if (names.in_array) {
            return terminated_entry(load<const std::byte*>(names.blocks[id / names_per_chunk],
                                                           8 * std::ptrdiff_t{id % names_per_chunk}),
                                    names);
        }
        const std::byte* header = names.pool_entry(id) + names.header;
        const auto bits = load<std::uint16_t>(header);
        return {header + sizeof bits, std::size_t{bits} >> names.length_shift, (bits & 1U) != 0};
    }

    void make_name(const TArray& string, void* name) const override {
        current().string_to_name(&string, name);
    }

    [[nodiscard]] std::uint64_t cast_flags(Class type) const override {
        return load<std::uint64_t>(type.address(), layout().type.cast_flags);
    }

    [[nodiscard]] bool is_interface(Class type) const override {
        return (type.class_flags() & class_flag::interface) != 0;
    }

    [[nodiscard]] void* sub_object(Object object, const ImplementedInterface& implemented) const override {
        return implemented.in_blueprint ? nullptr : object.address() + implemented.offset;
    }

    [[nodiscard]] std::uint32_t alignment(Struct type) const override {
        return load<std::uint16_t>(type.address(), layout().structure.alignment);
    }

    [[nodiscard]] std::uint32_t struct_flags(Struct type) const override {
        return load<std::uint32_t>(type.address(), layout().structure.end);
    }

    [[nodiscard]] std::uint64_t flags(Property property) const override { return property.stored_flags(); }

    // From 5.3 FProperty ends in a name. One of 12 bytes leaves tail padding, which the Itanium ABI gives to
    // the masks.
    [[nodiscard]] BoolMasks bool_masks(Property property) const override {
        const bool ends_in_name = std::pair{layout().major, layout().minor} >= std::pair{5, 3};
        return property.extra<BoolMasks>(
            !os::is_windows && ends_in_name && layout().names.preserves_case() ? -4 : 0);
    }

    [[nodiscard]] EnumValues enum_values(Object enumeration) const override {
        const std::byte* table = enumeration.address() + layout().enumeration.names;
        const bool split = layout().enumeration.split;
        const auto untagged = [&](int offset) {
            return reinterpret_cast<const std::byte*>(load<std::uintptr_t>(table, offset) &
                                                      ~std::uintptr_t{1});
        };
        const std::byte* names = untagged(0);
        const std::ptrdiff_t padded_name = (std::ptrdiff_t{layout().names.size} + 7) / 8 * 8;
        const bool are_bytes = layout().enumeration.has_byte_values;
        const std::ptrdiff_t name_stride = split ? layout().names.size : padded_name + (are_bytes ? 4 : 8);
        const std::ptrdiff_t value_stride = split ? 8 : name_stride;
        const auto count = load<std::int32_t>(table, split ? 16 : 8);

        EnumValues entries;
        for (std::ptrdiff_t index = 0; index < count; ++index) {
            const std::byte* values = split ? untagged(8) : names + padded_name;
            entries.emplace_back(to_string(load_name(names, index * name_stride)),
                                 are_bytes ? load<std::uint8_t>(values, index * value_stride)
                                           : load<std::int64_t>(values, index * value_stride));
        }
        return entries;
    }

    [[nodiscard]] TArray real_script(Function function) const override { return function.script(); }

    void construct(Property property, void* value) const override {
        call_virtual(property.address(), layout().slots.initialize_value, value);
    }

    void destroy(Property property, void* value) const override {
        call_virtual(property.address(), layout().slots.destroy_value, value);
    }

    void copy(Property property, void* to, const void* from, std::uint32_t count) const override {
        call_virtual(property.address(), layout().slots.copy_values, to, from, count);
    }

    void construct(Struct type, void* value) const override {
        call_virtual(type.address(), layout().slots.initialize_struct, value, 1);
    }

    void destroy(Struct type, void* value) const override {
        const int slot = layout().slots.initialize_struct;
        call_virtual(type.address(), slot != 0 ? slot + 1 : 0, value, 1);
    }

    [[nodiscard]] bool delegates_hold_pointers() const override { return false; }
};

} // namespace

const Generation& ue4_generation() {
    static constexpr Ue4 instance;
    return instance;
}

} // namespace uthunk::engine
