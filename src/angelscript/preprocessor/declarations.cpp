// Makes a global function of each method, default statement and initial value, in its own place.

#include "angelscript/preprocessor/passes.hpp"
#include "base/log.hpp"

namespace uthunk::angelscript {
namespace {

// The descriptions that still lack their `declaration`, by `body`. Overloads are in order.
using Pending = std::multimap<std::string, Function*>;

Pending pending_of(std::vector<Function>& functions) {
    Pending pending;
    for (Function& function : functions) {
        pending.emplace(function.body, &function);
    }
    return pending;
}

std::string this_parameter(const Type& owner, bool is_const) {
    return fmt::format("{}{}{} this", is_const ? "const " : "", owner.name,
                       owner.category == Category::structure ? "&" : "");
}

// A body that has an error gives way to one whose errors are not reported.
void lower_body(Project& project, Tokens& tokens, const Declaration& found, std::string_view owner,
                const std::vector<ParameterSyntax>& params) {
    if (!project.faults.attempt(tokens.file(), tokens[found.body].line, [&] {
            lower_code(project, tokens, found.body, found.last, owner, params);
        })) {
        tokens.blank(found.body, found.last);
        tokens[found.body].out = fmt::format("{{ {};", broken_word);
    }
}

// Returns the functions that give a caller from outside the scripts its default arguments.
std::string default_argument_code(const Project& project, const Tokens& tokens, std::string_view name,
                                  const std::vector<ParameterSyntax>& params, Function& function) {
    std::string code;
    for (std::size_t index = 0; index < params.size(); ++index) {
        const ParameterSyntax& param = params[index];
        if (param.value == param.end || tokens[param.value].is("void")) {
            continue;
        }
        const std::string type = to_string(TypeName{param.variable.type.name, param.variable.type.arguments});
        code += fmt::format("void {}__Default{}({}& __Value) {{ __Value = {}({}); }} ", name, index, type,
                            project.category(type) == Category::enumeration ? type : "",
                            tokens.one_line(param.value, param.end));
        function.default_arguments.emplace_back(index, fmt::format("{}__Default{}", function.body, index));
    }
    return code;
}

// The compiler knows a global accessor by the name get_X or set_X.
std::string accessor_code(const Tokens& tokens, const Declaration& found,
                          const std::vector<ParameterSyntax>& params) {
    const std::string_view name = tokens[found.name].text;
    const bool gets = name[0] == 'G';
    if (params.size() != (gets ? 0 : 1)) {
        tokens.fail(found.name, "a 'property' function takes nothing if it gets, and one value if it sets");
    }
    return gets ? fmt::format(" {} get_{}() property {{ return {}(); }}",
                              tokens.one_line(found.type_begin, found.name), name.substr(3), name)
                : fmt::format(" void set_{}({} __Value) property {{ {}(__Value); }}", name.substr(3),
                              tokens.one_line(params[0].begin, params[0].type_end), name);
}

void lower_function(Project& project, Tokens& tokens, const Declaration& found, const Type* owner,
                    Pending& pending) {
    const std::size_t open = found.name + 1;
    const std::size_t close = tokens[open].partner;
    const auto params = read_parameters(tokens, open);
    for (const ParameterSyntax& param : params) {
        const TypeName& type = param.variable.type;
        if (project.parameter_type(type).reference != type.reference &&
            !tokens[param.type_end - 1].is("inout")) {
            tokens[param.begin].out.insert(0, type.is_const ? "" : "const ");
            tokens[param.type_end - 1].out += type.reference == Reference::none ? "&in" : "in";
            tokens[param.type_end - 1].out += tokens[param.type_end].space.empty() ? " " : "";
        }
        lower_code(project, tokens, param.value, param.end, "");
    }
    if (tokens[close - 1].is(",")) {
        tokens.blank(close - 1, close);
    }
    lower_body(project, tokens, found, owner != nullptr ? owner->name : "", params);

    const std::string name = (owner != nullptr ? owner->name + "__" : "") +
                             (found.is_constructor ? std::string(constructor_name) : tokens.name(found.name));
    std::string before;
    bool is_mixin = false;
    for (auto [entry, end] = pending.equal_range(found.scope + name); entry != end; ++entry) {
        // A global function's other overloads have no description.
        if (owner != nullptr || entry->second->line == tokens[found.name].line) {
            Function& function = *entry->second;
            is_mixin = owner == nullptr && !function.macro.present;
            const std::size_t first = !is_mixin ? open + 1 : params.size() > 1 ? params[1].begin : close;
            function.declaration = tokens.one_line(found.type_begin, open + 1) +
                                   tokens.one_line(first, close + 1) + (function.is_const ? " const" : "");
            before =
                function.macro.present ? default_argument_code(project, tokens, name, params, function) : "";
            pending.erase(entry);
            break;
        }
    }
    tokens.blank(close + 1, found.body);
    if (owner != nullptr) {
        tokens.blank(found.begin, found.type_begin);
        tokens[found.name].out = (found.is_constructor ? "void " : "") + name;
        tokens[open].out += this_parameter(*owner, found.is_const) + (params.empty() ? "" : ", ");
    } else if (found.is_accessor && !is_mixin) {
        tokens[found.last].out += accessor_code(tokens, found, params);
    }
    tokens[found.type_begin].out.insert(0, before);
}

void lower_initializer(Project& project, Tokens& tokens, const Declaration& found, Type& owner) {
    const bool is_variable = found.kind == Declaration::Kind::variable;
    const std::size_t first = is_variable ? found.name : found.begin;
    if (first + 1 == found.last) {
        tokens.blank(found.begin, found.last + 1);
        return;
    }
    lower_code(project, tokens, first + 1, found.last, owner.name);
    // A method that a script has named Init0 keeps that name.
    std::string name = fmt::format("Init{}", owner.initializers.size());
    while (project.find(owner.name)->functions.contains(name)) {
        name += '_';
    }
    owner.initializers.push_back(fmt::format("{}__{}", owner.name, name));
    std::string start =
        fmt::format("void {}({}) {{", owner.initializers.back(), this_parameter(owner, false));
    if (is_variable) {
        start += " this." + tokens.name(first);
        if (tokens[first + 1].is("(")) {
            start += " = " + to_string(TypeName{found.type.name, found.type.arguments});
        }
    }
    tokens.blank(found.begin + 1, first + 1);
    tokens[found.begin].out = start;
    tokens[found.last].out = "; }";
}

void lower_type(Project& project, Tokens& tokens, Type& owner) {
    Pending pending = pending_of(owner.functions);
    std::size_t done = 0;
    for (const Declaration& found : read_members(tokens, project.faults)) {
        if (found.kind == Declaration::Kind::access_rule) {
            continue;
        }
        tokens.blank(done, found.begin);
        if (found.kind == Declaration::Kind::function) {
            lower_function(project, tokens, found, &owner, pending);
        } else {
            lower_initializer(project, tokens, found, owner);
        }
        done = found.last + 1;
    }
    tokens.blank(done, tokens.size());
}

bool holds_object(const Project& project, const TypeName& type) {
    bool holds = project.category(type.name) == Category::object;
    if (type.name == "TArray" || type.name == "TMap" || type.name == "TSet") {
        for (const TypeName& argument : type.arguments) {
            holds |= holds_object(project, argument);
        }
    }
    return holds;
}

void lower_global(Project& project, Tokens& tokens, const Declaration& found, Pending& pending) {
    if (found.kind == Declaration::Kind::function) {
        lower_function(project, tokens, found, nullptr, pending);
    } else if (found.kind == Declaration::Kind::import) { // all files are one module
        tokens.blank(found.begin, found.last + 1);
    } else if (found.kind == Declaration::Kind::asset) {
        if (project.category(found.type.name) != Category::object) {
            tokens.fail(found.name, fmt::format("an asset needs a class, and '{}' is none", found.type.name));
        }
        lower_code(project, tokens, found.body, found.last, found.type.name);
    } else {
        if (!found.type.is_const && holds_object(project, found.type)) {
            tokens.fail(found.name, "a global variable cannot hold an object, since the garbage collector "
                                    "would not see it; make it a member");
        }
        lower_code(project, tokens, found.name + 1, found.last, "");
    }
}

void lower_globals(Project& project, Tokens& tokens, Pending& pending) {
    for (const Declaration& found : read_globals(tokens, project.faults)) {
        if (!project.faults.attempt(tokens.file(), tokens[found.name].line,
                                    [&] { lower_global(project, tokens, found, pending); })) {
            project.faults.broken.emplace(tokens[found.name].text);
            tokens.blank(found.begin, found.last + 1);
        }
    }
}

} // namespace

void lower_chunks(Project& project, File& file) {
    Pending globals = pending_of(file.section.functions);
    globals.merge(pending_of(file.section.mixins));
    for (Chunk& chunk : file.chunks) {
        Tokens tokens = file.tokens_of(chunk);
        for (std::size_t at = 0; at < tokens.size(); ++at) {
            tokens[at].out = lowered_word(tokens[at].text);
        }
        if (chunk.kind == ChunkKind::class_type || chunk.kind == ChunkKind::struct_type) {
            const auto owner = project.types.find(chunk.type);
            if (owner == project.types.end()) {
                tokens.fail(0, fmt::format("a listener added the type '{}', which is too late", chunk.type));
            }
            lower_type(project, tokens, owner->second.description);
        } else {
            lower_globals(project, tokens, globals);
        }
        chunk.text = tokens.render();
    }
}

} // namespace uthunk::angelscript
