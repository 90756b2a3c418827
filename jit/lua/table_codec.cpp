// Structs to and from Lua tables. rbx holds the lua_State and rbp the struct.

#include "jit/lua/values.hpp"

#include <algorithm>

namespace uthunk::jit {
namespace {

using namespace x86::regs;
namespace tag = lua_layout::tag;

// Walks the table's hash part in the order of `next`: r12 is the node and r13 the end.
class TableReader {
public:
    TableReader(const LuaWorld& world, const StructCodec& codec)
        : a(world.abi, false), values_(a, world), world_(world), codec_(codec) {}

    Assembly assemble() {
        a.begin_function();
        // A field whose name ends in a GUID has a second name, so a table may give it twice. The generic path
        // settles which counts, and r14 has a bit for each field that has been read.
        constexpr std::size_t guid_digits = 32;
        const bool may_have_two_names = std::ranges::any_of(
            codec_.type->fields, [](const plan::Field& field) { return field.name.size() > guid_digits; });
        if (may_have_two_names) {
            a.enter({rbx, rbp, r12, r13, r14});
            a.xor_(r14d, r14d);
        } else {
            a.enter({rbx, rbp, r12, r13});
        }
        a.mov(rbx, a.argument(0));
        a.mov(r13, a.argument(1));
        a.mov(rbp, a.argument(2));
        a.mov(r12, a.argument(3));
        apply_metatable();
        if (!world_.has_loose_values) {
            a.cmp(at(r13, lua_layout::table_array_size, 4), 0);
            a.jne(is_like_a_vector() ? a.cold([this] { read_in_order(); }) : fail_);
        }

        a.mov(r12, at(r13, lua_layout::table_nodes));
        a.movzx(ecx, at(r13, lua_layout::table_log_node_count, 1));
        a.mov(r13d, lua_layout::node_size);
        a.shl(r13, cl);
        a.add(r13, r12);

        const Label again = a.newLabel();
        a.bind(again);
        a.test(tag_of(at(r12, 0)), tag::type_bits);
        a.jz(next_);
        a.cmp(at(r12, lua_layout::node_key_tag, 1), tag::short_string);
        a.jne(a.cold([this] { find_long_key(); }));
        a.mov(rcx, at(r12, lua_layout::node_key));
        a.load(rdx, Symbol(&codec_.field_numbers, "the fields"));
        values_.probe(fail_);
        a.bind(numbered_);
        if (may_have_two_names) {
            a.bts(r14, rax);
            a.jc(fail_);
        }
        read_one_of(0, codec_.type->fields.size());
        a.bind(next_);
        a.add(r12, lua_layout::node_size);
        a.cmp(r12, r13);
        a.jb(again);

        a.bind(done_);
        a.mov(eax, 1);
        a.leave_and_return();
        a.bind(fail_);
        a.xor_(eax, eax);
        a.leave_and_return();
        return a.finish("table reader", codec_.type->name);
    }

private:
    void apply_metatable() {
        const Label restored = a.newLabel();
        a.mov(rax, at(r13, lua_layout::table_metatable));
        a.test(rax, rax);
        a.jz(restored);
        a.load(rcx, Symbol(codec_.metatable, "the metatable of its tables"));
        a.cmp(rax, rcx);
        a.je(restored);
        a.call_function(Symbol(world_.helpers->apply_metatable, "restore hidden bytes"),
                        {rbx, r13, rbp, r12});
        a.test(al, al);
        a.jz(fail_);
        a.bind(restored);
    }

    // Other structs are seldom written without their names, and are not worth the code.
    [[nodiscard]] bool is_like_a_vector() const {
        const auto& fields = codec_.type->fields;
        return fields.size() <= 4 && std::ranges::all_of(fields, [](const plan::Field& field) {
                   return plan::is_number(field.type.kind);
               });
    }

    // For a table that has only an array part.
    void read_in_order() {
        const Mem size = at(r13, lua_layout::table_array_size, 4);
        a.cmp(at(r13, lua_layout::table_last_free), 0);
        a.jne(fail_);
        a.test(at(r13, lua_layout::table_flags, 1), lua_layout::flag_larger_array);
        a.jnz(fail_);
        a.cmp(size, codec_.type->fields.size());
        a.ja(fail_);
        a.mov(r12, at(r13, lua_layout::table_array));
        int count = 0;
        for (const plan::Field& field : codec_.type->fields) {
            values_.read_scalar(field.type, slot_at(r12, count), at(rbp, field.offset), fail_);
            a.cmp(size, ++count);
            a.je(done_);
        }
        a.jmp(done_);
    }

    // The fields of a Blueprint struct end in a GUID, so this is no rare case.
    void find_long_key() {
        a.cmp(at(r12, lua_layout::node_key_tag, 1), tag::long_string);
        a.jne(fail_);
        a.call_function(Symbol(world_.helpers->field_number, "find the field"),
                        {Symbol(&codec_, "the codec"), at(r12, lua_layout::node_key)});
        a.test(eax, eax);
        a.jz(fail_);
        a.jmp(numbered_);
    }

    // A binary search for the field whose number is in eax.
    void read_one_of(std::size_t first, std::size_t end) {
        if (end - first > 1) {
            const std::size_t middle = (first + end) / 2;
            const Label upper = a.newLabel();
            a.cmp(eax, middle);
            a.ja(upper);
            read_one_of(first, middle);
            a.bind(upper);
            read_one_of(middle, end);
        } else if (first != end && codec_.type->fields[first].type.convertible()) {
            const plan::Field& field = codec_.type->fields[first];
            values_.read(field.type, at(r12, 0), at(rbp, field.offset), fail_);
            a.jmp(next_);
        } else {
            a.jmp(fail_);
        }
    }

    Emitter a;
    LuaValues values_;
    const LuaWorld& world_;
    const StructCodec& codec_;
    Label next_ = a.newLabel();
    Label numbered_ = a.newLabel();
    Label done_ = a.newLabel();
    Label fail_ = a.newLabel();
};

} // namespace

Assembly assemble_table_reader(const LuaWorld& world, const StructCodec& codec) {
    return TableReader(world, codec).assemble();
}

Assembly assemble_table_pusher(const LuaWorld& world, const StructCodec& codec) {
    Emitter a(world.abi, false);
    const LuaValues values(a, world);
    a.begin_function();
    a.enter({rbx, rbp});
    a.mov(rbx, a.argument(0));
    a.mov(rbp, a.argument(1));
    a.mov(r10, a.argument(2));
    a.call_function(Symbol(world.helpers->new_table, "make the table"),
                    {rbx, Symbol(&codec, "the codec"), rbp, r10});
    auto key = codec.keys.begin();
    for (const plan::Field& field : codec.type->fields) {
        if (field.type.convertible()) {
            values.push_constant(*key, field.name.c_str());
            values.push(field.type, at(rbp, field.offset));
            a.call_function(Symbol(world.helpers->raw_set, "lua_rawset"), {rbx, -3});
        }
        ++key;
    }
    a.nop(); // Windows takes a return address at the epilogue for a frame that is already gone
    a.leave_and_return();
    return a.finish("table maker", codec.type->name);
}

} // namespace uthunk::jit
