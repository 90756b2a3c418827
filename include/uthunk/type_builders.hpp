#pragma once

// New classes, structs and enums, each named after a C++ type without its leading A, U, E or F.

#include "uthunk/builder.hpp"

namespace uthunk {

/// A base for a new class's C++ type, where there is no SDK that declares its parent. It may be larger than
/// the parent, whose size differs between games, and build() throws if it is smaller.
template <std::size_t Size>
struct Inherited : UObject {
    static constexpr std::size_t room_for_parent = Size;
    alignas(8) std::byte parent_bytes[Size]; // NOLINT(modernize-avoid-c-arrays)
};

/// Takes each pointer to an object that a `refcol` callback wants kept alive. It clears one to a destroyed
/// actor.
class ReferenceCollector {
public:
    ReferenceCollector(uthunk_visit visit, void* visitor) : visit_(visit), visitor_(visitor) {}

    template <class T>
    void add(T*& pointer) const {
        visit_(visitor_, reinterpret_cast<void**>(&pointer));
    }

private:
    uthunk_visit visit_;
    void* visitor_;
};

namespace detail {

template <class T>
std::string reflected_name() {
#ifdef _MSC_VER
    std::string_view name = __FUNCSIG__;
    name = name.substr(0, name.rfind(">("));
#else
    std::string_view name = __PRETTY_FUNCTION__;
    name = name.substr(0, name.find_first_of(";]", name.find("T = ")));
#endif
    name.remove_prefix(name.find_last_of(": <") + 1);
    const bool has_prefix =
        name.size() > 1 && name.find_first_of("AUEF") == 0 && name[1] >= 'A' && name[1] <= 'Z';
    return std::string(name.substr(has_prefix ? 1 : 0));
}

template <class T>
UTHUNK_LOCAL inline void* built_type = nullptr;

} // namespace detail

/// What ClassBuilder and StructBuilder share.
template <class T, class Self, class Made>
class TypeBuilder {
public:
    Self& name(std::string text) { return name_ = std::move(text), self(); }
    /// "/Script/Mods" by default.
    Self& package(std::string path) { return package_ = std::move(path), self(); }
    Self& super(std::function<Made*()> get) { return super_ = std::move(get), self(); }
    Self& prop(PropertyBuilder property) { return properties_.push_back(std::move(property)), self(); }

protected:
    using Storage = PropertyBuilder::Storage;

    Self& self() { return static_cast<Self&>(*this); }

    uthunk_type describe(Storage& storage) const {
        uthunk_type raw = raw_;
        raw.name = name_.c_str();
        raw.package = package_.empty() ? nullptr : package_.c_str();
        raw.parent = super_ ? super_() : nullptr;
        if (super_ && raw.parent == nullptr) {
            throw Error("could not make '" + name_ + "': its parent has not been built");
        }
        raw.size = std::is_empty_v<T> ? 0 : sizeof(T);
        raw.alignment = alignof(T);
        raw.properties = PropertyBuilder::describe_all(properties_, storage, raw.name);
        raw.property_count = properties_.size();
        return raw;
    }

    uthunk_type raw_{};
    std::string name_ = detail::reflected_name<T>();

private:
    friend Self;
    TypeBuilder() = default;

    std::string package_;
    std::function<Made*()> super_;
    std::vector<PropertyBuilder> properties_;
};

/// `T` gives the name and the size, unless it is empty. Its C++ constructor and destructor do not run: the
/// members start as zero, and uthunk constructs and destroys those that are properties.
template <class T>
class ClassBuilder : public TypeBuilder<T, ClassBuilder<T>, UClass> {
public:
    static ClassBuilder Basic() { return ClassBuilder().addFlags(CLASS_Native); }
    static ClassBuilder Interface() { return Basic().addFlags(CLASS_Abstract | CLASS_Interface); }
    /// Null until it is built.
    static UClass* staticClass() { return static_cast<UClass*>(detail::built_type<T>); }

