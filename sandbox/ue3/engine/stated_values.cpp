#include "ue3/engine/stated_values.hpp"

#include "common/schema/unicode.hpp"
#include "ue3/engine/reflection.hpp"

#include <algorithm>

namespace sandbox::ue3 {
namespace {

constexpr int max_value_depth = 64;
constexpr std::size_t max_stated_name = 1000;

void load_stated_members(const UStruct* type, void* container, DumpValue values, int depth);

std::int64_t stated_byte(const UProperty* property, DumpValue value) {
    const auto* enumeration = value.is_text() ? target_of<UEnum>(property) : nullptr;
    if (enumeration == nullptr || value.text().size() > max_stated_name) {
        return value.integer();
    }
    const FName* found =
        std::find(enumeration->Names.begin(), enumeration->Names.end(), make_name(value.text()));
    return found != enumeration->Names.end() ? found - enumeration->Names.begin() : 0;
}

UObject* stated_object(const UProperty* property, std::string_view path) {
    UObject* object = path.size() <= max_stated_name && !path.empty() ? find_by_path(path) : nullptr;
    const UClass* wanted = property->kind() == Kind::Class ? known.type : target_of<UClass>(property);
    return object != nullptr && (wanted == nullptr || object->is_a(wanted)) ? object : nullptr;
}

void load_stated_value(const UProperty* property, Bytes address, DumpValue value, int depth) {
    const auto store = [&](auto stated) {
        std::memcpy(address, &stated, std::min(sizeof stated, to_size(property->ElementSize)));
    };
    switch (depth <= max_value_depth ? property->kind() : Kind::Opaque) {
    case Kind::Byte:
        return store(stated_byte(property, value));
    case Kind::Int:
    case Kind::UInt64:
        return store(value.integer());
    case Kind::Float:
        return store(static_cast<float>(value.real()));
    case Kind::Bool:
        return write_bool(property, address, value.integer() != 0);
    case Kind::Name:
        return store(value.text().size() <= max_stated_name && !value.text().empty() ? make_name(value.text())
                                                                                     : FName{});
    case Kind::Str:
        *at<FString>(address, 0) = FString(to_utf16(value.text()));
        return;
    case Kind::Object:
    case Kind::Class:
        return store(reinterpret_cast<std::uintptr_t>(stated_object(property, value.text())));
    case Kind::Struct:
        return load_stated_members(target_of<UStruct>(property), address, value, depth);
    case Kind::Array: {
        const auto* inner = target_of<UProperty>(property);
        auto& array = *at<FScriptArray>(address, 0);
        resize_array(inner, array, value.count());
        for (int i = 0; i < array.Num; ++i) {
            load_stated_value(inner, inner->element(array.Data, i), value[i], depth + 1);
        }
        return;
    }
    default:
        return;
    }
}

// A Pointer is another process's address, and an object's header is the engine's own.
void load_stated_members(const UStruct* type, void* container, DumpValue values, int depth) {
    static const FName pointer = make_name("Pointer");
    for (int i = 0; type != nullptr && type->Name != pointer && values.is_record() && i < values.count();
         ++i) {
        const UProperty* member =
            values.key(i).size() <= max_stated_name ? find_property(type, values.key(i)) : nullptr;
        if (member == nullptr || (depth == 0 && member->Offset < int{sizeof(UObject)})) {
            continue;
        }
        for (int k = 0; k < (member->ArrayDim > 1 ? std::min(member->ArrayDim, values[i].count()) : 1); ++k) {
            load_stated_value(member, member->element(member->in(container), k),
                              member->ArrayDim > 1 ? values[i][k] : values[i], depth + 1);
        }
    }
}

} // namespace

void load_default_values(const Schema& schema) {
    for (const Entry& entry : schema.entries) {
        auto* type = entry.left_out ? nullptr : static_cast<UClass*>(entry.meta_class.entry->object);
        if (type != nullptr && entry.type == EntryType::Object &&
            entry.outer.entry->type == EntryType::Package &&
            entry.name().starts_with(default_object_prefix) && !type->is_child_of(known.field)) {
            load_stated_members(type, default_object(type), entry.values, 0);
        }
    }
}

} // namespace sandbox::ue3
