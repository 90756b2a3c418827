#include "ue4/oracle/catalog.hpp"

#include "ue4/engine/reflection.hpp"

#include <unordered_map>

namespace sandbox {
namespace {

constexpr std::size_t reflection_objects_per_class = 16;

struct Implementer : UObject {
    std::int64_t Unreflected[2];
    const ObjectSlot* InterfaceVptr;
};

constexpr auto stand_in_vtable = [] {
    VTable<ObjectSlot, 16> table;
    table.offset_to_top = -std::ptrdiff_t{offsetof(Implementer, InterfaceVptr)};
    return table;
}();

void construct_implementer(const FObjectInitializer& initializer) {
    construct_object(initializer);
    static_cast<Implementer*>(initializer.Obj)->InterfaceVptr = stand_in_vtable.slots;
}

struct Choices {
    std::vector<UObject*> instances;
    std::vector<UClass*> subclasses;
    UObject* implementer = nullptr;
};

class Catalog {
public:
    Catalog() {
        for (int i = 0; i < GUObjectArray->ObjFirstGCIndex; ++i) {
            add(item_at(i).Object);
        }
    }

    UObject* implementer(UClass* interface) {
        UObject*& object = by_class[interface].implementer;
        if (object == nullptr) {
            auto* existing = require<UClass>("/Script/Sandbox.SandboxObject");
            UClass* type = implements(existing, interface) ? existing : new_implementing_class(interface);
            object = new_object(type, require_object("/Engine/Transient"), {}, RF_Transient);
            set_rooted(object, true);
        }
        return object;
    }

    UClass* const root = require<UClass>("/Script/CoreUObject.Object");
    std::unordered_map<const UStruct*, Choices> by_class;

private:
    // The default objects of reflection classes are types that describe nothing, so real types stand in.
    void add(UObject* object) {
        const bool is_default = (object->ObjectFlags & RF_ClassDefaultObject) != 0;
        if (has_cast_flag(object, CASTCLASS_UField) == is_default) {
            return;
        }
        for (const UStruct* type = object->ClassPrivate; type != nullptr; type = type->SuperStruct) {
            std::vector<UObject*>& instances = by_class[type].instances;
            if (is_default || instances.size() < reflection_objects_per_class) {
                instances.push_back(object);
            }
        }
        if (has_cast_flag(object, CASTCLASS_UClass)) {
            auto* added = static_cast<UClass*>(object);
            for (const UStruct* type = added; type != nullptr; type = type->SuperStruct) {
                by_class[type].subclasses.push_back(added);
            }
            if ((added->ClassFlags & CLASS_Interface) != 0) {
                implementer(added);
            }
        }
    }

    UClass* new_implementing_class(UClass* interface) {
        UClass* type = new_class(require_object("/Script/Sandbox"),
                                 "SandboxImplementer" + std::to_string(++classes_made_), root);
        type->PropertiesSize = sizeof(Implementer);
        type->ClassConstructor = construct_implementer;
        type->Interfaces.add({interface, offsetof(Implementer, InterfaceVptr), false});
        set_rooted(type, true);
        set_rooted(interface, true);
        return type;
    }

    int classes_made_ = 0;
};

Catalog& catalog() {
    static auto& instance = *new Catalog;
    return instance;
}

} // namespace

void open_catalog() {
    catalog();
}

UObject* pick_instance(UClass* type, Random& random) {
    const std::vector<UObject*>& choices =
        catalog().by_class[type != nullptr ? type : catalog().root].instances;
    return choices.empty() && type != nullptr ? default_object(type) : random.pick(choices);
}

UClass* pick_subclass(UClass* type, Random& random) {
    const std::vector<UClass*>& choices =
        catalog().by_class[type != nullptr ? type : catalog().root].subclasses;
    return choices.empty() ? type : random.pick(choices);
}

UObject* implementer_of(UClass* interface) {
    return catalog().implementer(interface);
}

} // namespace sandbox
