#include "engine/generation.hpp"

#include "engine/names.hpp"
#include "engine/tick.hpp"
#include "engine/ue3/bytecode.hpp"
#include "engine/ue3/calibration.hpp"
#include "engine/ue3/clock.hpp"
#include "engine/ue3/trampoline.hpp"
#include "engine/ue3/values.hpp"

#include <array>
#include <bit>
#include <deque>

namespace uthunk::engine {
namespace {

using ue3::Op;

constexpr std::uint8_t string_to_name_cast = 0x60;

// The classes of package Core that stand for a cast flag. A game's own property classes derive from these.
constexpr auto core_casts = std::to_array<std::pair<std::string_view, Cast>>({
    {"Property", Cast::property},
    {"ObjectProperty", Cast::object},
    {"FloatProperty", Cast::float32},
    {"BoolProperty", Cast::boolean},
    {"IntProperty", Cast::int32},
    {"StructProperty", Cast::struct_property},
    {"StrProperty", Cast::string},
    {"ArrayProperty", Cast::array},
    {"NameProperty", Cast::name},
    {"ByteProperty", Cast::byte},
    {"ClassProperty", Cast::class_property},
    {"DelegateProperty", Cast::delegate},
    {"InterfaceProperty", Cast::interface},
    {"QWordProperty", Cast::int64},
    {"Struct", Cast::structure},
    {"Function", Cast::function},
    {"ScriptStruct", Cast::script_struct},
    {"State", Cast::state},
    {"Class", Cast::class_object},
    {"Enum", Cast::enumeration},
    {"Package", Cast::package},
});

// The classes above, Actor and Interface, by address. They are never unloaded, and this is filled in once.
class KnownClasses {
public:
    void add(Class type, std::uint64_t flags) { entries_[place_of(type)] = {type.address(), flags}; }

    // Those of the nearest that the class derives from.
    [[nodiscard]] std::uint64_t flags_of(Struct type) const {
        for (; type; type = type.super()) {
            if (const Entry& entry = entries_[place_of(type)]; entry.type != nullptr) {
                return entry.flags;
            }
        }
        return 0;
    }

    Class interface;

private:
    struct Entry {
        const void* type = nullptr;
        std::uint64_t flags = 0;
    };

    [[nodiscard]] std::size_t place_of(Struct type) const {
        std::size_t place = reinterpret_cast<std::uintptr_t>(type.address()) * 0x9E3779B97F4A7C15 >> 56;
        while (entries_[place].type != nullptr && entries_[place].type != type.address()) {
            place = (place + 1) % entries_.size();
        }
        return place;
    }

    std::array<Entry, 256> entries_{};
};

constinit KnownClasses known_classes;

bool is_class_in(Object object, std::string_view package) {
    return object && object.type().type() == object.type() && object.outer() && !object.outer().outer() &&
           name_equals(object.outer().fname(), package);
}

std::uint64_t own_cast_flag(Struct type) {
    if (!is_class_in(type, "Core")) {
        return is_class_in(type, "Engine") && name_equals(type.fname(), "Actor") ? bit(Cast::actor) : 0;
    }
    for (const auto& [name, cast] : core_casts) {
        if (name_equals(type.fname(), name)) {
            return bit(cast);
        }
    }
    return 0;
}

void learn_classes() {
    for (std::int32_t index = 0, count = object_count(); index < count; ++index) {
        const Class type(object_at(index));
        if (own_cast_flag(type) != 0) {
            std::uint64_t flags = 0;
            for (Struct ancestor = type; ancestor; ancestor = ancestor.super()) {
                flags |= own_cast_flag(ancestor);
            }
            known_classes.add(type, flags);
        } else if (is_class_in(type, "Core") && name_equals(type.fname(), "Interface")) {
            known_classes.interface = type;
        }
    }
}

// By the object's index. A deque's elements never move.
std::deque<MarkedSlot>& marked_slots() {
    static auto& slots = *new std::deque<MarkedSlot>;
    return slots;
}

Object slot_content(std::int32_t index) {
    return Object(load<void*>(load<TArray>(current().object_array).data, std::ptrdiff_t{index} * 8));
}

// Written before the patch that publishes it.
Exec original_post_render = nullptr;

// The engine raises the viewport's PostRender in every frame, while that of Tick has no body to hook.
void hooked_post_render(void* viewport, void* frame, void* result) {
    if (begin_frame()) {
        advance(ue3::frame_seconds(Object(viewport)));
    }
    original_post_render(viewport, frame, result);
}

using ServerTick = void (*)(void* engine, float delta_seconds);

// Written before the patch that publishes it.
ServerTick original_server_tick = nullptr;

void hooked_server_tick(void* engine, float delta_seconds) {
    if (begin_frame()) {
        advance(delta_seconds);
    }
    original_server_tick(engine, delta_seconds);
}

class Ue3 final : public Generation {
public:
    void attach(Engine& engine) const override {
        ue3::choose_marks(engine.layout.marks);
        learn_classes();
        ue3::measure_frames(engine);
    }

    [[nodiscard]] void* tick_hook(const Layout& found, void* original) const override {
        if (found.slots.tick != 0) {
            original_server_tick = reinterpret_cast<ServerTick>(original);
            return reinterpret_cast<void*>(hooked_server_tick);
        }
        original_post_render = reinterpret_cast<Exec>(original);
        return reinterpret_cast<void*>(hooked_post_render);
    }

    [[nodiscard]] std::string_view core_package() const override { return "Core"; }
    [[nodiscard]] char subobject_separator() const override { return '.'; }

    [[nodiscard]] std::int32_t object_count() const override {
        return load<TArray>(current().object_array).count;
    }

