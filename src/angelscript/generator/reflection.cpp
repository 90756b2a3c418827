#include "angelscript/generator/reflection.hpp"

#include "angelscript/generator/components.hpp"
#include "angelscript/generator/instances.hpp"
#include "base/letter_case.hpp"
#include "builder/placement.hpp"
#include "builder/types.hpp"
#include "engine/lookup.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

template <class Flags>
struct Effect {
    std::string_view specifier;
    Flags set;
    Flags cleared = 0;
};

template <class Flags>
Flags with_effects(Flags flags, const Macro& macro, std::initializer_list<Effect<Flags>> effects) {
    for (const Effect<Flags>& effect : effects) {
        flags = macro.find(effect.specifier) != nullptr ? (flags | effect.set) & ~effect.cleared : flags;
    }
    return flags;
}

std::uint64_t flags_of(const Variable& property, const ValueType& type) {
    constexpr std::uint64_t no_template = 0x800, no_instance = 0x10000, constant = 0x20000,
                            on_spawn = 1ULL << 48;
    if (!property.macro.present) {
        return 0;
    }
    return with_effects<std::uint64_t>(CPF_Edit | CPF_BlueprintVisible |
                                           (type.form == Form::event ? CPF_BlueprintAssignable : 0),
                                       property.macro,
                                       {{"EditDefaultsOnly", no_instance},
                                        {"EditInstanceOnly", no_template},
                                        {"VisibleAnywhere", constant},
                                        {"VisibleDefaultsOnly", constant | no_instance},
                                        {"VisibleInstanceOnly", constant | no_template},
                                        {"EditConst", constant},
                                        {"NotEditable", 0, CPF_Edit},
                                        {"NotVisible", 0, CPF_Edit},
                                        {"BlueprintReadOnly", CPF_BlueprintReadOnly},
                                        {"BlueprintHidden", 0, CPF_BlueprintVisible},
                                        {"Transient", CPF_Transient},
                                        {"Config", CPF_Config},
                                        {"SaveGame", CPF_SaveGame},
                                        {"ExposeOnSpawn", on_spawn},
                                        {"DefaultComponent", CPF_InstancedReference},
                                        {"OverrideComponent", CPF_InstancedReference}});
}

std::uint32_t flags_of(const Method& method) {
    const Function& function = *method.description;
    const std::uint32_t access = function.visibility.access == Access::everyone ? FUNC_Public
                                 : function.visibility.access == Access::owner  ? FUNC_Private
                                                                                : FUNC_Protected;
    const std::uint32_t kind = method.owner == nullptr ? FUNC_Static | FUNC_Final
                               : method.is_event()     ? FUNC_Event | FUNC_BlueprintEvent
                                                       : FUNC_Final;
    return with_effects<std::uint32_t>(
        access | kind | FUNC_BlueprintCallable | (function.is_const ? FUNC_Const : 0), function.macro,
        {{"NotBlueprintCallable", 0, FUNC_BlueprintCallable},
         {"BlueprintPure", FUNC_BlueprintPure},
         {"Exec", FUNC_Exec}});
}

// A member may hide one of the engine's that Blueprint does not see. It then has another name in reflection.
std::string member_name(const ValueType& owner, const std::string& name) {
    const engine::Property hidden =
        owner.form == Form::object ? engine::Struct(owner.engine_ancestor().reflected).find_property(name)
                                   : engine::Property();
    return hidden && ((hidden.flags() & CPF_BlueprintVisible) == 0 || name == "RootComponent")
               ? name + "_Script"
               : name;
}

// For a check before anything is made, a script's own types have stand-ins.
class Describer {
public:
    explicit Describer(bool uses_stand_ins) : uses_stand_ins_(uses_stand_ins) {}

    [[nodiscard]] builder::TypeDescription type_of(const ValueType& type) const {
        builder::TypeDescription made{type.kind};
        if (type.form == Form::subclass || type.form == Form::pointer) {
            made.target = type_of(*type.element).target;
        } else if (type.element != nullptr) {
            made.inner.push_back(type_of(*type.element));
            if (type.mapped != nullptr) {
                made.inner.push_back(type_of(*type.mapped));
            }
        } else if (type.script == nullptr || !uses_stand_ins_) {
            made = type.form == Form::enumeration ? builder::TypeDescription{.kind = builder::Kind::Enum,
                                                                             .target = type.reflected,
                                                                             .inner = {made}}
                                                  : builder::TypeDescription{type.kind, type.reflected};
        } else if (type.form == Form::script_struct) {
            static const engine::Struct any = engine::find_script_struct("/Script/CoreUObject.Guid");
            made.target = any;
        } else if (type.form >= Form::delegate) {
            made.own_signature = std::make_shared<builder::FunctionDescription>("Any");
        }
        return made;
    }

