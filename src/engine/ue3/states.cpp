#include "engine/ue3/states.hpp"

#include "engine/discovery/image.hpp"

namespace uthunk::engine::ue3 {
namespace {

using discovery::Address;
using discovery::peek;

const std::byte* state_frame_of(Object object) {
    const int offset = layout().object.state_frame;
    return offset != 0 ? load<const std::byte*>(object.address(), offset) : nullptr;
}

// An object that is in no state has its class there.
bool is_state_of(Address candidate, Object object) {
    const auto index = peek<std::int32_t>(candidate, layout().object.index);
    const Object state = index >= 0 && index < object_count() ? object_at(index) : Object();
    return state && reinterpret_cast<Address>(state.address()) == candidate && state.is(Cast::state) &&
           object.type().derives_from(Struct(state.is(Cast::class_object) ? state : state.outer()));
}

} // namespace

bool is_overridden_in_a_state(Class type, std::string_view name) {
    for (Struct owner = type; owner && layout().frame.state != 0; owner = owner.super()) {
        for (Object field(load<void*>(owner.address(), layout().structure.children)); field;
             field = Object(load<void*>(field.address(), layout().object.next))) {
            if (field.is(Cast::state) && Struct(field).find_function(name)) {
                return true;
            }
        }
    }
    return false;
}

Function find_virtual_function(Object object, std::string_view name) {
    if (const std::byte* frame = state_frame_of(object); frame != nullptr && layout().frame.state != 0) {
        if (const Function function =
                Struct(Object(load<void*>(frame, layout().frame.state))).find_function(name)) {
            return function;
        }
    }
    return object.type().find_function(name);
}

int measure_state_offset() {
    const int first = layout().frame.out_params + 8;
    for (std::int32_t index = 0, count = object_count(); index < count; ++index) {
        const Object object = live_object_at(index);
        const auto frame = reinterpret_cast<Address>(object ? state_frame_of(object) : nullptr);
        for (int offset = first; frame != 0 && offset <= first + 0x20; offset += 4) {
            if (is_state_of(peek<Address>(frame, offset), object)) {
                return offset;
            }
        }
    }
    return 0;
}

} // namespace uthunk::engine::ue3