    [[nodiscard]] Object object_at(std::int32_t index) const override {
        const Object object = slot_content(index);
        return object && !object.has_flags(ue3::object_flag::unreachable) ? object : Object();
    }

    [[nodiscard]] Object live_object_at(std::int32_t index) const override {
        const Object object = slot_content(index);
        return object && !object.has_flags(ue3::object_flag::dead) ? object : Object();
    }

    [[nodiscard]] bool is_loading(Object object) const override {
        return object.has_flags(layout().object.loading_flags);
    }

    [[nodiscard]] Handle handle_of(Object object) const override {
        static std::int32_t last_serial = 0;
        const auto index = static_cast<std::size_t>(object.index());
        if (index >= marked_slots().size()) {
            marked_slots().resize(index + 1);
        }
        MarkedSlot& slot = marked_slots()[index];
        const auto* item = reinterpret_cast<const std::byte*>(&slot);
        if (slot.object != object.address() || !is_up_to_date(item)) {
            slot = {object.address(), 0, ++last_serial, static_cast<std::ptrdiff_t>(index) * 8,
                    object.type().address()};
            object.add_flags(layout().marks.known);
        }
        return {slot.object, item, slot.serial};
    }

    [[nodiscard]] Object resolve(FWeakObjectPtr weak) const override {
        const Object object = live_object_at(weak.index);
        return object && handle_of(object).serial == weak.serial ? object : Object();
    }

    // One that an earlier collection has begun to destroy may still be waiting to be freed.
    void mark_all_as(Object /*reached*/) const override {
        const auto table = load<TArray>(current().object_array);
        for (std::ptrdiff_t index = 0; index < table.count; ++index) {
            if (const Object object(load<void*>(table.data, 8 * index));
                object && !object.has_flags(object_flag::begin_destroyed)) {
                const auto flags = load<std::uint64_t>(object.address(), layout().object.flags);
                store(object.address(), layout().object.flags, flags & ~ue3::object_flag::unreachable);
            }
        }
    }

    [[nodiscard]] NameEntry name_entry(std::uint32_t id) const override {
        const auto names = load<TArray>(layout().names.table);
        const auto* entry = id < static_cast<std::uint32_t>(names.count)
                                ? load<const std::byte*>(names.data, std::ptrdiff_t{id} * 8)
                                : nullptr;
        return terminated_entry(entry != nullptr ? entry : load<const std::byte*>(names.data),
                                layout().names);
    }

    void make_name(const TArray& string, void* name) const override {
        if (string.count > 1) {
            ue3::Bytecode code;
            code.add(Op::cast, string_to_name_cast, Op::wide_string);
            code.append(string.data, static_cast<std::size_t>(string.count) * sizeof(char16_t));
            ue3::evaluate(code, nullptr, name);
        }
    }

    [[nodiscard]] std::uint64_t cast_flags(Class type) const override { return known_classes.flags_of(type); }

    [[nodiscard]] bool is_interface(Class type) const override {
        return known_classes.interface && type.has_ancestor(0, known_classes.interface.chain_entry());
    }

    [[nodiscard]] void* sub_object(Object object, const ImplementedInterface& implemented) const override {
        const Property vtable(load<void*>(&implemented, sizeof(void*)));
        return object.address() + (vtable ? vtable.offset() : 0);
    }

    [[nodiscard]] std::uint32_t alignment(Struct type) const override { return ue3::alignment_of(type); }

    [[nodiscard]] std::uint32_t struct_flags(Struct type) const override {
        return struct_flag::zero_constructor |
               (ue3::owns_memory(type) ? 0 : struct_flag::plain_data | struct_flag::no_destructor);
    }

    [[nodiscard]] std::uint64_t flags(Property property) const override {
        namespace flag = property_flag;
        const std::uint64_t alike = property.stored_flags() &
                                    (flag::const_param | flag::param | flag::out_param | flag::return_param);
        // What script passes as `out` also goes in.
        return alike | flag::zero_constructor | ((alike & flag::out_param) != 0 ? flag::reference_param : 0) |
               (ue3::owns_memory(property) ? 0 : flag::plain_data | flag::no_destructor);
    }

    [[nodiscard]] BoolMasks bool_masks(Property property) const override {
        const auto mask = property.extra<std::uint32_t>();
        const int byte = mask != 0 ? std::countr_zero(mask) / 8 : 0;
        const auto bits = static_cast<std::uint8_t>(mask != 0 ? mask >> (8 * byte) : 1);
        return {sizeof mask, static_cast<std::uint8_t>(byte), bits, bits};
    }

    [[nodiscard]] EnumValues enum_values(Object enumeration) const override {
        const auto names = load<TArray>(enumeration.address(), layout().enumeration.names);
        EnumValues entries;
        for (std::ptrdiff_t index = 0; index < names.count; ++index) {
            entries.emplace_back(to_string(load_name(names.data, index * layout().names.size)), index);
        }
        return entries;
    }

    [[nodiscard]] TArray real_script(Function function) const override {
        return ue3::Trampoline::real_script(function);
    }

    void construct(Property, void*) const override {}
    void construct(Struct, void*) const override {}

    void destroy(Property property, void* value) const override {
        ue3::destroy_values(property, static_cast<std::byte*>(value), property.array_dim());
    }

    void destroy(Struct type, void* value) const override {
        ue3::destroy_fields(type, static_cast<std::byte*>(value));
    }

    void copy(Property property, void* to, const void* from, std::uint32_t count) const override {
        ue3::copy_values(property, static_cast<std::byte*>(to), static_cast<const std::byte*>(from), count);
    }

    [[nodiscard]] bool delegates_hold_pointers() const override { return true; }
};

} // namespace

const Generation& ue3_generation() {
    static constexpr Ue3 instance;
    return instance;
}

} // namespace uthunk::engine
