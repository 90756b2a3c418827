#pragma once

// New functions, classes, structs and enums. Setters chain, and only build() and attach() check anything.
// They throw uthunk::Error, which names the property, and then have changed nothing.

#include "uthunk/typed.hpp"

#include <list>

namespace uthunk {

class PropertyBuilder {
public:
    /// An input, until out() or ref(). Parameters are in the order that they are added.
    static PropertyBuilder param(EPropertyClass kind, std::string name) {
        return {kind, std::move(name), CPF_Parm};
    }
    static PropertyBuilder retVal(EPropertyClass kind, std::string name = "ReturnValue") {
        return {kind, std::move(name), CPF_Parm | CPF_OutParm | CPF_ReturnParm};
    }
    /// A member of a class or struct, or the inner type of a container.
    static PropertyBuilder attrib(EPropertyClass kind, std::string name = "Inner") {
        return {kind, std::move(name), CPF_BlueprintVisible};
    }

    PropertyBuilder& name(std::string text) { return name_ = std::move(text), *this; }
    /// Without it, the next offset that is aligned.
    PropertyBuilder& off(std::size_t offset) {
        return raw_.offset = static_cast<std::int32_t>(offset < INT32_MAX ? offset : INT32_MAX), *this;
    }
    PropertyBuilder& dim(std::uint32_t count) { return raw_.array_dim = count, *this; }
    PropertyBuilder& out() { return addParamFlags(CPF_OutParm); }
    PropertyBuilder& ref() { return addParamFlags(CPF_OutParm | CPF_ReferenceParm); }
    PropertyBuilder& addParamFlags(std::uint64_t flags) { return raw_.flags |= flags, *this; }
    PropertyBuilder& remParamFlags(std::uint64_t flags) { return raw_.flags &= ~flags, *this; }
    PropertyBuilder& addObjFlags(std::uint32_t flags) { return raw_.object_flags |= flags, *this; }
    PropertyBuilder& remObjFlags(std::uint32_t flags) { return raw_.object_flags &= ~flags, *this; }

    /// The type that it refers to, by name or by a callback that runs when it is built. Within a class, that
    /// class's own name will do, as will its staticClass, which is still null then.
    PropertyBuilder& of(std::string type_name) { return target_name_ = std::move(type_name), *this; }
    PropertyBuilder& classFunc(std::function<UClass*()> get) {
        const auto kind = static_cast<EPropertyClass>(raw_.kind);
        return kind == EPropertyClass::Class || kind == EPropertyClass::SoftClass ? *this
                                                                                  : target(std::move(get));
    }
    PropertyBuilder& metaClassFunc(std::function<UClass*()> get) { return target(std::move(get)); }
    PropertyBuilder& structFunc(std::function<UScriptStruct*()> get) { return target(std::move(get)); }
    PropertyBuilder& enumFunc(std::function<UEnum*()> get) { return target(std::move(get)); }
    PropertyBuilder& funcFunc(std::function<UFunction*()> get) { return target(std::move(get)); }
    /// An element, a key and then a value, or an enum's integer.
    PropertyBuilder& inner(PropertyBuilder type) { return inner_.push_back(std::move(type)), *this; }

    /// A bool that is not native is one bit. `set` turns the bool on in a zeroed owner of outerSize bytes,
    /// which shows where it is, whatever the size of its field.
    PropertyBuilder& boolData(std::size_t /*field_size*/, bool native) { return is_bit_ = !native, *this; }
    PropertyBuilder& outerSize(std::size_t size) { return outer_size_ = size, *this; }
    PropertyBuilder& bitFunc(std::function<void(void* owner)> set) {
        return set_bit_ = std::move(set), *this;
    }
    template <class T, bool T::* member>
    PropertyBuilder& helpBool() {
        return boolData(1, true).outerSize(sizeof(T)).bitFunc(
            [](void* owner) { static_cast<T*>(owner)->*member = true; });
    }

    /// With every element of a fixed array.
    [[nodiscard]] std::size_t getSize() const {
        Storage storage;
        const uthunk_property raw = describe(storage, "");
        std::uint32_t size = 0;
        detail::check(detail::api().measure(&raw, &size));
        return std::size_t{size} * raw.array_dim;
    }
    /// -1 if it is automatic, and -2 for a bool that its bitFunc places.
    [[nodiscard]] int getOff() const { return set_bit_ ? -2 : raw_.offset; }

private:
    friend class FunctionBuilder;
    template <class, class, class>
    friend class TypeBuilder;
    using Storage = std::list<std::vector<uthunk_property>>;

