// References to structs and containers. One stays unmade until the script keeps it, or until something else
// could change what it lies in.

#include "jit/lua/values.hpp"
#include "lua/calls/compiled/engine_ir.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/children.hpp"
#include "lua/values/owned.hpp"

#include <algorithm>

namespace uthunk::lua {
namespace {

using ir::Ref;
using ir::Value;

// The operands of both recipes.
enum Operand : std::uint8_t { holder_operand, address_operand, type_operand, key_operand };

// A recipe's key has a field's own, and above it what is known of the holder.
constexpr unsigned root_shift = 60;
constexpr std::uint64_t in_object_bit = std::uint64_t{1} << 59;
constexpr std::uint64_t element_bit = std::uint64_t{1} << 58;

int make_reference(lua_State* L) {
    const View* view = test_view(L, 1) != nullptr ? test_view(L, 1) : test_container(L, 1);
    const auto* type = pointer_at<const plan::Type>(L, 1 + type_operand);
    push_live(L, {{1, test_object(L, 1), view},
                  type != nullptr ? *type : *view->value_type->element,
                  pointer_at<std::byte>(L, 1 + address_operand),
                  static_cast<std::uint64_t>(lua_tointeger(L, 1 + key_operand))});
    return 1;
}

// For a reference whose place has been given a whole new value.
int make_released(lua_State* L) {
    push_owned_copy(L, *pointer_at<const plan::Type>(L, 1 + type_operand),
                    pointer_at<std::byte>(L, 1 + address_operand));
    return 1;
}

std::uint64_t has_reference_for_code(void* object, const std::vector<std::uint64_t>* keys) {
    return has_reference(engine::Object(object), *keys) ? 1 : 0;
}

} // namespace

Value EngineIr::refer_to(const Place& place) {
    const bool is_element = place.type_address == t.integer(0);
    const auto key = static_cast<std::uint64_t>(is_element ? 0 : t.graph[place.key].number);
    ir::Recipe recipe{.name = "a reference to a " + place.type.name,
                      .make = guarded<make_reference>,
                      .types = ir::Type::userdata,
                      .metatable = static_cast<const Table*>(place.type.kind == plan::Kind::structure
                                                                 ? state_.world.view_metatable
                                                                 : state_.container_metatable_address),
                      .detail = &place.type,
                      .key = key | (is_element ? element_bit : 0) | (place.is_in_object ? in_object_bit : 0) |
                             (place.root ? static_cast<std::uint64_t>(*place.root) + 1 : 0) << root_shift};
    if (place.is_in_object) {
        recipe.find = [key](const ir::NativeSite& site) {
            site.a.load(jit::x86::r8, site.operands[0]);
            jit::find_child(site.a, key, site.fail);
            site.a.mov(jit::x86::rcx, jit::x86::rdx);
        };
    }
    return t.add_unmade(t.add_recipe(std::move(recipe)), {t.typed(place.holder), word(place.address),
                                                          word(place.type_address), word(place.key)});
}

std::optional<EngineIr::Place> EngineIr::place_of(Value reference) {
    const ir::Unmade* unmade = t.unmade(reference);
    const ir::Recipe* recipe = unmade != nullptr ? unmade->recipe : nullptr;
    if (recipe == nullptr ||
        (recipe->make != guarded<make_reference> && recipe->make != guarded<make_released>)) {
        return std::nullopt;
    }
    const std::uint64_t root = recipe->key >> root_shift;
    return Place{*static_cast<const plan::Type*>(recipe->detail),
                 unmade->fields[address_operand].value.payload,
                 unmade->fields[holder_operand].value,
                 (recipe->key & element_bit) != 0 ? t.integer(0) : unmade->fields[type_operand].value.payload,
                 (recipe->key & element_bit) != 0
                     ? unmade->fields[key_operand].value.payload
                     : t.integer(static_cast<std::int64_t>(recipe->key % element_bit)),
                 root != 0 ? std::optional(static_cast<jit::Root>(root - 1)) : std::nullopt,
                 (recipe->key & in_object_bit) != 0};
}

const MemberTable* EngineIr::members_of_args(Value value) {
    const ir::Unmade* unmade = t.unmade(value);
    return unmade != nullptr && unmade->recipe != nullptr && unmade->recipe->must_end
               ? static_cast<const MemberTable*>(unmade->recipe->detail)
               : nullptr;
}

// Guards that no state has made a reference to the place, since that would have to take the old value along.
bool EngineIr::guard_no_reference(const Place& place) {
    std::vector<std::uint64_t> keys;
    for (std::optional<Place> next(place); next;) {
        const Place step = *next;
        if (step.type_address == t.integer(0)) {
            return false;
        }
        keys.insert(keys.begin(), static_cast<std::uint64_t>(t.graph[step.key].number));
        if (step.is_in_object) {
            const Ref found = t.compute(jit::Symbol(has_reference_for_code, "look for references"),
                                        live_object(step.holder), t.address(t.attach(std::move(keys))),
                                        ir::Memory::scratch);
            t.guard(t.equals(found, 0), "a struct that is replaced has a reference");
            return true;
        }
        if (members_of_args(step.holder) != nullptr) {
            return true;
        }
        const std::optional<Place> outer = place_of(step.holder);
        outer ? void(next.emplace(*outer)) : next.reset();
    }
    return false;
}

bool EngineIr::release_references(const Place& place, const Conversion& conversion) {
    static const char* const aliases = "a struct that is replaced has another reference too";
    const bool is_flat = std::ranges::none_of(place.type.structure->fields, [](const plan::Field& field) {
        return field.type.kind == plan::Kind::structure;
    });
    if (!guard_no_reference(place)) {
        return false;
    }
    if (state_.rules.has_loose_values) {
        return true;
    }
    std::vector<Value> released;
    for (const Value& value : t.surviving_unmade()) {
        const std::optional<Place> other = place_of(value);
        if (!other || other->type.kind != plan::Kind::structure ||
            (is_flat && other->type.structure != place.type.structure)) {
            continue;
        }
        if (!is_flat || (other->address == place.address && !conversion.replaces_for_certain)) {
            return false;
        }
        other->address == place.address ? released.push_back(value)
                                        : t.guard(!t.equals(other->address, place.address), aliases);
    }
    if (released.size() != 1) {
        return released.empty();
    }
    // A struct that is assigned to itself keeps its reference.
    if (conversion.source != Ref::none) {
        t.guard(!t.equals(conversion.source, place.address), aliases);
    }
    const Ref old_value = t.frame_address(t.reserve(place.type.size));
    Conversion copy;
    copy_bytes(place.type, place.address, 0, copy);
    write(copy, old_value, ir::Memory::host);
    const plan::Type& type = place.type.structure->type;
    Value replacement = t.add_unmade(
        t.add_recipe({.name = "a " + type.name + " that has been replaced",
                      .make = guarded<make_released>,
                      .types = ir::Type::userdata,
                      .lasts = ir::Recipe::Lasts::until_loop_or_call,
                      .metatable = static_cast<const Table*>(state_.world.view_metatable),
                      .detail = &type,
                      .key = (static_cast<std::uint64_t>(jit::Root::owned) + 1) << root_shift}),
        {t.value_of(ir::Type::nil), word(old_value), word(t.address(&type)), word(t.integer(0))});
    t.replace_unmade(released.front(), *t.unmade(replacement));
    return true;
}

} // namespace uthunk::lua
