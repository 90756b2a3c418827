// Describes members, global functions and delegates, and takes their macros out of the text.

#include "angelscript/preprocessor/passes.hpp"
#include "base/log.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

void check_type(const Project& project, std::string_view file, int line, const TypeName& type) {
    const Category category = project.category(type.name);
    if (category == Category::unknown) {
        fail_at(file, line, fmt::format("unknown type '{}'{}", type.name, hint_for_type(type.name)));
    }
    const bool is_template = type.name[0] == 'T' && project.find(type.name) == nullptr;
    const std::size_t wanted = type.name == "TMap" ? 2 : is_template ? 1 : 0;
    if (type.arguments.size() != wanted) {
        fail_at(file, line,
                fmt::format("'{}' takes {} in angle brackets", type.name,
                            wanted == 2   ? "two types"
                            : wanted == 1 ? "one type"
                                          : "no type"));
    }
    for (const TypeName& argument : type.arguments) {
        check_type(project, file, line, argument);
    }
}

Function describe_function(const Project& project, const Tokens& tokens, const Declaration& found) {
    Function function{found.is_constructor ? std::string(constructor_name) : tokens.name(found.name),
                      found.type,
                      {},
                      tokens[found.name].line,
                      found.macro,
                      found.visibility,
                      found.is_const,
                      found.is_accessor};
    function.is_override = found.is_override;
    function.is_final = found.is_final;
    function.file = tokens.file();
    check_type(project, tokens.file(), function.line, function.result);
    for (ParameterSyntax& param : read_parameters(tokens, found.name + 1)) {
        check_type(project, tokens.file(), param.variable.line, param.variable.type);
        param.variable.type = project.parameter_type(param.variable.type);
        function.params.push_back(std::move(param.variable));
    }
    return function;
}

bool is_event(const Function& function) {
    return function.macro.find("BlueprintEvent") != nullptr ||
           function.macro.find("BlueprintOverride") != nullptr;
}

void add_property(const Project& project, const Tokens& tokens, const Declaration& found, ScriptType& owner) {
    Variable property{tokens.name(found.name), found.type, tokens[found.name].line, found.macro,
                      found.visibility};
    check_type(project, tokens.file(), property.line, property.type);
    if (property.type.name == "void" || property.type.reference != Reference::none) {
        tokens.fail(found.name, fmt::format("a member cannot be of type '{}'", to_string(property.type)));
    }
    if (!owner.known.properties.emplace(property.name, Member{}).second) {
        tokens.fail(found.name, fmt::format("'{}' is declared twice", property.name));
    }
    owner.description.properties.push_back(std::move(property));
}

void add_method(const Project& project, const Tokens& tokens, const Declaration& found, ScriptType& owner) {
    Function method = describe_function(project, tokens, found);
    if (method.macro.present && owner.known.category == Category::structure) {
        tokens.fail(found.begin, "a struct's method cannot be a UFUNCTION");
    }
    if (method.macro.present && std::ranges::any_of(owner.description.functions, [&](const Function& other) {
            return other.macro.present && other.name == method.name;
        })) {
        tokens.fail(found.name, fmt::format("there is already a UFUNCTION '{}'", method.name));
    }
    Member& member = owner.known.functions[method.name];
    if (is_event(method)) {
        member.event = method.name;
    }
    method.body = fmt::format("{}__{}", owner.description.name, method.name);
    owner.description.functions.push_back(std::move(method));
}

// Runs `describe`, and takes the declaration out if that fails.
template <class Describe>
void describe_or_drop(Project& project, Tokens& tokens, const Declaration& found, Describe describe) {
    if (project.faults.attempt(tokens.file(), tokens[found.name].line, describe)) {
        return;
    }
    project.faults.broken.emplace(tokens[found.name].text);
    if (found.is_accessor) {
        project.faults.broken.emplace(tokens[found.name].text.substr(3));
    }
    tokens.blank(found.begin, found.last + 1);
}

// `UThing& F()` that returns a variable of its own means the object, since the variable ends with the call.
void return_local_object_by_value(const Project& project, Tokens& tokens, Declaration& found) {
    if (found.kind != Declaration::Kind::function || !tokens[found.name - 1].is("&") ||
        project.category(found.type.name) != Category::object) {
        return;
    }
    std::set<std::string_view> locals;
    for (std::size_t at = found.body + 1; at < found.last; ++at) {
        const Token& before = tokens[at - 1];
        if (before.is("auto") || (before.is_word() && project.category(before.text) == Category::object)) {
            locals.insert(tokens[at].text);
        } else if (before.is("return") && tokens[at + 1].is(";") && locals.contains(tokens[at].text)) {
            tokens[found.name - 1].out = " ";
            found.type.reference = Reference::none;
            return;
        }
    }
}

void describe_members(Project& project, Tokens& tokens, ScriptType& owner) {
    for (Declaration& found : read_members(tokens, project.faults)) {
        return_local_object_by_value(project, tokens, found);
        describe_or_drop(project, tokens, found, [&] {
            if (found.kind == Declaration::Kind::variable) {
                add_property(project, tokens, found, owner);
            } else if (found.kind == Declaration::Kind::function) {
                add_method(project, tokens, found, owner);
            }
        });
        tokens.blank(found.begin, found.macro_end);
    }
    for (const Function& method : owner.description.functions) {
        if (method.is_accessor) {
            owner.known.properties.emplace(method.name.substr(3), Member{});
        }
    }
}