    PropertyBuilder(EPropertyClass kind, std::string text, std::uint64_t flags) : name_(std::move(text)) {
        raw_.kind = static_cast<std::uint8_t>(kind);
        raw_.offset = -1;
        raw_.array_dim = 1;
        raw_.object_flags = RF_Public | RF_Transient;
        raw_.flags = flags | CPF_SkipSerialization;
    }

    PropertyBuilder& target(std::function<UObject*()> get) { return target_ = std::move(get), *this; }

    static const uthunk_property* describe_all(const std::vector<PropertyBuilder>& list, Storage& storage,
                                               const char* own_class) {
        std::vector<uthunk_property>& raw = storage.emplace_back();
        for (const PropertyBuilder& property : list) {
            raw.push_back(property.describe(storage, own_class));
        }
        return raw.data();
    }

    uthunk_property describe(Storage& storage, const char* own_class) const {
        uthunk_property raw = raw_;
        raw.name = name_.c_str();
        raw.target = target_ ? target_() : nullptr;
        raw.target_name = !target_name_.empty()              ? target_name_.c_str()
                          : target_ && raw.target == nullptr ? own_class
                                                             : nullptr;
        raw.inner = describe_all(inner_, storage, own_class);
        raw.inner_count = inner_.size();
        raw.bit = is_bit_ ? 1 : 0;
        if (set_bit_) {
            locate_bit(raw);
        }
        return raw;
    }

    void locate_bit(uthunk_property& raw) const {
        std::vector<std::uint8_t> owner(outer_size_);
        if (!owner.empty()) {
            set_bit_(owner.data());
        }
        for (std::size_t offset = 0; offset < owner.size(); ++offset) {
            if (owner[offset] != 0) {
                raw.offset = static_cast<std::int32_t>(offset);
                raw.bit = is_bit_ ? owner[offset] : 0;
                return;
            }
        }
        throw Error("property '" + name_ + "': its bitFunc sets no bit within outerSize");
    }

    uthunk_property raw_{};
    std::string name_;
    std::string target_name_;
    std::function<UObject*()> target_;
    std::vector<PropertyBuilder> inner_;
    bool is_bit_ = false;
    std::size_t outer_size_ = 0;
    std::function<void(void*)> set_bit_;
};

class FunctionBuilder {
public:
    /// Its context is the class's default object.
    static FunctionBuilder StaticFunction(std::string name) { return {std::move(name), FUNC_Static}; }
    /// Its context is the object that it is called on. In a ClassBuilder, one that has the name of an
    /// inherited function overrides it, and may leave the parameters out.
    static FunctionBuilder Method(std::string name) { return {std::move(name), 0}; }
    static FunctionBuilder staticFunction(std::string name) { return StaticFunction(std::move(name)); }
    static FunctionBuilder member(std::string name) { return Method(std::move(name)); }

    FunctionBuilder& param(PropertyBuilder property) { return params_.push_back(std::move(property)), *this; }
    FunctionBuilder& addFlag(std::uint32_t flags) { return flags_ |= flags, *this; }
    FunctionBuilder& removeFlag(std::uint32_t flags) { return flags_ &= ~flags, *this; }
    FunctionBuilder& addFuncFlags(std::uint32_t flags) { return addFlag(flags); }
    FunctionBuilder& remFuncFlags(std::uint32_t flags) { return removeFlag(flags); }
    FunctionBuilder& addObjFlags(std::uint32_t flags) { return object_flags_ |= flags, *this; }
    FunctionBuilder& remObjFlags(std::uint32_t flags) { return object_flags_ &= ~flags, *this; }

    /// A hand-written exec function.
    FunctionBuilder& native(std::function<void(UObject* context, FFrame& stack, void* result)> exec) {
        auto own = std::make_shared<Exec>(Exec{{name_}, std::move(exec)});
        body_ = {own.get(), &Exec::enter, nullptr, nullptr, {}};
        closure_ = std::move(own);
        return addFlag(FUNC_Native);
    }
    template <class T>
    FunctionBuilder& native(void (T::*exec)(FFrame&, void*)) {
        return native([exec](UObject* context, FFrame& stack, void* result) {
            (reinterpret_cast<T*>(context)->*exec)(stack, result);
        });
    }

