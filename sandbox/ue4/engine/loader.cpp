#include "ue4/engine/loader.hpp"

#include "common/schema/unicode.hpp"
#include "ue4/engine/place.hpp"
#include "ue4/engine/reflection.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace sandbox {
namespace {

template <class T = UObject>
T* object_of(const Entry* entry) {
    return entry != nullptr ? static_cast<T*>(entry->object) : nullptr;
}

ClassConstructorType constructor_of(const Entry* type) {
    while (type->code == nullptr) {
        type = type->super.entry;
    }
    return reinterpret_cast<ClassConstructorType>(type->code);
}

// An ordinary object of a dump is left out, unless a type lies inside it.
void allocate(Entry& entry) {
    if (entry.object == nullptr) {
        const Entry& type = *entry.meta_class.entry;
        entry.object = FMemory::MallocZeroed(to_size(type.size), static_cast<std::uint32_t>(type.alignment));
        const ClassConstructorType construct = constructor_of(&type);
        construct({object_of(&entry)});
        if (entry.outer.entry != nullptr) {
            allocate(*entry.outer.entry);
        }
    }
}

std::uint32_t object_flags(const Entry& entry) {
    if (!entry.is_native()) {
        return RF_Public | RF_Transactional | RF_WasLoaded;
    }
    if (entry.type == EntryType::Package) {
        return RF_Public;
    }
    return RF_Public | RF_Transient | (entry.type == EntryType::Class ? RF_Standalone : 0U);
}

void set_container_layout(FProperty* property, const PropertySpec& spec) {
    const PropertySpec& key = spec.inner[0];
    if (spec.kind == Kind::Set) {
        static_cast<FSetProperty*>(property)->SetLayout = FScriptSetLayout::of(key.size, key.alignment);
        return;
    }
    const PropertySpec& value = spec.inner[1];
    const int alignment = std::max(key.alignment, value.alignment);
    auto* map = static_cast<FMapProperty*>(property);
    map->ValueOffset = map->ValueProp->Offset_Internal = align_up(key.size, value.alignment);
    map->SetLayout = FScriptSetLayout::of(align_up(map->ValueOffset + value.size, alignment), alignment);
}

} // namespace

FProperty* make_property(const PropertySpec& spec, FFieldVariant owner) {
    FProperty* property = new_property(spec.kind, owner, make_name(spec.name),
                                       spec.kind == Kind::Opaque ? make_name(spec.opaque_type) : FName{});
    property->ArrayDim = spec.array_dim;
    property->ElementSize = spec.size;
    property->PropertyFlags = spec.flags;
    property->Offset_Internal = spec.offset;
    const PropertySpec* inner_spec = spec.inner.data();
    for (FProperty*& inner : inner_properties(property)) {
        inner = make_property(*inner_spec++, FFieldVariant::of(property, false));
    }
    switch (spec.kind) {
    case Kind::Bool: {
        auto* flag = static_cast<FBoolProperty*>(property);
        flag->FieldSize = static_cast<std::uint8_t>(spec.size);
        flag->ByteOffset = spec.byte_offset;
        flag->ByteMask = spec.byte_mask;
        flag->FieldMask = spec.field_mask;
        break;
    }
    case Kind::Enum:
        static_cast<FEnumProperty*>(property)->Enum = object_of(spec.target.entry);
        break;
    case Kind::Set:
    case Kind::Map:
        set_container_layout(property, spec);
        break;
    case Kind::FieldPath:
        static_cast<FFieldPathProperty*>(property)->PropertyClass = base_property_class();
        break;
    case Kind::Class:
    case Kind::SoftClass:
        static_cast<FClassProperty*>(property)->MetaClass = object_of(spec.meta_class.entry);
        [[fallthrough]];
    default:
        if (spec.target.entry != nullptr) {
            static_cast<FTargetProperty*>(property)->Target = object_of(spec.target.entry);
        }
    }
    return property;
}

