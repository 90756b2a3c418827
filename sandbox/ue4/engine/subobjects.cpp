#include "ue4/engine/subobjects.hpp"

#include "ue4/engine/construction.hpp"
#include "ue4/engine/place.hpp"

#include <unordered_map>

namespace sandbox {
namespace {

struct SubobjectClass {
    FName name;
    UClass* type;
};

struct Subobjects {
    ReadWriteLock lock{}; // Other threads make objects too.
    std::unordered_map<const UObject*, std::vector<FWeakObjectPtr>> by_owner;
    std::unordered_map<const UObject*, std::vector<SubobjectClass>> classes;
};

Subobjects& all_subobjects() {
    static auto& table = *new Subobjects;
    return table;
}

std::vector<UObject*> subobjects_of(const UObject* owner) {
    std::vector<UObject*> parts;
    const ScopeLock lock(all_subobjects().lock);
    if (const auto found = all_subobjects().by_owner.find(owner); found != all_subobjects().by_owner.end()) {
        for (const FWeakObjectPtr& part : found->second) {
            if (part.get() != nullptr) {
                parts.push_back(part.get());
            }
        }
    }
    return parts;
}

UObject* make_subobject(UObject* owner, UClass* type, FName name, UObject* pattern) {
    const bool is_template = (owner->ObjectFlags & (RF_ClassDefaultObject | RF_ArchetypeObject)) != 0;
    const std::uint32_t flags = RF_DefaultSubObject | (is_template ? RF_Public | RF_ArchetypeObject : 0U);
    UObject* part = new_object(type, owner, name, flags, pattern);
    const FWeakObjectPtr weak = FWeakObjectPtr::to(part);
    const ScopeLock lock(all_subobjects().lock);
    all_subobjects().by_owner[owner].push_back(weak);
    return part;
}

UClass* class_of_subobject(const UObject* owner, const UObject* pattern) {
    if ((owner->ObjectFlags & RF_ClassDefaultObject) != 0) {
        const auto& classes = all_subobjects().classes;
        if (const auto found = classes.find(owner->ClassPrivate); found != classes.end()) {
            for (const auto& [name, type] : found->second) {
                if (name == pattern->NamePrivate) {
                    return type;
                }
            }
        }
    }
    return pattern->ClassPrivate;
}

// The archetype, and then the default objects that the constructors have copied from.
std::vector<const UObject*> sources_of(const UObject* object, const UObject* archetype) {
    std::vector<const UObject*> sources(archetype != nullptr ? 1 : 0, archetype);
    for (const UStruct* type = object->ClassPrivate; type != nullptr; type = type->SuperStruct) {
        if (const UObject* defaults = static_cast<const UClass*>(type)->ClassDefaultObject) {
            sources.push_back(defaults);
        }
    }
    return sources;
}

using Redirections = std::unordered_map<const UObject*, UObject*>;

void redirect(Place place, const Redirections& redirections) {
    if (place.is(Kind::Object)) {
        if (const auto found = redirections.find(*at<UObject*>(place.address, 0));
            found != redirections.end()) {
            place.set_object(found->second);
        }
    }
    for (int i = 0; i < place.count(); ++i) {
        redirect(place.item(i), redirections);
    }
}

void redirect_members(UObject* object, const Redirections& redirections) {
    for (const FProperty* member = object->ClassPrivate->RefLink; member != nullptr;
         member = member->NextRef) {
        redirect({member, member->in(object)}, redirections);
    }
}

} // namespace

UObject* add_default_subobject(UObject* owner, UClass* type, FName name) {
    UObject* existing = find_child(owner, name);
    return existing != nullptr ? existing : make_subobject(owner, type, name, nullptr);
}

void set_default_subobject_class(const UClass* owner, FName name, UClass* type) {
    all_subobjects().classes[owner].push_back({name, type});
}

void instance_subobjects(UObject* object, const UObject* archetype) {
    const UObject* source = archetype;
    for (const UStruct* type = object->ClassPrivate; source == nullptr && type != nullptr;
         type = type->SuperStruct) {
        source = static_cast<const UClass*>(type)->ClassDefaultObject;
    }
    for (UObject* pattern : subobjects_of(source)) {
        UClass* type = class_of_subobject(object, pattern);
        make_subobject(object, type, pattern->NamePrivate,
                       type->is_child_of(pattern->ClassPrivate) ? pattern : nullptr);
    }
    adopt_subobjects(object, archetype);
}

void adopt_subobjects(UObject* object, const UObject* archetype) {
    const std::vector<UObject*> parts = subobjects_of(object);
    if (parts.empty()) {
        return;
    }
    const std::vector<const UObject*> sources = sources_of(object, archetype);
    Redirections redirections;
    for (const UObject* source : sources) {
        for (const UObject* part : subobjects_of(source)) {
            redirections[part] = find_child(object, part->NamePrivate);
        }
    }
    redirect_members(object, redirections);
    for (const UObject* source : sources) {
        redirections[source] = object;
    }
    for (UObject* part : parts) {
        redirect_members(part, redirections);
    }
}

void forget_subobjects(const UObject* object) {
    const ScopeLock lock(all_subobjects().lock);
    all_subobjects().by_owner.erase(object);
    all_subobjects().classes.erase(object);
}

} // namespace sandbox
