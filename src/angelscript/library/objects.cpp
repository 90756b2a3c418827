// What every object has, classes as values, and making objects.

#include "builder/objects.hpp"
#include "angelscript/compiler/program.hpp"
#include "angelscript/compiler/references.hpp"
#include "angelscript/generator/instances.hpp"
#include "angelscript/library/calls.hpp"
#include "builder/permanent.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "plan/references.hpp"

namespace uthunk::angelscript {
namespace {

using engine::Object;

// A script writes members by their offsets, so this is the last that is seen of what it stores there.
Object writable_defaults(engine::Class type) {
    if (type.default_object()) {
        builder::keep_contents_alive(type.default_object());
    }
    return type.default_object();
}

bool is_a(Object object, const ValueType& type) {
    return object && type.reflected && object.type().derives_from(engine::Struct(type.reflected));
}

void give_self(const NativeCall& call) {
    call.give(call.self());
}

struct ClassValue {
    const ValueType& type;
    Program& program;
};

void give_class(const NativeCall& call) {
    const auto& [type, program] = call.data_as<ClassValue>();
    program.has_missed_class |= !type.reflected;
    call.give(type.reflected);
}

Object make_object(engine::Class type, Object outer, engine::FName name) {
    if ((type.cast_flags() & bit(engine::Cast::actor)) != 0) {
        fail("{} is an actor, so use SpawnActor", script_name(type));
    }
    const EngineVisit visit;
    const bool has_owner = outer && outer != builder::transient_package();
    const Object made = builder::new_object({type, has_owner ? outer : SettingDefaults::current(),
                                             name == engine::FName() ? "" : engine::to_string(name)});
    finish_new_instances();
    return made;
}

// `UThing(...)` makes one, and runs that constructor on it.
void register_factories(Registry& registry, const ValueType& type) {
    registry.function(type.name, type, "$T __New()",
                      [](const NativeCall& call) { call.give(make_object(class_of(call.type), {}, {})); });
    for (const Method* constructor : type.constructors) {
        if (constructor->signature.params.empty()) {
            continue;
        }
        const std::string declaration = rewritten(constructor->description->declaration);
        registry.function(
            type.name, type, "$T __New" + declaration.substr(declaration.find('(')),
            [](const NativeCall& call) {
                const Object made = make_object(class_of(call.type), {}, {});
                call_directly(call.data_as<Method>(), made.address(), call);
                call.give(made);
            },
            constructor);
    }
}

void register_static_functions(Program& program, const ValueType& type) {
    Registry& registry = program.registry;
    registry.function(type.name, type, "$T __Cast(const UObject Object)", [](const NativeCall& call) {
        call.give(is_a(call.object(0), call.type) ? call.object(0) : Object());
    });
    const ClassValue* own = &registry.keep<ClassValue>(type, program);
    if (program.vocabulary.scoped.contains({type.name, "__Class"})) {
        const ValueType& value = program.types.get(TypeName{"TSubclassOf", {{type.name}}});
        registry.function(type.name, value, "$T __Class()", give_class, own);
    }
    if (type.script != nullptr) {
        registry.function("", type, fmt::format("UClass get___StaticType_{}() property", type.name),
                          give_class, own);
        register_factories(registry, type);
    } else {
        registry.function(type.name, type, "UClass StaticClass()", give_class, own);
    }
}

// For the call's TSubclassOf, whose class its operand must derive from.
void store_class(const NativeCall& call) {
    const engine::Struct given(call.object(0));
    if (given && !given.derives_from(class_of(*call.type.element))) {
        fail("{} is not a subclass of {}", script_name(given), call.type.element->shown);
    }
    engine::store(call.self(), 0, given);
}

Object held_class(const NativeCall& call) {
    return engine::load<Object>(call.self());
}

void register_subclass(Registry& registry, const ValueType& type) {
    const auto add = [&](std::string_view declaration, Native run) {
        registry.method(type, declaration, run);
    };
    registry.constructor(type, "(const UClass Class)", store_class);
    add("$T& opAssign(const UClass Class)", [](const NativeCall& call) {
        store_class(call);
        give_self(call);
    });
    for (const char* declaration : {"UClass Get() const", "UClass opImplConv() const"}) {
        add(declaration, [](const NativeCall& call) { call.give(held_class(call)); });
    }
    add("bool IsChildOf(const UClass Class) const", [](const NativeCall& call) {
        call.give(held_class(call) && call.object(0) &&
                  engine::Struct(held_class(call)).derives_from(engine::Struct(call.object(0))));
    });
    add("bool opEquals(const UClass Class) const",
        [](const NativeCall& call) { call.give(held_class(call) == call.object(0)); });
    add("bool IsValid() const", [](const NativeCall& call) { call.give(bool(held_class(call))); });
    for (const char* declaration : {"$e GetDefaultObject() const", "$e get_DefaultObject() const property"}) {
        add(declaration, [](const NativeCall& call) {
            call.give(writable_defaults(engine::Class(required(held_class(call), "class"))));
        });
    }
}

bool refers_to_class(const ValueType& pointer) {
    return pointer.kind == builder::Kind::SoftClass;
}

// The engine does not check what a soft pointer's path leads to.
Object pointer_target(const NativeCall& call) {
    const Object found = plan::read_object(call.type.planned, call.self());
    const ValueType& wanted = *call.type.element;
    if (!refers_to_class(call.type)) {
        return is_a(found, wanted) ? found : Object();
    }
    return found && found.is(engine::Cast::class_object) &&
                   engine::Struct(found).derives_from(class_of(wanted))
               ? found
               : Object();
}

bool is_unset(const NativeCall& call) {
    return call.type.kind == builder::Kind::WeakObject
               ? engine::load<engine::FWeakObjectPtr>(call.self()).serial == 0
               : plan::read_soft_path(call.type.planned, call.self()).empty();
}

void point_at(const NativeCall& call) {
    plan::write_object(call.type.planned, call.self(), call.object(0));
}

void register_pointer(Registry& registry, const ValueType& type) {
    const auto add = [&](std::string_view pattern, Native run) {
        registry.method(type, fmt::format(fmt::runtime(pattern), refers_to_class(type) ? "UClass" : "$e"),
                        run);
    };
    registry.constructor(type, refers_to_class(type) ? "(const UClass Class)" : "(const $e Object)",
                         [](const NativeCall& call) {
                             construct_blank(call.type, call.self());
                             point_at(call);
                         });
    add("$T& opAssign(const {} Object)", [](const NativeCall& call) {
        point_at(call);
        give_self(call);
    });
    for (const char* pattern : {"{} Get() const", "{} opImplConv() const"}) {
        add(pattern, [](const NativeCall& call) { call.give(pointer_target(call)); });
    }
    add("bool IsNull() const", [](const NativeCall& call) { call.give(is_unset(call)); });
    add("bool IsExplicitlyNull() const", [](const NativeCall& call) { call.give(is_unset(call)); });
    add(type.kind == builder::Kind::WeakObject ? "bool IsStale() const" : "bool IsPending() const",
        [](const NativeCall& call) { call.give(!is_unset(call) && !pointer_target(call)); });
    if (type.kind != builder::Kind::WeakObject) {
        add("{} LoadSynchronous() const", [](const NativeCall& call) {
            load_object(plan::read_soft_path(call.type.planned, call.self()));
            call.give(pointer_target(call));
        });
    }
    add("bool opEquals(const {} Object) const",
        [](const NativeCall& call) { call.give(pointer_target(call) == call.object(0)); });
    add("bool IsValid() const", [](const NativeCall& call) { call.give(bool(pointer_target(call))); });
    add("void Reset()",
        [](const NativeCall& call) { plan::write_object(call.type.planned, call.self(), {}); });
    add("FString ToString() const",
        [](const NativeCall& call) { call.give_text(format_value(call.type, call.self())); });
}

// For UObject and UClass.
void register_root_methods(Program& program, const ValueType& type) {
    Registry& registry = program.registry;
    // GetX() also reads as X.
    const auto add_getter = [&](std::string_view result, std::string_view name, Native run) {
        registry.method(type, fmt::format("{} Get{}() const", result, name), run);
        registry.method(type, fmt::format("{} get_{}() const property", result, name), run);
    };
    if (type.name == "UClass") {
        add_getter("UObject", "DefaultObject", [](const NativeCall& call) {
            call.give(writable_defaults(engine::Class(call.self_object())));
        });
        add_getter("UClass", "SuperClass", [](const NativeCall& call) {
            call.give(Object(engine::Struct(call.self_object()).super()));
        });
        registry.method(type, "bool IsChildOf(const UClass Class) const", [](const NativeCall& call) {
            call.give(call.object(0) &&
                      engine::Struct(call.self_object()).derives_from(engine::Struct(call.object(0))));
        });
        return;
    }
    const Native give_fname = [](const NativeCall& call) { call.give_name(call.self_object().fname()); };
    registry.method(type, "FString GetName() const",
                    [](const NativeCall& call) { call.give_text(call.self_object().name()); });
    registry.method(type, "FName GetFName() const", give_fname);
    registry.method(type, "FName get_Name() const property", give_fname);
    add_getter("FString", "PathName",
               [](const NativeCall& call) { call.give_text(call.self_object().path()); });
    add_getter("UClass", "Class", [](const NativeCall& call) { call.give(call.self_object().type()); });
    add_getter("UObject", "Outer", [](const NativeCall& call) { call.give(call.self_object().outer()); });
    registry.method(type, "bool IsA(const UClass Class) const", [](const NativeCall& call) {
        call.give(call.object(0) && call.self_object().type().derives_from(engine::Struct(call.object(0))));
    });
}

} // namespace

void register_object_methods(Program& program, const ValueType& type) {
    if (type.name == "UObject" || type.name == "UClass") {
        register_root_methods(program, type);
    } else if (type.name == "UDataTable") {
        register_data_table(program, type);
    }
    register_static_functions(program, type);
    register_actor_methods(program, type);
    register_subsystem(program, type);
}

void register_object_pointer(Program& program, const ValueType& type) {
    (type.form == Form::subclass ? register_subclass : register_pointer)(program.registry, type);
}

void register_object_functions(Program& program) {
    Registry& registry = program.registry;
    const ValueType& type = program.types.get("UClass");
    registry.function("", type, "bool IsValid(const UObject Object)",
                      [](const NativeCall& call) { call.give(call.object(0) && call.object(0).is_alive()); });
    registry.function("", type, "UObject FindObject(const FString&in Path)",
                      [](const NativeCall& call) { call.give(engine::find_object(call.text(0))); });
    registry.function("", type, "UObject __World()",
                      [](const NativeCall& call) { call.give(current_world()); });
    registry.fallback("", type, "UObject GetTransientPackage()",
                      [](const NativeCall& call) { call.give(builder::transient_package()); });
    program.rules.typed.insert(registry.function(
        "", type,
        "UObject NewObject(const UObject Outer, const UClass Class, const FName&in Name = NAME_None, bool "
        "bTransient = false)",
        [](const NativeCall& call) {
            const Object made = make_object(engine::Class(required(call.object(1), "class")), call.object(0),
                                            engine::load_name(call.reference(2)));
            made.add_flags(call.value<bool>(3) ? RF_Transient : 0);
            call.give(made);
        }));
}

void register_class_conversions(Program& program) {
    std::map<const ValueType*, const ValueType*> by_class;
    for (const ValueType& type : program.types.all()) {
        if (type.form == Form::subclass) {
            by_class.emplace(type.element, &type);
        }
    }
    for (const ValueType& type : program.types.all()) {
        for (const ValueType* up = type.form == Form::subclass ? type.element->parent : nullptr;
             up != nullptr; up = up->parent) {
            if (const auto wider = by_class.find(up); wider != by_class.end()) {
                program.registry.method(type, wider->second->name + " opImplConv() const",
                                        [](const NativeCall& call) { call.give(held_class(call)); });
            }
        }
    }
}

} // namespace uthunk::angelscript
