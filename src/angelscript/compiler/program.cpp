#include "angelscript/compiler/program.hpp"

#include "angelscript/compiler/bytecode.hpp"
#include "angelscript/preprocessor/tokens.hpp"
#include "builder/objects.hpp"
#include "engine/names.hpp"

#include <angelscript.h>

#include <algorithm>

namespace uthunk::angelscript {
namespace {

constexpr std::string_view test_prefix = "Test_";

// "UMyModStatics" for "my mod".
std::string library_name(std::string_view mod) {
    std::string name = "U";
    bool starts_word = true;
    for (const char letter : mod.substr(0, 100)) {
        const bool is_kept = std::isalnum(static_cast<unsigned char>(letter)) != 0 && letter > 0;
        if (is_kept) {
            name += starts_word ? static_cast<char>(std::toupper(letter)) : letter;
        }
        starts_word = !is_kept;
    }
    return name + "Statics";
}

Module with_library(Module module, std::string_view mod) {
    Type library{.category = Category::object,
                 .name = library_name(mod),
                 .file = "",
                 .parent = "UBlueprintFunctionLibrary"};
    for (const Section& section : module.sections) {
        library.functions.insert(library.functions.end(), section.functions.begin(), section.functions.end());
    }
    if (library.functions.empty()) {
        return module;
    }
    library.file = library.functions[0].file;
    library.line = library.functions[0].line;
    if (const auto other = std::ranges::find(module.types, library.name, &Type::name);
        other != module.types.end()) {
        fail_at(other->file, other->line,
                fmt::format("'{}' is the class of this mod's global UFUNCTIONs", other->name));
    }
    module.types.push_back(std::move(library));
    return module;
}

std::vector<SourceFile> followed_by(std::vector<SourceFile> sources, const SourceFile& last) {
    sources.push_back(last);
    return sources;
}

void register_value_type(Registry& registry, const ValueType& type) {
    registry.constructor(type, "()", [](const NativeCall& call) { construct(call.type, call.self()); });
    registry.constructor(type, "(const $T&in Other)", [](const NativeCall& call) {
        construct_copy(call.type, call.self(), call.reference(0));
    });
    const auto has_own = [&](std::string_view name) {
        return std::ranges::any_of(type.methods, [&](const Method* method) {
            const auto& params = method->signature.params;
            return method->description->name == name && params.size() == 1 && params[0].type == &type;
        });
    };
    if (!has_own("opEquals")) {
        registry.method(type, "bool opEquals(const $T&in Other) const", [](const NativeCall& call) {
            call.give(identical(call.type, call.self(), call.reference(0)));
        });
    }
    if (!type.plain || type.size % 4 != 0) {
        registry.destructor(type, [](const NativeCall& call) { destroy(call.type, call.self()); });
    }
    if ((!type.plain || type.size % 4 != 0) && !has_own("opAssign")) {
        registry.method(type, "$T& opAssign(const $T&in Other)", [](const NativeCall& call) {
            assign(call.type, call.self(), call.reference(0));
            call.give(call.self());
        });
    }
}

void register_type(Program& program, const ValueType& type) {
    if (!type.is_scalar()) {
        register_value_type(program.registry, type);
    }
    if (type.form == Form::object || type.form == Form::engine_struct || type.form == Form::script_struct) {
        register_members(program, type);
        return;
    }
    register_methods(program, type); // mixins
    if (type.form == Form::subclass || type.form == Form::pointer) {
        register_object_pointer(program, type);
    } else if (type.form >= Form::delegate) {
        register_delegate(program, type);
    } else if (type.form >= Form::array) {
        register_container(program, type);
    }
    register_library_mixins(program, type);
}

void register_literals(Program& program) {
    Registry& registry = program.registry;
    const ValueType& name_type = program.types.get("FName");
    using Name = std::array<std::uint32_t, 3>;
    registry.variable("", name_type, "const FName NAME_None", &registry.keep<Name>());
    for (std::size_t number = 0; const std::string& text : program.module.names) {
        Name& name = registry.keep<Name>();
        engine::store_name(&name, engine::make_name(text));
        registry.variable("", name_type, fmt::format("const FName __Name_{}", number++), &name);
    }
    for (Program::MadeAsset& asset : program.assets) {
        at_line(asset.file, asset.description->line, [&] {
            registry.function(
                "", *asset.type, fmt::format("$T get_{}() property", asset.description->name),
                [](const NativeCall& call) { call.give(call.data_as<engine::Object>()); }, &asset.object);
        });
    }
}

// The collector would not see an object there. A class that cannot change is kept for it.
void check_global(Program& program, as::asUINT index) {
    const char* name = nullptr;
    int id = 0;
    bool is_const = false;
    program.compiled->GetGlobalVar(index, &name, nullptr, &id, &is_const);
    const ValueType* type = program.registry.type_by_id(id);
    if (type == nullptr || !type->holds_objects || (type->form == Form::subclass && is_const)) {
        return;
    }
    for (const Section& section : program.module.sections) {
        const Tokens tokens(section.file, section.code);
        for (std::size_t at = 0; at < tokens.size();
             at = tokens[at - 2].is("namespace") ? at + 1 : tokens.after(at)) {
            if (tokens[at].is(name)) {
                tokens.fail(at,
                            "a global variable cannot hold an object, since the garbage collector would not "
                            "see it; make it a member or an asset");
            }
        }
    }
}

void keep_global_class(Program& program, as::asUINT index) {
    struct Kept {
        explicit Kept(engine::Object kept) : type(kept) { builder::keep(type); }
        Kept(const Kept&) = delete;
        Kept& operator=(const Kept&) = delete;
        ~Kept() { builder::let_go(type); }
        engine::Object type;
    };
    int id = 0;
    program.compiled->GetGlobalVar(index, nullptr, nullptr, &id);
    if (const ValueType* type = program.registry.type_by_id(id);
        type != nullptr && type->form == Form::subclass) {
        const engine::Object held(engine::load<void*>(program.compiled->GetAddressOfGlobalVar(index)));
        if (held && !held.path().starts_with("/Script/")) {
            program.registry.keep<Kept>(held);
        }
    }
}

} // namespace

Program::Program(Mod& owner, const std::vector<SourceFile>& sources, const std::set<const void*>& hidden,
                 const Unavailable& unavailable, Faults& found)
    : mod(owner), reflected(hidden), faults(found), library_source(sources, reflected, unavailable),
      module(with_library(
          preprocess(followed_by(sources, library_source.file()), reflected, owner.host.settings, faults),
          owner.host.name)),
      code(rewrite(module, vocabulary)), types(module, reflected, faults) {
    set_dialect(registry.engine(), &rules);
    for (const SourceFile& source : sources) {
        sources_hash = sources_hash * 31 + std::hash<std::string>()(source.text);
    }
    for (const auto& [name, reason] : library_source.absences()) {
        registry.explain_absence(name, reason);
    }
    if (std::ranges::any_of(module.sections, [](const Section& it) { return !it.functions.empty(); })) {
        library = &module.types.back();
    }
}

void Program::lay_out_types() {
    for (const char* name : {"bool", "int8", "int16", "int", "int64", "uint8", "uint16", "uint", "uint64",
                             "float", "double", "FString", "FName"}) {
        types.get(name);
    }
    for (const Type& type : module.types) {
        types.own(type);
    }
    for (const auto& [name, use] : vocabulary.templates) {
        try {
            types.get(use.type);
        } catch (const Error& error) { // the compiler reports each use
            registry.explain_absence(name, error.what());
        }
    }
    for (const std::string& word : vocabulary.free_words) {
        try {
            types.find(word);
        } catch (const Error& error) {
            registry.explain_absence(word, error.what());
        }
    }
    registry.catch_up();
}

void Program::register_signatures() {
    for (const Type& type : module.types) {
        if (type.category == Category::object || type.category == Category::structure) {
            describe_methods(*this, types.own(type));
        }
    }
    for (const Section& section : module.sections) {
        for (const Function& mixin : section.mixins) {
            faults.attempt(mixin.file, mixin.line, [&] { describe_mixin(*this, mixin); });
        }
        for (const Asset& asset : section.assets) {
            const ValueType& type = types.get(asset.type);
            assets.push_back({&asset, section.file, &type,
                              asset.initializer.empty()
                                  ? nullptr
                                  : &methods.emplace_back(&type, nullptr, asset.initializer)});
        }
    }
    for (const auto add :
         {register_literals, register_loops, register_strings, register_formatting, register_maths,
          register_object_functions, register_actor_functions, register_assets, register_input, register_tags,
          register_hooks, register_unit_tests, register_libraries}) {
        add(*this);
    }
    // A member may bring further types.
    for (std::size_t done = 0; done != types.all().size();) {
        register_type(*this, types.all()[done++]);
    }
    register_class_conversions(*this);
    registry.link_classes();
}

bool Program::compile_bytecode() {
    const bool was_saved = load_or_build(*this);
    if (!faults.errors.empty()) {
        return false;
    }
    for (Method& method : methods) {
        Signature signature = method.signature;
        if (method.is_mixin) {
            signature = types.signature_of(*method.description);
        } else if (method.owner != nullptr) {
            const Reference reference =
                method.owner->form == Form::object ? Reference::none : Reference::in_out;
            const bool is_const = method.description != nullptr && method.description->is_const;
            signature.params.insert(signature.params.begin(), {"", method.owner, reference, is_const});
        }
        const bool returns_const = method.description != nullptr && method.description->result.is_const;
        method.contexts = &contexts;
        method.code = compiled->GetFunctionByDecl(
            ((returns_const ? "const " : "") + declaration_of(signature, method.body)).c_str());
        if (method.code == nullptr) {
            fail("the compiled code lacks the function {}, which a listener must have removed", method.body);
        }
    }
    for (as::asUINT index = 0; index < compiled->GetGlobalVarCount(); ++index) {
        faults.attempt("", 0, [&] { check_global(*this, index); });
    }
    return was_saved;
}

void Program::initialize_globals() {
    {
        as::asIScriptContext& context = begin_call(contexts, nullptr);
        const CallScope scope(true);
        if (compiled->ResetGlobalVars(&context) < 0) {
            std::string text;
            for (const Registry::Message& message : registry.take_messages()) {
                text += fmt::format("{}{}:{}: {}", text.empty() ? "" : "\n", message.file, message.line,
                                    message.text);
            }
            throw Error(text);
        }
    }
    for (as::asUINT index = 0; index < compiled->GetGlobalVarCount(); ++index) {
        keep_global_class(*this, index);
    }
}

void Program::revisit_globals() {
    if (std::exchange(has_missed_class, false)) {
        initialize_globals();
    }
}

as::asIScriptFunction* Program::find_function(std::string_view name, std::string_view params) const {
    return compiled->GetFunctionByDecl(fmt::format("void {}({})", name, params).c_str());
}

std::vector<std::string> Program::test_names() const {
    std::vector<std::string> names;
    for (as::asUINT index = 0; vocabulary.words.contains("FUnitTest") && index < compiled->GetFunctionCount();
         ++index) {
        const as::asIScriptFunction* function = compiled->GetFunctionByIndex(index);
        const std::string_view name = function->GetName();
        if (name.starts_with(test_prefix) && find_function(name, "FUnitTest&") == function) {
            names.emplace_back(name.substr(test_prefix.size()));
        }
    }
    return names;
}

} // namespace uthunk::angelscript
