// The length and the elements of a live array. Whatever changes its length is left to Lua.

#include "lua/calls/compiled/engine_ir.hpp"
#include "lua/values/views.hpp"

namespace uthunk::lua {
namespace {

using ir::Memory;
using ir::Ref;
using ir::Value;
using ir::Width;

constexpr int saving_of_element = 50; // in nanoseconds

// Null unless it is a valid array of such elements, whose objects need not be cleared before they are read.
std::byte* open_array_for_code(const View* view, const plan::Type* element) {
    try {
        std::byte* header = open_view(*view);
        const plan::Type& type = *view->value_type;
        const bool fits = type.kind == plan::Kind::array && type.element->kind == element->kind &&
                          type.element->size == element->size &&
                          type.element->structure == element->structure &&
                          type.element->mask == element->mask;
        return fits && (!type.holds_objects || home_of(*view).root != Root::owned) ? header : nullptr;
    } catch (const Error&) {
        return nullptr;
    }
}

} // namespace

struct EngineIr::Array {
    Value value;
    const plan::Type& element;
    Ref header;
    Ref count;
    std::optional<jit::Root> root;
};

std::optional<EngineIr::Array> EngineIr::open_array(Value value) {
    value = t.typed(value);
    if (!value.is(ir::Type::userdata) || t.metatable_of(value) != std::optional(static_cast<const Table*>(
                                                                      state_.container_metatable_address))) {
        return std::nullopt;
    }
    const auto array_at = [&](const plan::Type& element, Ref header, std::optional<jit::Root> root) {
        t.weigh(saving_of_element);
        return Array{value, element, header,
                     t.load(Width::i32, header, offsetof(engine::TArray, count), Memory::until_call), root};
    };
    if (const std::optional<Place> place = place_of(value)) {
        return place->type.kind == plan::Kind::array
                   ? std::optional(array_at(*place->type.element, place->address, place->root))
                   : std::nullopt;
    }
    for (const void* word : value.seen != nullptr ? value.seen->shapes.front().of(ir::Type::userdata)
                                                  : std::vector<const void*>()) {
        if (const plan::Type* element = ReferenceShape::from(word).element) {
            const Ref header = t.compute(jit::Symbol(open_array_for_code, "find the array"),
                                         t.offset_by(t.make(value).payload, view_payload), t.address(element),
                                         Memory::until_call);
            if (value.seen->shapes.front().added == 1) {
                t.guard(!t.equals(header, 0), "an array is of another type than before, or no longer valid");
            }
            if (t.branch(!t.equals(header, 0))) {
                return array_at(*element, header, std::nullopt);
            }
        }
    }
    return std::nullopt;
}

EngineIr::Place EngineIr::element_at(const Array& array, Ref index) {
    const Ref first = t.load(Width::i64, array.header, offsetof(engine::TArray, data), Memory::until_call);
    return {array.element,
            t.apply(ir::Op::add, first, t.apply(ir::Op::multiply, index, t.integer(array.element.size))),
            array.value,
            t.integer(0),
            index,
            array.root};
}

bool EngineIr::index_array(ir::Call& call) {
    const Value key = t.typed(ir::argument_of(t, call, 1));
    const std::optional<Array> array =
        key.is(ir::Type::integer) ? open_array(call.arguments[0]) : std::nullopt;
    if (!array) {
        return false;
    }
    const Ref index = t.offset_by(key.payload, -1);
    if (!t.branch({ir::Test::below, index, array->count})) {
        return true;
    }
    const std::optional<Value> element = read(element_at(*array, index));
    return element && ir::give(call, {*element});
}

bool EngineIr::assign_element(ir::Call& call) {
    const Value key = t.typed(ir::argument_of(t, call, 1));
    const Value value = t.typed(ir::argument_of(t, call, 2));
    const std::optional<Array> array =
        key.is(ir::Type::integer) ? open_array(call.arguments[0]) : std::nullopt;
    if (!array || value.is(ir::Type::nil) || !plan::is_scalar(array->element.kind) ||
        array->element.holds_objects) {
        return false;
    }
    const Ref index = t.offset_by(key.payload, -1);
    t.guard({ir::Test::below, index, array->count}, "an array is written past its end");
    return write(element_at(*array, index), value);
}

bool EngineIr::measure_array(ir::Call& call) {
    const std::optional<Array> array = open_array(ir::argument_of(t, call, 0));
    return array && ir::give(call, {word(array->count)});
}

} // namespace uthunk::lua