    /// A plain function or lambda, for which the exec function is generated. Its signature is checked against
    /// the parameters, or if none were added it gives them, as Arg1, Arg2 and so on; a struct then cannot be
    /// among them.
    template <class F>
    FunctionBuilder& bind(F function) {
        return bind_as(std::move(function), static_cast<decltype(std::function(function))*>(nullptr));
    }
    /// The same for one that takes a pointer to the object first, or for a member function.
    template <class F>
    FunctionBuilder& bindMethod(F function) {
        return bind_method_as(std::move(function), static_cast<decltype(std::function(function))*>(nullptr));
    }
    template <class T, class R, class... P>
    FunctionBuilder& bindMethod(R (T::*method)(P...)) {
        return bind_method_as(std::mem_fn(method), static_cast<std::function<R(T*, P...)>*>(nullptr));
    }
    template <class T, class R, class... P>
    FunctionBuilder& bindMethod(R (T::*method)(P...) const) {
        return bind_method_as(std::mem_fn(method), static_cast<std::function<R(T*, P...)>*>(nullptr));
    }

    /// Makes the function, which the class does not find by name yet. Later calls return the same one.
    UFunction* build(UClass* owner) {
        if (built_ == nullptr) {
            PropertyBuilder::Storage storage;
            const uthunk_function raw = describe(storage, "");
            built_ = detail::get<UFunction>(&uthunk_api::make_function, &detail::api(), owner, &raw);
            keep_closure();
        }
        return built_;
    }
    /// Builds it, and adds it to the class, for its existing objects and its subclasses too.
    UFunction* attach(UClass* owner) {
        detail::check(detail::api().attach_function(build(owner)));
        return built_;
    }
    /// Makes a delegate's signature of the name and the parameters, for funcFunc.
    UFunction* buildSignature(bool multicast) const {
        PropertyBuilder::Storage storage;
        const uthunk_function raw = describe(storage, "");
        return detail::get<UFunction>(&uthunk_api::make_signature, &raw, multicast ? 1 : 0);
    }

private:
    template <class>
    friend class ClassBuilder;

    struct Exec : detail::Guard {
        std::function<void(UObject*, FFrame&, void*)> exec;

        static void enter(void* data, void* context, uthunk_frame* frame, void* result) {
            auto& own = *static_cast<Exec*>(data);
            FFrame stack(frame);
            own.run([&] { own.exec(static_cast<UObject*>(context), stack, result); });
        }
    };

    FunctionBuilder(std::string name, std::uint32_t flags)
        : name_(std::move(name)),
          flags_(flags | FUNC_Final | FUNC_Native | FUNC_Public | FUNC_BlueprintCallable) {}

    template <class R, class... P, class F>
    FunctionBuilder& set_body(F call) {
        auto own = std::make_shared<detail::Bound<F, R, P...>>(std::move(call));
        own->name = name_;
        body_ = own->body();
        closure_ = std::move(own);
        return addFlag(FUNC_Native);
    }
    template <class F, class R, class... P>
    FunctionBuilder& bind_as(F function, std::function<R(P...)>* /*signature*/) {
        return set_body<R, P...>([function = std::move(function)](void*, auto&... arguments) mutable {
            return function(arguments...);
        });
    }
    template <class F, class R, class Self, class... P>
    FunctionBuilder& bind_method_as(F function, std::function<R(Self*, P...)>* /*signature*/) {
        return set_body<R, P...>([function = std::move(function)](void* self, auto&... arguments) mutable {
            return function(static_cast<Self*>(self), arguments...);
        });
    }

    uthunk_function describe(PropertyBuilder::Storage& storage, const char* own_class) const {
        return {name_.c_str(),  flags_,
                object_flags_,  PropertyBuilder::describe_all(params_, storage, own_class),
                params_.size(), body_};
    }
    void keep_closure() const { detail::keep_for_good(closure_); }

    std::string name_;
    std::uint32_t flags_;
    std::uint32_t object_flags_ = RF_Public | RF_Transient | RF_MarkAsNative;
    std::vector<PropertyBuilder> params_;
    uthunk_body body_{};
    std::shared_ptr<void> closure_;
    UFunction* built_ = nullptr;
};

} // namespace uthunk
