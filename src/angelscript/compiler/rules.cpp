#include "angelscript/compiler/rules.hpp"

#include "angelscript/compiler/program.hpp"

#include <angelscript.h>

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using Use = Dialect::Use;

bool is_in_library(const as::asIScriptFunction& function) {
    const char* section = function.GetScriptSectionName();
    return section != nullptr && section == library_file;
}

bool is_granted(const Grant& grant, const ValueType* user, std::string_view function) {
    for (const ValueType* up = user; up != nullptr; up = grant.is_inherited ? up->parent : nullptr) {
        if (up->name == grant.name) {
            return true;
        }
    }
    return grant.name == "*" || (user == nullptr && grant.name == function);
}

Use use_by(const Visibility& visibility, const ValueType& owner, const ValueType* user,
           std::string_view function, bool sets_defaults) {
    if (visibility.access == Access::everyone || user == &owner ||
        (visibility.access == Access::subclasses && user != nullptr && user->derives_from(owner))) {
        return Use::allowed;
    }
    Use best = Use::refused;
    for (const Grant& grant : visibility.grants) {
        if (!is_granted(grant, user, function)) {
            continue;
        }
        if (grant.edits_defaults ? sets_defaults : !grant.is_read_only) {
            return Use::allowed;
        }
        best = grant.is_read_only ? Use::read_only : best;
    }
    return best;
}

} // namespace

Rules::User Rules::user_named(const std::string& body) {
    for (auto method = program_.methods.begin(), end = users_.empty() ? program_.methods.end() : method;
         method != end; ++method) {
        users_[method->body] = {method->is_mixin ? nullptr : method->owner,
                                method->description == nullptr ||
                                    method->description->name == constructor_name};
    }
    const auto found = users_.find(body);
    return found != users_.end() ? found->second : User();
}

Use Rules::use_of(as::asITypeInfo& type, const char* member, as::asIScriptFunction& user, bool is_assigned) {
    const std::string_view name = member;
    const auto [user_type, sets_defaults] = user_named(user.GetName());
    for (const ValueType* up = program_.registry.type_by_id(type.GetTypeId()); up != nullptr;
         up = up->parent) {
        if (up->script == nullptr) {
            // A default object has no state for a setter to update.
            if (is_assigned && !sets_defaults && setters.contains({up, member})) {
                return Use::through_setter;
            }
            continue;
        }
        const auto& properties = up->script->properties;
        if (const auto found = std::ranges::find(properties, name, &Variable::name);
            found != properties.end()) {
            const Use use = use_by(found->visibility, *up, user_type, user.GetName(), sets_defaults);
            return use == Use::allowed && found->type.is_const && !sets_defaults ? Use::read_only : use;
        }
        // Of overloads, the most open one counts.
        std::optional<Use> best;
        for (const Function& function : up->script->functions) {
            if (function.name == name || (function.is_accessor && function.name.substr(3) == name)) {
                const Use use = use_by(function.visibility, *up, user_type, user.GetName(), sets_defaults);
                best = std::min(best.value_or(use), use);
            }
        }
        if (best) {
            return *best;
        }
    }
    return Use::allowed;
}

as::asITypeInfo* Rules::result_class(as::asIScriptFunction& called, as::asITypeInfo& argument) {
    const ValueType* given = program_.registry.type_by_id(argument.GetTypeId());
    if (given == nullptr || given->form != Form::subclass ||
        !(typed.contains(&called) || is_in_library(called))) {
        return nullptr;
    }
    return program_.registry.info_of(*given->element);
}

bool Rules::yields(as::asIScriptFunction& function) {
    return yielding.contains(&function) || is_in_library(function);
}

} // namespace uthunk::angelscript