void record_mixin(Project& project, const Tokens& tokens, const Declaration& found, Section& section) {
    Function function = describe_function(project, tokens, found);
    const TypeName self = function.params.empty() ? TypeName() : function.params[0].type;
    const Category category = project.category(self.name);
    if (category == Category::object ? self.reference != Reference::none : category != Category::structure) {
        tokens.fail(found.name, "the first parameter of a mixin must be an object or a struct");
    }
    function.body = found.scope + function.name;
    function.is_const = self.is_const;
    const Member member{.yields = section.file == library_file};
    project.mixins[self.name].functions.emplace(function.name, member);
    if (function.is_accessor) {
        project.mixins[self.name].properties.emplace(function.name.substr(3), member);
    }
    section.mixins.push_back(std::move(function));
}

void describe_global(Project& project, Tokens& tokens, const Declaration& found, Section& section) {
    if (found.is_mixin) {
        record_mixin(project, tokens, found, section);
        tokens.blank(found.begin, found.type_begin);
        return;
    }
    if (section.file != library_file && found.kind != Declaration::Kind::import) {
        const std::string name(tokens[found.name].text.substr(found.is_accessor ? 3 : 0));
        project.globals.insert(
            {name, found.scope + name, "::" + found.scope + name, std::string(tokens[found.name].text)});
    }
    if (found.macro.present) {
        Function function = describe_function(project, tokens, found);
        if (is_event(function)) {
            tokens.fail(found.begin, "a global function cannot be an event");
        }
        function.body = found.scope + function.name;
        section.functions.push_back(std::move(function));
        tokens.blank(found.begin, found.macro_end);
    }
}

void describe_globals(Project& project, Tokens& tokens, Section& section) {
    for (Declaration& found : read_globals(tokens, project.faults)) {
        return_local_object_by_value(project, tokens, found);
        describe_or_drop(project, tokens, found, [&] { describe_global(project, tokens, found, section); });
    }
}

void describe_delegate(const Project& project, const Tokens& tokens, Type& type) {
    Declaration found{.name = 1};
    found.type = try_type(tokens, found.name).value_or(TypeName{});
    tokens.expect(found.name + 1, "(");
    tokens.expect(tokens.after(found.name + 1), ";");
    if (type.category == Category::event && found.type.name != "void") {
        tokens.fail(1, "an event cannot return a value; a delegate can");
    }
    type.functions.push_back(describe_function(project, tokens, found));
}

// The engine's event, if a script ancestor has only overridden it.
std::string inherited_event(const Project& project, const Type& type, std::string_view name) {
    std::string event;
    for (const KnownType* up = project.find(type.parent); up != nullptr; up = project.find(up->parent)) {
        if (const auto found = up->functions.find(name);
            found != up->functions.end() && !found->second.event.empty()) {
            event = found->second.event;
        }
    }
    return event;
}

} // namespace

void process_macros(Project& project, File& file) {
    for (Chunk& chunk : file.chunks) {
        Tokens tokens = file.tokens_of(chunk);
        if (chunk.kind == ChunkKind::global) {
            if (!project.faults.attempt(tokens.file(), chunk.line,
                                        [&] { describe_globals(project, tokens, file.section); })) {
                tokens.blank(0, tokens.size());
            }
        } else if (chunk.kind == ChunkKind::class_type || chunk.kind == ChunkKind::struct_type) {
            ScriptType& owner = project.types.at(chunk.type);
            describe_members(project, tokens, owner);
            for (Variable& property : owner.description.properties) {
                property.editor_only = file.editor_lines.contains(property.line);
            }
        }
        chunk.text = tokens.render();
    }
}

void process_delegates(Project& project, File& file) {
    for (Chunk& chunk : file.chunks) {
        if (chunk.kind != ChunkKind::delegate_type) {
            continue;
        }
        Tokens tokens = file.tokens_of(chunk);
        Type& type = project.types.at(chunk.type).description;
        if (!project.faults.attempt(type.file, type.line,
                                    [&] { describe_delegate(project, tokens, type); })) {
            type.functions.push_back({.name = type.name, .result = {"void"}, .file = type.file});
            project.faults.incomplete.insert(type.name);
        }
        tokens.blank(0, tokens.size());
        chunk.text = tokens.render();
    }
}

void resolve_overrides(Project& project, File& file) {
    for (const Chunk& chunk : file.chunks) {
        if (chunk.kind != ChunkKind::class_type) {
            continue;
        }
        Type& type = project.types.at(chunk.type).description;
        for (auto up = project.types.find(type.parent); up != project.types.end();
             up = project.types.find(up->second.known.parent)) {
            if (project.faults.incomplete.contains(up->first)) {
                project.faults.incomplete.insert(type.name);
            }
        }
        for (Function& method : type.functions) {
            method.overrides = inherited_event(project, type, method.name);
            const bool marked = method.macro.find("BlueprintOverride") != nullptr;
            if (marked && method.overrides.empty() && !project.faults.incomplete.contains(type.name)) {
                project.faults.add(
                    {type.file, method.line,
                     fmt::format("'{}' has no event '{}' to override", type.parent, method.name)});
            } else if (!marked && !method.overrides.empty()) {
                project.faults.add(
                    {type.file, method.line,
                     fmt::format("'{}' is an event of '{}', so it needs UFUNCTION(BlueprintOverride)",
                                 method.name, type.parent)});
                method.overrides.clear();
            }
        }
    }
}

} // namespace uthunk::angelscript
