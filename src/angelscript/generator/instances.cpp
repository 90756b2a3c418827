#include "angelscript/generator/instances.hpp"

#include "angelscript/generator/widgets.hpp"
#include "base/log.hpp"
#include "builder/objects.hpp"
#include "engine/delegates.hpp"
#include "engine/names.hpp"
#include "os/thread.hpp"
#include "plan/containers.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

#include <algorithm>
#include <mutex>
#include <shared_mutex>

namespace uthunk::angelscript {

constinit bool has_new_instances = false;

namespace {

using engine::Object;
using plan::Kind;

// A member of the default object, or of one of its parts, that refers to that object or to what it holds.
struct InnerReference {
    Object holder;
    plan::Field field;
};

struct InstanceRecipe {
    Components components;
    std::vector<plan::Field> own_members; // see is_own_to_each()
    std::vector<BoundWidget> widgets;
    std::vector<InnerReference> inner_references = {};
};

struct Recipes {
    std::shared_mutex mutex; // the engine constructs objects on any thread
    std::map<const void*, InstanceRecipe> by_class;
    std::vector<engine::Handle> unfinished;
    Object setting_defaults;
};

Recipes& recipes() {
    static auto& instance = *new Recipes;
    return instance;
}

// The nearest class of a script's, and its recipe.
std::pair<engine::Struct, const InstanceRecipe*> recipe_of(engine::Struct type) {
    const std::shared_lock lock(recipes().mutex);
    while (!recipes().by_class.contains(type.address())) {
        type = type.super();
    }
    return {type, &recipes().by_class.at(type.address())};
}

template <class Visit>
void for_each_field(Object object, Visit visit) {
    for (engine::Struct owner = object.type(); owner; owner = owner.super()) {
        for (engine::Property property = owner.first_property(); property; property = property.next()) {
            visit(plan::field_of(property, owner));
        }
    }
}

// For a set or a map whose keys are objects. Another object has another hash, so its element is filed anew.
void change_keys(const plan::Type& type, std::byte* value, const std::function<Object(Object)>& change) {
    const engine::Set set = plan::set_of(type, value);
    std::vector<std::pair<std::int32_t, Object>> changed;
    for (auto slot = set.next_slot(0); slot != engine::Set::none; slot = set.next_slot(slot + 1)) {
        const auto held = engine::load<Object>(set.element(slot));
        if (const Object own = held ? change(held) : held; own != held) {
            changed.emplace_back(slot, own);
        }
    }
    for (auto& [slot, own] : changed) {
        if (set.find(&own) == engine::Set::none) {
            std::byte* added = set.element(plan::insert(type, value, reinterpret_cast<std::byte*>(&own)));
            if (type.mapped) {
                plan::copy(*type.mapped, added + type.mapped_offset, set.element(slot) + type.mapped_offset);
            }
        }
        plan::erase(type, value, slot);
    }
}

// Gives each object that the value refers to, and stores what `change` returns for it.
void change_references(const plan::Type& type, std::byte* value,
                       const std::function<Object(Object)>& change) {
    if ((type.kind == Kind::set || type.kind == Kind::map) && type.element->kind == Kind::object) {
        change_keys(type, value, change);
    }
    if (type.kind == Kind::object) {
        if (const auto held = engine::load<Object>(value)) {
            engine::store(value, 0, change(held));
        }
    } else if (type.kind == Kind::weak_object || type.kind == Kind::delegate) {
        if (const Object held = engine::resolve(engine::load<engine::FWeakObjectPtr>(value))) {
            engine::store(value, 0, engine::make_weak(change(held)));
        }
    } else if (type.kind == Kind::structure) {
        for (const plan::Field& field : type.structure->fields) {
            change_references(field.type, value + field.offset, change);
        }
    } else if (plan::is_sequence(type.kind) && !plan::is_number_or_bool(type.element->kind)) {
        const plan::Elements elements = plan::elements_of(type, value);
        for (std::size_t index = 0; index < elements.count; ++index) {
            change_references(*type.element, elements[index], change);
        }
    } else if (type.kind == Kind::map) {
        const engine::Set map = plan::set_of(type, value);
        for (auto slot = map.next_slot(0); slot != engine::Set::none; slot = map.next_slot(slot + 1)) {
            change_references(*type.mapped, map.element(slot) + type.mapped_offset, change);
        }
    }
}

bool is_event(const plan::Field& field) {
    return field.type.kind == Kind::multicast || field.type.kind == Kind::sparse_multicast;
}

engine::Multicast event_in(Object holder, const plan::Field& field) {
    return {engine::Property(field.type.property), holder.address() + field.offset, holder.address()};
}

// Whether it is the default object of that class or of an ancestor, or lies within one.
bool is_within_defaults(Object object, engine::Class type) {
    while (object && (object != object.type().default_object() || !type.derives_from(object.type()) ||
                      script_data(object.type()) == nullptr)) {
        object = object.outer();
    }
    return bool(object);
}

// Finds an instance's own for each thing of its default object, and makes those that it lacks.
class Counterparts {
public:
    explicit Counterparts(Object instance) : instance_(instance) {
        for_each_field(instance, [&](const plan::Field& field) {
            const auto own = field.type.kind == Kind::object
                                 ? engine::load<Object>(instance.address(), field.offset)
                                 : Object();
            if (own && own.outer() == instance) {
                made_.emplace(std::pair{instance.address(), own.name()}, own);
            }
        });
    }

