#include "angelscript/generator/reinstancing.hpp"

#include "angelscript/compiler/program.hpp"
#include "angelscript/compiler/values.hpp"
#include "angelscript/generator/instances.hpp"
#include "angelscript/library/subsystems.hpp"
#include "builder/instances.hpp"
#include "builder/objects.hpp"
#include "builder/references.hpp"
#include "engine/delegates.hpp"
#include "engine/names.hpp"
#include "plan/containers.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"
#include "plan/references.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using engine::Cast;
using engine::load;
using engine::Object;
using plan::Kind;

// Their names are the same in each version.
bool is_same_type(const plan::Type& left, const plan::Type& right) {
    return left.kind == right.kind && left.name == right.name &&
           left.base_class.name == right.base_class.name &&
           (left.kind == Kind::structure || left.size == right.size);
}

bool accepts(const plan::Type& type, Object object) {
    return plan::passes(type.object_class, object.type()) &&
           plan::passes(type.base_class, engine::Struct(object));
}

bool may_refer(const plan::Type& type, int depth = 0) {
    constexpr int deepest = 8; // a struct may hold an array of itself
    if (type.kind == Kind::structure) {
        return depth == deepest || std::ranges::any_of(type.structure->fields, [&](const plan::Field& field) {
                   return may_refer(field.type, depth + 1);
               });
    }
    return type.kind == Kind::object || type.kind == Kind::weak_object || type.kind == Kind::delegate ||
           type.kind == Kind::multicast || (type.element && may_refer(*type.element, depth)) ||
           (type.mapped && may_refer(*type.mapped, depth));
}

// A value keeps its name, or its number if the name is gone.
void renumber(const plan::Type& type, std::byte* value, const plan::Type& old_type) {
    const Object now = enum_of(type);
    const Object old = enum_of(old_type);
    if (!now || !old || now == old) {
        return;
    }
    const auto bare = [](std::string_view name) { return name.substr(name.rfind(':') + 1); };
    const std::int64_t number = plan::read_integer(type, value);
    for (const auto& [old_name, old_number] : engine::enum_values(old)) {
        for (const auto& [name, new_number] :
             old_number == number ? engine::enum_values(now) : engine::EnumValues()) {
            if (bare(name) == bare(old_name)) {
                plan::write_integer(type, value, new_number);
                return;
            }
        }
    }
}

// What a member of the engine's has been changed from. A default component has its actor's defaults.
Object pattern_of(Object object) {
    const Object outer = object.outer();
    const Object part = outer && outer.is(Cast::actor)
                            ? builder::find_child(outer.type().default_object(), object.name())
                            : Object();
    return part && part.type() == object.type() ? part : object.type().default_object();
}

int outers_of(Object object) {
    return object.outer() ? 1 + outers_of(object.outer()) : 0;
}

// The first that no script has made.
engine::Struct engine_ancestor(engine::Struct type) {
    while (script_data(type) != nullptr) {
        type = type.super();
    }
    return type;
}

template <class Action>
void logging_failure(const engine::Handle& old, Action action) {
    try {
        action();
    } catch (const Error& error) {
        base::log(base::Level::error,
                  fmt::format("could not replace {}: {}",
                              engine::exists(old) ? Object(old.object).full_name() : "an object",
                              error.what()));
    }
}

} // namespace

Reinstancer::Reinstancer(const std::vector<engine::Class>& old_classes) {
    for (std::int32_t index = 0, count = old_classes.empty() ? 0 : engine::object_count(); index < count;
         ++index) {
        const Object object = engine::live_object_at(index);
        if (object && !object.is_template() &&
            std::ranges::find(old_classes, object.type()) != old_classes.end()) {
            instances_.push_back({object.handle()});
        }
    }
    // Actors first, since their successors bring their components along, and an outer before what it holds.
    std::ranges::sort(instances_, {}, [](const Instance& it) {
        const Object object(it.old.object);
        return std::tuple{!object.is(Cast::actor), outers_of(object), object.index()};
    });
    for (Instance& instance : instances_) {
        if (const Object actor(instance.old.object);
            engine::is_alive(instance.old) && actor.is(Cast::actor)) {
            logging_failure(instance.old, [&] {
                instance.placement = placement_of(actor);
                destroy_actor(actor);
            });
        } else if (!engine::exists(instance.old) || actor.is(Cast::actor)) {
            instance.old = {}; // another's EndPlay has destroyed it
        }
    }
}