    /// The parent, which by default is Object: by name, or by a type that has staticClass() or was built
    /// here.
    ClassBuilder& extend(const std::string& class_name) {
        return this->super([class_name] { return UClass::find(class_name); });
    }
    template <class Super>
    ClassBuilder& extend() {
        off(std::is_empty_v<Super> ? 0 : sizeof(Super));
        return this->super([] {
            if constexpr (requires { Super::staticClass(); }) {
                // Every object inherits that of UObject.
                if (std::is_same_v<Super, UObject> ||
                    static_cast<void*>(Super::staticClass()) != UObject::staticClass()) {
                    return reinterpret_cast<UClass*>(Super::staticClass());
                }
            }
            return ClassBuilder<Super>::staticClass();
        });
    }
    /// By a generated SDK's type, which has StaticClass().
    template <class Super>
    ClassBuilder& extendSDK() {
        return off(sizeof(Super)).super([] { return reinterpret_cast<UClass*>(Super::StaticClass()); });
    }
    /// Where automatic offsets start, if that is past the parent.
    ClassBuilder& off(std::size_t offset) {
        return this->raw_.first_offset = static_cast<std::uint32_t>(offset), *this;
    }
    /// To copy in place of the parent's.
    ClassBuilder& vtable(const void* slots) { return this->raw_.vtable = slots, *this; }
    ClassBuilder& config(std::string name) { return config_ = std::move(name), *this; }

    ClassBuilder& func(FunctionBuilder function) { return functions_.push_back(std::move(function)), *this; }
    /// `offset` is that of the interface's C++ part, if the class has one.
    ClassBuilder& interfaceImpl(std::function<UClass*()> get, std::int32_t offset = 0,
                                bool in_blueprint = true) {
        return interfaces_.emplace_back(std::move(get), uthunk_interface{nullptr, offset, in_blueprint}),
               *this;
    }
    ClassBuilder& addFlags(std::uint32_t flags) { return this->raw_.flags |= flags, *this; }
    ClassBuilder& remFlags(std::uint32_t flags) {
        return this->raw_.flags &= ~flags, this->raw_.removed_flags |= flags, *this;
    }
    ClassBuilder& addCast(std::uint64_t flags) { return this->raw_.cast_flags |= flags, *this; }
    ClassBuilder& remCast(std::uint64_t flags) {
        return this->raw_.cast_flags &= ~flags, this->raw_.removed_cast_flags |= flags, *this;
    }

    /// They run for each object, the default one too: after the parent's constructor, and before its
    /// destructor.
    ClassBuilder& construct(std::function<void(T*)> callback) {
        return callbacks_.construct = std::move(callback), *this;
    }
    ClassBuilder& destruct(std::function<void(T*)> callback) {
        return callbacks_.destruct = std::move(callback), *this;
    }
    /// For pointers that are not properties. It runs once a frame, and on UObject::referencesChanged().
    ClassBuilder& refcol(std::function<void(T*, ReferenceCollector&)> callback) {
        return callbacks_.references = std::move(callback), *this;
    }

