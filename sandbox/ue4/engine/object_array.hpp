#pragma once

#include "ue4/engine/object.hpp"

namespace sandbox {

enum EInternalObjectFlags : std::int32_t {
    Internal_Garbage = 1 << stock::garbage_bit, // At first PendingKill.
    Internal_Native = 1 << 25,
    Internal_RootSet = 1 << 30,
};

// In 5.4 these three take turns at the item's lowest bits, and each item that can be collected has one of
// them. Elsewhere an object is reachable unless it has bit 28.
extern std::int32_t GReachableObjectFlag;
extern std::int32_t GMaybeUnreachableObjectFlag;
extern std::int32_t GUnreachableObjectFlag;

inline std::int32_t unreachable_flag() {
    return stock::unreachable_flag_moves ? GUnreachableObjectFlag : 1 << 28;
}

struct ItemWithObjectFirst {
    UObject* Object;
    std::int32_t Flags;
    [[no_unique_address]] MemberIf<stock::items_have_clusters, std::int32_t, 1> ClusterRootIndex;
    std::int32_t SerialNumber; // 0 until a weak pointer needs one.
    [[no_unique_address]] MemberIf<stock::items_have_clusters, std::int32_t, 2> RefCount;
};

struct ItemWithFlagsFirst {
    std::int32_t RefCount; // With Flags, the engine's one 64-bit word.
    std::int32_t Flags;
    UObject* Object;
    std::int32_t SerialNumber;
    std::int32_t ClusterRootIndex;
};

struct FUObjectItem
    : std::conditional_t<stock::item_flags_come_first, ItemWithFlagsFirst, ItemWithObjectFirst> {
    [[no_unique_address]] Gap<stock::item_growth, 3> StatID;
};
static_assert(sizeof(FUObjectItem) == (stock::items_have_clusters ? 0x18 : 0x10) + stock::item_growth);

constexpr TableOrder table_order = !stock::table_has_chunks
                                       ? TableOrder{.max_elements = 8, .num_elements = 0xC}
                                   : stock::build.reorders_table ? stock::build.table
                                   : stock::table_comes_first    ? TableOrder{0, 0x18, 0xC, 8, 0x14, 0x10}
                                                                 : TableOrder{};

// Before 4.20 it has just the first three, and points to the items themselves.
struct ObjectTable {
    std::uint64_t words[stock::table_has_chunks ? 4 : 2];

    [[nodiscard]] void*& Objects() const { return *at<void*>(this, table_order.objects); }
    [[nodiscard]] std::int32_t& MaxElements() const {
        return *at<std::int32_t>(this, table_order.max_elements);
    }
    [[nodiscard]] std::int32_t& NumElements() const {
        return *at<std::int32_t>(this, table_order.num_elements);
    }
    [[nodiscard]] std::int32_t& MaxChunks() const { return *at<std::int32_t>(this, table_order.max_chunks); }
    [[nodiscard]] std::int32_t& NumChunks() const { return *at<std::int32_t>(this, table_order.num_chunks); }
};

struct FUObjectListener {
    using Notify = void (*)(FUObjectListener*, const UObject*, std::int32_t index);
    const Notify* vptr;
};

// Where there is no room for an array of free slots, the engine has a list of another kind.
constexpr int room_for_free_slots = stock::offset::create_listeners - 0x38 - int{sizeof(ObjectTable)};
constexpr bool has_array_of_free_slots = room_for_free_slots >= 0x10;

struct FUObjectArray {
    [[no_unique_address]] MemberIf<stock::table_comes_first, ObjectTable, 1> EarlyObjObjects;
    std::int32_t ObjFirstGCIndex;
    std::int32_t ObjLastNonGCIndex;
    std::int32_t MaxObjectsNotConsideredByGC;
    bool OpenForDisregardForGC;
    [[no_unique_address]] MemberIf<!stock::table_comes_first, ObjectTable, 2> LateObjObjects;
    CriticalSection ObjObjectsCritical;
    [[no_unique_address]] MemberIf<has_array_of_free_slots, TArray<std::int32_t>, 3> ObjAvailableList;
    [[no_unique_address]] Gap<room_for_free_slots - (has_array_of_free_slots ? 0x10 : 0), 4>
        RestOfAvailableList;
    TArray<FUObjectListener*> UObjectCreateListeners;
    [[no_unique_address]] Gap<stock::table_comes_first ? sizeof(CriticalSection) : 0, 5>
        CreateListenersCritical;
    TArray<FUObjectListener*> UObjectDeleteListeners;
    CriticalSection UObjectDeleteListenersCritical;
    std::int32_t SerialNumberCounter;
};
static_assert(offsetof(FUObjectArray, UObjectCreateListeners) == stock::offset::create_listeners &&
              offsetof(FUObjectArray, SerialNumberCounter) == stock::offset::serial_counter);

extern Immortal<FUObjectArray> GUObjectArray;

constexpr int table_offset = stock::table_comes_first ? 0 : 0x10;
constexpr int items_per_chunk = stock::since(4, 21) ? 0x10000 : 65 * 1024;

inline const ObjectTable& object_table() {
    return *at<ObjectTable>(&GUObjectArray.value, table_offset);
}

inline FUObjectItem& item_at(int index) {
    const auto position = static_cast<unsigned>(index);
    if constexpr (!stock::table_has_chunks) {
        return static_cast<FUObjectItem*>(object_table().Objects())[position];
    }
    return static_cast<FUObjectItem**>(
        object_table().Objects())[position / items_per_chunk][position % items_per_chunk];
}

inline FUObjectItem& item_of(const UObject* object) {
    return item_at(object->InternalIndex);
}

inline bool is_garbage(const UObject* object) {
    if constexpr (stock::garbage_is_mirrored) {
        return (object->ObjectFlags & stock::garbage_flag) != 0;
    }
    return (item_of(object).Flags & Internal_Garbage) != 0;
}

inline bool is_valid(const UObject* object) {
    return object != nullptr && !is_garbage(object);
}

// Start-up objects are never collected.
inline bool is_permanent(const UObject* object) {
    return object->InternalIndex <= GUObjectArray->ObjLastNonGCIndex;
}

bool is_live_object(const void* pointer); // Safe on any pointer.
void allocate_index(UObject* object);
void free_index(UObject* object);
void close_permanent_range();
void mark_as_garbage(UObject* object);
void set_rooted(const UObject* object, bool rooted);
bool is_root(int index); // From 5.4 the engine's own list decides, whatever the item's flags say.

struct FWeakObjectPtr {
    std::int32_t ObjectIndex = 0;
    std::int32_t ObjectSerialNumber = 0;

    static FWeakObjectPtr to(const UObject* object);
    [[nodiscard]] UObject* get() const;
    bool operator==(const FWeakObjectPtr&) const = default;
};

} // namespace sandbox
