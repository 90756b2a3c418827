#include "angelscript/reflected_types.hpp"

#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "uthunk/flags.hpp"

namespace uthunk::angelscript {
namespace {

using engine::Cast;

// Reflection leaves out the letter that C++ and scripts put before the name of a class or a struct.
std::string script_name(engine::Object type) {
    if (type.is(Cast::class_object)) {
        return (engine::Struct(type).derives_from(engine::find_class("Engine.Actor")) ? "A" : "U") +
               type.name();
    }
    return (type.is(Cast::script_struct) ? "F" : "") + type.name();
}

std::string without_prefix(const std::string& function) {
    for (const std::string_view prefix : {"Received_", "Receive", "BP_", "K2_"}) {
        if (function.starts_with(prefix)) {
            return function.substr(prefix.size());
        }
    }
    return function;
}

Category category_of(engine::Property property) {
    const std::string kind = property.class_name();
    if (kind == "ObjectProperty" || kind == "ObjectPtrProperty") {
        return Category::object;
    }
    return Category::unknown;
}

void add_function(KnownType& known, engine::Function function) {
    const std::string reflected = function.name();
    const std::string name = without_prefix(reflected);
    const std::uint32_t flags = function.function_flags();
    if ((flags & (FUNC_Static | FUNC_Delegate)) != 0) {
        return;
    }
    known.functions.emplace(reflected, Member{});
    Member& member = known.functions[name];
    if ((flags & FUNC_BlueprintEvent) != 0) {
        member.event = reflected;
    }
    const engine::Property first = function.first_property();
    if (name.starts_with("Get") && first && (first.flags() & CPF_ReturnParm) != 0) {
        known.properties.emplace(name.substr(3), Member{category_of(first)});
    }
}

KnownType describe(engine::Object object) {
    if (object.is(Cast::enumeration)) {
        return {Category::enumeration};
    }
    const engine::Struct type(object);
    KnownType known{object.is(Cast::class_object) ? Category::object : Category::structure};
    if (type.super()) {
        known.parent = script_name(type.super());
    }
    for (engine::Property property = type.first_property(); property; property = property.next()) {
        known.properties.emplace(engine::to_string(property.fname()), Member{category_of(property)});
    }
    for (const engine::Function& function : type.own_functions()) {
        add_function(known, function);
    }
    return known;
}

} // namespace

ReflectedTypes::ReflectedTypes() {
    for (std::int32_t index = 0, count = engine::object_count(); index < count; ++index) {
        const engine::Object object = engine::live_object_at(index);
        if (object && !object.is_template() &&
            (object.is(Cast::class_object) || object.is(Cast::script_struct) ||
             object.is(Cast::enumeration))) {
            entries_.emplace(script_name(object), Entry{object});
        }
    }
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