Object Reinstancer::successor_of(const void* old) const {
    const auto found = successors_.find(old);
    return found != successors_.end() ? found->second : Object();
}

void Reinstancer::add_successor(Object old, Object made) {
    by_old_serial_.emplace(old.handle().serial, pairs_.size());
    pairs_.emplace_back(old, made);
    successors_.emplace(old.address(), made);
}

void Reinstancer::replace(Instance& instance, const Succession& succession) {
    const Object old(instance.old.object);
    const auto replaced = successors_.find(old.outer().address());
    const Object outer = replaced != successors_.end() ? replaced->second : old.outer();
    Object made;
    if (old.is(Cast::actor)) {
        made = begin_spawning(old.outer(), succession.new_class, instance.placement, {}, true);
    } else if (outer.is(Cast::actor) && outer.is_alive() &&
               old.type().find_property("PrimaryComponentTick")) {
        made = add_component(outer, succession.new_class, {});
    } else if (outer.is_alive()) {
        const bool is_root = (load<std::uint32_t>(instance.old.item, engine::layout().item.flags) &
                              engine::root_item_flag) != 0;
        made = builder::new_object({succession.new_class, outer, "",
                                    (old.flags() & (RF_Public | RF_Standalone | RF_Transient)) |
                                        (is_root ? builder::object_flags().root_set : 0)});
    }
    if (!made) {
        return;
    }
    instance.made = made.handle();
    add_successor(old, made);
    succession.old_components->for_each(old, [&](Object old_part) {
        succession.new_components->for_each(made, [&](Object part) {
            if (engine::same_name(part.fname(), old_part.fname())) {
                add_successor(old_part, part);
            }
        });
    });
}

std::byte* Reinstancer::initialized(const plan::Type& type, std::byte* value) const {
    if (const auto found = structs_.find(type.structure != nullptr ? type.structure->handle.object : nullptr);
        found != structs_.end()) {
        run_initializers(*found->second, value);
    }
    return value;
}

void Reinstancer::migrate(const plan::Type& type, std::byte* value, const plan::Type& old_type,
                          const std::byte* old) const {
    if (type.kind == Kind::object) {
        const Object held =
            successor_of(load<void*>(old)) ? successor_of(load<void*>(old)) : Object(load<void*>(old));
        engine::store(value, 0, held && accepts(type, held) ? held : Object());
    } else if (type.kind == Kind::structure && type.structure != old_type.structure) {
        for (const plan::Field& field : type.structure->fields) {
            const auto& old_fields = old_type.structure->fields;
            const auto found = std::ranges::find(old_fields, field.name, &plan::Field::name);
            if (found != old_fields.end() && is_same_type(field.type, found->type)) {
                migrate(field.type, value + field.offset, found->type, old + found->offset);
            }
        }
    } else if (type.kind == Kind::array) {
        const plan::Elements elements = plan::elements_of(old_type, old);
        plan::clear(type, value);
        for (std::size_t index = 0; index < elements.count; ++index) {
            migrate(*type.element, initialized(*type.element, plan::append(type, value, 1)),
                    *old_type.element, elements[index]);
        }
    } else if (plan::is_hashed(type.kind)) {
        const engine::Set from = plan::set_of(old_type, old);
        std::byte* key = UTHUNK_STACK_BLOCK(type.element->size, type.element->alignment);
        plan::clear(type, value);
        for (auto slot = from.next_slot(0); slot != engine::Set::none; slot = from.next_slot(slot + 1)) {
            migrate(*type.element, key, *old_type.element, from.element(slot));
            const bool is_new = plan::set_of(type, value).find(key) == engine::Set::none;
            const std::int32_t added = is_new ? plan::insert(type, value, key) : engine::Set::none;
            if (is_new && type.mapped) {
                migrate(
                    *type.mapped,
                    initialized(*type.mapped, plan::set_of(type, value).element(added) + type.mapped_offset),
                    *old_type.mapped, from.element(slot) + old_type.mapped_offset);
            }
        }
        plan::destroy(*type.element, key);
    } else {
        plan::copy(type, value, old);
        if (plan::is_integer(type.kind)) {
            renumber(type, value, old_type);
        }
    }
}

