#include "angelscript/generator/generator.hpp"

#include "angelscript/generator/bodies.hpp"
#include "angelscript/generator/instances.hpp"
#include "angelscript/generator/reflection.hpp"
#include "angelscript/generator/reinstancing.hpp"
#include "angelscript/preprocessor/tokens.hpp"
#include "builder/default_arguments.hpp"
#include "builder/objects.hpp"
#include "builder/types.hpp"
#include "hook/hooks.hpp"
#include "plan/describe.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using engine::Object;

// Like the types that they describe, these are never freed.
struct SideTables {
    std::map<const void*, ScriptData> data;
};

SideTables& tables() {
    static auto& instance = *new SideTables;
    return instance;
}

Versions versions_of(Program& program) {
    auto defaults = defaults_of(program.module);
    Versions versions;
    for (const Type& type : program.module.types) {
        versions.emplace(type.name,
                         Version{type, defaults[type.name], foreign_types_of(program.types.own(type))});
    }
    return versions;
}

// An exception there is the script's, and the reload goes on.
template <class Action>
void logging_exception(const Program& program, std::string_view where, Action action) {
    try {
        action();
    } catch (const Error& error) {
        base::log(base::Level::error,
                  fmt::format("in {} ({}): {}", where, program.mod.host.name, error.what()));
    }
}

// The default object began as a copy of its parent's, which may have had no values yet.
void set_defaults(const Program& program, const ValueType& type, const Components& components,
                  const Changes& changes) {
    std::vector<const ValueType*> fresh;
    const ValueType* settled = &type;
    for (; settled->script != nullptr && changes.stale.contains(settled->name); settled = settled->parent) {
        fresh.insert(fresh.begin(), settled);
    }
    const Object defaults = engine::Class(type.reflected).default_object();
    components.create(defaults, engine::Class(settled->reflected).default_object());
    const SettingDefaults setting(defaults);
    for (const ValueType* level : fresh) {
        logging_exception(program, "the defaults of " + type.name,
                          [&] { run_initializers(*level, defaults.address()); });
    }
    study_defaults(engine::Class(type.reflected));
}

// An override that has none of its own takes those of the event.
void give_default_arguments(const Method& method, const ScriptBody& body) {
    const auto function = plan::function_of(body.function());
    if (!method.default_arguments.empty()) {
        // An override of the engine's event may have numbers of other widths than its function.
        if (fits(method.signature, *function)) {
            builder::set_default_arguments(*function, body.default_arguments());
        }
    } else if (const engine::Function event =
                   body.function().owner().super().find_function(method.reflected_name());
               event && fits(method.signature, *function) &&
               fits(method.signature, *plan::function_of(event))) {
        if (const builder::DefaultArguments* defaults =
                builder::default_arguments(*plan::function_of(event))) {
            builder::set_default_arguments(*function, *defaults);
        }
    }
}

// Classes that Lua or another mod has made are not this one's to replace.
void warn_of_orphans(const Program& program, const std::vector<engine::Class>& replaced) {
    const auto is_replaced = [&](Object type) { return std::ranges::find(replaced, type) != replaced.end(); };
    for (std::int32_t index = 0, count = replaced.empty() ? 0 : engine::object_count(); index < count;
         ++index) {
        const Object object = engine::live_object_at(index);
        if (object && object.is(engine::Cast::class_object) && !object.is_template() &&
            !is_replaced(object) && is_replaced(engine::Struct(object).super()) &&
            (script_data(object) == nullptr || script_data(object)->mod != program.mod.host.name)) {
            program.mod.host.print(
                base::Level::warning,
                fmt::format(
                    "{} still derives from the old {}, whose functions no longer run. Load its mod again",
                    object.path(), engine::Struct(object).super().name()));
        }
    }
}

void describe(const Program& program, const ValueType& type) {
    ScriptData& data = tables().data[type.reflected.address()];
    data = {program.mod.host.name, type.script->file, type.script->line, type.name, type.script->macro};
    if (type.form == Form::object) {
        list_components(type, data);
    }
}

} // namespace

const ScriptData* script_data(Object reflected) {
    const auto found = tables().data.find(reflected.address());
    return found != tables().data.end() ? &found->second : nullptr;
}

Changes ClassGenerator::set_up(Program& program) const {
    return compare(versions_, versions_of(program));
}

void ClassGenerator::share_types(Program& program, const std::set<std::string, std::less<>>& except) const {
    for (const Type& type : program.module.types) {
        if (const auto made = made_.find(type.name); made != made_.end() && !except.contains(type.name)) {
            program.types.own(type).reflected = made->second.reflected;
        }
    }
}

void ClassGenerator::point_functions_at(Program& program) {
    for (const Type& description : program.module.types) {
        const auto made = made_.find(description.name);
        if (made == made_.end() ||
            (description.category != Category::object && description.category != Category::structure)) {
            continue;
        }
        const ValueType& type = program.types.own(description);
        describe(program, type);
        for (Method* method : reflected_methods(type)) {
            const Function& written = *method->description;
            if (const auto body = made->second.bodies.find(written.name); body != made->second.bodies.end()) {
                body->second->point_at(method);
                method->function = body->second->function();
                method->unhooked = hooks::original_exec(*plan::function_of(method->function));
                tables().data[method->function.address()] = {program.mod.host.name, written.file,
                                                             written.line, written.name, written.macro};
            }
        }
    }
    builder::apply_modes();
}

