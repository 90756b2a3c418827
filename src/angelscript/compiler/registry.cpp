#include "angelscript/compiler/registry.hpp"

#include "angelscript/engine_names.hpp"
#include "angelscript/preprocessor/tokens.hpp"
#include "base/letter_case.hpp"
#include "engine/arrays.hpp"
#include "engine/names.hpp"
#include "engine/strings.hpp"

#include <angelscript.h>

#include <algorithm>

namespace uthunk::angelscript {

using namespace as;

struct Registry::Binding {
    Native run;
    const ValueType* type;
    const void* data;

    static void dispatch(asIScriptGeneric* generic) {
        const auto& binding = *static_cast<const Binding*>(generic->GetAuxiliary());
        try {
            binding.run({*generic, *binding.type, binding.data});
        } catch (const std::exception& error) {
            if (asIScriptContext* context = asGetActiveContext()) {
                // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it takes what is caught for
                // uninitialised
                context->SetException(error.what());
            }
        }
    }
};

class Registry::Literals final : public asIStringFactory {
public:
    const void* GetStringConstant(const char* data, asUINT length) override {
        auto string = std::make_unique<engine::TArray>();
        engine::make_string(string.get(), {data, length});
        const void* address = string.get();
        literals_.emplace(address, Literal{std::move(string), {data, length}});
        return address;
    }

    int ReleaseStringConstant(const void* string) override {
        engine::free_array(literals_.at(string).string.get());
        literals_.erase(string);
        return asSUCCESS;
    }

    int GetRawStringData(const void* string, char* data, asUINT* length) const override {
        const std::string& text = literals_.at(string).text;
        if (length != nullptr) {
            *length = static_cast<asUINT>(text.size());
        }
        if (data != nullptr) {
            std::ranges::copy(text, data);
        }
        return asSUCCESS;
    }

private:
    struct Literal {
        std::unique_ptr<engine::TArray> string;
        std::string text;
    };

