// A C++ hook's view of the parameters.

#include "engine/names.hpp"
#include "engine/strings.hpp"
#include "hook/hooks.hpp"
#include "os/log.hpp"
#include "plan/lifetime.hpp"
#include "uthunk/hook.hpp"

namespace uthunk {
namespace {

using detail::ValueKind;
using detail::ValueType;
using plan::Kind;

const plan::Function& function_of(const void* listener) {
    return *static_cast<const hooks::Listener*>(listener)->function;
}

bool matches(const plan::Type& type, ValueType wanted) {
    const bool same_size = type.size == wanted.size;
    switch (wanted.kind) {
    case ValueKind::signed_integer:
        return type.kind == Kind::signed_integer && same_size;
    case ValueKind::unsigned_integer:
        return type.kind == Kind::unsigned_integer && same_size;
    case ValueKind::floating:
        return (type.kind == Kind::float32 || type.kind == Kind::float64) && same_size;
    case ValueKind::boolean:
        return type.kind == Kind::boolean;
    case ValueKind::object:
        return type.kind == Kind::object;
    case ValueKind::text:
        return type.kind == Kind::string || type.kind == Kind::name;
    case ValueKind::plain_struct:
        return type.kind == Kind::structure && type.plain && same_size;
    }
    return false;
}

struct Slot {
    const plan::Field& field;
    std::byte* value;
};

Slot find_slot(const plan::Function& function, void* call, std::size_t index) {
    if (index < function.params.size()) {
        const plan::Param& param = function.params[index];
        return {param, jit::place_of(param).in(static_cast<std::byte*>(call))};
    }
    if (index != SIZE_MAX) {
        fail("{} has {} parameters, so there is none at index {}", function.path, function.params.size(),
             index);
    }
    if (!function.result) {
        fail("{} returns nothing", function.path);
    }
    return {*function.result, static_cast<hooks::HookCall*>(call)->result};
}

Slot checked_slot(const plan::Function& function, void* call, std::size_t index, ValueType wanted) {
    const Slot slot = find_slot(function, call, index);
    if (!matches(slot.field.type, wanted)) {
        constexpr std::array names{"a signed integer", "an unsigned integer", "a float", "a bool",
                                   "an Object",        "a std::string",       "a struct"};
        fail("'{}' of {} is {} ({} bytes), not {} ({} bytes)", slot.field.name, function.path,
             slot.field.type.name, slot.field.type.size, names[static_cast<std::size_t>(wanted.kind)],
             wanted.size);
    }
    return slot;
}

} // namespace

Object Call::self() const {
    return Object(static_cast<hooks::HookCall*>(call_)->self);
}

std::size_t Call::index_of(std::string_view name) const {
    const plan::Function& function = function_of(listener_);
    for (std::size_t index = 0; index < function.params.size(); ++index) {
        if (engine::equal_ignoring_case(function.params[index].name, name)) {
            return index;
        }
    }
    fail("{} has no parameter '{}'", function.path, name);
}

void Call::block() {
    if (static_cast<const hooks::Listener*>(listener_)->phase == hooks::Phase::post) {
        fail("a post-hook cannot block {}: the body has already run", function_of(listener_).path);
    }
    hooks::block(function_of(listener_), *static_cast<hooks::HookCall*>(call_));
}

void Call::read(std::size_t index, ValueType type, void* value) const {
    const Slot slot = checked_slot(function_of(listener_), call_, index, type);
    switch (slot.field.type.kind) {
    case Kind::boolean:
        *static_cast<bool*>(value) = plan::read_bool(slot.field.type, slot.value);
        return;
    case Kind::object:
        *static_cast<Object*>(value) = Object(engine::load<void*>(slot.value));
        return;
    case Kind::name:
        return engine::read_name(engine::load<engine::FName>(slot.value), *static_cast<std::string*>(value));
    case Kind::string:
        return engine::read_string(slot.value, *static_cast<std::string*>(value));
    default:
        std::memcpy(value, slot.value, type.size);
    }
}

void Call::write(std::size_t index, ValueType type, const void* value) {
    const Slot slot = checked_slot(function_of(listener_), call_, index, type);
    switch (slot.field.type.kind) {
    case Kind::boolean:
        return plan::write_bool(slot.field.type, slot.value, *static_cast<const bool*>(value));
    case Kind::object: {
        const auto& object = *static_cast<const Object*>(value);
        return plan::write_object(slot.field.type, slot.value,
                                  engine::Object(object.is_null() ? nullptr : object.address()));
    }
    case Kind::name:
        return engine::store(slot.value, 0, engine::make_name(*static_cast<const std::string*>(value)));
    case Kind::string:
        return engine::assign_string(slot.value, *static_cast<const std::string*>(value));
    default:
        std::memcpy(slot.value, value, type.size);
    }
}

} // namespace uthunk