void ClassGenerator::place_assets(Program& program) {
    std::map<std::string, Object> earlier = std::exchange(assets_, {});
    for (Program::MadeAsset& asset : program.assets) {
        const std::string& name = asset.description->name;
        const engine::Class type(asset.type->reflected);
        if (const auto same = earlier.find(name); same != earlier.end() && same->second.type() == type) {
            asset.object = same->second;
            builder::reset_object(asset.object, {});
        } else if (type) {
            logging_exception(program, "the asset " + name, [&] {
                const Object outer = builder::package("/Script/AngelscriptAssets");
                asset.object = at_line(asset.file, asset.description->line, [&] {
                    return builder::new_object(
                        {type, outer, builder::find_child(outer, name) ? "" : name, RF_Public});
                });
            });
        }
        if (asset.object) {
            builder::keep(assets_[name] = asset.object);
        }
    }
    for (const auto& [name, object] : earlier) {
        builder::let_go(object);
    }
}

void ClassGenerator::make_assets(Program& program) {
    place_assets(program);
    for (const Program::MadeAsset& asset : program.assets) {
        if (asset.object && asset.initializer != nullptr) {
            logging_exception(program, "the asset " + asset.description->name,
                              [&] { run_on(*asset.initializer, asset.object.address()); });
        }
    }
}

void ClassGenerator::perform_soft_reload(Program& program) {
    share_types(program, {});
    // A UFUNCTION of one class may have become an override of a new one in its parent.
    unload();
    point_functions_at(program);
    make_assets(program);
}

void ClassGenerator::make_value_type(ValueType& type) {
    if (type.form == Form::enumeration) {
        type.reflected = builder::define_enum(describe_enum(type));
    } else if (type.form == Form::script_struct) {
        type.reflected = builder::define_struct(describe_struct(type));
    } else {
        type.reflected =
            builder::define_signature(describe_signature(type), type.form == Form::event, script_package);
    }
    made_[type.name] = {type.reflected};
}

void ClassGenerator::make_class(Program& program, ValueType& type) {
    const engine::Class declared(type.reflected);
    const std::vector<Method*> methods = reflected_methods(type);
    Made made{declared};
    std::vector<std::unique_ptr<builder::Body>> bodies;
    for (const Method* method : methods) {
        auto body = std::make_unique<ScriptBody>(program.mod.host.name, method->signature);
        made.bodies.emplace(method->description->name, body.get());
        bodies.push_back(std::move(body));
    }
    builder::Lifecycle lifecycle;
    lifecycle.construct = [declared](void* object) { construct_instance(declared, object); };
    builder::define_class(describe_class(type), std::move(bodies), std::move(lifecycle));
    for (const Method* method : methods) {
        ScriptBody* body = made.bodies.at(method->description->name);
        body->set_function(declared.find_function(method->reflected_name()));
        give_default_arguments(*method, *body);
    }
    made_[type.name] = std::move(made);
}

void ClassGenerator::perform_full_reload(Program& program, const Changes& changes) {
    std::vector<engine::Class> old_classes;
    std::vector<std::pair<std::string, Succession>> retired;
    for (const std::string& name : changes.stale) {
        if (const auto old = made_.find(name); old != made_.end() && old->second.components != nullptr) {
            old_classes.emplace_back(old->second.reflected);
            retired.push_back({name, {old_classes.back(), {}, old->second.components, nullptr}});
        }
    }
    Reinstancer reinstancer(old_classes);
    std::ranges::for_each(old_classes, builder::retire_class);
    std::erase_if(made_, [&](const auto& entry) { return changes.stale.contains(entry.first); });
    unload();

    std::vector<ValueType*> classes; // parents first
    for (const Type& description : program.module.types) {
        if (description.category == Category::object && changes.stale.contains(description.name)) {
            ValueType& type = *classes.emplace_back(&program.types.own(description));
            type.reflected = builder::declare_class(script_package, reflected_name(type),
                                                    engine::Class(type.parent->reflected));
        }
    }
    for (ValueType& type : program.types.all()) {
        if (type.script != nullptr && type.form != Form::object && changes.stale.contains(type.name)) {
            at_line(type.script->file, type.script->line, [&] { make_value_type(type); });
        }
    }
    for (ValueType* type : classes) {
        at_line(type->script->file, type->script->line, [&] { make_class(program, *type); });
    }
    for (const ValueType* type : classes) {
        made_.at(type->name).components = &describe_instances(*type);
    }
    for (const auto& [name, made] : made_) {
        ever_made_.insert(made.reflected.address());
    }
    versions_ = versions_of(program);
    point_functions_at(program);

    const std::map<std::string, Object> old_assets = assets_;
    place_assets(program); // defaults may refer to them
    for (const auto& [name, asset] : assets_) {
        if (const auto old = old_assets.find(name); old != old_assets.end() && old->second != asset) {
            reinstancer.add_successor(old->second, asset);
        }
    }
    logging_exception(program, "the global variables", [&] { program.revisit_globals(); });
    // An actor's components start as copies of their classes' default objects.
    for (const bool actors : {false, true}) {
        for (const ValueType* type : classes) {
            if (((engine::Class(type->reflected).cast_flags() & bit(engine::Cast::actor)) != 0) == actors) {
                set_defaults(program, *type, *made_.at(type->name).components, changes);
            }
        }
    }
    make_assets(program);
    std::vector<Succession> successions;
    for (auto& [name, succession] : retired) {
        if (const auto now = made_.find(name); now != made_.end() && now->second.components != nullptr) {
            succession.new_class = engine::Class(now->second.reflected);
            succession.new_components = now->second.components;
        }
        successions.push_back(succession);
    }
    reinstancer.finish(successions, program);
    warn_of_orphans(program, old_classes);
}

void ClassGenerator::unload() {
    for (const auto& [name, made] : made_) {
        for (const auto& [function, body] : made.bodies) {
            body->point_at(nullptr);
        }
    }
    builder::apply_modes();
}

} // namespace uthunk::angelscript