void Reinstancer::copy_members(Object made, Object old) const {
    engine::Struct shared = engine_ancestor(old.type());
    while (!made.type().derives_from(shared)) {
        shared = shared.super();
    }
    // The engine's own members are copied where they have been changed, but an attachment is the new class's.
    std::byte* parent = engine::find_object_member(made, "AttachParent");
    void* attached_to = parent != nullptr ? load<void*>(parent) : nullptr;
    builder::copy_changed_defaults(shared, made.address(), old.address(), pattern_of(old).address());
    if (parent != nullptr) {
        engine::store(parent, 0, attached_to);
    }
    for (engine::Struct owner = made.type(); script_data(owner) != nullptr; owner = owner.super()) {
        for (engine::Property property = owner.first_property(); property; property = property.next()) {
            const plan::Field field = plan::field_of(property, owner);
            const engine::Property old_property = old.type().find_property(field.name);
            if (old_property && (property.flags() & CPF_InstancedReference) == 0) {
                if (const plan::Field from = plan::field_of(old_property, old.type());
                    is_same_type(field.type, from.type)) {
                    migrate(field.type, made.address() + field.offset, from.type,
                            old.address() + from.offset);
                }
            }
        }
    }
}

bool Reinstancer::has_replaced_key(const plan::Type& type, const std::byte* value) const {
    const engine::Set set = plan::set_of(type, value);
    for (auto slot = set.next_slot(0); type.element->kind == Kind::object && slot != engine::Set::none;
         slot = set.next_slot(slot + 1)) {
        if (successor_of(load<void*>(set.element(slot)))) {
            return true;
        }
    }
    return false;
}

// NOLINTNEXTLINE(readability-function-cognitive-complexity): one case for each kind
void Reinstancer::repoint(const plan::Type& type, std::byte* value) const {
    const auto repoint_weak = [&](std::byte* place, const plan::Type* declared) {
        const auto found = by_old_serial_.find(load<engine::FWeakObjectPtr>(place).serial);
        const Object successor = found != by_old_serial_.end() ? pairs_[found->second].second : Object();
        if (successor && (declared == nullptr || accepts(*declared, successor))) {
            engine::store(place, 0, engine::make_weak(successor));
        }
    };
    if (type.kind == Kind::object) {
        if (const Object successor = successor_of(load<void*>(value));
            successor && accepts(type, successor)) {
            engine::store(value, 0, successor);
        }
    } else if (type.kind == Kind::weak_object) {
        repoint_weak(value, &type);
    } else if (type.kind == Kind::delegate || type.kind == Kind::multicast) {
        const auto list =
            type.kind == Kind::delegate ? engine::TArray{value, 1} : load<engine::TArray>(value);
        for (std::ptrdiff_t index = 0; index < list.count; ++index) {
            std::byte* binding = list.data + index * engine::delegate_size();
            if (still_fits(binding)) {
                repoint_weak(binding, nullptr);
            }
        }
    } else if (type.kind == Kind::structure) {
        for (const plan::Field& field : type.structure->fields) {
            repoint(field.type, value + field.offset);
        }
    } else if (plan::is_sequence(type.kind) && !plan::is_number_or_bool(type.element->kind)) {
        const plan::Elements elements = plan::elements_of(type, value);
        for (std::size_t index = 0; index < elements.count; ++index) {
            repoint(*type.element, elements[index]);
        }
    } else if (plan::is_hashed(type.kind) && has_replaced_key(type, value)) {
        std::byte* old = UTHUNK_STACK_BLOCK(type.size, type.alignment);
        plan::initialize(type, old);
        std::swap_ranges(old, old + type.size, value);
        migrate(type, value, type, old);
        plan::destroy(type, old);
    } else if (type.kind == Kind::map) {
        const engine::Set map = plan::set_of(type, value);
        for (auto slot = map.next_slot(0); slot != engine::Set::none; slot = map.next_slot(slot + 1)) {
            repoint(*type.mapped, map.element(slot) + type.mapped_offset);
        }
    }
}

