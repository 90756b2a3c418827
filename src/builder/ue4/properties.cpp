#include "builder/ue4/properties.hpp"

#include "base/log.hpp"
#include "builder/kinds.hpp"
#include "builder/strategy.hpp"
#include "builder/ue4/places.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "engine/sets.hpp"
#include "os/system.hpp"
#include "plan/describe.hpp"

#include <array>
#include <map>

namespace uthunk::builder::ue4 {
namespace {

using engine::Cast;
using engine::layout;
using engine::load;
using engine::Object;
using engine::Property;
using engine::store;
namespace flag = engine::property_flag;

constexpr std::uint64_t shortcuts = flag::zero_constructor | flag::plain_data | flag::no_destructor;
constexpr std::uint64_t type_flags = shortcuts | flag::hashable;

// What a property of the game's own shows of its kind.
struct Example {
    std::byte* type; // an FFieldClass, or before 4.25 a UClass
    std::uint32_t size;
    std::uint64_t flags;
};

using Examples = std::map<std::string, Example, std::less<>>;

void learn_from(Property property, Examples& examples, std::vector<std::byte*>& known) {
    auto* type = load<std::byte*>(property.address(), layout().property.type);
    if (std::ranges::find(known, type) == known.end()) {
        known.push_back(type);
        examples.emplace(property.class_name(),
                         Example{type, property.element_size(), property.flags() & type_flags});
    }
    if (property.is(Cast::array)) {
        learn_from(Property(property.extra<void*>(layout().array_inner)), examples, known);
    }
}

Examples find_examples() {
    Examples examples;
    std::vector<std::byte*> known;
    for (std::int32_t index = 0, count = engine::object_count(); index < count; ++index) {
        // What is still being loaded has no sizes yet.
        const Object object = engine::live_object_at(index);
        if (object && object.is(Cast::structure) && !object.is_loading()) {
            for (Property property = engine::Struct(object).first_property(); property;
                 property = property.next()) {
                learn_from(property, examples, known);
            }
        }
    }
    return examples;
}

const Example& example_of(Kind kind) {
    static const Examples& examples = *new Examples(find_examples());
    const bool is_inline = kind == Kind::MulticastDelegate && is_at_least(4, 23);
    const std::string name =
        fmt::format("{}Property", is_inline ? "MulticastInlineDelegate" : info_of(kind).class_name);
    const auto found = examples.find(name);
    if (found == examples.end()) {
        fail("this game has no {} to learn from", name);
    }
    return found->second;
}

using ConstructField = void* (*)(const void* owner, const void* name, std::uint32_t flags);

struct Owner {
    void* address;
    bool is_object;
};

Property construct(Kind kind, Owner owner, std::string_view name, std::uint32_t flags) {
    const Example& example = example_of(kind);
    if (layout().property.is_object) {
        return Property(strategy()
                            .construct({engine::Class(Object(example.type)), Object(owner.address),
                                        engine::make_name(name), flags | object_flags().root_set})
                            .address());
    }
    // An FFieldVariant, which from 5.3 is one tagged pointer.
    std::array<std::uintptr_t, 2> variant{reinterpret_cast<std::uintptr_t>(owner.address), 0};
    variant[is_at_least(5, 3) ? 0 : 1] |= owner.is_object ? 1U : 0U;
    std::array<std::uint32_t, 3> fname{};
    engine::store_name(fname.data(), engine::make_name(name));
    return Property(load<ConstructField>(example.type, function_places().field_constructor)(
        variant.data(), fname.data(), flags));
}

// The places that wait for a class, by its name.
std::vector<std::pair<std::string, std::byte*>>& waiting_places() {
    static auto& places = *new std::vector<std::pair<std::string, std::byte*>>;
    return places;
}

// The engine's own types are never unloaded, and the collector does not look into new ones.
void keep_loaded(Object type) {
    if (type && !type.path().starts_with("/Script/")) {
        keep(type);
    }
}

void set_target(std::byte* extra, const TypeDescription& type) {
    const Target target = info_of(type.kind).target;
    if (target == Target::base_class) {
        store(extra, 0, engine::core_class("Class").address());
    }
    std::byte* place = extra + (target == Target::base_class || type.kind == Kind::Enum ? 8 : 0);
    const bool is_any_class = !type.target && target <= Target::base_class;
    store(place, 0, (is_any_class ? engine::core_class("Object") : type.target).address());
    keep_loaded(type.target);
    if (is_any_class && !type.later_class.empty()) {
        waiting_places().emplace_back(type.later_class, place);
    }
}

Property make_property(const PropertyDescription& description, std::uint32_t offset, Owner owner);

void make_inner_properties(Property property, const PropertyDescription& description) {
    std::byte* extra = property.address() + layout().property.end;
    const TypeDescription& type = description.type;
    const auto make = [&](int place, std::string name, const TypeDescription& inner,
                          std::int32_t offset = 0) {
        store(extra, place,
              make_property({std::move(name), inner}, static_cast<std::uint32_t>(offset),
                            {property.address(), false})
                  .address());
    };
    if (type.kind == Kind::Enum) {
        make(0, "UnderlyingType", underlying_type(type));
    } else if (type.kind == Kind::Array) {
        make(layout().array_inner, description.name, type.inner[0]);
    } else if (type.kind == Kind::Set) {
        const Measure element = measure(type.inner[0]);
        make(0, description.name, type.inner[0]);
        engine::store_set_layout(property, engine::set_layout(element.size, element.alignment));
    } else if (type.kind == Kind::Map) {
        const Measure key = measure(type.inner[0]);
        const Measure value = measure(type.inner[1]);
        const auto [offset, slots] = engine::map_layout(key.size, key.alignment, value.size, value.alignment);
        make(0, description.name + "_Key", type.inner[0]);
        make(8, description.name, type.inner[1], offset);
        engine::store_set_layout(property, slots, offset);
    }
}

Property make_property(const PropertyDescription& description, std::uint32_t offset, Owner owner) {
    const TypeDescription& type = description.type;
    const Measure value = measure(type);
    const Property property = construct(type.kind, owner, description.name, description.object_flags);
    const std::uint64_t flags = description.bit != 0 ? flag::no_destructor | flag::hashable : value.flags;
    std::byte* bytes = property.address();
    store(bytes, layout().property.array_dim, description.array_dim);
    store(bytes, layout().property.element_size, value.size);
    store(bytes, layout().property.flags, (description.flags & ~type_flags) | flags);
    store(bytes, layout().property.offset, offset);
    if (type.kind == Kind::Bool) {
        // The Itanium ABI puts them in the padding after a name of 12 bytes, which from 5.3 ends a property.
        const bool in_padding = !os::is_windows && is_at_least(5, 3) && layout().names.preserves_case();
        const std::uint8_t bit = description.bit;
        store(bytes, layout().property.end - (in_padding ? 4 : 0),
              bit != 0 ? engine::BoolMasks{1, 0, bit, bit} : engine::BoolMasks{1, 0, 1, 0xFF});
    } else if (info_of(type.kind).target != Target::none) {
        set_target(bytes + layout().property.end, type);
    }
    make_inner_properties(property, description);
    return property;
}

Measure measure_struct(engine::Struct type) {
    namespace struct_flag = engine::struct_flag;
    const std::uint32_t alignment = std::max(type.alignment(), 1U);
    Measure value{engine::round_up(type.size(), alignment), alignment, 0};
    value.flags |= (type.struct_flags() & struct_flag::zero_constructor) != 0 ? flag::zero_constructor : 0;
    value.flags |= (type.struct_flags() & struct_flag::no_destructor) != 0 ? flag::no_destructor : 0;
    value.flags |=
        (type.struct_flags() & struct_flag::plain_data) != 0 ? flag::plain_data | flag::no_destructor : 0;
    // Reflection does not say which structs have a hash. These have one in every version.
    for (const char* path :
         {"/Script/CoreUObject.Guid", "/Script/CoreUObject.IntPoint", "/Script/CoreUObject.IntVector",
          "/Script/CoreUObject.Vector", "/Script/CoreUObject.Vector2D", "/Script/GameplayTags.GameplayTag",
          "/Script/InputCore.Key"}) {
        value.flags |= engine::has_path(type, path) ? flag::hashable : 0;
    }
    return value;
}

bool belongs_in(Chain chain, Property property, const Member& member, engine::Struct owner) {
    const bool in_class = owner.is(Cast::class_object);
    switch (chain) {
    case references:
        return plan::field_of(property, owner).type.holds_objects;
    case destructors: // An instance's own destructor does it, after the callback that may still read them.
        return !in_class && (property.flags() & flag::no_destructor) == 0;
    case post_construct:
        return in_class ? (engine::Class(owner).class_flags() & CLASS_Native) == 0 &&
                              !member.description.own_to_each
                        : (property.flags() & flag::zero_constructor) == 0;
    default:
        return true;
    }
}

} // namespace

Measure measure(const TypeDescription& type) {
    const Example& example = example_of(type.kind);
    function_places();
    for (const TypeDescription& inner : type.inner) {
        const bool is_key = (type.kind == Kind::Set || type.kind == Kind::Map) && &inner == type.inner.data();
        if ((measure(inner).flags & flag::hashable) == 0 && is_key) {
            fail("the engine has no hash for keys of type {}", to_string(inner));
        }
    }
    if ((type.kind == Kind::Set || type.kind == Kind::Map) && example.size != engine::Set::size_in_memory) {
        fail("this game's sets and maps are of an unknown kind");
    }
    switch (type.kind) {
    case Kind::Bool:
        return {1, 1, type_flags};
    case Kind::Enum:
        return measure(underlying_type(type));
    case Kind::Struct:
        return measure_struct(engine::Struct(type.target));
    default:
        return {example.size, info_of(type.kind).alignment, example.flags};
    }
}

Property detached_property(Kind kind) {
    static auto& made = *new std::map<Kind, Property>;
    Property& property = made[kind];
    if (!property) {
        property = make_property({fmt::format("Uthunk{}", info_of(kind).class_name), {kind}}, 0,
                                 {transient_package().address(), true});
    }
    return property;
}

void set_super(engine::Struct type, engine::Struct super) {
    store(type.address(), layout().structure.super, super.address());
    const int class_chain = type.is(Cast::class_object) ? layout().building.class_chain : 0;
    const int head = class_chain != 0 ? class_chain : layout().structure.base_chain;
    if (head == 0) {
        return;
    }
    const std::int32_t depth = super ? super.depth() + 1 : 0;
    std::byte* chain = engine::allocate(sizeof(void*) * (static_cast<std::size_t>(depth) + 1));
    std::ptrdiff_t level = depth;
    for (engine::Struct ancestor = type; ancestor; ancestor = ancestor.super()) {
        store(chain, 8 * level--, ancestor.address() + head);
    }
    engine::release(load<void*>(type.address(), head));
    store(type.address(), head, chain);
    store(type.address(), class_chain != 0 ? class_chain + 8 : layout().structure.depth, depth);
}

void link(engine::Struct type, engine::Struct super, const Members& members) {
    const FunctionPlaces& places = function_places();
    set_super(type, super);
    store(type.address(), layout().structure.size, members.size());
    store(type.address(), layout().structure.alignment, static_cast<std::uint16_t>(members.alignment));
    keep_loaded(super);
    std::byte* tail = type.address() + layout().structure.properties;
    for (const Member& member : members.list) {
        const Property property = make_property(member.description, member.offset, {type.address(), true});
        store(std::exchange(tail, property.address() + layout().property.next), 0, property.address());
    }
    // An override repeats the parameters of its super, and inherits none.
    const bool inherits = super && !type.is(Cast::function);
    for (int chain = 0; chain < chain_count; ++chain) {
        const int head = places.chain_heads + 8 * chain;
        tail = type.address() + head;
        const Member* member = members.list.data();
        for (Property property = type.first_property(); property; property = property.next()) {
            if (belongs_in(static_cast<Chain>(chain), property, *member++, type)) {
                store(
                    std::exchange(tail, property.address() + places.chain_links + std::ptrdiff_t{8} * chain),
                    0, property.address());
            }
        }
        store(tail, 0, inherits ? load<void*>(super.address(), head) : nullptr);
    }
}

void hide_own_properties(engine::Class type) {
    const int heads = function_places().chain_heads;
    store<void*>(type.address(), layout().structure.properties, nullptr);
    std::memcpy(type.address() + heads, type.super().address() + heads, sizeof(void*) * chain_count);
}

void resolve_later_class(engine::Class type) {
    std::erase_if(waiting_places(), [&](const auto& waiting) {
        const bool is_it = engine::name_equals(type.fname(), waiting.first);
        if (is_it) {
            store(waiting.second, 0, type.address());
        }
        return is_it;
    });
}

} // namespace uthunk::builder::ue4
