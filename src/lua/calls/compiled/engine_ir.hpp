#pragma once

// The engine's objects, values and functions as the compiler's IR. Each part does what the thunks do, with
// the same checks. One that returns nothing leaves the instruction to Lua, and has emitted only guards and
// branches.

#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/translator.hpp"
#include "lua/core/member_tables.hpp"

namespace uthunk::lua {

namespace ir = jit::compiler;

// What code can be specialised on in a reference, in one word.
struct ReferenceShape {
    static ReferenceShape from(const void* word);
    [[nodiscard]] const void* word() const;

    const MemberTable* members = nullptr; // of an object, a struct or a hook's args
    const plan::Type* element = nullptr;  // of an array
    bool moves = false;
};

class EngineIr {
public:
    // A value in the engine's memory.
    struct Place {
        const plan::Type& type;
        ir::Ref address;
        // What a reference to it would be made from.
        ir::Value holder = {};
        ir::Ref type_address = ir::Ref::none;
        ir::Ref key = ir::Ref::none;
        std::optional<jit::Root> root = std::nullopt; // unless only the holder knows
        bool is_in_object = false;                    // the holder is the object itself
    };

    // Stores that have been prepared, so that all the guards of a conversion come before its first effect.
    struct Write {
        ir::Width width;
        std::int64_t offset;
        ir::Ref value;
        std::uint8_t kept_bits = 0; // of a byte that bools share
    };

    struct Conversion {
        std::vector<Write> writes;
        ir::Ref present = ir::Ref::none; // the value that is written over, or none for zeros
        bool may_replace_whole = false;  // and not just fill in fields
        bool replaces_for_certain = false;
        ir::Ref source = ir::Ref::none; // the memory of a reference that it copies
    };

    explicit EngineIr(ir::Translator& translator);

    // members.cpp
    bool index(ir::Call& call, jit::Subject subject);
    bool assign(ir::Call& call, jit::Subject subject);
    bool index_copy(ir::Call& call, const jit::StructCodec& codec);
    bool find_operators(ir::Call& call);

    // objects.cpp
    // Branches. It may be destroyed.
    bool is_object(ir::Value value);
    // The same for a value that no instruction has read, and of which nothing has been seen.
    bool is_any_object(ir::Value value);
    // Guards that the reference is to a live object, and gives that.
    ir::Ref live_object(ir::Value reference);
    ir::Condition is_alive(ir::Value reference);
    void guard_class(ir::Value reference, const plan::ClassTest& test);
    bool call_method(ir::Call& call, std::string_view name);

    // arrays.cpp
    bool index_array(ir::Call& call);
    bool assign_element(ir::Call& call);
    bool measure_array(ir::Call& call);

    // engine_calls.cpp
    bool call_function(ir::Call& call, const plan::Function& function, jit::CallRecord& record);

    // reading.cpp
    ir::Value object_at(ir::Ref address);
    // As push_copy(), for memory that stays as it is until the next instruction starts.
    ir::Value copy_soon(const plan::Type& type, ir::Ref address);
    ir::Value settle(ir::Value copy);
    // As push_live().
    std::optional<ir::Value> read(const Place& place);
    ir::Value read_name(ir::Ref address);

    // writing.cpp
    bool convert(const plan::Type& type, ir::Value value, std::int64_t offset, Conversion& conversion);
    void write_zeros(const plan::Type& type, Conversion& conversion);
    void write(const Conversion& conversion, ir::Ref address, ir::Memory memory);
    // As an assignment does.
    bool write(const Place& place, ir::Value value);

    // references.cpp
    ir::Value refer_to(const Place& place);
    // What an unmade reference stands for.
    std::optional<Place> place_of(ir::Value reference);
    // The table of an unmade `args`, which is its recipe's detail, or null.
    const MemberTable* members_of_args(ir::Value value);

private:
    struct Holder;
    struct Array;

    // members.cpp
    std::optional<Holder> open(ir::Value value, jit::Subject subject);
    std::optional<Holder> open_struct(ir::Value value);
    std::optional<ReferenceShape> choose_shape(ir::Value value);
    bool is_absent(const Holder& object, const TString* key);
    std::optional<Place> find_field(const Holder& holder, const TString* key, ir::Value& other);
    std::optional<ir::Ref> struct_memory(ir::Value value, const plan::Struct& type);

    // objects.cpp
    ir::Ref members_of_object(ir::Value reference);
    [[nodiscard]] const MemberTable* known_class(ir::Value reference);
    ir::Ref class_test(ir::Value reference, const plan::ClassTest& test, const char* cause);
    bool call_is_a(ir::Call& call);

    // arrays.cpp
    std::optional<Array> open_array(ir::Value value);
    Place element_at(const Array& array, ir::Ref index);

    // reading.cpp
    ir::Value read_number_or_bool(const plan::Type& type, ir::Ref address);
    ir::Value copy_now(const plan::Type& type, ir::Ref address);
    ir::Value unmade_table(const plan::Struct& type, ir::Ref address);

    // writing.cpp
    bool convert_object(const plan::Type& type, ir::Value value, std::int64_t offset, Conversion& conversion);
    bool convert_name(ir::Value value, std::int64_t offset, Conversion& conversion);
    bool convert_struct(const plan::Type& type, ir::Value value, std::int64_t offset, Conversion& conversion);
    bool convert_fields(const plan::Struct& type, ir::Value table, std::int64_t offset,
                        Conversion& conversion);
    bool convert_real_table(const plan::Type& type, ir::Value table, std::int64_t offset,
                            Conversion& conversion);
    void copy_bytes(const plan::Type& type, ir::Ref source, std::int64_t offset, Conversion& conversion);

    // engine_calls.cpp
    bool is_nil_argument(ir::Value value);
    std::optional<ir::Ref> struct_to_fill(ir::Value value, const plan::Struct& type);

    // references.cpp
    bool guard_no_reference(const Place& place);
    bool release_references(const Place& place, const Conversion& conversion);

    ir::Value word(ir::Ref ref) { return t.value_of(ir::Type::integer, ref); }

    ir::Translator& t; // NOLINT(readability-identifier-naming): as in the intrinsics
    State& state_;
    const engine::Layout& layout_;
};

// A struct of numbers, bools and such structs, and with `may_hold_names` of names too.
bool is_simple_struct(const plan::Struct& type, bool may_hold_names);
ir::Width width_of(const plan::Type& type);

inline constexpr int object_payload = jit::lua_layout::userdata_payload(jit::link::in_object);
inline constexpr int view_payload = jit::lua_layout::userdata_payload(jit::link::in_view);

// A pointer that a recipe's function has got as an integer.
template <class T>
T* pointer_at(lua_State* L, int index) {
    return reinterpret_cast<T*>(lua_tointeger(L, index));
}

} // namespace uthunk::lua
