// The name hash table, by which objects are found.
#include "ue4/engine/players.hpp"
#include "ue4/engine/reflection.hpp"

#include <unordered_map>

namespace sandbox {
namespace {

constexpr auto object_vtable = object_virtuals();

struct PathKey {
    const UObject* outer;
    FName name;

    bool operator==(const PathKey&) const = default;
};

struct PathHash {
    std::size_t operator()(const PathKey& key) const noexcept {
        return reinterpret_cast<std::size_t>(key.outer) * 31 + hash_of(key.name);
    }
};

ReadWriteLock paths_lock;

auto& objects_by_path() {
    static auto& table = *new std::unordered_map<PathKey, UObject*, PathHash>;
    return table;
}

} // namespace

void object_destruct(UObject* /*self*/) {}

std::int32_t object_callspace(UObject* /*self*/, UFunction* function, FFrame* /*stack*/) {
    const bool is_sent = (function->FunctionFlags & FUNC_NetMulticast) != 0 && is_dedicated_server();
    return is_sent ? Callspace::Local | Callspace::Remote : Callspace::Local;
}

bool object_call_remote(UObject* /*self*/, UFunction* /*function*/, void* /*parms*/, FOutParmRec* /*outs*/,
                        FFrame* /*stack*/) {
    ++multicasts_sent();
    return true;
}

std::int32_t& multicasts_sent() {
    static std::int32_t count = 0;
    return count;
}

void construct_object(const FObjectInitializer& initializer) {
    initializer.Obj->vptr = object_vtable.slots;
}

void register_object(UObject* object, UClass* type, UObject* outer, FName name, std::uint32_t flags) {
    object->ObjectFlags = flags;
    object->ClassPrivate = type;
    object->NamePrivate = name;
    object->OuterPrivate = outer;
    {
        const ScopeLock lock(paths_lock);
        objects_by_path()[{outer, name}] = object;
    }
    allocate_index(object);
}

void forget_path(UObject* object) {
    if (find_child(object->OuterPrivate, object->NamePrivate) != object) {
        fatal("an object is not in the name hash table under its name and outer");
    }
    const ScopeLock lock(paths_lock);
    objects_by_path().erase({object->OuterPrivate, object->NamePrivate});
}

void rename_object(UObject* object, FName name) {
    forget_path(object);
    object->NamePrivate = name;
    const ScopeLock lock(paths_lock);
    objects_by_path()[{object->OuterPrivate, name}] = object;
}

UObject* find_child(const UObject* outer, FName name) {
    const ScopeLock lock(paths_lock);
    const auto found = objects_by_path().find({outer, name});
    return found != objects_by_path().end() ? found->second : nullptr;
}

UObject* find_by_path(std::string_view path) {
    UObject* object = nullptr;
    for (;;) {
        const std::size_t separator = path.find_first_of(".:");
        object = find_child(object, make_name(path.substr(0, separator), FindName::Find));
        if (object == nullptr || separator == std::string_view::npos) {
            return object;
        }
        path.remove_prefix(separator + 1);
    }
}

FString path_of(const UObject* object) {
    const UObject* outer = object->OuterPrivate;
    FString path;
    if (outer != nullptr) {
        path = path_of(outer);
        const bool inside_asset =
            outer->OuterPrivate != nullptr && outer->OuterPrivate->OuterPrivate == nullptr;
        path.append(inside_asset ? u":" : u".");
    }
    path.append(to_string(object->NamePrivate).view());
    return path;
}

UObject* find_or_add_package(std::string_view path) {
    UObject* existing = find_by_path(path);
    return existing != nullptr ? existing
                               : new_object(require<UClass>("/Script/CoreUObject.Package"), nullptr,
                                            make_name(path), RF_Public);
}

UObject* require_object(std::string_view path) {
    UObject* object = find_by_path(path);
    if (object == nullptr) {
        fatal("%.*s is missing", static_cast<int>(path.size()), path.data());
    }
    return object;
}

// The Blueprint compiler makes it the class's first property.
FProperty* ubergraph_frame_property(const UClass* type) {
    static const FName name = make_name("UberGraphFrame");
    FProperty* first = first_property(type);
    const bool is_pointer = first != nullptr && first->NamePrivate == name && first->ElementSize >= 8 &&
                            first->is_a(CASTCLASS_FStructProperty) &&
                            struct_of(first)->PropertyLink == nullptr;
    return is_pointer ? first : nullptr;
}

const UFunction* ubergraph_of(const UClass* type) {
    if (ubergraph_frame_property(type) == nullptr) {
        return nullptr;
    }
    const UField* child = type->Children;
    while (child != nullptr &&
           (!has_cast_flag(child, CASTCLASS_UFunction) ||
            (static_cast<const UFunction*>(child)->FunctionFlags & FUNC_UbergraphFunction) == 0)) {
        child = child->Next;
    }
    return static_cast<const UFunction*>(child);
}

} // namespace sandbox