    /// Later calls return the same class.
    UClass* build() {
        if (staticClass() != nullptr) {
            return staticClass();
        }
        typename ClassBuilder::Storage storage;
        uthunk_type raw = this->describe(storage);
        std::vector<uthunk_function> functions;
        functions.reserve(functions_.size());
        for (const FunctionBuilder& function : functions_) {
            functions.push_back(function.describe(storage, raw.name));
        }
        std::vector<uthunk_interface> interfaces;
        for (const auto& [get, entry] : interfaces_) {
            interfaces.emplace_back(entry).type = get();
        }
        if constexpr (requires { T::room_for_parent; }) {
            raw.room_for_parent =
                raw.first_offset > T::room_for_parent ? raw.first_offset : T::room_for_parent;
            raw.first_offset = raw.room_for_parent;
        }
        const auto own = std::make_shared<Callbacks>(callbacks_);
        own->name = this->name_;
        raw.functions = functions.data();
        raw.function_count = functions.size();
        raw.interfaces = interfaces.data();
        raw.interface_count = interfaces.size();
        raw.config = config_.c_str();
        raw.data = own.get();
        raw.construct = own->construct ? &Callbacks::template enter<&Callbacks::construct> : nullptr;
        raw.destruct = own->destruct ? &Callbacks::template enter<&Callbacks::destruct> : nullptr;
        raw.references = own->references ? &Callbacks::collect : nullptr;
        detail::built_type<T> = detail::get<void>(&uthunk_api::make_class, &detail::api(), &raw);
        detail::keep_for_good(own);
        for (const FunctionBuilder& function : functions_) {
            function.keep_closure();
        }
        return staticClass();
    }

private:
    struct Callbacks : detail::Guard {
        std::function<void(T*)> construct;
        std::function<void(T*)> destruct;
        std::function<void(T*, ReferenceCollector&)> references;

        template <auto callback>
        static void enter(void* data, void* object) {
            auto& own = *static_cast<Callbacks*>(data);
            own.run([&] { (own.*callback)(static_cast<T*>(object)); });
        }
        static void collect(void* data, void* object, uthunk_visit visit, void* visitor) {
            auto& own = *static_cast<Callbacks*>(data);
            ReferenceCollector collector(visit, visitor);
            own.run([&] { own.references(static_cast<T*>(object), collector); });
        }
    };

    ClassBuilder() = default;

    std::string config_;
    std::vector<FunctionBuilder> functions_;
    std::vector<std::pair<std::function<UClass*()>, uthunk_interface>> interfaces_;
    Callbacks callbacks_;
};

/// The engine copies and destroys a value by its properties, so all that owns memory must be among them.
template <class T>
class StructBuilder : public TypeBuilder<T, StructBuilder<T>, UScriptStruct> {
public:
    static StructBuilder Basic() { return {}; }
    static UScriptStruct* staticStruct() { return static_cast<UScriptStruct*>(detail::built_type<T>); }

    UScriptStruct* build() {
        if (staticStruct() == nullptr) {
            typename StructBuilder::Storage storage;
            const uthunk_type raw = this->describe(storage);
            detail::built_type<T> = detail::get<void>(&uthunk_api::make_struct, &raw);
        }
        return staticStruct();
    }

private:
    StructBuilder() = default;
};

template <class T>
class EnumBuilder {
public:
    static EnumBuilder Basic() { return {}; }
    static UEnum* staticEnum() { return static_cast<UEnum*>(detail::built_type<T>); }

    EnumBuilder& name(std::string text) { return name_ = std::move(text), *this; }
    EnumBuilder& package(std::string path) { return package_ = std::move(path), *this; }
    EnumBuilder& form(ECppForm cpp_form) { return form_ = cpp_form, *this; }
    template <class Value>
    EnumBuilder& param(std::string value_name, Value value) {
        names_.push_back(std::move(value_name));
        return values_.push_back(static_cast<std::int64_t>(value)), *this;
    }

    UEnum* build() {
        if (staticEnum() == nullptr) {
            std::vector<const char*> names;
            names.reserve(names_.size());
            for (const std::string& text : names_) {
                names.push_back(text.c_str());
            }
            const uthunk_enum raw{name_.c_str(),
                                  package_.empty() ? nullptr : package_.c_str(),
                                  static_cast<std::uint8_t>(form_),
                                  names.data(),
                                  values_.data(),
                                  names.size()};
            detail::built_type<T> = detail::get<void>(&uthunk_api::make_enum, &raw);
        }
        return staticEnum();
    }

private:
    std::string name_ = detail::reflected_name<T>();
    std::string package_;
    ECppForm form_ = ECppForm::EnumClass;
    std::vector<std::string> names_;
    std::vector<std::int64_t> values_;
};

} // namespace uthunk