    Object of(Object object) {
        if (!is_within_defaults(object, instance_.type())) {
            return object;
        }
        if (object == object.type().default_object()) {
            return instance_;
        }
        const Object outer = of(object.outer());
        const auto [found, is_new] = made_.try_emplace({outer.address(), object.name()});
        if (is_new) {
            const Object made = found->second =
                builder::new_part(object.type(), outer, object.fname(), object);
            for_each_field(made, [&](const plan::Field& field) { localize(object, made, field); });
        }
        return found->second;
    }

    void localize(Object pattern, Object holder, const plan::Field& field) {
        if (!is_event(field)) {
            change_references(field.type, holder.address() + field.offset, [&](Object it) { return of(it); });
            return;
        }
        for (const engine::FScriptDelegate& binding : event_in(pattern, field).bindings()) {
            event_in(holder, field).remove(binding);
            event_in(holder, field)
                .add({engine::make_weak(of(engine::resolve(binding.object))), binding.function});
        }
    }

    // Notes what earlier passes have put within the instance.
    void learn(Object own) {
        for (; own && own != instance_; own = own.outer()) {
            made_.emplace(std::pair{own.outer().address(), own.name()}, own);
        }
    }

private:
    Object instance_;
    std::map<std::pair<const void*, std::string>, Object> made_; // by their outers and names
};

void localize_instance(Object instance, const InstanceRecipe& recipe, bool is_constructed) {
    Counterparts counterparts(instance);
    for (const plan::Field& field : is_constructed ? recipe.own_members : std::vector<plan::Field>()) {
        change_references(field.type, instance.address() + field.offset,
                          [&](Object it) { return counterparts.learn(it), it; });
    }
    for (const auto& [pattern, field] : recipe.inner_references) {
        const bool is_early = pattern != pattern.type().default_object() ||
                              std::ranges::count(recipe.own_members, field.offset, &plan::Field::offset) != 0;
        if (is_constructed || is_early) {
            counterparts.localize(pattern, counterparts.of(pattern), field);
        }
    }
}

} // namespace

bool is_own_to_each(const ValueType& owner, const Field& field) {
    const ValueType& held = field.type->form == Form::array ? *field.type->element : *field.type;
    return owner.form == Form::object && held.form == Form::object &&
           !(owner.initializers.empty() && owner.constructors.empty());
}

const Components& describe_instances(const ValueType& type) {
    InstanceRecipe recipe{Components(type), {}, bound_widgets(type)};
    for (const ValueType* up = &type; up->script != nullptr; up = up->parent) {
        const engine::Struct owner(up->reflected);
        for (engine::Property property = owner.first_property(); property; property = property.next()) {
            const auto field = std::ranges::find(up->fields, property.offset(), &Field::offset);
            if (is_own_to_each(*up, *field) && (property.flags() & CPF_InstancedReference) == 0) {
                recipe.own_members.push_back(plan::field_of(property, owner));
            }
        }
    }
    const std::unique_lock lock(recipes().mutex);
    return (recipes().by_class[type.reflected.address()] = std::move(recipe)).components;
}

void study_defaults(engine::Class type) {
    const Object defaults = type.default_object();
    InstanceRecipe& recipe = recipes().by_class.at(type.address());
    std::vector<Object> holders{defaults};
    for (std::size_t index = 0; index < holders.size(); ++index) {
        const Object holder = holders[index];
        for_each_field(holder, [&](const plan::Field& field) {
            const auto held = field.type.kind == Kind::object
                                  ? engine::load<Object>(holder.address(), field.offset)
                                  : Object();
            const bool is_part =
                holder == defaults && held && held.outer() == defaults &&
                (engine::Property(field.type.property).flags() & CPF_InstancedReference) != 0;
            if (is_part && std::ranges::count(holders, held) == 0) {
                holders.push_back(held);
            }
            bool is_inner = is_event(field) && !event_in(holder, field).bindings().empty();
            change_references(field.type, holder.address() + field.offset,
                              [&](Object it) { return is_inner |= is_within_defaults(it, type), it; });
            // Each instance has been given its components, and those their attachments.
            if (is_inner && !is_part && field.name != "RootComponent" && !field.name.starts_with("Attach")) {
                recipe.inner_references.push_back({holder, field});
            }
        });
    }
}

void construct_instance(engine::Class own, void* address) {
    const Object instance(address);
    const Object defaults = instance.type().default_object();
    if (!defaults || defaults == instance) {
        return;
    }
    const auto [nearest, recipe] = recipe_of(instance.type());
    if (nearest != own) { // each of a class's script parents is asked too, and the nearest does it all
        return;
    }
    for (const plan::Field& field : recipe->own_members) {
        plan::copy(field.type, instance.address() + field.offset, defaults.address() + field.offset);
    }
    if (instance.is_template() || os::thread_token() != engine::current().game_thread) {
        return;
    }
    recipe->components.create(instance, defaults);
    if (!recipe->inner_references.empty()) {
        localize_instance(instance, *recipe, false);
    }
    if (!recipe->inner_references.empty() || !recipe->widgets.empty()) {
        recipes().unfinished.push_back(instance.handle());
        has_new_instances = true;
    }
}

void finish_new_instances() {
    has_new_instances = false;
    for (const engine::Handle& handle : std::exchange(recipes().unfinished, {})) {
        const Object instance(handle.object);
        if (!engine::exists(handle)) {
            continue;
        }
        if ((instance.flags() & engine::object_flag::needs_initialization) != 0) {
            recipes().unfinished.push_back(handle);
            has_new_instances = true;
            continue;
        }
        try {
            const InstanceRecipe& recipe = *recipe_of(instance.type()).second;
            localize_instance(instance, recipe, true);
            bind_widgets(instance, recipe.widgets);
        } catch (const Error& error) {
            base::log(base::Level::error,
                      fmt::format("could not finish {}: {}", instance.full_name(), error.what()));
        }
    }
}

SettingDefaults::SettingDefaults(Object defaults)
    : earlier_(std::exchange(recipes().setting_defaults, defaults)) {}

SettingDefaults::~SettingDefaults() {
    recipes().setting_defaults = earlier_;
}

Object SettingDefaults::current() {
    return recipes().setting_defaults;
}

} // namespace uthunk::angelscript
