#include "ue4/engine/object_array.hpp"

#include <cstdlib>
#include <vector>

namespace sandbox {

Immortal<FUObjectArray> GUObjectArray;

std::int32_t GReachableObjectFlag = stock::unreachable_flag_moves ? 1 : 0;
std::int32_t GMaybeUnreachableObjectFlag = 4;
std::int32_t GUnreachableObjectFlag = 2;

namespace {

constexpr int max_chunks = 33;
constexpr int first_serial_number = 1000;

Immortal<std::vector<bool>> root_list; // By index, under the array's lock.

TArray<std::int32_t>& free_slots() {
    static Immortal<TArray<std::int32_t>> elsewhere;
    return has_array_of_free_slots
               ? *at<TArray<std::int32_t>>(&GUObjectArray.value, offsetof(FUObjectArray, ObjAvailableList))
               : elsewhere.value;
}

void open_array(FUObjectArray& array) {
    constexpr int capacity = max_chunks * items_per_chunk;
    array.ObjLastNonGCIndex = -1;
    array.OpenForDisregardForGC = true;
    array.SerialNumberCounter = first_serial_number;
    if constexpr (stock::table_has_chunks) {
        object_table().Objects() = FMemory::MallocZeroed(max_chunks * sizeof(void*));
        object_table().MaxChunks() = max_chunks;
    } else { // Outside GMalloc, so that its pages cost nothing until they are used.
        object_table().Objects() = std::calloc(capacity, sizeof(FUObjectItem));
    }
    object_table().MaxElements() = capacity;
}

// Backwards, because a listener may remove itself.
void notify(const TArray<FUObjectListener*>& listeners, const UObject* object) {
    for (int i = listeners.Num - 1; i >= 0; --i) {
        listeners[i]->vptr[abi_slot(1)](listeners[i], object, object->InternalIndex);
    }
}

void take_index(UObject* object) {
    FUObjectArray& array = GUObjectArray.value;
    const ScopeLock lock(array.ObjObjectsCritical);
    const ObjectTable& items = object_table();
    if (items.Objects() == nullptr) {
        open_array(array);
    }
    TArray<std::int32_t>& available = free_slots();
    const int index = available.Num > 0 ? available[--available.Num] : items.NumElements();
    if (index == items.MaxElements()) {
        fatal("too many objects");
    }
    if (stock::table_has_chunks && index == items.NumChunks() * items_per_chunk) {
        static_cast<void**>(items.Objects())[items.NumChunks()] =
            FMemory::MallocZeroed(items_per_chunk * sizeof(FUObjectItem));
        ++items.NumChunks();
    }
    object->InternalIndex = index;
    item_at(index).Flags = array.OpenForDisregardForGC ? 0 : GReachableObjectFlag;
    item_at(index).Object = object;
    if (index == items.NumElements()) {
        __atomic_store_n(&items.NumElements(), index + 1, __ATOMIC_RELEASE);
    }
}

} // namespace

bool is_live_object(const void* pointer) {
    if (live_block_size(pointer) < sizeof(UObject)) {
        return false;
    }
    const int index = static_cast<const UObject*>(pointer)->InternalIndex;
    return index >= 0 && index < object_table().NumElements() && item_at(index).Object == pointer;
}

// Listeners run on the creating thread, outside the array's lock.
void allocate_index(UObject* object) {
    take_index(object);
    notify(GUObjectArray->UObjectCreateListeners, object);
}

void free_index(UObject* object) {
    notify(GUObjectArray->UObjectDeleteListeners, object);
    const ScopeLock lock(GUObjectArray->ObjObjectsCritical);
    item_of(object) = {};
    free_slots().add(object->InternalIndex);
}

void close_permanent_range() {
    FUObjectArray& array = GUObjectArray.value;
    array.ObjFirstGCIndex = array.MaxObjectsNotConsideredByGC = object_table().NumElements();
    array.ObjLastNonGCIndex = array.ObjFirstGCIndex - 1;
    array.OpenForDisregardForGC = false;
    free_slots().reserve(1024, sizeof(std::int32_t));
}

void mark_as_garbage(UObject* object) {
    set_rooted(object, false);
    item_of(object).Flags |= Internal_Garbage;
    if constexpr (stock::garbage_is_mirrored) {
        object->ObjectFlags |= stock::garbage_flag;
    }
}

void set_rooted(const UObject* object, bool rooted) {
    std::int32_t& flags = item_of(object).Flags;
    flags = rooted ? flags | Internal_RootSet : flags & ~Internal_RootSet;
    if constexpr (stock::has_root_list) {
        const ScopeLock lock(GUObjectArray->ObjObjectsCritical);
        root_list->resize(to_size(object_table().NumElements()));
        root_list.value[to_size(object->InternalIndex)] = rooted;
    }
}

bool is_root(int index) {
    if constexpr (stock::has_root_list) {
        return to_size(index) < root_list->size() && root_list.value[to_size(index)];
    }
    return (item_at(index).Flags & (Internal_RootSet | Internal_Native)) != 0;
}

FWeakObjectPtr FWeakObjectPtr::to(const UObject* object) {
    if (object == nullptr) {
        return {};
    }
    std::int32_t& serial = item_of(object).SerialNumber;
    if (serial == 0) {
        const std::int32_t fresh =
            __atomic_add_fetch(&GUObjectArray->SerialNumberCounter, 1, __ATOMIC_SEQ_CST);
        __sync_bool_compare_and_swap(&serial, 0, fresh);
    }
    return {object->InternalIndex, serial};
}

UObject* FWeakObjectPtr::get() const {
    if (ObjectSerialNumber == 0 || ObjectIndex < 0 || ObjectIndex >= object_table().NumElements()) {
        return nullptr;
    }
    const FUObjectItem& item = item_at(ObjectIndex);
    const bool dead = (item.Flags & (Internal_Garbage | unreachable_flag())) != 0;
    return item.SerialNumber == ObjectSerialNumber && !dead ? item.Object : nullptr;
}

} // namespace sandbox
