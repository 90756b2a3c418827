#pragma once

// Registers with the script engine what the scripts mention.

#include "angelscript/compiler/machine.hpp"
#include "angelscript/compiler/rewriting.hpp"
#include "angelscript/compiler/values.hpp"
#include "angelscript/scripts.hpp"
#include "base/log.hpp"

namespace uthunk::angelscript {

// A script calls C++. An Error that this throws becomes its exception, and then there must be no result.
struct NativeCall {
    as::asIScriptGeneric& generic;
    const ValueType& type; // the one that it was registered for
    const void* data;

    template <class Data>
    [[nodiscard]] Data& data_as() const {
        return *static_cast<Data*>(const_cast<void*>(data));
    }

    [[nodiscard]] std::byte* self() const;
    [[nodiscard]] engine::Object self_object() const { return engine::Object(self()); }
    // Its slot on the stack. Null if there is none.
    [[nodiscard]] std::byte* argument(unsigned index) const;
    template <class T>
    [[nodiscard]] T value(unsigned index) const {
        return engine::load<T>(argument(index));
    }
    [[nodiscard]] std::byte* reference(unsigned index) const { return value<std::byte*>(index); }
    [[nodiscard]] engine::Object object(unsigned index) const { return engine::Object(reference(index)); }
    // Where an argument lies that is declared as `$E` or `$M`.
    [[nodiscard]] std::byte* operand(unsigned index, const ValueType& declared) const {
        return declared.is_scalar() ? argument(index) : reference(index);
    }
    [[nodiscard]] std::string text(unsigned index) const;
    // The type of a `?` argument. Throws for one that has no values, such as `null`.
    [[nodiscard]] const ValueType& type_of(unsigned index) const;

    // Raw memory.
    [[nodiscard]] std::byte* result() const;
    template <class T>
    void give(const T& value) const {
        engine::store(result(), 0, value);
    }
    void give_text(std::string_view text) const;
    void give_name(engine::FName name) const;
    void give_copy(const ValueType& given, const std::byte* value) const;
};

using Native = void (*)(const NativeCall&);

// A declaration may end in " property", and its name is then get_X or set_X. In a declaration, `$T` is the
// type, `$e` its element and `$m` a map's value. `$E` and `$M` are those two as inputs. One is skipped if no
// script has its name. Each throws if the script engine refuses it.
class Registry {
public:
    Registry(TypeTable& types, const Vocabulary& vocabulary, const Channels& channels);
    Registry(const Registry&) = delete;
    Registry& operator=(const Registry&) = delete;
    ~Registry();

    // This and function() return null for one that is skipped.
    as::asIScriptFunction* method(const ValueType& type, std::string_view declaration, Native run,
                                  const void* data = nullptr);
    // `params` has its brackets.
    void constructor(const ValueType& type, std::string_view params, Native run, const void* data = nullptr);
    void destructor(const ValueType& type, Native run);
    void property(const ValueType& type, std::string_view declaration, std::uint32_t offset);
    // `scope` is a namespace, or empty.
    as::asIScriptFunction* function(const std::string& scope, const ValueType& type,
                                    std::string_view declaration, Native run, const void* data = nullptr);
    // A function that is skipped also if the scripts declare something of its name there.
    as::asIScriptFunction* fallback(const std::string& scope, const ValueType& type,
                                    std::string_view declaration, Native run, const void* data = nullptr);
    void variable(const std::string& scope, const ValueType& type, std::string_view declaration,
                  void* address);
    // Of which scripts can only be given a reference.
    const ValueType& opaque_type(const std::string& name);
    // A value type that no script can name.
    const ValueType& hidden_type(const std::string& name, int size, bool is_plain);
    // Call last. A class gains the members of its ancestors.
    void link_classes();
    // Registers the types that the table has gained.
    void catch_up();

    // False if that type or namespace has the name already. Whatever is registered claims its name.
    bool claim(const ValueType& type, std::string_view name) { return claim(type.name, name); }
    bool claim(std::string_view scope, std::string_view name);
    // False also if the type has something else of that name, unless that is the member to be set.
    bool claim_accessor(const ValueType& type, const std::string& name, bool gets, bool is_member = false);
    // Says why a name is missing, should the compiler ask for it.
    void explain_absence(std::string_view name, std::string reason);

    // Lasts as long as this.
    template <class T, class... Arguments>
    T& keep(Arguments&&... arguments) {
        auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
        return *static_cast<T*>(kept_.emplace_back(std::move(made)).get());
    }

    struct Message {
        std::string file;
        int line = 0;
        int column = 0;
        base::Level level = base::Level::info;
        std::string text;
    };

    [[nodiscard]] as::asIScriptEngine& engine() const { return *engine_; }
    [[nodiscard]] const ValueType* type_by_id(int id) const;
    [[nodiscard]] as::asITypeInfo* info_of(const ValueType& type) const { return infos_.at(&type); }
    // Those since the last call, in the scripts' terms.
    std::vector<Message> take_messages();
    // Everything that has been registered, as far as bytecode depends on it.
    [[nodiscard]] const std::string& record() const { return record_; }

private:
    struct Binding;
    class Literals;

    // Empty if it is to be skipped.
    std::string prepare(const std::string& scope, const ValueType& type, std::string_view declaration,
                        bool is_member);
    void* bind(const ValueType& type, Native run, const void* data);
    void check(int status, std::string_view scope, std::string_view declaration);
    as::asIScriptFunction* finish(int id, std::string_view scope, std::string_view declaration);
    void register_type(const ValueType& type);
    void register_enumerators(const ValueType& type);
    [[nodiscard]] std::string in_scripts_terms(std::string text) const;

    TypeTable& types_;
    const Vocabulary& vocabulary_;
    const Channels& channels_;
    std::vector<std::shared_ptr<void>> kept_;
    as::asIScriptEngine* engine_;
    std::size_t registered_types_ = 0;
    std::map<int, const ValueType*> by_id_;
    std::map<const ValueType*, as::asITypeInfo*> infos_;
    std::set<std::string> claimed_;
    std::map<std::string, std::string, std::less<>> absences_;
    std::vector<Message> messages_;
    std::string record_;
};

} // namespace uthunk::angelscript
