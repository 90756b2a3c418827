#pragma once

// Lua's values and stack, as the compiler knows them at one point of the code.

#include "jit/compiler/lua_headers.hpp"

#include <array>
#include <bit>
#include <optional>
#include <vector>

namespace uthunk::jit::compiler {

struct Context;
struct Recipe;
struct Seen;

// The result of an operation of the IR.
enum class Ref : std::uint32_t { none };

constexpr std::size_t number_of(Ref ref) {
    return static_cast<std::size_t>(ref);
}

enum class Type : std::uint8_t {
    nil,
    is_false,
    is_true,
    integer,
    number,
    short_string,
    long_string,
    table,
    userdata,
    lua_function,
    light_function,
    c_closure,
    light_userdata,
    thread,
};

inline constexpr std::array<std::uint8_t, 14> tags_by_type{
    LUA_VNIL,         LUA_VFALSE,       LUA_VTRUE,          LUA_VNUMINT,        LUA_VNUMFLT,
    ctb(LUA_VSHRSTR), ctb(LUA_VLNGSTR), ctb(LUA_VTABLE),    ctb(LUA_VUSERDATA), ctb(LUA_VLCL),
    LUA_VLCF,         ctb(LUA_VCCL),    LUA_VLIGHTUSERDATA, ctb(LUA_VTHREAD)};

constexpr std::uint8_t tag_for(Type type) {
    return tags_by_type.at(static_cast<std::size_t>(type));
}

// Every variant of nil is `nil`.
constexpr Type type_for(std::int64_t tag) {
    std::size_t index = tags_by_type.size() - 1;
    while (index > 0 && tags_by_type.at(index) != tag) {
        --index;
    }
    return static_cast<Type>(index);
}

class Types {
public:
    constexpr Types() = default;
    constexpr Types(Type type) : bits_(1U << static_cast<unsigned>(type)) {}

    static constexpr Types all() { return Types((1U << tags_by_type.size()) - 1); }

    constexpr Types operator|(Types other) const { return Types(bits_ | other.bits_); }
    constexpr Types operator&(Types other) const { return Types(bits_ & other.bits_); }
    constexpr Types operator-(Types other) const { return Types(bits_ & ~other.bits_); }
    constexpr bool operator==(const Types&) const = default;

    [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
    [[nodiscard]] constexpr bool is_single() const { return std::has_single_bit(bits_); }
    [[nodiscard]] constexpr bool overlaps(Types other) const { return (bits_ & other.bits_) != 0; }
    [[nodiscard]] constexpr bool is_within(Types other) const { return (bits_ & ~other.bits_) == 0; }
    [[nodiscard]] constexpr Type first() const { return static_cast<Type>(std::countr_zero(bits_)); }
    [[nodiscard]] constexpr unsigned bits() const { return bits_; }

private:
    constexpr explicit Types(unsigned bits) : bits_(bits) {}

    unsigned bits_ = 0;
};

constexpr Types operator|(Type left, Type right) {
    return Types(left) | right;
}

inline constexpr Types booleans = Type::is_false | Type::is_true;
inline constexpr Types falsy = Type::nil | Type::is_false;
inline constexpr Types numbers = Type::integer | Type::number;
inline constexpr Types strings = Type::short_string | Type::long_string;
inline constexpr Types c_functions = Type::light_function | Type::c_closure;
inline constexpr Types functions = c_functions | Type::lua_function;
inline constexpr Types without_payload = booleans | Type::nil;
inline constexpr Types collectable =
    strings | Type::table | Type::userdata | Type::lua_function | Type::c_closure | Type::thread;

// The payload is a float of the IR if the value can only be a float, and else an integer with the same bits.
struct Value {
    static constexpr int real = -1;

    Ref tag = Ref::none;
    Ref payload = Ref::none;
    Types types; // it is one of these for certain; none for a slot that is dead, or that only Lua's stack has
    int unmade = real; // an index into LuaStack::unmade, in place of a tag and a payload
    // What the instruction that is reading it has met there so far.
    const Seen* seen = nullptr;
    // Of a slot, in code that runs in a frame: Lua's stack has this value there too.
    bool is_in_stack = false;

    [[nodiscard]] bool is(Types wanted) const { return !types.empty() && types.is_within(wanted); }
    [[nodiscard]] bool is_real() const { return !types.empty() && unmade == real; }
};

// A table, or a value of the host's, that the script has asked for and nothing has needed in memory yet.
struct Unmade {
    struct Field {
        Value key; // a constant; none in a recipe's operand
        Value value;
    };

    const Recipe* recipe = nullptr; // null for a table
    std::vector<Field> fields;      // in the order of their insertion, and in a table never nil
    Value metatable;
    unsigned array_size = 0;
    unsigned hash_size = 0;
    Value made; // once it has been needed after all
};

// A call of a Lua function. Slots count from that of the compiled function.
struct Frame {
    Context* context = nullptr;
    int pc = 0;
    int origin = 0;   // where the caller has put the function, and where its results go
    int function = 0; // above its extra arguments, if it takes any
    int extra_arguments = 0;
    int open_top = -1; // the end of a list of values whose length the instruction does not state
    int wanted_results = 0;
    bool is_fresh = false; // Lua would have entered its interpreter anew, as it does for a metamethod
    bool is_tail_call = false;
    // If a C function in the slot below `origin` has passed the call on: how many results its caller wants.
    std::optional<int> forwarded_results = std::nullopt;

    [[nodiscard]] int base() const { return function + 1; }
};

struct ToClose {
    int slot;
    const Table* metatable;
};

struct LuaStack {
    // Drops what no slot reaches, and puts each unmade value after those that it holds.
    void compact();
    // Follows a value that has been made meanwhile.
    [[nodiscard]] Value current(Value value) const;

    template <class Visit>
    void for_each_value(Visit visit) {
        for (Value& value : slots) {
            visit(value);
        }
        for (Unmade& object : unmade) {
            for (Unmade::Field& field : object.fields) {
                visit(field.key);
                visit(field.value);
            }
            visit(object.metatable);
        }
    }

    std::vector<Frame> frames;
    std::vector<Value> slots;
    std::vector<Unmade> unmade;
    std::vector<ToClose> to_close;
};

} // namespace uthunk::jit::compiler