    // Bytecode holds their addresses unaligned, where a leak checker does not see them.
    std::map<const void*, Literal> literals_;
};

namespace {

constexpr std::string_view accessor_mark = " property";

// Replaces each word with what `change` returns for it.
template <class Change>
std::string with_words(std::string_view text, Change change) {
    std::string changed;
    for (std::size_t at = 0; at < text.size();) {
        std::size_t end = at + 1;
        while (end < text.size() && is_word_letter(text[end]) &&
               (is_word_letter(text[at]) || text[at] == '$')) {
            ++end;
        }
        changed += change(text.substr(at, end - at));
        at = end;
    }
    return changed;
}

std::string expanded(std::string_view declaration, const ValueType& type) {
    return with_words(declaration, [&](std::string_view word) {
        if (word.size() != 2 || word[0] != '$') {
            return std::string(word);
        }
        const ValueType& meant = word == "$T"                   ? type
                                 : word == "$e" || word == "$E" ? *type.element
                                                                : *type.mapped;
        const bool is_param = word == "$E" || word == "$M";
        return is_param && meant.form == Form::object ? "const " + meant.name
               : is_param && !meant.is_scalar()       ? fmt::format("const {}&in", meant.name)
                                                      : meant.name;
    });
}

std::string_view name_in(std::string_view declaration) {
    declaration = declaration.substr(0, declaration.find('('));
    declaration = declaration.substr(0, declaration.find_last_not_of(' ') + 1);
    return declaration.substr(declaration.find_last_of(" &") + 1);
}

void collect(const asSMessageInfo* message, void* list) {
    static_cast<std::vector<Registry::Message>*>(list)->push_back(
        {message->section, message->row, message->col,
         message->type == asMSGTYPE_ERROR     ? base::Level::error
         : message->type == asMSGTYPE_WARNING ? base::Level::warning
                                              : base::Level::info,
         message->message});
}

} // namespace

std::byte* NativeCall::self() const {
    return static_cast<std::byte*>(generic.GetObject());
}

std::byte* NativeCall::argument(unsigned index) const {
    return static_cast<std::byte*>(generic.GetAddressOfArg(index));
}

std::byte* NativeCall::result() const {
    return static_cast<std::byte*>(generic.GetAddressOfReturnLocation());
}

std::string NativeCall::text(unsigned index) const {
    std::string text;
    engine::read_string(reference(index), text);
    return text;
}

const ValueType& NativeCall::type_of(unsigned index) const {
    const auto& registry = *static_cast<const Registry*>(generic.GetEngine()->GetUserData());
    const ValueType* found = registry.type_by_id(generic.GetArgTypeId(index));
    if (found == nullptr ||
        (found->form == Form::object && (generic.GetArgTypeId(index) & asTYPEID_OBJHANDLE) == 0)) {
        fail("argument {} has no value that can be used here", index + 1);
    }
    return *found;
}

void NativeCall::give_text(std::string_view text) const {
    engine::TArray string;
    engine::make_string(&string, text);
    give(string);
}

void NativeCall::give_name(engine::FName name) const {
    engine::store_name(result(), name);
}

void NativeCall::give_copy(const ValueType& given, const std::byte* value) const {
    given.form == Form::enumeration ? convert(given.planned, result(), given.script_size(), value, given.size)
                                    : construct_copy(given, result(), value);
}

Registry::Registry(TypeTable& types, const Vocabulary& vocabulary, const Channels& channels)
    : types_(types), vocabulary_(vocabulary), channels_(channels), engine_(asCreateScriptEngine()) {
    constexpr asPWORD stack_bytes = 64 << 20;
    engine_->SetUserData(this);
    engine_->SetMessageCallback(asFUNCTION(collect), &messages_, asCALL_CDECL);
    for (const auto& [property, value] : std::initializer_list<std::pair<asEEngineProp, asPWORD>>{
             {asEP_ALLOW_IMPLICIT_HANDLE_TYPES, 1},
             {asEP_ALLOW_UNSAFE_REFERENCES, 1}, // else there is no `T&` of a value type
             {asEP_ALTER_SYNTAX_NAMED_ARGS, 2},
             {asEP_REQUIRE_ENUM_SCOPE, 1},
             {asEP_INIT_GLOBAL_VARS_AFTER_BUILD, 0},
             {asEP_AUTO_GARBAGE_COLLECT, 0}, // scripts have no objects of the library's
             {asEP_MAX_NESTED_CALLS, 2 * max_call_depth},
             {asEP_MAX_CALL_STACK_SIZE, max_script_depth},
             {asEP_MAX_STACK_SIZE, stack_bytes}}) {
        engine_->SetEngineProperty(property, value);
    }
}

Registry::~Registry() {
    engine_->ShutDownAndRelease();
}

void Registry::check(int status, std::string_view scope, std::string_view declaration) {
    record_ += fmt::format("{} {}\n", scope, declaration);
    if (status >= 0) {
        return;
    }
    const auto messages = take_messages();
    forget_refusal(*engine_);
    fail("'{}' cannot be declared{}: {}", in_scripts_terms(std::string(declaration)),
         scope.empty() ? "" : " in " + in_scripts_terms(std::string(scope)),
         status == asNAME_TAKEN || status == asALREADY_REGISTERED ? "the name is taken"
         : messages.size() > 1                                    ? messages[0].text
                               : "the name or the type is not allowed there");
}

void Registry::register_type(const ValueType& type) {
    const char* name = type.name.c_str();
    if (type.form == Form::enumeration) {
        check(engine_->RegisterEnum(name), "", type.name);
    } else if (type.form == Form::object) {
        check(engine_->RegisterObjectType(name, 0, asOBJ_REF | asOBJ_NOCOUNT | asOBJ_IMPLICIT_HANDLE), "",
              type.name);
    } else if (!type.is_scalar()) {
        // The library copies plain data in whole words.
        const asDWORD flags = type.plain && type.size % 4 == 0 ? asOBJ_VALUE | asOBJ_POD : asOBJ_VALUE;
        check(engine_->RegisterObjectType(name, static_cast<int>(type.size), flags), "", type.name);
        record_ += fmt::format("{} {}\n", type.size, flags);
    }
    const int id = engine_->GetTypeIdByDecl(name) & ~asTYPEID_OBJHANDLE;
    by_id_.emplace(id, &type);
    infos_.emplace(&type, engine_->GetTypeInfoById(id));
    if (type.form == Form::string) {
        check(engine_->RegisterStringFactory(name, &keep<Literals>()), "", type.name);
    }
    if (type.form == Form::enumeration) {
        register_enumerators(type);
    }
}

void Registry::register_enumerators(const ValueType& type) {
    const char* name = type.name.c_str();
    engine::EnumValues values = values_of(type);
    for (const auto& [alias, stored] : type.script == nullptr ? enum_aliases(type.reflected, channels_)
                                                              : decltype(enum_aliases({}, {}))()) {
        const auto found = std::ranges::find_if(values, [&, &wanted = stored](const auto& it) {
            return base::equal_ignoring_case(it.first, wanted);
        });
        if (found != values.end()) {
            values.emplace_back(alias, std::int64_t{found->second});
        }
    }
    for (const auto& [stored, value] : values) {
        // The library's default arguments name these, and a script's own keep their spelling.
        const bool is_exact = type.script != nullptr || type.name == "ESearchCase";
        for (const std::string& spelling : is_exact ? std::vector{stored} : vocabulary_.spellings(stored)) {
            if (std::in_range<int>(value) && claim(type, spelling)) {
                check(engine_->RegisterEnumValue(name, spelling.c_str(), static_cast<int>(value)), type.name,
                      fmt::format("{} = {}", spelling, value));
            }
        }
    }
}

void Registry::catch_up() {
    engine_->SetDefaultNamespace("");
    for (; registered_types_ < types_.all().size(); ++registered_types_) {
        const ValueType& type = types_.all()[registered_types_];
        type.script != nullptr ? at_line(type.script->file, type.script->line, [&] { register_type(type); })
                               : register_type(type);
    }
}

const ValueType* Registry::type_by_id(int id) const {
    const auto found = by_id_.find(id & ~(asTYPEID_OBJHANDLE | asTYPEID_HANDLETOCONST));
    return found != by_id_.end() ? found->second : nullptr;
}

std::string Registry::prepare(const std::string& scope, const ValueType& type, std::string_view declaration,
                              bool is_member) {
    std::string_view name = name_in(declaration);
    const bool is_accessor = declaration.ends_with(accessor_mark);
    name.remove_prefix(is_accessor ? 4 : 0);
    declaration.remove_suffix(is_accessor ? accessor_mark.size() : 0);
    const bool is_operator = is_member && (name.starts_with("op") || name.ends_with("__set"));
    const bool is_wanted = is_member || scope.empty()
                               ? vocabulary_.words.contains(name)
                               : vocabulary_.scoped.contains({scope, std::string(name)});
    if (!is_wanted && !is_operator) {
        return "";
    }
    // The engine's types that it names are registered first.
    const std::string text = with_words(expanded(declaration, type), [&](std::string_view word) {
        if (word.size() > 2 && word != name &&
            std::string_view("AEFU").find(word[0]) != std::string_view::npos &&
            std::isupper(static_cast<unsigned char>(word[1])) != 0) {
            types_.find(word);
        }
        return word;
    });
    catch_up();
    claim(scope, is_accessor && is_member ? name_in(declaration) : name);
    return text;
}

void* Registry::bind(const ValueType& type, Native run, const void* data) {
    return &keep<Binding>(run, &type, data);
}

// The library's own `property` refuses default arguments, and a setter that has a result.
asIScriptFunction* Registry::finish(int id, std::string_view scope, std::string_view declaration) {
    check(id, scope, declaration);
    asIScriptFunction* function = engine_->GetFunctionById(id);
    if (declaration.ends_with(accessor_mark)) {
        mark_as_accessor(*function);
    }
    return function;
}

asIScriptFunction* Registry::method(const ValueType& type, std::string_view declaration, Native run,
                                    const void* data) {
    const std::string text = prepare(type.name, type, declaration, true);
    return text.empty() ? nullptr
                        : finish(engine_->RegisterObjectMethod(type.name.c_str(), text.c_str(),
                                                               asFUNCTION(Binding::dispatch), asCALL_GENERIC,
                                                               bind(type, run, data)),
                                 type.name, expanded(declaration, type));
}

void Registry::constructor(const ValueType& type, std::string_view params, Native run, const void* data) {
    const std::string text = prepare(type.name, type, fmt::format("void opConstruct{}", params), true);
    check(engine_->RegisterObjectBehaviour(type.name.c_str(), asBEHAVE_CONSTRUCT, text.c_str(),
                                           asFUNCTION(Binding::dispatch), asCALL_GENERIC,
                                           bind(type, run, data)),
          type.name, text);
}

void Registry::destructor(const ValueType& type, Native run) {
    check(engine_->RegisterObjectBehaviour(type.name.c_str(), asBEHAVE_DESTRUCT, "void f()",
                                           asFUNCTION(Binding::dispatch), asCALL_GENERIC,
                                           bind(type, run, nullptr)),
          type.name, "its destructor");
}

void Registry::property(const ValueType& type, std::string_view declaration, std::uint32_t offset) {
    if (const std::string text = prepare(type.name, type, declaration, true); !text.empty()) {
        check(engine_->RegisterObjectProperty(type.name.c_str(), text.c_str(), static_cast<int>(offset)),
              type.name, text);
        record_ += fmt::format("{}\n", offset);
    }
}

asIScriptFunction* Registry::fallback(const std::string& scope, const ValueType& type,
                                      std::string_view declaration, Native run, const void* data) {
    const std::string name = fmt::format("::{}{}{}", scope, scope.empty() ? "" : "::", name_in(declaration));
    return vocabulary_.declared.contains(name) ? nullptr : function(scope, type, declaration, run, data);
}

asIScriptFunction* Registry::function(const std::string& scope, const ValueType& type,
                                      std::string_view declaration, Native run, const void* data) {
    const std::string text = prepare(scope, type, declaration, false);
    if (text.empty()) {
        return nullptr;
    }
    engine_->SetDefaultNamespace(scope.c_str());
    return finish(engine_->RegisterGlobalFunction(text.c_str(), asFUNCTION(Binding::dispatch), asCALL_GENERIC,
                                                  bind(type, run, data)),
                  scope, expanded(declaration, type));
}

void Registry::variable(const std::string& scope, const ValueType& type, std::string_view declaration,
                        void* address) {
    if (const std::string text = prepare(scope, type, declaration, false); !text.empty()) {
        engine_->SetDefaultNamespace(scope.c_str());
        check(engine_->RegisterGlobalProperty(text.c_str(), address), scope, text);
    }
}

const ValueType& Registry::opaque_type(const std::string& name) {
    catch_up();
    check(engine_->RegisterObjectType(name.c_str(), 0, asOBJ_REF | asOBJ_NOHANDLE), "", name);
    return keep<ValueType>(Form::event, name, name);
}

const ValueType& Registry::hidden_type(const std::string& name, int size, bool is_plain) {
    catch_up();
    check(engine_->RegisterObjectType(name.c_str(), size, is_plain ? asOBJ_VALUE | asOBJ_POD : asOBJ_VALUE),
          "", name);
    return keep<ValueType>(Form::event, name, name);
}

void Registry::link_classes() {
    catch_up();
    for (const ValueType& type : types_.all()) { // a parent comes before its children
        if (type.form == Form::object && type.parent != nullptr) {
            inherit(*info_of(type), *info_of(*type.parent));
            record_ += fmt::format("{} : {}\n", type.name, type.parent->name);
        }
    }
}

bool Registry::claim_accessor(const ValueType& type, const std::string& name, bool gets, bool is_member) {
    return (is_member || !claimed_.contains(fmt::format("{}.{}", type.name, name))) &&
           claim(type, (gets ? "get_" : "set_") + name);
}

bool Registry::claim(std::string_view scope, std::string_view name) {
    return claimed_.insert(fmt::format("{}.{}", scope, name)).second;
}

void Registry::explain_absence(std::string_view name, std::string reason) {
    absences_.emplace(name, std::move(reason));
}

std::string Registry::in_scripts_terms(std::string text) const {
    std::erase(text, '@');
    return with_words(text, [&](std::string_view word) {
        if (const auto use = vocabulary_.templates.find(std::string(word));
            use != vocabulary_.templates.end()) {
            return in_scripts_terms(to_string(use->second.type));
        }
        const std::size_t joint = word.find("__", 1);
        if (joint == std::string_view::npos) {
            return std::string(word == "double" ? "float" : word == "float" ? "float32" : word);
        }
        const auto type = std::ranges::find(types_.all(), word, &ValueType::name);
        return type != types_.all().end() ? type->shown : std::string(word).replace(joint, 2, "::");
    });
}

std::vector<Registry::Message> Registry::take_messages() {
    for (Message& message : messages_) {
        std::string reasons;
        with_words(message.text, [&](std::string_view word) {
            if (const auto absence = absences_.find(word);
                absence != absences_.end() && message.level == base::Level::error) {
                reasons = fmt::format(" ('{}' is not bound: {})", word, absence->second);
            }
            reasons = reasons.empty() && message.level == base::Level::error ? hint_for_type(word) : reasons;
            return word;
        });
        for (const char* start :
             {"FGameplayEffect", "FGameplayAbility", "UAbilitySystem", "FTagContainerAgg"}) {
            if (reasons.empty() &&
                (message.text.find(std::string("member of '") + start) != std::string::npos ||
                 message.text.starts_with(std::string("No matching signatures to '") + start))) {
                reasons = ": what the engine does not reflect of this type is in the separate GAS plugin for "
                          "Hazelight's engine, which uthunk does not have";
            }
        }
        if (message.text.starts_with("'__Begin' is not")) {
            message.text = "a loop needs an array, a set or a map, and this is" + message.text.substr(28);
        }
        message.text = in_scripts_terms(message.text) + reasons;
    }
    return std::exchange(messages_, {});
}

} // namespace uthunk::angelscript
