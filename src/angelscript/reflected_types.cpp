#include "angelscript/reflected_types.hpp"

#include "angelscript/engine_names.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "uthunk/flags.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using engine::Cast;

constexpr std::string_view signature_suffix = "__DelegateSignature";

bool is_signature(engine::Object object) {
    return object.is(Cast::function) && (engine::Function(object).function_flags() & FUNC_Delegate) != 0;
}

// "System" for "KismetSystemLibrary".
std::string_view namespace_of(std::string_view name) {
    for (const std::string_view prefix : {"Kismet", "Blueprint"}) {
        name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    }
    for (const std::string_view suffix : {"Statics", "FunctionLibrary", "Library", "Blueprint"}) {
        name.remove_suffix(name.ends_with(suffix) ? suffix.size() : 0);
    }
    return name;
}

// What library/ gives those classes in C++.
const std::multimap<std::string_view, std::string_view> native_methods{
    {"UObject", "GetName"},
    {"UObject", "GetFName"},
    {"UObject", "GetPathName"},
    {"UObject", "GetClass"},
    {"UObject", "GetOuter"},
    {"UObject", "IsA"},
    {"AActor", "GetAllComponents"},
    {"AActor", "GetComponentsByClass"},
    {"USceneComponent", "GetChildrenComponentsByClass"}};

void add_method_name(KnownType& known, const std::string& name, const Member& member) {
    Member& added = known.functions.emplace(name, member).first->second;
    added.event = member.event.empty() ? added.event : member.event;
    added.yields = added.yields && member.yields;
    if (name.size() > 3 && (name.starts_with("Get") || name.starts_with("Set"))) {
        known.properties.emplace(name.substr(3), Member{.yields = true});
    }
}

KnownType describe(engine::Object object) {
    if (object.is(Cast::enumeration)) {
        return {Category::enumeration};
    }
    if (is_signature(object)) {
        const bool is_event = (engine::Function(object).function_flags() & FUNC_MulticastDelegate) != 0;
        return {is_event ? Category::event : Category::delegate};
    }
    const engine::Struct type(object);
    KnownType known{object.is(Cast::class_object) ? Category::object : Category::structure};
    if (type.super()) {
        known.parent = script_name(type.super());
    }
    for (engine::Property property = type.first_property(); property; property = property.next()) {
        const std::string name = engine::to_string(property.fname());
        known.properties.emplace(name, Member{});
        known.functions.insert({{"Get" + name, {.yields = true}}, {"Set" + name, {.yields = true}}});
    }
    if (known.category != Category::object) {
        return known;
    }
    for (auto [it, end] = native_methods.equal_range(script_name(type)); it != end; ++it) {
        add_method_name(known, std::string(it->second), {.yields = it->first != "UObject"});
    }
    for (const engine::Function function : methods_of(engine::Class(type))) {
        const bool is_event = (function.function_flags() & FUNC_BlueprintEvent) != 0;
        for (const std::string& name : names_of(function)) {
            add_method_name(known, name, {is_event ? function.name() : ""});
        }
    }
    return known;
}

} // namespace

// Reflection leaves out the letter that C++ and scripts put before the name of a class or a struct.
std::string script_name(engine::Object type) {
    std::string name = type.name();
    if (type.is(Cast::class_object)) {
        return ((engine::Class(type).cast_flags() & bit(Cast::actor)) != 0 ? "A" : "U") + name;
    }
    if (name.ends_with(signature_suffix)) {
        name.resize(name.size() - signature_suffix.size());
    }
    return (type.is(Cast::enumeration) ? "" : "F") + name;
}

std::vector<engine::Function> methods_of(engine::Class type) {
    std::vector<engine::Function> methods = type.own_functions();
    for (const engine::Class implemented : interfaces_of(type)) {
        for (engine::Struct up = implemented; up.super(); up = up.super()) {
            std::ranges::copy(up.own_functions(), std::back_inserter(methods));
        }
    }
    std::erase_if(methods, [](engine::Function it) {
        return (it.function_flags() & (FUNC_Static | FUNC_Delegate)) != 0;
    });
    return methods;
}

std::string without_prefix(const std::string& function) {
    for (const std::string_view prefix : {"Received_", "Receive", "BP_", "K2_"}) {
        if (function.starts_with(prefix)) {
            return function.substr(prefix.size());
        }
    }
    return function;
}

ReflectedTypes::ReflectedTypes(const std::set<const void*>& hidden) {
    constexpr std::uint64_t kinds =
        bit(Cast::class_object) | bit(Cast::script_struct) | bit(Cast::enumeration) | bit(Cast::function);
    for (std::int32_t index = 0, count = engine::object_count(); index < count; ++index) {
        const engine::Object object = engine::live_object_at(index);
        if (object && (object.type().cast_flags() & kinds) != 0 && !object.is_template() &&
            (!object.is(Cast::function) || is_signature(object)) && !engine::is_superseded(object) &&
            !hidden.contains(object.address())) {
            entries_.emplace(script_name(object), Entry{object});
        }
    }
}

engine::Object ReflectedTypes::object(std::string_view name) const {
    const auto found = entries_.find(name);
    return found != entries_.end() ? found->second.object : engine::Object();
}

std::vector<engine::Class> ReflectedTypes::libraries(std::string_view name) {
    if (libraries_.empty()) {
        for (const auto& [own_name, entry] : entries_) {
            if (entry.object.is(Cast::class_object)) {
                libraries_.emplace(own_name, engine::Class(entry.object));
                libraries_.emplace(namespace_of(std::string_view(own_name).substr(1)),
                                   engine::Class(entry.object));
                for (const std::string& alias : aliases_of(std::string_view(own_name).substr(1))) {
                    libraries_.emplace(alias, engine::Class(entry.object));
                }
            }
        }
    }
    std::vector<engine::Class> found;
    for (auto [it, end] = libraries_.equal_range(name); it != end; ++it) {
        found.push_back(it->second);
    }
    return found;
}

const KnownType* ReflectedTypes::find(std::string_view name) {
    const auto found = entries_.find(name);
    if (found == entries_.end()) {
        return nullptr;
    }
    Entry& entry = found->second;
    if (entry.type.category == Category::unknown) {
        entry.type = describe(entry.object);
    }
    return &entry.type;
}

} // namespace uthunk::angelscript
