#include "builder/types.hpp"

#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "builder/instances.hpp"
#include "builder/references.hpp"
#include "builder/strategy.hpp"
#include "builder/ue4/places.hpp"
#include "builder/ue4/properties.hpp"
#include "builder/ue4/token_streams.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "engine/strings.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>

namespace uthunk::builder {
namespace {

using engine::Cast;
using engine::layout;
using engine::Object;
using engine::store;

constexpr std::uint32_t type_flags =
    RF_Public | RF_Standalone | RF_Transient | RF_MarkAsNative | RF_MarkAsRootSet;
constexpr std::size_t max_enum_values = 65536;

// The latest type of one path.
struct Latest {
    Object type;
    std::string signature;
    NewClass* made = nullptr;
};

struct Types {
    std::map<std::string, Latest> latest;
    std::list<NewClass> classes;
};

Types& all_types() {
    static auto& instance = *new Types;
    return instance;
}

Latest& latest_of(std::string_view package, std::string_view name) {
    strategy().require_types();
    check_name(name);
    check_name(package);
    Latest& latest = all_types().latest[base::lower_case(fmt::format("{}.{}", package, name))];
    if (const Object outer = latest.type ? Object() : find_child({}, package);
        outer && find_child(outer, name)) {
        fail("{} already exists", find_child(outer, name).full_name());
    }
    if (latest.made != nullptr && latest.made->in_use) {
        fail("{} already exists", latest.type.full_name());
    }
    return latest;
}

Object construct_type(engine::Class meta_class, std::string_view package, std::string_view name) {
    return strategy().construct(
        {meta_class, package_without(package, name), engine::make_name(name), type_flags});
}

// A Blueprint's subclass has to be a Blueprint class too, for its event graph's sake.
engine::Class construct_class(std::string_view package, std::string_view name, engine::Class parent) {
    return engine::Class(construct_type(parent.type(), package, name));
}

template <class Action>
auto naming(std::string_view what, std::string_view name, Action action) {
    try {
        return action();
    } catch (const Error& error) {
        fail("could not make {} '{}': {}", what, quotable(name), error.what());
    }
}

NewClass& class_of(engine::Class type) {
    const auto found = std::ranges::find(all_types().classes, type, &NewClass::type);
    if (found == all_types().classes.end()) {
        fail("{} is one of the game's own classes", type.path());
    }
    return *found;
}

bool overrides_tick(const ClassDescription& description) {
    return std::ranges::any_of(description.functions, [](const FunctionDescription& function) {
        return base::equal_ignoring_case(function.name, "ReceiveTick");
    });
}

bool ticks(const ClassDescription& description) {
    return (engine::Class(description.parent).cast_flags() & bit(Cast::actor)) != 0 &&
           overrides_tick(description);
}

std::uint32_t flags_of(const ClassDescription& description) {
    constexpr std::uint32_t replication_is_set_up = 0x800;
    constexpr std::uint32_t not_inherited = CLASS_Abstract | CLASS_Native | CLASS_Intrinsic |
                                            CLASS_Interface | CLASS_MatchedSerializers |
                                            CLASS_NewerVersionExists | replication_is_set_up;
    const std::uint32_t inherited = engine::Class(description.parent).class_flags();
    std::uint32_t flags = (inherited & ~not_inherited & ~description.removed_flags) | description.flags;
    // The engine raises no ReceiveTick for a native class.
    if ((inherited & CLASS_Native) == 0 || ticks(description)) {
        flags &= ~CLASS_Native;
    }
    return (flags & ~CLASS_Intrinsic) | CLASS_Constructed | CLASS_TokenStreamAssembled;
}

bool may_hold_objects(const TypeDescription& type) {
    return type.kind == Kind::Object || type.kind == Kind::Class || type.kind == Kind::Interface ||
           type.kind == Kind::Struct || std::ranges::any_of(type.inner, may_hold_objects);
}

bool adds_references(const ClassDescription& description) {
    return std::ranges::any_of(description.properties, may_hold_objects, &PropertyDescription::type);
}

Members check_members(const ClassDescription& description, const std::vector<std::unique_ptr<Body>>& bodies) {
    const engine::Class parent(description.parent);
    if (!parent || !parent.is(Cast::class_object) || !parent.default_object() ||
        (parent.class_flags() & CLASS_TokenStreamAssembled) == 0) {
        fail("its parent must be a class that has finished loading");
    }
    if ((parent.cast_flags() & (bit(Cast::structure) | bit(Cast::enumeration) | bit(Cast::property))) != 0) {
        fail("a class cannot derive from {}, which is part of reflection", parent.name());
    }
    if ((parent.cast_flags() & description.removed_cast_flags) != 0) {
        fail("it cannot lack a cast flag that its parent has");
    }
    if (description.size != 0 && description.size < parent.size()) {
        fail("it has {} bytes, and its parent {} has {}", description.size, parent.name(), parent.size());
    }
    Members members = lay_out(description, description.first_offset);
    std::set<std::string> names;
    for (const PropertyDescription& property : description.properties) {
        names.insert(base::lower_case(property.name));
    }
    for (const auto* body = bodies.data(); const FunctionDescription& function : description.functions) {
        check_function(parent, function, body++->get());
        if (!names.insert(base::lower_case(function.name)).second) {
            fail("function '{}': the name is used twice", function.name);
        }
    }
    for (const engine::ImplementedInterface& entry : description.interfaces) {
        const engine::Class interface{Object(entry.type)};
        if (!interface || !interface.is(Cast::class_object) || !interface.is_interface()) {
            fail("{} is not an interface", interface ? interface.name() : "null");
        }
        for (const FunctionDescription& function : description.functions) {
            check_function(interface, function, nullptr);
        }
    }
    if (adds_references(description)) {
        ue4::require_token_streams();
    }
    return members;
}

std::string signature_of(const ClassDescription& description, const Members& members,
                         const Lifecycle& lifecycle) {
    std::string text = fmt::format("class {} {} {} {} {} {} {} {}", description.parent.path(), members.size(),
                                   flags_of(description), description.cast_flags, description.config,
                                   description.vtable, bool(lifecycle.references), members.signature(true));
    for (const engine::ImplementedInterface& entry : description.interfaces) {
        text += fmt::format(" {} {} {}", entry.type, entry.offset, entry.in_blueprint);
    }
    return text;
}

engine::Class make_class(const ClassDescription& description, Members members) {
    for (Member& member : members.list) {
        TypeDescription& type = member.description.type;
        if (const auto signature = std::exchange(type.own_signature, {})) {
            type.target = define_signature(*signature, type.kind == Kind::MulticastDelegate);
        }
    }
    const engine::Class parent(description.parent);
    const ue4::ClassPlaces& places = ue4::class_places();
    const engine::Class type = description.declared
                                   ? description.declared
                                   : construct_class(description.package, description.name, parent);
    store(type.address(), layout().type.flags, flags_of(description));
    store(type.address(), layout().type.cast_flags, parent.cast_flags() | description.cast_flags);
    store(type.address(), places.within, engine::load<void*>(parent.address(), places.within));
    engine::store_name(type.address() + places.config_name,
                       description.config.empty() ? engine::load_name(parent.address(), places.config_name)
                                                  : engine::make_name(description.config));
    for (const engine::ImplementedInterface& entry : description.interfaces) {
        store(engine::append_zeroed(type.address() + layout().type.interfaces, 1, sizeof entry, 0), 0, entry);
    }
    ue4::link(type, parent, members);
    ue4::resolve_later_class(type);
    return type;
}

void allow_ticks(engine::Class type, std::string_view member) {
    const engine::Property tick = type.find_property(member);
    if (!tick || !tick.is(Cast::struct_property)) {
        return;
    }
    const engine::Struct settings{Object(tick.extra<void*>())};
    for (const char* name : {"bCanEverTick", "bStartWithTickEnabled"}) {
        if (const engine::Property flag = settings.find_property(name)) {
            plan::write_bool(plan::field_of(flag, settings).type,
                             type.default_object().address() + tick.offset() + flag.offset(), true);
        }
    }
}

engine::Class reuse_or_make_class(const ClassDescription& description,
                                  std::vector<std::unique_ptr<Body>>& bodies, Lifecycle& lifecycle) {
    Latest& latest = latest_of(description.package, description.name);
    bodies.resize(description.functions.size());
    const Members members = check_members(description, bodies);
    if (lifecycle.references) {
        require_keepers();
    }
    const std::string signature = signature_of(description, members, lifecycle);
    const bool is_reused = signature == latest.signature &&
                           std::ranges::all_of(description.functions, [&](const auto& function) {
                               return can_take_function(latest.made->type, function);
                           });
    if (is_reused) {
        set_lifecycle(*latest.made, std::move(lifecycle));
        reset_defaults(*latest.made);
    } else {
        const engine::Class type = make_class(description, members);
        latest = {type, signature, &all_types().classes.emplace_back()};
        latest.made->type = type;
        open_instances(*latest.made, description.vtable, adds_references(description), std::move(lifecycle));
    }
    NewClass& made = *latest.made;
    made.in_use = true;
    for (std::size_t index = 0; index < bodies.size(); ++index) {
        made.functions.push_back(
            add_function(made.type, description.functions[index], std::move(bodies[index]), !is_reused));
    }
    if (overrides_tick(description)) {
        allow_ticks(made.type, ticks(description) ? "PrimaryActorTick" : "PrimaryComponentTick");
    }
    return made.type;
}

std::uint32_t struct_flags_of(const StructDescription& description, const Members& members) {
    namespace flag = engine::struct_flag;
    constexpr std::uint32_t all = flag::plain_data | flag::no_destructor | flag::zero_constructor;
    std::uint32_t flags = description.parent ? description.parent.struct_flags() & all : all;
    for (const Member& member : members.list) {
        const auto lacks = [&](std::uint64_t shortcut) { return (member.measure.flags & shortcut) == 0; };
        flags &= ~((lacks(engine::property_flag::plain_data) ? flag::plain_data : 0) |
                   (lacks(engine::property_flag::no_destructor) ? flag::no_destructor : 0) |
                   (lacks(engine::property_flag::zero_constructor) ? flag::zero_constructor : 0));
    }
    return flags;
}

void store_enum_values(Object type, const std::vector<std::pair<std::string, std::int64_t>>& values) {
    const auto name_size = static_cast<std::size_t>(layout().names.size);
    const std::size_t padded_name = (name_size + 7) / 8 * 8;
    const bool split = layout().enumeration.split;
    engine::TArray names;
    engine::TArray numbers;
    for (const auto& [name, value] : values) {
        std::byte* entry = engine::append_zeroed(&names, 1, split ? name_size : padded_name + 8, 0);
        engine::store_name(entry, engine::make_name(name));
        store(split ? engine::append_zeroed(&numbers, 1, 8, 0) : entry + padded_name, 0, value);
    }
    std::byte* table = type.address() + layout().enumeration.names;
    store(table, 0, names);
    if (split) {
        // The lowest bit says that the arrays are on the heap.
        store(table, 0, names.data + 1);
        store(table, 8, numbers.data + 1);
        store(table, 16, names.count);
    }
}

// With their scope, and the last entry that the engine's own have.
std::vector<std::pair<std::string, std::int64_t>> stored_values(const EnumDescription& description) {
    if (description.values.empty() || description.values.size() > max_enum_values) {
        fail("an enum has 1 to {} values", max_enum_values);
    }
    auto values = description.values;
    const std::int64_t greatest =
        std::ranges::max_element(values, {}, [](const auto& it) { return it.second; })->second;
    if (greatest < INT64_MAX && !values.back().first.ends_with("_MAX")) {
        values.emplace_back(description.name + "_MAX", greatest + 1);
    }
    const std::string scope = description.form == ECppForm::Regular ? "" : description.name + "::";
    std::set<std::string> names;
    for (auto& [name, value] : values) {
        name.erase(0, name.starts_with(scope) ? scope.size() : 0);
        if (scope.empty() ||
            !base::equal_ignoring_case(name, "None")) { // `EHeld::None` is not the empty name
            check_name(name);
        }
        if (!names.insert(base::lower_case(name)).second) {
            fail("the name '{}' is used twice", name);
        }
        name.insert(0, scope);
    }
    return values;
}

} // namespace

engine::Function ClassDescription::inherited_function(std::string_view function) const {
    engine::Function found = parent.find_function(function);
    for (const engine::ImplementedInterface& entry : interfaces) {
        found = found ? found : engine::Struct(Object(entry.type)).find_function(function);
    }
    return found;
}

engine::Class declare_class(std::string_view package, std::string_view name, engine::Class parent) {
    return naming("class", name, [&] {
        Latest& latest = latest_of(package, name);
        const engine::Class type = construct_class(package, name, parent);
        ue4::set_super(type, parent);
        latest = {type, ""};
        return type;
    });
}

void check_class(const ClassDescription& description) {
    strategy().require_types();
    check_name(description.name);
    check_members(description, std::vector<std::unique_ptr<Body>>(description.functions.size()));
}

engine::Class define_class(const ClassDescription& description, std::vector<std::unique_ptr<Body>> bodies,
                           Lifecycle lifecycle) {
    return naming("class", description.name,
                  [&] { return reuse_or_make_class(description, bodies, lifecycle); });
}

void release_class(engine::Class type) {
    NewClass& made = class_of(type);
    made.in_use = false;
    // Its objects stay, and so must what they hold.
    set_lifecycle(made, {.construct = {}, .destruct = {}, .references = made.lifecycle->references});
    for (const engine::Function function : std::exchange(made.functions, {})) {
        set_body(function, nullptr);
    }
}

void retire_class(engine::Class type) {
    release_class(type);
    supersede(type);
    for (auto& [path, latest] : all_types().latest) {
        if (latest.type == type) {
            latest.signature.clear();
        }
    }
}

plan::Type detached_type(Kind kind) {
    strategy().require_types();
    return plan::field_of(ue4::detached_property(kind), {}).type;
}

engine::Struct define_struct(const StructDescription& description) {
    return naming("struct", description.name, [&] {
        Latest& latest = latest_of(description.package, description.name);
        if (description.parent && !description.parent.is(Cast::script_struct)) {
            fail("its parent must be a struct");
        }
        Members members = lay_out(description, 0);
        members.end = std::max(members.end, 1U);
        const std::string signature =
            fmt::format("struct {} {} {}", description.parent ? description.parent.path() : "",
                        members.size(), members.signature(true));
        if (signature != latest.signature) {
            const engine::Struct type(
                construct_type(engine::core_class("ScriptStruct"), description.package, description.name));
            store(type.address(), layout().structure.end, struct_flags_of(description, members));
            store(type.address(), layout().structure.end + 4, true); // it has no C++ to look for
            ue4::link(type, description.parent, members);
            latest = {type, signature};
        }
        return engine::Struct(latest.type);
    });
}

void check_enum(const EnumDescription& description) {
    stored_values(description);
}

Object define_enum(const EnumDescription& description) {
    return naming("enum", description.name, [&] {
        Latest& latest = latest_of(description.package, description.name);
        const auto values = stored_values(description);
        std::string signature = "enum";
        for (const auto& [name, value] : values) {
            signature += fmt::format(" {}={}", name, value);
        }
        if (signature != latest.signature) {
            const Object type =
                construct_type(engine::core_class("Enum"), description.package, description.name);
            const int names = layout().enumeration.names;
            engine::assign_string(type.address() + names - sizeof(engine::TArray), description.name);
            store_enum_values(type, values);
            store(type.address(), names + (layout().enumeration.split ? 0x18 : 0x10), description.form);
            latest = {type, signature};
        }
        return latest.type;
    });
}

} // namespace uthunk::builder