    [[nodiscard]] builder::PropertyDescription property(const ValueType& owner, std::size_t index) const {
        const Field& field = owner.fields[index];
        const std::uint64_t flags = flags_of(owner.script->properties[index], *field.type);
        return {.name = member_name(owner, field.name),
                .type = type_of(*field.type),
                .flags = flags,
                .offset = uses_stand_ins_ ? std::nullopt : std::optional(field.offset),
                .own_to_each = (flags & CPF_InstancedReference) != 0 || is_own_to_each(owner, field)};
    }

    [[nodiscard]] builder::FunctionDescription function(std::string name, const Signature& signature) const {
        builder::FunctionDescription made{std::move(name)};
        for (const Parameter& param : signature.params) {
            const std::uint64_t flags = !param.is_output() ? 0
                                        : param.reference == Reference::out
                                            ? builder::output_flags
                                            : builder::output_flags | CPF_ReferenceParm;
            made.params.push_back(
                {param.name.empty() ? fmt::format("Unnamed{}", made.params.size()) : param.name,
                 type_of(*param.type), flags});
        }
        if (signature.result != nullptr) {
            made.params.push_back({"ReturnValue", type_of(*signature.result), builder::result_flags});
        }
        return made;
    }

    [[nodiscard]] builder::FunctionDescription function(const Method& method) const {
        if (const std::string& event = method.description->overrides; !event.empty()) {
            if (const engine::Function engines =
                    engine::Struct(method.owner->engine_ancestor().reflected).find_function(event)) {
                return builder::describe(engines);
            }
        }
        builder::FunctionDescription made = function(method.reflected_name(), method.signature);
        made.flags = flags_of(method);
        return made;
    }

private:
    bool uses_stand_ins_;
};

void check_unique_name(Program& program, const ValueType& type,
                       std::map<std::string, const ValueType*>& taken) {
    const std::string name = reflected_name(type);
    builder::check_name(name);
    if (const auto [first, is_new] = taken.emplace(base::lower_case(name), &type); !is_new) {
        fail("'{}' and '{}' would both be '{}' to the engine", first->second->name, type.name, name);
    }
    for (const char* prefix : {"A", "U", "F", ""}) {
        if (const engine::Object other = program.reflected.object(prefix + name);
            other && other.path().starts_with(script_package)) {
            fail("another mod's scripts have {}", other.path());
        }
    }
}

void warn_of_replication(Program& program, const Macro& macro, const std::string& file, int line) {
    for (const char* specifier : {"Replicated", "ReplicatedUsing", "Server", "Client", "NetMulticast"}) {
        if (macro.find(specifier) != nullptr) {
            program.warnings.push_back(
                fmt::format("{}:{}: {} has no effect, since nothing that a mod adds is replicated", file,
                            line, specifier));
        }
    }
}

// The engine ignores case, and a script's parents do not exist yet.
void check_member_names(const ValueType& type, Faults& faults) {
    std::map<std::string, std::string> taken;
    for (const ValueType* up = type.parent; up != nullptr && up->script != nullptr; up = up->parent) {
        for (const Field& field : up->fields) {
            taken.emplace(base::lower_case(field.name), up->name);
        }
        for (const Method* method : reflected_methods(*up)) {
            taken.emplace(base::lower_case(method->reflected_name()), up->name);
        }
    }
    const auto add = [&](const std::string& name, const std::string& file, int line) {
        if (const auto [first, is_new] = taken.emplace(base::lower_case(name), type.name); !is_new) {
            faults.add({file, line,
                        fmt::format("{} already has a member '{}', in this or another letter case",
                                    first->second, name)});
        }
    };
    for (const Variable& property : type.script->properties) {
        add(property.name, type.script->file, property.line);
    }
    for (const Method* method : reflected_methods(type)) {
        if (method->description->overrides.empty()) {
            add(method->description->name, method->description->file, method->description->line);
        }
    }
}

