#include "ue3/engine/values.hpp"

namespace sandbox::ue3 {
namespace {

constexpr VTable<ObjectSlot, 16> unimplemented_interface;

void copy_array(const UProperty* inner, FScriptArray& to, const FScriptArray& from) {
    resize_array(inner, to, from.Num);
    for (int i = 0; i < from.Num; ++i) {
        copy_value(inner, inner->element(to.Data, i), inner->element(from.Data, i));
    }
}

// Unreflected bytes go along.
void copy_struct(const UStruct* type, void* to, const void* from) {
    destroy_struct(type, to);
    std::memcpy(to, from, to_size(type->PropertySize));
    for (const UProperty* member = type->ConstructorLink; member != nullptr;
         member = member->ConstructorLinkNext) {
        std::memset(member->in(to), 0, to_size(member->size()));
        copy_whole(member, member->in(to), member->in(from));
    }
}

} // namespace

bool owns_memory(const UProperty* property) {
    const Kind kind = property->kind();
    return kind == Kind::Str || kind == Kind::Array ||
           (kind == Kind::Struct && target_of<UStruct>(property)->ConstructorLink != nullptr);
}

void copy_value(const UProperty* property, void* to, const void* from) {
    if (to == from) {
        return;
    }
    switch (property->kind()) {
    case Kind::Int:
    case Kind::Float:
        std::memcpy(to, from, 4);
        return;
    case Kind::Bool:
        return write_bool(property, to, read_bool(property, from));
    case Kind::Str:
        *static_cast<FString*>(to) = *static_cast<const FString*>(from);
        return;
    case Kind::Array:
        return copy_array(target_of<UProperty>(property), *static_cast<FScriptArray*>(to),
                          *static_cast<const FScriptArray*>(from));
    case Kind::Struct:
        return copy_struct(target_of<UStruct>(property), to, from);
    default:
        std::memcpy(to, from, to_size(property->ElementSize));
    }
}

void copy_whole(const UProperty* property, void* to, const void* from) {
    for (int i = 0; i < property->ArrayDim; ++i) {
        copy_value(property, property->element(to, i), property->element(from, i));
    }
}

void clear_value(const UProperty* property, void* value) {
    switch (property->kind()) {
    case Kind::Bool:
        return write_bool(property, value, false);
    case Kind::Array:
        resize_array(target_of<UProperty>(property), *static_cast<FScriptArray*>(value), 0);
        [[fallthrough]];
    case Kind::Str:
        static_cast<FScriptArray*>(value)->release();
        break;
    case Kind::Struct:
        destroy_struct(target_of<UStruct>(property), value);
        break;
    default:
        break;
    }
    std::memset(value, 0, to_size(property->ElementSize));
}

void clear_whole(const UProperty* property, void* value) {
    for (int i = 0; i < property->ArrayDim; ++i) {
        clear_value(property, property->element(value, i));
    }
}

void destroy_struct(const UStruct* type, void* value) {
    for (const UProperty* member = type->ConstructorLink; member != nullptr;
         member = member->ConstructorLinkNext) {
        clear_whole(member, member->in(value));
    }
}

void resize_array(const UProperty* inner, FScriptArray& array, int count) {
    for (int i = count; i < array.Num && owns_memory(inner); ++i) {
        clear_value(inner, inner->element(array.Data, i));
    }
    if (count > array.Num) {
        array.reserve(count, inner->ElementSize);
        std::memset(inner->element(array.Data, array.Num), 0,
                    to_size(count - array.Num) * to_size(inner->ElementSize));
    }
    array.Num = count;
}

void* interface_address(UObject* object, const UClass* interface) {
    for (const UStruct* type = object->Class; type != nullptr; type = type->SuperField) {
        for (const FImplementedInterface& entry : static_cast<const UClass*>(type)->Interfaces) {
            if (entry.Class->is_child_of(interface)) {
                return at(object, entry.PointerProperty != nullptr ? entry.PointerProperty->Offset : 0);
            }
        }
    }
    return nullptr;
}

void install_interface_vtables(UObject* object) {
    for (const FImplementedInterface& entry : object->Class->Interfaces) {
        if (const UProperty* pointer = entry.PointerProperty) {
            const void*& vptr = *at<const void*>(object, pointer->Offset);
            vptr = vptr != nullptr ? vptr : unimplemented_interface.slots;
        }
    }
}

} // namespace sandbox::ue3
