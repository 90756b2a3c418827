#include "common/schema/declarer.hpp"

namespace sandbox {

std::string_view take_until(std::string_view& text, std::string_view separator) {
    const std::size_t at = text.find(separator);
    const std::string_view head = text.substr(0, at);
    text = at == std::string_view::npos ? std::string_view() : text.substr(at + separator.size());
    return head;
}

PropertySpec parse_type(std::string_view type, std::string_view name) {
    PropertySpec property;
    property.name = name;
    if (type.ends_with('*')) {
        property.kind = Kind::Object;
        property.target.path = type.substr(0, type.size() - 1);
        return property;
    }
    const std::string_view head = take_until(type, "<");
    std::string_view arguments = type.substr(0, type.rfind('>'));
    property.kind = kind_named(head);
    switch (property.kind) {
    case Kind::Opaque:
        if (head == "Opaque") {
            property.opaque_type = arguments;
            break;
        }
        property.kind = Kind::Struct;
        property.target.path = head;
        break;
    case Kind::Enum:
        property.target.path = take_until(arguments, ",");
        property.inner.push_back(parse_type(arguments, "UnderlyingType"));
        break;
    case Kind::Map:
        property.inner.push_back(parse_type(take_until(arguments, ","), property.name + "_Key"));
        [[fallthrough]];
    case Kind::Array:
    case Kind::Set:
    case Kind::Optional:
        property.inner.push_back(parse_type(arguments, name));
        break;
    case Kind::Class:
    case Kind::SoftClass:
        property.target.path = "Class";
        property.meta_class.path = arguments;
        break;
    default:
        property.target.path = arguments;
    }
    return property;
}

namespace {

PropertySpec parse_declaration(std::string_view text) {
    constexpr struct {
        std::string_view word;
        std::uint64_t flags;
    } markers[] = {{"const", CPF_ConstParm},
                   {"in", CPF_ConstParm | CPF_OutParm | CPF_ReferenceParm},
                   {"out", CPF_OutParm},
                   {"ref", CPF_OutParm | CPF_ReferenceParm}};
    std::string_view type = take_until(text, " ");
    std::uint64_t flags = 0;
    for (const auto& marker : markers) {
        if (type == marker.word) {
            flags = marker.flags;
            type = take_until(text, " ");
        }
    }
    PropertySpec property = parse_type(type, text);
    property.flags = flags;
    return property;
}

std::uint64_t access_flag(const Entry& owner) {
    return owner.is_native() ? std::uint64_t{CPF_NativeAccessSpecifierPublic} : 0;
}

} // namespace

Entry& Declarer::add(EntryType type, const Entry* outer, std::string_view name) {
    Entry& entry = schema_.entries.emplace_back();
    entry.type = type;
    if (outer != nullptr) {
        entry.outer.path = outer->path;
        entry.path = outer->path + (outer->type == EntryType::Package ? '.' : ':');
    }
    entry.path += name;
    entry.meta_class.path = std::string("/Script/CoreUObject.") + type_name(type);
    return entry;
}

Entry& Declarer::type_named(std::string_view name) const {
    for (Entry& entry : schema_.entries) {
        if ((entry.type != EntryType::Function || (entry.flags & FUNC_Delegate) != 0) &&
            entry.name() == name) {
            return entry;
        }
    }
    throw std::logic_error("no built-in type is named " + std::string(name));
}

void Declarer::package(const std::string& path) {
    package_ = &add(EntryType::Package, nullptr, path);
}

void Declarer::reopen(std::string_view type) {
    type_ = &type_named(type);
    package_ = type_->outer.path.empty() ? type_ : &type_named(type_->outer.path);
}

Entry& Declarer::add_class(std::string_view name, std::string_view super, int size) {
    Entry& entry = add_struct(name, size, 8, 0, super);
    entry.type = EntryType::Class;
    entry.flags = entry.is_native() ? CLASS_Native : CLASS_CompiledFromBlueprint;
    entry.meta_class.path =
        entry.is_native() ? "/Script/CoreUObject.Class" : "/Script/Engine.BlueprintGeneratedClass";
    return entry;
}

Entry& Declarer::add_struct(std::string_view name, int size, int alignment, std::uint32_t flags,
                            std::string_view super) {
    type_ = &add(EntryType::ScriptStruct, package_, name);
    type_->size = size;
    type_->alignment = alignment;
    type_->flags = flags;
    if (!super.empty()) {
        const Entry& base = type_named(super);
        type_->super.path = base.path;
        type_->assumed_super_size = base.size;
    }
    return *type_;
}

Entry& Declarer::add_enum(std::string_view name, EnumForm form, const std::vector<Enumerator>& enumerators) {
    Entry& entry = add(EntryType::Enum, package_, name);
    entry.cpp_type = name;
    entry.form = form;
    const std::string scope = form == EnumForm::Regular ? "" : entry.cpp_type + "::";
    for (const Enumerator& enumerator : enumerators) {
        entry.enumerators.push_back({scope + enumerator.name, enumerator.value});
    }
    return entry;
}

Entry& Declarer::add_counted_enum(std::string_view name, EnumForm form, std::string_view names) {
    std::vector<Enumerator> enumerators;
    while (!names.empty()) {
        enumerators.push_back({std::string(take_until(names, " ")), std::ssize(enumerators)});
    }
    return add_enum(name, form, enumerators);
}

void Declarer::members(std::string_view declarations, std::uint64_t flags) {
    while (!declarations.empty()) {
        member(take_until(declarations, ", "), automatic, flags);
    }
}

PropertySpec& Declarer::member(std::string_view declaration, int offset, std::uint64_t flags) {
    PropertySpec& property = type_->properties.emplace_back(parse_declaration(declaration));
    property.offset = offset;
    constexpr std::uint64_t restricted =
        CPF_NativeAccessSpecifierProtected | CPF_NativeAccessSpecifierPrivate;
    property.flags = (flags & restricted) != 0 ? flags : flags | access_flag(*type_);
    return property;
}

void Declarer::bit_field(std::string_view name, int offset, int mask, std::uint64_t flags) {
    PropertySpec& property = member("Bool " + std::string(name), offset, flags);
    property.byte_mask = property.field_mask = static_cast<std::uint8_t>(mask);
}

Entry& Declarer::function(std::string_view name, std::uint32_t flags, std::string_view signature, Code exec) {
    Entry& entry = add(EntryType::Function, type_, name);
    entry.code = exec;
    entry.flags = exec != nullptr ? flags | FUNC_Native : flags;
    std::string_view parameters = take_until(signature, "-> ");
    if (parameters.ends_with(' ')) {
        parameters.remove_suffix(1);
    }
    while (!parameters.empty()) {
        if ((entry.properties.emplace_back(parse_declaration(take_until(parameters, ", "))).flags &
             CPF_OutParm) != 0) {
            entry.flags |= FUNC_HasOutParms;
        }
    }
    if (!signature.empty()) {
        entry.properties.emplace_back(parse_type(signature, "ReturnValue")).flags =
            CPF_OutParm | CPF_ReturnParm;
        if ((entry.flags & FUNC_Native) == 0) {
            entry.flags |= FUNC_HasOutParms; // Bytecode reaches its result through an out record.
        }
    }
    for (PropertySpec& parameter : entry.properties) {
        parameter.flags |= CPF_Parm | access_flag(entry);
    }
    return entry;
}

Entry& Declarer::delegate_signature(std::string_view name, std::uint32_t flags, std::string_view signature) {
    Entry* latest_type = type_;
    type_ = package_;
    Entry& entry = function(name, flags | FUNC_Public | FUNC_Delegate, signature);
    entry.meta_class.path = "/Script/CoreUObject.DelegateFunction";
    type_ = latest_type;
    return entry;
}

void Declarer::locals(Entry& function, std::string_view declarations) {
    while (!declarations.empty()) {
        function.properties.push_back(parse_declaration(take_until(declarations, ", ")));
    }
}

void Declarer::qualify(PropertySpec& property) const {
    for (Reference* reference : {&property.target, &property.meta_class}) {
        if (!reference->path.empty()) {
            reference->path = type_named(reference->path).path;
        }
    }
    for (PropertySpec& inner : property.inner) {
        qualify(inner);
    }
}

void Declarer::finish() {
    for (Entry& entry : schema_.entries) {
        for (PropertySpec& property : entry.properties) {
            qualify(property);
        }
    }
}

} // namespace sandbox