namespace {

void fill_struct(const Entry& entry) {
    auto* type = object_of<UStruct>(&entry);
    type->SuperStruct = object_of<UStruct>(entry.super.entry);
    type->PropertiesSize = entry.size;
    type->MinAlignment = static_cast<stock::StructAlignment>(entry.alignment);
    Field** tail = &field_list(type);
    while (*tail != nullptr) {
        tail = &(*tail)->Next; // Before 4.25, past the functions that came first in the schema.
    }
    for (const PropertySpec& spec : entry.properties) {
        *tail = make_property(spec, FFieldVariant::of(type, true));
        tail = &(*tail)->Next;
    }
}

void fill_class(const Entry& entry, UClass* root) {
    auto* type = object_of<UClass>(&entry);
    type->ClassConstructor = constructor_of(&entry);
    type->ClassFlags = entry.flags | CLASS_Constructed | (entry.is_native() ? CLASS_Native : 0U);
    type->ClassCastFlags = entry.cast_flags;
    type->ClassWithin = root;
    type->ClassConfigName = make_name("Engine");
}

void fill_function(const Entry& entry) {
    auto* function = object_of<UFunction>(&entry);
    function->FunctionFlags = entry.flags;
    const bool is_native = (entry.flags & FUNC_Native) != 0;
    if (is_native && entry.by_reflection && entry.code != nullptr) {
        function->Func = make_native(function, reinterpret_cast<NativeBody>(entry.code));
    } else if (is_native) {
        function->Func = entry.code != nullptr ? reinterpret_cast<NativeFunction>(entry.code)
                                               : make_bodiless_exec(function);
    } else {
        function->Func = ProcessInternal;
    }
    // A dump's bytecode holds another process's pointers. An empty body in its place keeps the function
    // visible to hooks, which an empty Script would not.
    if (entry.has_script && !is_native) {
        for (const EExprToken opcode : {EX_Return, EX_Nothing, EX_EndOfScript}) {
            function->Script.add(opcode);
        }
    }
    if (entry.outer.entry->type != EntryType::Class) {
        function->FunctionFlags &= ~FUNC_UbergraphFunction;
        return;
    }
    auto* owner = object_of<UClass>(entry.outer.entry);
    add_function(owner, function);
    if (is_native) {
        owner->NativeFunctionLookupTable.add({function->NamePrivate, function->Func});
    }
}

void fill_enum(const Entry& entry) {
    auto* type = object_of<UEnum>(&entry);
    type->CppType.append(to_utf16(entry.cpp_type));
    type->CppForm = static_cast<std::uint8_t>(entry.form);
    for (const Enumerator& enumerator : entry.enumerators) {
        type->Names.add(make_name(enumerator.name), enumerator.value);
    }
}

void fill_script_struct(const Entry& entry) {
    object_of<UScriptStruct>(&entry)->StructFlags = entry.flags;
    if (entry.is_native()) {
        add_struct_ops(object_of<UScriptStruct>(&entry));
    }
}

// A reflection object's class may have reflected members of its own, which can start only once it is linked.
void initialize_members(UObject* object) {
    for (const FProperty* member = object->ClassPrivate->PropertyLink; member != nullptr;
         member = member->PropertyLinkNext) {
        if (!member->has(CPF_ZeroConstructor)) {
            member->initialize(member->in(object));
        }
    }
}

void follow_soft_path_encoding() {
    const auto* path = require<UStruct>("/Script/CoreUObject.SoftObjectPath");
    if (const FProperty* text = find_property(path, "SubPathString")) {
        soft_path_character_size = text->is_a(bit(info(Kind::Str).cast_bit)) ? 2 : 1;
    }
}

void fill_types(const std::vector<Entry*>& types) {
    auto* root = require<UClass>("/Script/CoreUObject.Object");
    // Classes first: where properties are objects, their classes say what they are.
    for (const Entry* entry : types) {
        if (entry->type == EntryType::Class) {
            fill_class(*entry, root);
        }
    }
    std::multimap<int, const Entry*> functions;
    for (const Entry* entry : types) {
        if (entry->is_struct()) {
            fill_struct(*entry);
        }
        if (entry->type == EntryType::Function) {
            functions.emplace(entry->place_in_dump, entry);
        } else if (entry->type == EntryType::Enum) {
            fill_enum(*entry);
        } else if (entry->type == EntryType::ScriptStruct) {
            fill_script_struct(*entry);
        }
    }
    // Each becomes the first child of its class, and dumpers know a class by which one ends up there.
    for (const auto& [place, function] : functions) {
        fill_function(*function);
    }
}

// A type that can be collected keeps those that its properties name.
void keep_targets(UStruct* owner, const PropertySpec& property) {
    for (const Entry* target : {property.target.entry, property.meta_class.entry}) {
        if (target != nullptr && target->in_pak) {
            owner->ScriptAndPropertyObjectReferences.add(object_of(target));
        }
    }
    for (const PropertySpec& inner : property.inner) {
        keep_targets(owner, inner);
    }
}

} // namespace

void load_schema(Schema& schema) {
    for (Entry& entry : schema.entries) {
        if (entry.type != EntryType::Object && !entry.left_out && !entry.in_pak) {
            allocate(entry);
        }
    }
    std::vector<Entry*> loaded;
    for (Entry& entry : schema.entries) {
        if (UObject* object = object_of(&entry)) {
            register_object(object, object_of<UClass>(entry.meta_class.entry), object_of(entry.outer.entry),
                            make_name(entry.name()), object_flags(entry));
            item_of(object).Flags = entry.is_native() ? Internal_RootSet | Internal_Native : Internal_RootSet;
            loaded.push_back(&entry);
        }
    }
    fill_types(loaded);
    for (const Entry* entry : schema.layout_order) {
        if (!entry->in_pak) {
            link_struct(object_of<UStruct>(entry));
        }
    }
    for (const Entry* entry : loaded) {
        initialize_members(object_of(entry));
    }
    follow_soft_path_encoding();
}

void load_types(const std::vector<Entry*>& entries, const Schema& schema) {
    std::vector<Entry*> types;
    for (Entry* entry : entries) {
        if (entry->type != EntryType::Object) {
            entry->object =
                new_object(object_of<UClass>(entry->meta_class.entry), object_of(entry->outer.entry),
                           make_name(entry->name()), object_flags(*entry));
            types.push_back(entry);
        }
    }
    fill_types(types);
    const std::unordered_set<const Entry*> is_new(types.begin(), types.end());
    for (const Entry* entry : schema.layout_order) {
        if (entry->in_pak && is_new.contains(entry)) {
            link_struct(object_of<UStruct>(entry));
            for (const PropertySpec& property : entry->properties) {
                keep_targets(object_of<UStruct>(entry), property);
            }
        }
    }
}

void load_entry(Entry& entry) {
    entry.object = new_object(object_of<UClass>(entry.meta_class.entry), object_of(entry.outer.entry),
                              make_name(entry.name()), object_flags(entry));
    set_rooted(object_of(&entry), true);
    fill_struct(entry);
    link_struct(object_of<UStruct>(&entry));
    if (entry.type == EntryType::Function) {
        fill_function(entry);
    } else {
        fill_script_struct(entry);
    }
}

} // namespace sandbox
