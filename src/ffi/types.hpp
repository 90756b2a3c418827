#pragma once

// C types and declared names. Nothing here knows of Lua.

#include "jit/ffi/records.hpp"

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>

namespace uthunk::ffi {

using jit::CKind;

inline constexpr bool on_windows = jit::host_abi == jit::Abi::win64;

inline constexpr std::int64_t max_size = 0x7FFFFFFF;
inline constexpr std::uint32_t max_alignment = 32768;
inline constexpr int max_nesting = 100;
inline constexpr std::size_t max_parameters = 255;
inline constexpr std::size_t max_types = 1'000'000;

inline constexpr std::int64_t unknown = -1;  // a size, or the count of T[]
inline constexpr std::int64_t variable = -2; // the count of T[?]

inline constexpr std::uint8_t is_const = 1;
inline constexpr std::uint8_t is_volatile = 2;

enum class Kind : std::uint8_t {
    nothing, // void
    boolean,
    integer,
    floating,
    enumeration,
    pointer,
    reference,
    function,
    ctype,  // of the Lua objects that stand for types
    opaque, // has a size but no conversions, as long double
    complex,
    vector,
    array,
    record,
};

struct Type;
struct World;

struct TextHash {
    using is_transparent = void;
    std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

template <class T>
using ByName = std::unordered_map<std::string, T, TextHash, std::equal_to<>>;

struct Constant {
    std::int64_t value = 0;
    bool is_unsigned = false;
    bool is_wide = false; // 64 bits, not 32
};

struct Field {
    std::string name; // empty for an anonymous struct or union
    Type* type = nullptr;
    std::int64_t offset = 0;
    std::uint8_t first_bit = 0; // within the byte at `offset`
    std::uint8_t bits = 0;      // zero unless it is a bit-field
};

// What System V needs to know of a value of up to 16 bytes.
struct ByteClasses {
    std::array<jit::CClass, 16> bytes{};
    std::uint32_t natural_alignment = 1; // the strictest of its scalars
};

// The body of a struct, union or enum, which its qualified variants share.
struct Record {
    std::string name; // with its keyword
    bool is_union = false;
    bool is_variable = false; // ends in T[?]
    bool has_const_member = false;
    bool being_defined = false;
    std::int64_t size = unknown;
    std::uint32_t alignment = 1;
    int depth = 0;
    CKind storage = CKind::i32; // of an enum
    std::vector<Field> fields;
    ByName<Field> named_fields; // with those of anonymous members
    ByName<Constant> constants;
    ByteClasses classes;
};

struct Prototype {
    std::vector<Type*> parameters;
    bool is_variadic = false;
    jit::Abi abi = jit::host_abi;

    auto operator<=>(const Prototype&) const = default;
};

// Equal types are one object, which lives as long as its table.
struct Type : jit::CTypeHead {
    Kind kind = Kind::nothing;
    CKind own_storage = CKind::none;
    std::uint8_t qualifiers = 0; // an array has those of its elements
    int depth = 0;
    std::uint32_t own_alignment = 0; // for a record, only what a typedef asked for
    std::int64_t own_size = unknown;
    std::int64_t count = 0;
    const char* name = "";
    Type* target = nullptr; // what it points to, holds or returns
    Type* plain = nullptr;  // without qualifiers and requested alignment
    Record* record = nullptr;
    const Prototype* prototype = nullptr;
    Type* pointer = nullptr; // to this type, once made
    Type* reference = nullptr;

    // Filled in by the Lua side.
    World* world = nullptr;
    struct Function* function = nullptr;
    int ctype_anchor = 0;
    int metatype_anchor = 0;
    std::uint8_t times_constructed = 0; // it stops counting when the type gets its stub
    bool has_constructor = false;
    bool has_finalizer = false;

    [[nodiscard]] std::int64_t size() const { return record != nullptr ? record->size : own_size; }
    [[nodiscard]] std::uint32_t alignment() const {
        return own_alignment != 0 ? own_alignment : record != nullptr ? record->alignment : 1;
    }
    [[nodiscard]] CKind storage() const {
        return record != nullptr && kind == Kind::enumeration ? record->storage : own_storage;
    }
    [[nodiscard]] bool is_variable() const {
        return record != nullptr ? record->is_variable : count == variable;
    }
    [[nodiscard]] bool is_read_only() const {
        return kind == Kind::array
                   ? target->is_read_only()
                   : (qualifiers & is_const) != 0 || (record != nullptr && record->has_const_member);
    }
    [[nodiscard]] bool is_number() const { return kind >= Kind::boolean && kind <= Kind::enumeration; }
    // `_Bool int`, which is stored as an integer and converts as a boolean.
    [[nodiscard]] bool is_wide_boolean() const { return kind == Kind::boolean && own_size > 1; }
    [[nodiscard]] bool is_aggregate() const { return kind >= Kind::array; }
    [[nodiscard]] Type* referent() { return kind == Kind::reference ? target : this; }
};

struct Symbol {
    enum Role : std::uint8_t { type_name, constant, external };

    Role role = type_name;
    Type* type = nullptr;
    Constant value{};
    std::string link_name{}; // from __asm__
};

// Every maker throws for a type that C does not have, or that is beyond a limit.
class Types {
public:
    explicit Types(World* world = nullptr);
    Types(const Types&) = delete;
    Types& operator=(const Types&) = delete;
    ~Types();

    [[nodiscard]] Type* of(CKind kind) const { return scalars_[static_cast<std::size_t>(kind)]; }
    [[nodiscard]] Type* integer(std::int64_t size, bool is_unsigned) const;
    Type* qualified(Type* type, std::uint8_t qualifiers);
    Type* aligned(Type* type, std::uint32_t alignment);
    Type* pointer_to(Type* target, std::uint32_t size = 8);
    Type* reference_to(Type* target);
    Type* array_of(Type* element, std::int64_t count);
    Type* complex_of(Type* part);
    Type* vector_of(Type* lane, std::int64_t size);
    Type* function_returning(Type* result, Prototype prototype);
    // An empty tag makes an anonymous type.
    Type* new_record(std::string_view keyword, std::string_view tag);

    ByName<Symbol> symbols;
    ByName<Type*> tags;
    Type* ctype = nullptr;
    Type* wide_boolean = nullptr;
    Type* long_double = nullptr;
    Type* int128 = nullptr;
    Type* int256 = nullptr;
    Type* float128 = nullptr;

private:
    using Key = std::tuple<Kind, const void*, std::int64_t, std::int64_t>;

    Type* add(const Type& model);
    Type* intern(const Key& key, const Type& model);
    Type* variant(Type* type, std::uint8_t qualifiers, std::uint32_t alignment);
    void declare_built_ins();

    World* world_;
    std::array<Type*, 13> scalars_{};
    std::deque<Type> types_;
    std::deque<Record> records_;
    std::map<Key, Type*> derived_;
    std::map<std::tuple<Type*, std::uint8_t, std::uint32_t>, Type*> variants_;
    std::map<std::pair<Type*, Prototype>, Type*> functions_;
};

// As LuaJIT prints it.
std::string describe(const Type* type);

// Of T[?], or of a struct that ends in one. Unknown if the count is negative or too large.
std::int64_t variable_size(const Type* type, std::int64_t count);

} // namespace uthunk::ffi
