#pragma once

// The FFI as the compiler's IR. Each part gives what the generic path gives. One that returns nothing leaves
// the instruction to Lua, and has emitted only guards and branches.

#include "ffi/cdata.hpp"
#include "jit/compiler/compiler.hpp"
#include "jit/compiler/front/translator.hpp"

namespace uthunk::ffi {

namespace ir = jit::compiler;

// A cdata's shape is its type. That of a ctype is the type that it stands for, plus this.
inline constexpr std::int64_t ctype_shape = 1;

class CdataIr {
public:
    // Which of the compiler's hosts the FFI is.
    CdataIr(ir::Translator& translator, World& world, std::size_t host)
        : t(translator), world_(world), host_(host) {}

    // members.cpp
    bool index(ir::Call& call);
    bool assign(ir::Call& call);

    // calls.cpp
    bool call_cdata(ir::Call& call);

    // construction.cpp
    bool construct(ir::Call& call);
    bool cast_value(ir::Call& call);
    bool test_type(ir::Call& call);

    // operators.cpp
    bool operate(ir::Call& call, TMS event);
    bool call_bit(ir::Call& call, std::string_view name);
    bool call_wrapped(ir::Call& call, std::string_view name, lua_CFunction original);

    // values.cpp
    ir::Value settle(ir::Value pointer);

private:
    // A cdata whose type is known.
    struct Known {
        ir::Value value;
        Type* type;
        Type* meant = nullptr; // if it is a ctype
    };

    struct Target {
        Type* type;
        ir::Ref address;
    };

    // As the generic path's Number. A real one is a float of the IR.
    struct Scalar {
        ir::Ref value;
        bool is_real = false;
        bool is_unsigned = false;
    };

    struct Place;

    // values.cpp. All that take a value may branch and guard.
    // None if it cannot be told.
    std::optional<bool> is_cdata(ir::Value value);
    std::optional<Known> open(ir::Value value);
    // The fields of a struct that is unmade, or null.
    ir::Unmade* unmade_struct(Known& cdata);
    ir::Ref word_of(Known cdata);
    std::optional<Target> target_of(Known cdata);
    std::optional<Scalar> number_in(ir::Value value);
    ir::Ref whole(Scalar number);
    // Gives a number or a pointer as memory of that type would hold it, except that it is not narrowed.
    std::optional<ir::Ref> convert(ir::Value value, Type* type);
    ir::Value with_word(Type* type, ir::Ref bits);
    // The next two give nil for NULL where the state does. The second does not branch, but lasts only until
    // the next instruction.
    ir::Value with_address(Type* type, ir::Ref address);
    ir::Value with_address_soon(Type* type, ir::Ref address);
    ir::Value with_fields(Type* type, std::span<const ir::Ref> fields);
    // For a number.
    ir::Value from_c(Type* type, ir::Ref value);
    // Gives its userdata, whose memory is zeroed.
    ir::Ref allocate(Type* type);
    void clear(ir::Ref address, std::int64_t size);
    void store_fields(const Type& type, const ir::Unmade& fields, ir::Ref address);
    // For a simple struct. It has written nothing if the value is of another type.
    bool copy_struct(ir::Value value, const Type* type, ir::Ref address);
    ir::Recipe recipe_for(Type* type, lua_CFunction make);

    // members.cpp
    std::optional<Place> locate(Known cdata, ir::Value key);
    ir::Value metamethod(Type* type, const TString* name);
    bool forward(ir::Call& call, Type* type, const TString* name);

    // calls.cpp
    bool call_function(ir::Call& call, Target target);
    bool stage(ir::Value argument, Type* type, ir::Ref staging);
    ir::Value read_result(Type* type, ir::Ref staging);

    // construction.cpp
    Type* type_named_by(ir::Value value);
    bool construct(ir::Call& call, Type* type);

    // operators.cpp
    std::optional<Target> pointer_in(ir::Value value);
    bool operate_on_numbers(ir::Call& call, TMS event, Scalar left, Scalar right);
    bool operate_on_pointer(ir::Call& call, TMS event, Target target, ir::Value other);

    ir::Value word(ir::Ref ref) {
        return t.value_of(t.graph[ref].is_float ? ir::Type::number : ir::Type::integer, ref);
    }
    [[nodiscard]] const TString* name_of(TMS event) const { return t.thread()->l_G->tmname[event]; }

    ir::Translator& t; // NOLINT(readability-identifier-naming): as in the intrinsics
    World& world_;
    std::size_t host_;
};

// A number or a pointer that one load or store moves.
bool is_scalar(const Type* type);
// A struct of a few of those, which can stay unmade.
bool is_simple_struct(const Type* type);
// Of a scalar.
ir::Width width_of(const Type* type);

inline constexpr int saving_of_access = 20; // in nanoseconds

} // namespace uthunk::ffi
