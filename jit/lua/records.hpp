#pragma once

// The records that thunks share with the Lua layer, which makes and owns them.

#include "engine/layout.hpp"
#include "jit/engine/call_record.hpp"
#include "jit/lua/address_table.hpp"
#include "jit/lua/layout.hpp"
#include "jit/x64/code.hpp"
#include "plan/types.hpp"

namespace uthunk::jit {

using LuaFunction = int (*)(lua_State*);

// The user values of references. An object's has only the first.
namespace link {
inline constexpr int children = 1; // its first field that has a reference, or a table of its elements'
inline constexpr int keeper = 2;   // what keeps its `stamp`, and whatever it lies in, in memory
inline constexpr int sibling = 3;  // the next field that has a reference, or the next proxy
inline constexpr int in_object = 1;
inline constexpr int in_view = 3;
} // namespace link

// Tells a field from the others of its struct, object or call.
constexpr std::uint64_t key_of(plan::Place place) {
    return std::uint64_t{static_cast<std::uint32_t>(place.pointer_offset + 1)} << 32 | place.offset;
}

// The payload of an object reference.
struct ObjectRef {
    engine::Handle handle;
    const AddressTable* members = nullptr; // valid while the object exists
    int anchor = 0;                        // in the registry
};

enum class Root : std::uint8_t { object, owned, hook };

// The payload of a struct or container reference, or of an `args` proxy. `data` may be used only while *stamp
// is `expected`.
struct ViewRef {
    std::byte* data = nullptr; // in a proxy, the HookCall
    const std::int32_t* stamp = nullptr;
    std::int32_t expected = 0;
    std::int32_t own_stamp = 0; // in a proxy: equals `expected` while its hook runs, then moves on
    const AddressTable* members = nullptr;
    const plan::Struct* type = nullptr; // null in a proxy
    void* owner = nullptr;              // the engine object, or Lua's record of what it owns
    std::uint64_t key = 0;              // of a field's place, or an element's index or slot
    Root root = Root::object;
};

// What a key means for one class or struct. With neither code nor a constant, the generic path answers.
struct Member {
    const void* get = nullptr;
    const void* set = nullptr;
    lua_layout::Value constant;
    std::int32_t declarer = 0; // the serial number of the type that declares a property
};

// Converts between Lua tables and one struct type, or the arrays of one element type.
struct TableCodec {
    // Returns false, with `data` valid but half written, for anything that needs a coercion or an error.
    bool (*read)(lua_State*, const void* table, std::byte* data, const plan::Type*) = nullptr;
    void (*push)(lua_State*, const std::byte* data, const plan::Type*) = nullptr;
};

struct StructCodec : TableCodec {
    const plan::Struct* type = nullptr;
    const void* metatable = nullptr;     // of its tables that carry nothing hidden
    const void* methods = nullptr;       // a table that never changes, for keys that are no field. Or null
    std::vector<lua_layout::Value> keys; // one for each field
    AddressTable field_numbers; // from a key, in any spelling seen so far, to its field's index plus one
};

// The elements of an array, as a helper hands them to its codec.
struct ElementRange {
    std::byte* first;
    std::byte* end;
};

// What thunks call for a kind whose conversion is a routine.
struct KindRoutines {
    void (*push)(lua_State*, const std::byte* value) = nullptr;
    bool (*store_text)(const void* slot, std::byte* value) = nullptr; // for the family of texts
    void (*store_object)(void* object, std::byte* value) = nullptr;   // for that of references
};

// What thunks ask of the Lua layer. Those that a reader calls never raise, and run no Lua.
struct LuaHelpers {
    LuaFunction call_generically;
    LuaFunction index_object;
    LuaFunction assign_object;
    LuaFunction index_view;
    LuaFunction assign_view;
    LuaFunction trace_error;
    void (*reserve_stack)(lua_State*, int slots);
    bool (*can_run_on)(const plan::Function&, void* object);

    // The generic path's steps for one parameter.
    void (*store_argument)(lua_State*, const plan::Function*, std::size_t index, std::byte* block);
    void (*push_copy)(lua_State*, const plan::Type*, const std::byte* value);
    // Raises only for a function with target_params.
    void (*prepare_call)(lua_State*, const plan::Function*, void* self, const std::byte* block);

    void (*push_object)(lua_State*, void* object);
    void (*push_name)(lua_State*, const std::byte* name);
    KindRoutines (*routines_of)(plan::Kind); // while a thunk is being made
    // For the strings that is_recycled() names.
    bool (*store_argument_string)(const void* slot, std::byte* value);
    void (*recycle_string)(void* string);

    void (*new_table)(lua_State*, const StructCodec*, const std::byte* data, const plan::Type*);
    // For a key too long for Lua to intern. 0 if it is no field's.
    std::size_t (*field_number)(const StructCodec*, const void* long_string);
    void (*raw_set)(lua_State*, int table);
    // Returns false for a metatable that only the generic path can deal with.
    bool (*apply_metatable)(lua_State*, const void* table, std::byte* data, const plan::Type*);
    // For structs that are more than bytes.
    bool (*copy_from_view)(const ViewRef*, std::byte* data, const plan::Type*);
    void (*copy_to_view)(lua_State*, const ViewRef*, const std::byte* data, const plan::Type*);

    void (*new_sequence)(lua_State*, const std::byte* array, const plan::Type*, ElementRange*);
    void (*raw_set_at)(lua_State*, int table, long long index);
    // Gives the array the table's length.
    bool (*size_array)(lua_State*, const void* table, std::byte* array, const plan::Type*, ElementRange*);
    // Copies an entry that is not in the table's array part into `slot`.
    void (*fetch_entry)(lua_State*, const void* table, long long index, lua_layout::Value* slot);

    void (*initialize)(const plan::Type&, std::byte* value);
    void (*destroy)(const plan::Type&, std::byte* value);
    void (*release)(void* memory);
    void (*destroy_params)(const void* plan, void* block);
    // Stands in for the engine in a thunk that is being verified.
    void (*verify_arguments)(lua_State*, void* verification, std::byte* block);
    int (*protected_call)(lua_State*, int arguments, int results, int handler, std::intptr_t,
                          int (*)(lua_State*, int, std::intptr_t));
    const TableCodec* (*codec_of)(lua_State*, const plan::Type&); // one that is already made
};

inline constexpr std::int32_t max_container_bytes = 256 << 20;

// One Lua state, as thunks see it.
struct LuaWorld {
    lua_State* main_thread = nullptr;
    Abi abi = host_abi;
    const engine::Layout* layout = nullptr;
    const LuaHelpers* helpers = nullptr;
    const void* object_metatable = nullptr;
    const void* view_metatable = nullptr;

    // Integers keep their low bits, and a struct's table counts only by the fields that it names itself.
    bool has_loose_values = false;

    // By the object's index. An entry may be null, or refer to an earlier object of that slot.
    struct Objects {
        ObjectRef** references = nullptr;
        std::uint32_t count = 0;
    } objects;

    // What the containers of the value being converted may still take, in bytes.
    std::int64_t container_budget = 0;

    // Both hold an FName as the complement of its bits, which is never zero.
    AddressTable names_by_string;
    AddressTable strings_by_name;
};

} // namespace uthunk::jit
