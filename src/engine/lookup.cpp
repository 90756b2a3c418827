#include "engine/lookup.hpp"

#include "base/letter_case.hpp"
#include "base/log.hpp"
#include "base/suggest.hpp"
#include "engine/generation.hpp"
#include "engine/names.hpp"
#include "engine/type_index.hpp"

#include <algorithm>
#include <map>

namespace uthunk::engine {
namespace {

constexpr std::string_view separators = ".:";

std::string_view last_part(std::string_view path) {
    return path.substr(path.find_last_of(separators) + 1);
}

// "Engine" for the package "/Script/Engine".
bool is_short_package_name(Object object, std::string_view text) {
    if (object.outer()) {
        return false;
    }
    const std::string name = object.name();
    return base::equal_ignoring_case(std::string_view(name).substr(name.rfind('/') + 1), text);
}

std::string_view without_function_prefix(std::string_view path) {
    constexpr std::string_view prefix = "Function ";
    return path.starts_with(prefix) ? path.substr(prefix.size()) : path;
}

// What the last name of the path may be, shortest first. A Blueprint function's name may hold dots.
std::vector<std::string_view> last_names(std::string_view path) {
    std::vector<std::string_view> names{last_part(path)};
    while (names.back().size() < path.size() && path[path.size() - names.back().size() - 1] == '.') {
        const std::string_view before = last_part(path.substr(0, path.size() - names.back().size() - 1));
        if (before.find('/') != std::string_view::npos) {
            break;
        }
        names.push_back(path.substr(path.size() - names.back().size() - 1 - before.size()));
    }
    return names;
}

// Which of them the object has. Empty if none.
std::string_view name_among(Object object, const std::vector<std::string_view>& names) {
    const std::size_t count = names.size() > 1 && object.is(Cast::function) ? names.size() : 1;
    for (std::size_t index = 0; index < count; ++index) {
        if (name_equals(object.fname(), names[index])) {
            return names[index];
        }
    }
    return {};
}

std::string_view without_name(std::string_view path, std::string_view name) {
    return path.substr(0, path.size() - std::min(name.size() + 1, path.size()));
}

enum class Match { whole_path, tail };

bool path_matches(Object object, std::string_view path, Match match) {
    for (; object; object = object.outer()) {
        const std::string_view name = name_among(object, last_names(path));
        if (name.empty()) {
            return match == Match::tail && is_short_package_name(object, path);
        }
        if (name.size() == path.size()) {
            return match == Match::tail || !object.outer();
        }
        path = without_name(path, name);
    }
    return false;
}

// Calls `visit` until it returns true, and returns that object.
template <class Visit>
Object scan(Visit visit) {
    for (std::int32_t index = 0, count = object_count(); index < count; ++index) {
        if (const Object object = live_object_at(index); object && visit(object)) {
            return object;
        }
    }
    return {};
}

// A complete path outranks the tails of longer ones, and its own spelling of the separators any other.
int closeness(Object object, std::string_view path) {
    return !path_matches(object, path, Match::whole_path)   ? 0
           : base::equal_ignoring_case(object.path(), path) ? 2
                                                            : 1;
}

Object search(Cast kind, std::string_view name) {
    std::vector<std::string_view> names = last_names(name);
    names.resize(kind == Cast::function ? names.size() : 1);
    std::vector<Object> found;
    const auto consider = [&](Object object) {
        if (!name_among(object, names).empty() && object.is(kind) && !object.is_template() &&
            !is_superseded(object) && path_matches(object, name, Match::tail) && !object.is_loading()) {
            found.push_back(object);
        }
        return false;
    };
    if (kind == Cast::function || kind == Cast::class_object || kind == Cast::script_struct ||
        kind == Cast::enumeration) {
        for (const std::string_view own_name : names) {
            std::ranges::for_each(indexed_types_named(own_name), consider);
        }
    }
    if (found.empty()) {
        scan(consider);
    }
    if (found.size() <= 1) {
        return found.empty() ? Object() : found[0];
    }
    const Object best = *std::ranges::max_element(found, {}, [&](Object it) { return closeness(it, name); });
    if (closeness(best, name) == 0) {
        fail("'{}' is ambiguous: it could be {} or {}", name, found[0].path(), found[1].path());
    }
    return best;
}

std::string suggest_object(Cast kind, std::string_view name) {
    base::Suggestions suggestions(last_part(name));
    scan([&](Object object) {
        if (object.is(kind) && !object.is_template() && !object.is_loading()) {
            suggestions.consider(object.name(), kind == Cast::function ? object.outer().name() : "");
        }
        return false;
    });
    return suggestions.text();
}

Object find_or_fail(Cast kind, std::string_view what, std::string_view name) {
    const Object found = try_find(kind, name);
    if (!found) {
        fail("unknown {} '{}'{}", what, name, suggest_object(kind, name));
    }
    return found;
}

std::string suggest_functions(Struct type, std::string_view name, bool with_owner) {
    base::Suggestions suggestions(name);
    for (; type; type = type.super()) {
        for (const Function& function : type.own_functions()) {
            suggestions.consider(function.name(), with_owner ? type.name() : "");
        }
    }
    return suggestions.text();
}

} // namespace

bool is_superseded(Object object) {
    return layout().major > 3 && (object.flags() & object_flag::newer_version_exists) != 0;
}

Object find_object(std::string_view path) {
    // Names may hold spaces, but a class's name has no slash or separator.
    std::string_view class_name;
    if (const std::size_t end = path.find_first_of(" /.:");
        end != std::string_view::npos && path[end] == ' ') {
        class_name = path.substr(0, end);
        path.remove_prefix(end + 1);
    }
    const std::vector<std::string_view> names = last_names(path);
    return scan([&](Object object) {
        return !name_among(object, names).empty() && path_matches(object, path, Match::whole_path) &&
               (class_name.empty() || name_equals(object.type().fname(), class_name)) && !object.is_loading();
    });
}

Object try_find(Cast kind, std::string_view name) {
    // Scripts name classes in their hooks, so a hit is remembered for as long as the object lives.
    static auto& found_before = *new std::map<Cast, std::map<std::string, Handle, std::less<>>>;
    auto& found_of_kind = found_before[kind];
    if (const auto known = found_of_kind.find(name); known != found_of_kind.end()) {
        if (const Object object(known->second.object);
            is_alive(known->second) && !is_superseded(object) && !object.is_loading()) {
            return object;
        }
        found_of_kind.erase(known);
    }
    const Object found = search(kind, name);
    if (found) {
        found_of_kind.emplace(name, found.handle());
    }
    return found;
}

Class find_class(std::string_view name) {
    return Class(find_or_fail(Cast::class_object, "class", name));
}

Class core_class(std::string_view name) {
    return find_class(fmt::format("{}.{}", generation().core_package(), name));
}

Struct find_script_struct(std::string_view name) {
    return Struct(find_or_fail(Cast::script_struct, "struct", name));
}

Struct find_class_or_struct(std::string_view name) {
    for (const Cast kind : {Cast::class_object, Cast::script_struct}) {
        if (const Object found = try_find(kind, name)) {
            return Struct(found);
        }
    }
    return Struct(find_or_fail(Cast::structure, "class/struct", name));
}

Object find_enum(std::string_view name) {
    return find_or_fail(Cast::enumeration, "enum", name);
}

Function try_find_function(std::string_view path) {
    return Function(try_find(Cast::function, without_function_prefix(path)));
}

Class try_find_owner(std::string_view function_path) {
    const std::string_view path = without_function_prefix(function_path);
    for (const std::string_view name : last_names(path)) {
        if (const Object owner =
                name != path ? try_find(Cast::class_object, without_name(path, name)) : Object()) {
            return Class(owner);
        }
    }
    return {};
}

std::string_view function_name_in(std::string_view function_path, Class owner) {
    const std::string_view path = without_function_prefix(function_path);
    for (const std::string_view name : last_names(path)) {
        if (name != path && path_matches(owner, without_name(path, name), Match::tail)) {
            return name;
        }
    }
    return {};
}

Function find_function(std::string_view path) {
    if (const Function found = try_find_function(path)) {
        return found;
    }
    const std::string_view name = without_function_prefix(path);
    const Class owner = try_find_owner(name);
    std::string advice = owner ? suggest_functions(owner, function_name_in(name, owner), true) : "";
    if (advice.empty()) {
        advice = suggest_object(Cast::function, name);
    }
    fail("function '{}' not found (use Package.Class.Function){}", path, advice);
}

bool is_known_as(Function function, std::string_view path) {
    return path_matches(function, without_function_prefix(path), Match::tail);
}

bool has_path(Object object, std::string_view path) {
    return path_matches(object, path, Match::whole_path);
}

std::string suggest_property(Struct type, std::string_view name) {
    base::Suggestions suggestions(name);
    for (; type; type = type.super()) {
        for (Property property = type.first_property(); property; property = property.next()) {
            suggestions.consider(to_string(property.fname()));
        }
    }
    return suggestions.text();
}

std::string suggest_function(Struct type, std::string_view name) {
    return suggest_functions(type, name, false);
}

std::string suggest_function_path(Struct type, std::string_view name) {
    return suggest_functions(type, name, true);
}

} // namespace uthunk::engine