bool Reinstancer::still_fits(const std::byte* binding) const {
    const engine::FScriptDelegate delegate = engine::load_delegate(binding);
    const auto found = by_old_serial_.find(delegate.object.serial);
    if (found == by_old_serial_.end()) {
        return false;
    }
    const std::string name = engine::to_string(delegate.function);
    const engine::Function old = pairs_[found->second].first.type().find_function(name);
    const engine::Function now = pairs_[found->second].second.type().find_function(name);
    if (!old || !now) {
        return false;
    }
    const auto first = plan::function_of(old);
    const auto second = plan::function_of(now);
    const auto& result = first->result;
    const auto& new_result = second->result;
    return first->params_size == second->params_size &&
           (result && new_result ? is_same_type(result->type, new_result->type) : !result && !new_result) &&
           std::ranges::equal(
               first->params, second->params, [](const plan::Param& left, const plan::Param& right) {
                   return is_same_type(left.type, right.type) && left.direction == right.direction;
               });
}

void Reinstancer::repoint_everything() const {
    std::map<const void*, std::vector<plan::Field>> by_owner;
    for (std::int32_t index = 0, count = engine::object_count(); index < count; ++index) {
        const Object object = engine::live_object_at(index);
        if (!object || successors_.contains(object.address()) ||
            (object.flags() & engine::object_flag::needs_load) != 0 || builder::is_keeper(object)) {
            continue;
        }
        for (engine::Struct owner = object.type(); owner; owner = owner.super()) {
            const auto [fields, is_new] = by_owner.try_emplace(owner.address());
            for (auto property = owner.first_property(); is_new && property; property = property.next()) {
                if (plan::Field field = plan::field_of(property, owner); may_refer(field.type)) {
                    fields->second.push_back(std::move(field));
                }
            }
            for (const plan::Field& field : fields->second) {
                repoint(field.type, object.address() + field.offset);
            }
        }
    }
}

void Reinstancer::finish(const std::vector<Succession>& successions, Program& program) {
    if (successions.empty()) {
        return;
    }
    for (const ValueType& type : program.types.all()) {
        if (type.form == Form::script_struct && type.reflected) {
            structs_.emplace(type.reflected.address(), &type);
        }
    }
    for (const Succession& succession : successions) {
        if (succession.new_class) {
            successors_.emplace(succession.old_class.address(), succession.new_class);
        }
    }
    const std::size_t given = pairs_.size();
    for (Instance& instance : instances_) {
        if (instance.old.object != nullptr && engine::exists(instance.old) &&
            !successor_of(instance.old.object)) {
            const Succession& succession =
                *std::ranges::find(successions, Object(instance.old.object).type(), &Succession::old_class);
            logging_failure(instance.old,
                            [&] { succession.new_class ? replace(instance, succession) : void(); });
        }
    }
    finish_new_instances();
    for (const auto& pair : std::span(pairs_).subspan(given)) {
        logging_failure(pair.first.handle(), [&] { copy_members(pair.second, pair.first); });
    }
    repoint_everything();
    move_hooks(successors_);
    move_subsystems(successors_);
    move_input(program.mod.input, successors_);
    for (const Instance& instance : instances_) {
        if (instance.made.object != nullptr && engine::is_alive(instance.made) &&
            Object(instance.made.object).is(Cast::actor)) {
            logging_failure(instance.old,
                            [&] { finish_spawning(Object(instance.made.object), instance.placement); });
        }
    }
}

} // namespace uthunk::angelscript