// One member at a time, so that an error has its line.
void check_members(Program& program, const ValueType& type) {
    const Describer describer(true);
    builder::ClassDescription probe;
    probe.name = reflected_name(type);
    probe.parent = engine::Struct(
        (type.form == Form::object ? type.engine_ancestor() : program.types.get("UObject")).reflected);
    builder::check_class(probe);
    check_member_names(type, program.faults);
    for (std::size_t index = 0; index < type.fields.size(); ++index) {
        const Variable& property = type.script->properties[index];
        warn_of_replication(program, property.macro, type.script->file, property.line);
        probe.properties = {describer.property(type, index)};
        program.faults.attempt(type.script->file, property.line, [&] {
            type.form == Form::object
                ? builder::check_class(probe)
                : void(builder::lay_out({.name = probe.name, .properties = probe.properties}, 0));
        });
    }
    probe.properties.clear();
    for (const Method* method : reflected_methods(type)) {
        const Function& function = *method->description;
        warn_of_replication(program, function.macro, function.file, function.line);
        program.faults.attempt(function.file, function.line, [&] {
            if (const engine::Function other = probe.parent.find_function(function.name);
                other && function.overrides.empty()) {
                fail("'{}' would hide {}, which is no event", function.name, other.path());
            }
            probe.functions = {describer.function(*method)};
            builder::check_class(probe);
        });
    }
    if (type.fields.size() > builder::max_members) {
        fail("a type has at most {} properties", builder::max_members);
    }
}

} // namespace

std::string reflected_name(const ValueType& type) {
    const std::string& name = type.name;
    const bool has_prefix = type.form != Form::enumeration && name.size() > 1 &&
                            (name[1] < 'a' || name[1] > 'z') &&
                            (type.form == Form::object ? name[0] == 'A' || name[0] == 'U' : name[0] == 'F');
    // `event void OnHit()` may stand beside `event void FOnHit()`.
    return has_prefix ? name.substr(1) : type.form >= Form::delegate ? name + "_Script" : name;
}

std::vector<Method*> reflected_methods(const ValueType& type) {
    std::vector<Method*> found;
    std::ranges::copy_if(type.methods, std::back_inserter(found), [](const Method* method) {
        return method->description->macro.present && (method->reflecting == method || method->is_event());
    });
    return found;
}

std::set<const void*> foreign_types_of(const ValueType& type) {
    std::set<const void*> found;
    const auto add = [&](const ValueType* used) {
        for (const ValueType* part :
             {used, used != nullptr ? used->element : nullptr, used != nullptr ? used->mapped : nullptr}) {
            // An element may be a TSubclassOf, which has an element itself.
            part = part != nullptr && part != used && part->element != nullptr ? part->element : part;
            if (part != nullptr && part->script == nullptr && part->reflected) {
                found.insert(part->reflected.address());
            }
        }
    };
    const auto add_signature = [&](const Signature& signature) {
        add(signature.result);
        std::ranges::for_each(signature.params, add, &Parameter::type);
    };
    add(type.parent);
    std::ranges::for_each(type.fields, add, &Field::type);
    add_signature(type.signature);
    std::ranges::for_each(reflected_methods(type), add_signature, &Method::signature);
    return found;
}

builder::EnumDescription describe_enum(const ValueType& type) {
    return {reflected_name(type), script_package, values_of(type)};
}

builder::StructDescription describe_struct(const ValueType& type) {
    builder::StructDescription made{reflected_name(type), script_package};
    for (std::size_t index = 0; index < type.fields.size(); ++index) {
        made.properties.push_back(Describer(false).property(type, index));
    }
    return made;
}

builder::FunctionDescription describe_signature(const ValueType& type) {
    return Describer(false).function(reflected_name(type), type.signature);
}

builder::ClassDescription describe_class(const ValueType& type) {
    constexpr std::uint32_t not_placeable = 0x200, edit_inline = 0x1000, instanced = 0x200000;
    builder::ClassDescription made{describe_struct(type)};
    made.parent = engine::Struct(type.parent->reflected);
    made.declared = engine::Class(type.reflected);
    made.flags = with_effects<std::uint32_t>(0, type.script->macro,
                                             {{"Abstract", CLASS_Abstract},
                                              {"Transient", CLASS_Transient},
                                              {"NotPlaceable", not_placeable},
                                              {"EditInlineNew", edit_inline},
                                              {"DefaultToInstanced", instanced}});
    for (const Method* method : reflected_methods(type)) {
        made.functions.push_back(Describer(false).function(*method));
    }
    return made;
}

void check_reflection(Program& program) {
    std::map<std::string, const ValueType*> taken;
    for (const Type& description : program.module.types) {
        const ValueType& type = program.types.own(description);
        program.faults.attempt(description.file, description.line, [&] {
            check_unique_name(program, type, taken);
            if (type.form == Form::enumeration) {
                builder::check_enum(describe_enum(type));
            } else if (type.form >= Form::delegate) {
                builder::check_signature(Describer(true).function(reflected_name(type), type.signature));
            } else {
                check_members(program, type);
                check_components(program.types, type, program.faults);
            }
        });
    }
}

} // namespace uthunk::angelscript
