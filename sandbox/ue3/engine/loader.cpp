#include "ue3/engine/loader.hpp"

#include "common/schema/unicode.hpp"
#include "ue3/engine/script.hpp"

#include <unordered_map>

namespace sandbox::ue3 {
namespace {

constexpr std::uint64_t loaded_flags = RF_Public | RF_RootSet;
constexpr int classes_per_linker = 6;

template <class T = UObject>
T* object_of(const Reference& reference) {
    return reference.entry != nullptr ? static_cast<T*>(reference.entry->object) : nullptr;
}

bool is_a(const Entry& entry, std::string_view path) {
    return entry.meta_class.entry->derives_from(path);
}

// Of a dump's other objects, only states and constants are loaded.
bool is_loaded(const Entry& entry) {
    const Entry* outer = entry.outer.entry;
    if (entry.left_out) {
        return false;
    }
    return outer == nullptr ||
           (is_loaded(*outer) &&
            (entry.type != EntryType::Object ||
             (outer->type == EntryType::Class &&
              (entry.meta_class.path == "Core.State" || entry.meta_class.path == "Core.Const"))));
}

UObject* create(Entry& entry) {
    if (entry.object == nullptr) {
        UObject* outer = entry.outer.entry != nullptr ? create(*entry.outer.entry) : nullptr;
        const bool is_native = entry.type == EntryType::Class && (entry.flags & CLASS_Native) != 0;
        UObject* object = allocate_object(entry.meta_class.entry->size, outer, make_name(entry.name()),
                                          loaded_flags | (is_native ? RF_Native | RF_Standalone : 0));
        entry.object = object;
        object->Class = object_of<UClass>(entry.meta_class);
    }
    return static_cast<UObject*>(entry.object);
}

void describe_struct(const Entry& entry) {
    auto* type = static_cast<UStruct*>(entry.object);
    type->SuperField = object_of<UStruct>(entry.super);
    type->PropertySize = entry.size;
    type->MinAlignment = entry.alignment;
    if (entry.type == EntryType::Class) {
        const Entry* constructed = &entry;
        while (constructed->code == nullptr) {
            constructed = constructed->super.entry;
        }
        static_cast<UClass*>(type)->ClassFlags = entry.flags;
        static_cast<UClass*>(type)->ClassConstructor = reinterpret_cast<Constructor>(constructed->code);
    }
}

// A class that a dump names but does not have is made.
UClass* property_class(const std::string& name, UClass* base) {
    UObject* core = known.object->Outer;
    auto* type = static_cast<UClass*>(find_child(core, make_name(name)));
    if (type == nullptr) {
        type = new_class(core, name, base);
        type->ObjectFlags |= RF_RootSet;
    }
    return type->is_a(known.type) && type->is_child_of(base) ? type : base;
}

UClass* class_for(const PropertySpec& spec) {
    UClass* type = known.property;
    if (spec.kind != Kind::Opaque) {
        type = property_class(
            std::string(spec.kind == Kind::UInt64 ? "QWord" : info(spec.kind).name) + "Property", type);
    }
    return spec.opaque_type.empty() ? type : property_class(spec.opaque_type, type);
}

// A game's own subclass of a kind behaves as that kind.
Kind kind_for(const PropertySpec& spec, const UClass* type) {
    for (const Kind kind : {Kind::Int, Kind::Float, Kind::Object}) {
        if (spec.kind == Kind::Opaque && type->ClassConstructor == property_constructor(kind) &&
            spec.size == info(kind).size) {
            return kind;
        }
    }
    return spec.kind;
}

UProperty* load_property(const PropertySpec& spec, UObject* outer) {
    UClass* type = class_for(spec);
    auto* property = static_cast<UProperty*>(
        allocate_object(type->PropertySize, outer, make_name(spec.name), loaded_flags));
    property->Class = type;
    property_constructor(kind_for(spec, type))(property);
    property->ArrayDim = spec.array_dim;
    property->ElementSize = spec.size;
    property->PropertyFlags = spec.flags;
    property->Offset = spec.offset;
    if (spec.kind == Kind::Bool) {
        static_cast<UBoolProperty*>(property)->BitMask = spec.bit_mask != 0 ? spec.bit_mask : 1;
    } else if (spec.kind == Kind::Array) {
        static_cast<UTargetProperty*>(property)->Target = load_property(spec.inner[0], property);
    } else if (spec.target.entry != nullptr) {
        static_cast<UTargetProperty*>(property)->Target = object_of(spec.target);
    }
    if (spec.kind == Kind::Class) {
        static_cast<UClassProperty*>(property)->MetaClass = object_of<UClass>(spec.meta_class);
    }
    return property;
}

// Properties alternate with the other fields, so that nothing can count on their coming first.
void load_children(const Entry& entry, const std::vector<UField*>& others) {
    auto* type = static_cast<UStruct*>(entry.object);
    UField* last = nullptr;
    const auto append = [&](UField* field) {
        (last != nullptr ? last->Next : type->Children) = field;
        last = field;
    };
    for (std::size_t i = 0; i < std::max(entry.properties.size(), others.size()); ++i) {
        if (i < others.size()) {
            append(others[i]);
        }
        if (i < entry.properties.size()) {
            append(load_property(entry.properties[i], type));
        }
    }
}

void load_function(const Entry& entry) {
    auto* function = static_cast<UFunction*>(entry.object);
    function->FunctionFlags = entry.flags;
    function->iNative = static_cast<std::uint16_t>(entry.native_index);
    for (const UProperty* parameter : parameters_of(function)) {
        function->FunctionFlags |= parameter->has(CPF_OptionalParm) ? FUNC_HasOptionalParms : 0;
    }
    const auto* scope = static_cast<const UStruct*>(function->Outer);
    function->SuperField = find_function_in(scope->SuperField, function->Name);
    if (function->SuperField == nullptr && !scope->is_a(known.type)) {
        function->SuperField = find_function_in(static_cast<const UStruct*>(scope->Outer), function->Name);
    }
    if (function->has(FUNC_Native)) {
        register_native(function, entry.code != nullptr ? reinterpret_cast<Native>(entry.code)
                                                        : make_exec(function, run_bodiless));
    }
    write_plain_script(function);
}

// No dump lists a class's interfaces, but a native one leaves a property such as VfTable_IFoo.
void add_native_interfaces(const Schema& schema) {
    std::unordered_map<std::string, UClass*> interfaces;
    for (const Entry& entry : schema.entries) {
        if (entry.type == EntryType::Class && entry.object != nullptr &&
            (entry.flags & CLASS_Interface) != 0) {
            interfaces.emplace("VfTable_I" + std::string(entry.name()), static_cast<UClass*>(entry.object));
        }
    }
    for (const Entry& entry : schema.entries) {
        for (const PropertySpec& spec : entry.properties) {
            if (entry.type == EntryType::Class && entry.object != nullptr && spec.kind == Kind::Struct &&
                spec.size == 8 && interfaces.contains(spec.name)) {
                auto* type = static_cast<UClass*>(entry.object);
                type->Interfaces.add({interfaces[spec.name], find_property(type, spec.name)});
            }
        }
    }
}

void load_names_and_values(const Entry& entry) {
    if (entry.type == EntryType::Enum) {
        for (const Enumerator& enumerator : entry.enumerators) {
            static_cast<UEnum*>(entry.object)->Names.add(make_name(enumerator.name));
        }
    } else if (is_a(entry, "Core.Const")) {
        static_cast<UConst*>(entry.object)->Value = FString(to_utf16(entry.cpp_type));
    } else if (entry.super.entry != nullptr && is_a(*entry.super.entry, "Core.State")) {
        static_cast<UState*>(entry.object)->SuperField = object_of<UStruct>(entry.super);
    }
}

} // namespace

void register_native_classes(Schema& schema) {
    std::vector<UObject*> linkers; // Nothing keeps them, so they leave holes among the first objects.
    int classes = 0;
    for (Entry& entry : schema.entries) {
        if (entry.type == EntryType::Class && (entry.flags & CLASS_Native) != 0 && is_loaded(entry)) {
            UObject* type = create(entry);
            if (++classes % classes_per_linker == 0 && linkers.size() < 8) {
                linkers.push_back(allocate_object(sizeof(UObject), type->Outer,
                                                  {make_name("LinkerLoad").Index, classes}, RF_Transient));
            }
        }
    }
    const auto core = [](const char* name) { return require<UClass>(std::string("Core.") + name); };
    known = {core("Object"),
             core("Field"),
             core("Const"),
             core("Enum"),
             core("Property"),
             core("Struct"),
             core("Function"),
             core("State"),
             core("Class"),
             core("Package"),
             require<UClass>("Engine.Actor")};
    for (const Entry& entry : schema.entries) {
        if (auto* object = static_cast<UObject*>(entry.object)) {
            object->Class = object_of<UClass>(entry.meta_class);
            if (entry.type == EntryType::Class) {
                describe_struct(entry);
            }
        }
    }
    for (UObject* linker : linkers) {
        linker->Class = known.object;
    }
    GTransientPackage = StaticConstructObject(known.package, nullptr, make_name("Transient"), loaded_flags);
}

void load_packages(Schema& schema) {
    std::unordered_map<const Entry*, std::vector<UField*>> fields;
    for (Entry& entry : schema.entries) {
        if (is_loaded(entry)) {
            UObject* object = create(entry);
            if (entry.type != EntryType::Package && entry.outer.entry->type != EntryType::Function) {
                fields[entry.outer.entry].push_back(static_cast<UField*>(object));
            }
        }
    }
    std::vector<const Entry*> loaded;
    for (const Entry& entry : schema.entries) {
        if (entry.object != nullptr) {
            loaded.push_back(&entry);
            (entry.is_struct() ? describe_struct : load_names_and_values)(entry);
        }
    }
    for (const Entry* entry : loaded) {
        if (entry->is_struct() || is_a(*entry, "Core.State")) {
            load_children(*entry, fields[entry]);
        }
    }
    for (const Entry* entry : schema.layout_order) {
        if (entry->object != nullptr) {
            link(static_cast<UStruct*>(entry->object));
        }
    }
    for (const Entry* entry : loaded) {
        if (entry->type == EntryType::Function) {
            load_function(*entry);
        }
    }
    add_native_interfaces(schema);
}

void bind_functions(const Schema& schema) {
    for (const Entry& entry : schema.entries) {
        if (entry.object != nullptr && entry.type == EntryType::Function) {
            bind(static_cast<UFunction*>(entry.object));
        }
    }
}

void load_entry(Entry& entry) {
    auto* type = static_cast<UStruct*>(create(entry));
    describe_struct(entry);
    load_children(entry, {});
    link(type);
    if (entry.type == EntryType::Function) {
        load_function(entry);
        bind(static_cast<UFunction*>(type));
    }
    add_child(object_of<UStruct>(entry.outer), type);
}

} // namespace sandbox::ue3
